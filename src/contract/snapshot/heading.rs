//! The line that names a slot: `Deployment/web`, `Role/web in kube-system` or `container main`.

use super::placeholders::NAMESPACE;
use crate::contract::{CONTAINER, INIT_CONTAINER, Id};

const NO_NAMESPACE: &str = "no namespace";

fn is_container(kind: &str) -> bool {
    kind == CONTAINER || kind == INIT_CONTAINER
}

/// The namespace that a heading need not state. This is a part of the format, and does not follow Kubernetes.
fn implied_namespace(kind: &str) -> &'static str {
    let has_none = kind.starts_with("Cluster")
        || ["Class", "Configuration", "Definition"].iter().any(|end| kind.ends_with(end))
        || ["APIService", "Group", "Namespace", "User"].contains(&kind);
    if has_none { "" } else { NAMESPACE }
}

pub fn write(id: &Id) -> String {
    match id.namespace.as_str() {
        "" if is_container(&id.kind) => format!("{} {}", id.kind, id.name),
        namespace if namespace == implied_namespace(&id.kind) => id.to_string(),
        "" => format!("{id} in {NO_NAMESPACE}"),
        namespace => format!("{id} in {namespace}"),
    }
}

pub fn read(text: &str, format: u64) -> Option<Id> {
    if let Some((kind, name)) = text.split_once(' ').filter(|(kind, _)| is_container(kind)) {
        return Some(Id::new(kind, name, ""));
    }
    let (kind, rest) = text.split_once('/')?;
    let implied = if format == 1 { "" } else { implied_namespace(kind) };
    let (name, namespace) = rest.rsplit_once(" in ").filter(|(_, own)| !own.is_empty()).unwrap_or((rest, implied));
    Some(Id::new(kind, name, if namespace == NO_NAMESPACE { "" } else { namespace }))
}

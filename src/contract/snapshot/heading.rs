//! The line that names a slot: `Deployment/web in apps`, `ClusterRole/web` or `container main`.

use crate::contract::{CONTAINER, INIT_CONTAINER, Id};

fn is_container(kind: &str) -> bool {
    kind == CONTAINER || kind == INIT_CONTAINER
}

pub fn write(id: &Id) -> String {
    match id.namespace.as_str() {
        "" if is_container(&id.kind) => format!("{} {}", id.kind, id.name),
        "" => id.to_string(),
        namespace => format!("{id} in {namespace}"),
    }
}

pub fn read(text: &str) -> Option<Id> {
    if let Some((kind, name)) = text.split_once(' ').filter(|(kind, _)| is_container(kind)) {
        return Some(Id::new(kind, name, ""));
    }
    let (kind, rest) = text.split_once('/')?;
    let (name, namespace) =
        rest.rsplit_once(" in ").filter(|(_, namespace)| !namespace.is_empty()).unwrap_or((rest, ""));
    Some(Id::new(kind, name, namespace))
}

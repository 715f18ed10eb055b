//! Faults from a walk of an object along its schema.

use crate::kube::manifest::Manifest;
use crate::kube::schema::{BuiltInKind, KubeMinor, Node, walk};
use crate::rules::{Fault, Severity, Site};

pub trait NodeExt {
    fn fault(&self, object: &Manifest, severity: Severity, message: String) -> Fault;
}

impl NodeExt for Node<'_> {
    fn fault(&self, object: &Manifest, severity: Severity, message: String) -> Fault {
        Fault::new(severity, Site::field(object, self.value), self.keys(), message)
    }
}

/// Calls `visit` for each part of the object.
pub fn inspect(object: &Manifest, faults: &mut Vec<Fault>, mut visit: impl FnMut(&Node, &mut Vec<Fault>)) {
    walk(object, &mut |node| {
        let known = faults.len();
        visit(node, faults);
        if faults.len() > known && !is_in_rule_set_1(object, node) {
            faults[known..].iter_mut().for_each(|fault| fault.since = 2);
        }
    });
}

/// Rule set 1 reads no status, no CRD's spec, and only the metadata of a kind that Kubernetes 1.34 does not serve.
fn is_in_rule_set_1(object: &Manifest, node: &Node) -> bool {
    match node.top_key() {
        "" | "metadata" => true,
        "status" => false,
        _ => {
            object.kind != "CustomResourceDefinition"
                && BuiltInKind::of(object).is_some_and(|kind| kind.is_served(KubeMinor(34)))
        }
    }
}

//! Who may do what, as the API server decides it.

use std::sync::Arc;

use crate::manifest::Manifest;

pub struct Rbac<'a> {
    objects: &'a [Arc<Manifest>],
    namespace: &'a str,
}

impl<'a> Rbac<'a> {
    pub fn new(objects: &'a [Arc<Manifest>], namespace: &'a str) -> Self {
        Self { objects, namespace }
    }
}

pub fn is_cluster_scoped_kind(_group: &str, kind: &str) -> bool {
    kind.starts_with("Cluster") || matches!(kind, "Namespace" | "CustomResourceDefinition" | "APIService")
}

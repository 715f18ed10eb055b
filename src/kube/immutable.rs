//! The fields that the API server does not let an update change.

use super::manifest::Manifest;

/// Kind, field, and the JSON of the value that the server gives the field when it is absent.
pub const IMMUTABLE: &[(&str, &str, &str)] = &[
    ("Deployment", "spec.selector", "null"),
    ("DaemonSet", "spec.selector", "null"),
    ("ReplicaSet", "spec.selector", "null"),
    ("StatefulSet", "spec.selector", "null"),
    ("StatefulSet", "spec.serviceName", "null"),
    ("StatefulSet", "spec.podManagementPolicy", r#""OrderedReady""#),
    ("StatefulSet", "spec.volumeClaimTemplates", "null"),
    ("Job", "spec.template", "null"),
    ("Job", "spec.completions", "1"),
    ("Job", "spec.completionMode", r#""NonIndexed""#),
    ("Job", "spec.podFailurePolicy", "null"),
    ("Job", "spec.backoffLimitPerIndex", "null"),
    ("Job", "spec.successPolicy", "null"),
    ("Job", "spec.managedBy", "null"),
    ("Pod", "spec", "null"),
    ("ResourceQuota", "spec.scopes", "null"),
    ("Service", "spec.healthCheckNodePort", "null"),
    ("PersistentVolumeClaim", "spec.dataSource", "null"),
    ("PersistentVolumeClaim", "spec.dataSourceRef", "null"),
    ("RoleBinding", "roleRef.kind", r#""Role""#),
    ("RoleBinding", "roleRef.name", "null"),
    ("ClusterRoleBinding", "roleRef.name", "null"),
    ("Service", "spec.clusterIP", "null"),
    ("Service", "spec.loadBalancerClass", "null"),
    ("PersistentVolumeClaim", "spec.storageClassName", "null"),
    ("PersistentVolumeClaim", "spec.accessModes", "null"),
    ("PersistentVolumeClaim", "spec.volumeMode", "null"),
    ("PersistentVolumeClaim", "spec.volumeName", "null"),
    ("PersistentVolumeClaim", "spec.selector", "null"),
    ("PersistentVolumeClaim", "spec.resources.requests.storage", "null"),
    ("Secret", "type", r#""Opaque""#),
    ("StorageClass", "provisioner", "null"),
    ("StorageClass", "parameters", "null"),
    ("StorageClass", "reclaimPolicy", r#""Delete""#),
    ("StorageClass", "volumeBindingMode", r#""Immediate""#),
    ("CSIDriver", "spec.attachRequired", "true"),
    ("CSIDriver", "spec.volumeLifecycleModes", r#"["Persistent"]"#),
    ("PriorityClass", "value", "0"),
    ("PriorityClass", "preemptionPolicy", r#""PreemptLowerPriority""#),
    ("IngressClass", "spec.controller", "null"),
    ("RuntimeClass", "handler", "null"),
    ("CustomResourceDefinition", "spec.scope", "null"),
];

/// Each field with the JSON of its default. A custom resource may have the kind of a built-in one, and has none.
pub fn immutable_fields(object: &Manifest) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_built_in = !object.group().contains('.') || object.group().ends_with(".k8s.io");
    let rows = IMMUTABLE.iter().filter(move |(kind, ..)| is_built_in && *kind == object.kind);
    rows.map(|(_, field, default)| (*field, *default))
}

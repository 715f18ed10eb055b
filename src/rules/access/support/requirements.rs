//! The objects without which a pod cannot start.

use crate::manifest::{Manifest, Workload};
use crate::model::{Value, ValueExt};

#[derive(Debug, Clone, Copy)]
pub struct Requirement<'a> {
    pub kind: &'static str,
    /// The field with the object's name.
    pub field: &'a Value,
}

impl Requirement<'_> {
    pub fn is(&self, object: &Manifest) -> bool {
        object.kind == self.kind && object.name == self.field.text()
    }
}

/// The Secrets, ConfigMaps and claims that the pod refers to without `optional`.
pub fn requirements<'a>(workload: &Workload<'a>) -> impl Iterator<Item = Requirement<'a>> + use<'a> {
    let volumes = workload.spec()["volumes"].items().iter().flat_map(|volume| {
        let projected = volume["projected"]["sources"]
            .items()
            .iter()
            .flat_map(|source| [("Secret", &source["secret"], "name"), ("ConfigMap", &source["configMap"], "name")]);
        projected.chain([
            ("Secret", &volume["secret"], "secretName"),
            ("ConfigMap", &volume["configMap"], "name"),
            ("PersistentVolumeClaim", &volume["persistentVolumeClaim"], "claimName"),
        ])
    });
    let variables = workload.containers().flat_map(|container| {
        let single = container.body["env"].items().iter().map(|item| &item["valueFrom"]);
        let single = single.map(|from| (&from["secretKeyRef"], &from["configMapKeyRef"]));
        let whole = container.body["envFrom"].items().iter().map(|from| (&from["secretRef"], &from["configMapRef"]));
        single.chain(whole).flat_map(|(secret, config)| [("Secret", secret, "name"), ("ConfigMap", config, "name")])
    });
    (volumes.chain(variables))
        .filter(|(_, source, key)| source[key].is_string() && source["optional"] != true)
        .map(|(kind, source, key)| Requirement { kind, field: &source[key] })
}

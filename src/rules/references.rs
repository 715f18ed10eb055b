//! The Secrets, ConfigMaps and claims that a pod needs.

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Workload};

pub struct Reference<'a> {
    pub kind: &'static str,
    /// The field with the object's name.
    pub name: &'a Value,
    /// The map that has that field.
    source: &'a Value,
    /// `env`, `envFrom` or `volume`.
    role: &'static str,
    /// The name of the variable, container or volume.
    holder: &'a str,
}

impl<'a> Reference<'a> {
    pub fn is_optional(&self) -> bool {
        self.source["optional"] == true
    }

    pub fn sets_variables(&self) -> bool {
        self.role != "volume"
    }

    /// The fields that name keys of the object.
    pub fn keys(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.source.get("key").into_iter().chain(self.source["items"].items().iter().map(|item| &item["key"]))
    }

    /// `env TOKEN`, `volume certs`.
    pub fn user(&self) -> String {
        format!("{} {}", self.role, self.holder)
    }

    pub fn consequence(&self) -> &'static str {
        match (self.is_optional(), self.kind, self.role) {
            (true, ..) => "the reference is optional, so the pod starts and silently runs without it",
            (_, "PersistentVolumeClaim", _) => "the pod stays Pending",
            (_, _, "volume") => "the volume cannot be mounted, and the pod stays in ContainerCreating",
            _ => "the container does not start: CreateContainerConfigError",
        }
    }
}

pub fn for_each_reference<'a>(workload: &Workload<'a>, mut visit: impl FnMut(Reference<'a>)) {
    let mut look = |role, holder: &'a Value, sources: &'a Value| {
        for (key, source) in sources.entries() {
            let (kind, name) = match key.as_str() {
                "configMapKeyRef" | "configMapRef" | "configMap" => ("ConfigMap", &source["name"]),
                "secretKeyRef" | "secretRef" => ("Secret", &source["name"]),
                "secret" => ("Secret", source.get("secretName").unwrap_or(&source["name"])),
                "persistentVolumeClaim" => ("PersistentVolumeClaim", &source["claimName"]),
                _ => continue,
            };
            visit(Reference { kind, name, source, role, holder: holder["name"].text() });
        }
    };
    for container in workload.containers() {
        container.body["env"].items().iter().for_each(|variable| look("env", variable, &variable["valueFrom"]));
        container.body["envFrom"]
            .items()
            .iter()
            .for_each(|source| look("envFrom of container", container.body, source));
    }
    let claims = workload.object.body["spec"]["volumeClaimTemplates"].items();
    for volume in workload.spec()["volumes"].items() {
        // A StatefulSet's claim template replaces the volume of its name.
        if claims.iter().all(|claim| claim["metadata"]["name"] != volume["name"]) {
            look("volume", volume, volume);
            volume["projected"]["sources"].items().iter().for_each(|source| look("volume", volume, source));
        }
    }
}

/// An object without which a pod cannot start.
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

/// The references without `optional`.
pub fn requirements<'a>(workload: &Workload<'a>) -> impl Iterator<Item = Requirement<'a>> + use<'a> {
    let mut found = Vec::new();
    for_each_reference(workload, |reference| {
        if reference.name.is_string() && !reference.is_optional() {
            found.push(Requirement { kind: reference.kind, field: reference.name });
        }
    });
    found.into_iter()
}

//! Changes to CustomResourceDefinitions, and to the `crds/` folder.

use super::{Impact, Observation};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Rule, Severity};

pub static CRD_VERSION_DROPPED: Rule = Rule {
    id: "crd-version-dropped",
    severity: Severity::Error,
    since: 1,
    summary: "A CustomResourceDefinition no longer serves a version",
    breaks: "Manifests and clients that use the version stop working. If it was the storage version and is gone from \
        the list, the API server refuses the upgrade.",
    example: "versions:\n  - name: v1   # v1alpha1 is gone\n    served: true\n    storage: true",
    fix: "Keep serving the old version with `storage: false`, and remove it in a later major version.",
    check: Check::Raised,
};

pub static CRD_NOT_UPGRADED: Rule = Rule {
    id: "crd-not-upgraded",
    severity: Severity::Warning,
    since: 1,
    summary: "A file in crds/ is new or changed, and Helm will not apply it",
    breaks: "Helm reads crds/ only on the first install. After an upgrade the new controller runs against the old \
        definitions, so new fields are dropped and new kinds are unknown.",
    example: "# crds/widgets.yaml\nproperties:\n  size: {type: integer}   # new in this version",
    fix: "Apply the files with `kubectl apply --server-side` before the upgrade, and say so in the release notes.",
    check: Check::Raised,
};

struct CrdVersion<'a> {
    name: &'a str,
    is_served: bool,
    is_stored: bool,
}

fn versions(crd: &Manifest) -> Vec<CrdVersion<'_>> {
    let spec = &crd.body["spec"];
    if let (Some(name), []) = (spec["version"].as_str(), spec["versions"].items()) {
        return vec![CrdVersion { name, is_served: true, is_stored: true }];
    }
    let read = |version: &'_ Value| (version["served"] == true, version["storage"] == true);
    let listed = spec["versions"].items().iter().map(|version| (version["name"].text(), read(version)));
    listed.map(|(name, (is_served, is_stored))| CrdVersion { name, is_served, is_stored }).collect()
}

pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    if new.is_in_crds_folder() && !same_but_for_descriptions(&old.body["spec"], &new.body["spec"]) {
        found.push(not_upgraded(new, "changes in crds/, which Helm never upgrades"));
    }
    if new.kind != "CustomResourceDefinition" {
        return;
    }
    let new_versions = versions(new);
    for version in versions(old) {
        let (name, now) = (version.name, new_versions.iter().find(|other| other.name == version.name));
        let (impact, message, consequence) = match now {
            None if version.is_stored && super::lifecycle::is_managed(new) => (
                Impact::Fails,
                format!("version {name}, in which its objects are stored, is removed"),
                "the API server refuses to drop a version in status.storedVersions, so `helm upgrade` fails",
            ),
            _ if version.is_served && now.is_none_or(|now| !now.is_served) => (
                Impact::Breaking,
                format!("version {name} is no longer served"),
                "manifests and clients that use this version get \"not found\"",
            ),
            _ => continue,
        };
        let field = &new.body["spec"]["versions"];
        found.push(Observation::at(&CRD_VERSION_DROPPED, impact, new, field, name, message).because(consequence));
    }
}

/// A stale description in the cluster harms nobody. A property that is itself called `description` is a map.
fn same_but_for_descriptions(old: &Value, new: &Value) -> bool {
    fn binding(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
        map.entries().filter(|(key, value)| *key != "description" || !value.is_string())
    }
    match (old, new) {
        (Value::Object(_), Value::Object(_)) => {
            binding(old).count() == binding(new).count()
                && binding(old).all(|(key, value)| same_but_for_descriptions(value, &new[key]))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same_but_for_descriptions(old, new))
        }
        _ => old == new,
    }
}

pub fn not_upgraded(object: &Manifest, how: &str) -> Observation {
    let message = format!("{} {how}", object.id());
    Observation::at(&CRD_NOT_UPGRADED, Impact::Risky, object, &object.body["metadata"]["name"], &object.name, message)
        .because("existing releases keep what they have, so the server drops or refuses the new fields and kinds")
}

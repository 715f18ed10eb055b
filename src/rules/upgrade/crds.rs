//! Changes to CustomResourceDefinitions, and to the `crds/` folder.

use itertools::Itertools;

use super::{Impact, Observation};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::schema::narrowings;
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

pub static CRD_SCHEMA_NARROWED: Rule = Rule {
    id: "crd-schema-narrowed",
    severity: Severity::Warning,
    since: 2,
    summary: "A CustomResourceDefinition refuses or drops what it took before",
    breaks: "A field that is gone is dropped from existing objects. A new type, required field, bound or narrower enum \
        makes the server refuse manifests that it took. Any other change of a schema is a safe change.",
    example: "mode: {type: string, enum: [fast]}   # had `slow` too",
    fix: "Change the custom resources first. In the chart, make such a change in a new version of the CRD.",
    check: Check::Raised,
};

const MOST_NARROWINGS: usize = 4;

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
    found.extend(schema_change(old, new));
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

fn schema_change(old: &Manifest, new: &Manifest) -> Option<Observation> {
    let (mut narrowed, spec) = (Vec::new(), &new.body["spec"]);
    for version in spec["versions"].items().iter().filter(|version| version["served"] == true) {
        let before = old.body["spec"]["versions"].items().iter().find(|other| other["name"] == version["name"]);
        let schemas = before
            .and_then(|before| before["schema"].get("openAPIV3Schema"))
            .zip(version["schema"].get("openAPIV3Schema"));
        narrowed.extend(
            schemas.into_iter().flat_map(|(old, new)| narrowings(old, new, spec["preserveUnknownFields"] != true)),
        );
    }
    // The controller writes the status, and comes with the new schema.
    narrowed.retain(|narrowing| narrowing.is_certain && !narrowing.field.starts_with("status"));
    let Some(first) = narrowed.first() else {
        // A version that is gone has an entry of its own.
        let keeps_versions = versions(old).iter().all(|one| versions(new).iter().any(|other| other.name == one.name));
        let is_changed =
            keeps_versions && !new.is_in_crds_folder() && !same_but_for_descriptions(&old.body["spec"], spec);
        let message = "its schema changes, with no field, type, enum or bound narrowed".to_owned();
        return is_changed.then(|| Observation::at(&CRD_SCHEMA_NARROWED, Impact::Safe, new, spec, "", message));
    };
    let texts = narrowed.iter().map(|own| format!("{} {}", own.field, own.change)).unique().collect_vec();
    let more = (texts.len() > MOST_NARROWINGS).then(|| format!("and {} more", texts.len() - MOST_NARROWINGS));
    let message = texts.into_iter().take(MOST_NARROWINGS).chain(more).join("; ");
    let observation = Observation::at(&CRD_SCHEMA_NARROWED, Impact::Risky, new, first.shown_by, "", message);
    Some(observation.because("the server refuses or prunes custom resources that it took before"))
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

//! Fields that the API server does not let an upgrade change.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::fields::{self, FieldChange};
use super::{Impact, Observation};
use crate::base::value::{Value, ValueExt};
use crate::kube::defaulting::{normalized, quantity};
use crate::kube::immutable::immutable_fields;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Rule, Severity};

pub static IMMUTABLE_FIELD_CHANGED: Rule = Rule {
    id: "immutable-field-changed",
    severity: Severity::Error,
    since: 1,
    summary: "The new version changes a field that the API server does not let change",
    breaks: "`helm upgrade` fails halfway, and a server-side dry run does not foresee it. No version bump allows it. \
        Writing out a default is no change, and hooks are made anew on each run. Where it depends on the cluster, \
        as with a larger volume claim, it is a warning.",
    example: "selector:\n  matchLabels:\n    app: web\n    component: server   # new in this version",
    fix: "Keep the field as it was, or give the object a new name. If users are told to delete the object first, \
        acknowledge the change.",
    check: Check::Raised,
};

/// What `immutable: true` freezes in a ConfigMap or Secret.
const FROZEN: [&str; 4] = ["immutable", "data", "stringData", "binaryData"];

const REFUSED: &str = "the API server refuses the change, so `helm upgrade` fails halfway";

/// `old` and `new` are the same object of the cluster, and helm patches it.
pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    let is_frozen = new.group().is_empty() && old.body["immutable"] == true;
    for (field, default) in
        immutable_fields(new).chain(FROZEN.iter().filter(|_| is_frozen).map(|field| (*field, "null")))
    {
        let path: Vec<&str> = field.split('.').collect();
        let stored = |object: &Manifest| match normalized(path[path.len() - 1], written(object, &path)) {
            // A Job with `parallelism` gets no default for it.
            Value::Null if field == "spec.completions" && !object.body["spec"]["parallelism"].is_null() => Value::Null,
            value if field == "spec" => without_mutable_parts(value),
            Value::Null => serde_json::from_str(default).unwrap_or_default(),
            value => value,
        };
        let (before, after) = (stored(old), stored(new));
        if before != after
            && let Some((impact, consequence)) = outcome(field, old, new, &before, &after)
        {
            let difference = describe(new, field, (&before, &after), (written(old, &path), written(new, &path)));
            let message = match impact {
                Impact::Fails => format!("{field} is immutable, but {difference}"),
                _ => format!("{field} is fixed once the object exists, and {difference}"),
            };
            let site = written(new, &path);
            let observation = Observation::at(&IMMUTABLE_FIELD_CHANGED, impact, new, site, field, message);
            found.push(observation.because(consequence).mended_by(way_past(new)));
        }
    }
}

/// A running Pod takes new images, tolerations and a deadline.
fn without_mutable_parts(mut spec: Value) -> Value {
    let Some(fields) = spec.as_object_mut() else { return spec };
    fields.retain(|key, _| !["tolerations", "activeDeadlineSeconds", "schedulingGates"].contains(&key.as_str()));
    let lists =
        fields.iter_mut().filter(|(key, _)| key.ends_with("ontainers")).filter_map(|(_, list)| list.as_array_mut());
    lists.flatten().filter_map(Value::as_object_mut).for_each(|container| drop(container.remove("image")));
    spec
}

fn way_past(object: &Manifest) -> String {
    let id = crate::base::shell::quote(&format!("{}/{}", object.kind.to_lowercase(), object.name));
    match object.kind.as_str() {
        "PersistentVolumeClaim" => "keep the field as it was, as deleting the claim deletes its data".to_owned(),
        "StatefulSet" => format!("keep the field as it was, or first run: kubectl delete {id} --cascade=orphan"),
        _ => format!("keep the field as it was, or first run: kubectl delete {id}"),
    }
}

pub fn is_about_data(observation: &Observation) -> bool {
    observation.rule.id == IMMUTABLE_FIELD_CHANGED.id && FROZEN[1..].contains(&observation.fault.cause.as_str())
}

fn written<'a>(object: &'a Manifest, path: &[&str]) -> &'a Value {
    object.body.at(path).unwrap_or(&Value::Null)
}

/// The server stores `stringData` encoded, over `data`.
fn secret_data(secret: &Manifest) -> BTreeMap<&String, String> {
    let encoded = secret.body["data"].entries().map(|(key, value)| (key, value.text().to_owned()));
    let plain = secret.body["stringData"].entries().map(|(key, value)| (key, BASE64_STANDARD.encode(value.text())));
    encoded.chain(plain).collect()
}

/// None where the server allows the change after all.
fn outcome(
    field: &str,
    old: &Manifest,
    new: &Manifest,
    before: &Value,
    after: &Value,
) -> Option<(Impact, &'static str)> {
    let (old_spec, new_spec) = (&old.body["spec"], &new.body["spec"]);
    let either_type_is = |name: &str| old_spec["type"] == name || new_spec["type"] == name;
    let risky = |consequence| Some((Impact::Risky, consequence));
    match (new.kind.as_str(), field) {
        ("PersistentVolumeClaim", "spec.selector") => Some((Impact::Fails, REFUSED)),
        (_, "spec.volumeName") if before.is_null() => {
            risky("`helm upgrade` fails if the claim is already bound to another volume")
        }
        ("PersistentVolume", "spec.nodeAffinity") if before.is_null() => None,
        (_, "spec.volumeAttributesClassName") => risky("`helm upgrade` fails unless the claim is bound"),
        ("Secret", "data" | "stringData") if secret_data(old) == secret_data(new) => None,
        // The API versions before apps/v1 filled in the selector, and let it change.
        (_, "spec.selector") if before.is_null() || new.api_version != "apps/v1" => None,
        ("Job", "spec.completions") if new_spec["completionMode"] == "Indexed" && new_spec["parallelism"] == *after => {
            None
        }
        ("Job", "spec.template") if old_spec["suspend"] == true => {
            risky("`helm upgrade` fails unless the Job never started, and only its pods' scheduling or metadata change")
        }
        ("Job", _) if old_spec["ttlSecondsAfterFinished"].is_number() => {
            risky("`helm upgrade` fails if the old Job has not yet been removed by its ttlSecondsAfterFinished")
        }
        (_, "spec.healthCheckNodePort")
            if after.is_null()
                || old_spec["externalTrafficPolicy"] != "Local"
                || old_spec["type"] != "LoadBalancer" =>
        {
            None
        }
        (_, "spec.clusterIP") if either_type_is("ExternalName") => None,
        (_, "spec.clusterIP") if after.is_null() && before != "None" => None,
        (_, "spec.clusterIP") if after.is_null() && !either_type_is("NodePort") && !either_type_is("LoadBalancer") => {
            risky("the upgrade succeeds, but the Service stays headless, unlike in a new install")
        }
        (_, "spec.loadBalancerClass") if old_spec["type"] != "LoadBalancer" || new_spec["type"] != "LoadBalancer" => {
            None
        }
        (_, "spec.storageClassName") if before.is_null() => {
            risky("`helm upgrade` fails unless this is the default class that the claim was given")
        }
        (_, "spec.resources.requests.storage") => match quantity(after)?.total_cmp(&quantity(before)?) {
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Less => Some((Impact::Fails, REFUSED)),
            std::cmp::Ordering::Greater => {
                risky("`helm upgrade` fails unless the claim is bound and its storage class allows expansion")
            }
        },
        _ => Some((Impact::Fails, REFUSED)),
    }
}

/// Names the first differences, in the author's spelling where it can.
fn describe(object: &Manifest, field: &str, stored: (&Value, &Value), written: (&Value, &Value)) -> String {
    const SHOWN: usize = 2;
    if FROZEN[1..].contains(&field) {
        return "it changes in an object marked `immutable: true`".to_owned();
    }
    let (real, spelled) = (fields::changes(stored.0, stored.1), fields::changes(written.0, written.1));
    let phrase = |change: &FieldChange| {
        let as_written = spelled.iter().find(|other| other.path == change.path && !change.path.is_empty());
        as_written.unwrap_or(change).phrase(object)
    };
    let mut phrases: Vec<String> = real.iter().take(SHOWN).map(phrase).collect();
    if real.len() > SHOWN {
        phrases.push(format!("{} more fields change", real.len() - SHOWN));
    }
    phrases.join(", and ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::manifest::parse_stream;

    fn impact(kind: &str, old: &str, new: &str) -> Option<Impact> {
        let version = if kind.ends_with("Set") || kind == "Deployment" { "apps/v1" } else { "v1" };
        let object = |body| parse_stream(&format!("apiVersion: {version}\nkind: {kind}\n{body}")).unwrap().remove(0);
        let mut found = Vec::new();
        compare(&object(old), &object(new), &mut found);
        found.iter().map(|observation| observation.impact).min()
    }

    #[test]
    fn refuses_what_the_server_refuses() {
        let claims = |size| {
            format!("spec: {{volumeClaimTemplates: [{{spec: {{resources: {{requests: {{storage: {size}}}}}}}}}]}}")
        };
        for (kind, old, new) in [
            ("Deployment", "spec: {selector: {matchLabels: {a: b}}}", "spec: {selector: {matchLabels: {a: b, c: d}}}"),
            ("StatefulSet", &claims("1Gi"), &claims("2Gi")),
            ("StatefulSet", "spec: {}", "spec: {podManagementPolicy: Parallel}"),
            ("Service", "spec: {}", "spec: {clusterIP: None}"),
            ("Service", "spec: {clusterIP: None}", "spec: {type: NodePort}"),
            ("RoleBinding", "roleRef: {kind: Role, name: a}", "roleRef: {kind: Role, name: b}"),
            ("ConfigMap", "immutable: true\ndata: {a: b}", "immutable: true\ndata: {a: c}"),
            ("PersistentVolumeClaim", "spec: {storageClassName: ''}", "spec: {}"),
            (
                "PersistentVolumeClaim",
                "spec: {resources: {requests: {storage: 2Gi}}}",
                "spec: {resources: {requests: {storage: 1Gi}}}",
            ),
        ] {
            assert_eq!(impact(kind, old, new), Some(Impact::Fails), "{kind}: {new}");
        }
        assert_eq!(impact("StatefulSet", &claims("1Gi"), &claims("1024Mi")), None);
    }

    #[test]
    fn writing_out_a_default_is_no_change() {
        for (kind, old, new) in [
            ("StatefulSet", "spec: {}", "spec: {podManagementPolicy: OrderedReady, volumeClaimTemplates: []}"),
            (
                "StatefulSet",
                "spec: {volumeClaimTemplates: [{metadata: {name: a}}]}",
                "spec: {volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, labels: {}}}]}",
            ),
            ("Secret", "data: {}", "type: Opaque"),
            ("Service", "spec: {}", "spec: {clusterIP: '', type: NodePort}"),
            ("Service", "spec: {}", "spec: {type: LoadBalancer, loadBalancerClass: a}"),
            ("PersistentVolumeClaim", "spec: {}", "spec: {volumeMode: Filesystem}"),
            ("ConfigMap", "data: {a: b}", "immutable: true\ndata: {a: c}"),
        ] {
            assert_eq!(impact(kind, old, new), None, "{kind}: {new}");
        }
    }

    #[test]
    fn what_depends_on_the_cluster_is_risky() {
        for (kind, old, new) in [
            ("Service", "spec: {clusterIP: None}", "spec: {}"),
            ("PersistentVolumeClaim", "spec: {}", "spec: {storageClassName: fast}"),
            ("Job", "spec: {ttlSecondsAfterFinished: 5, template: {a: 1}}", "spec: {template: {a: 2}}"),
        ] {
            assert_eq!(impact(kind, old, new), Some(Impact::Risky), "{kind}: {new}");
        }
    }
}

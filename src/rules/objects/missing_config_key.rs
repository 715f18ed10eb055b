use base64::prelude::{BASE64_STANDARD, Engine};

use super::support::words::{near_name, only};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::references::{Purpose, Reference};
use crate::kube::release::Release;
use crate::rules::outside::some_pod_may;
use crate::rules::{Check, Fault, Lack, Remedy, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "missing-config-key",
    severity: Severity::Error,
    since: 1,
    summary: "A pod needs a key that the chart's Secret or ConfigMap does not have",
    breaks: "The pod does not start. Optional keys are left alone, and so are objects that a pod of the chart may fill \
             in. When no key resembles the missing one it is a warning, as a value may be all that is lacking. \
             A key under `binaryData` can be mounted, but sets no variable.",
    example: "secretKeyRef:\n  name: {{ .Release.Name }}\n  key: password  # the Secret has db-password",
    fix: "Use the same key, under the same condition, in both templates.",
    check: Check::Release(check),
};

const FIX: &str = "use the same key, under the same condition, in both templates";

const DATA_FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for reference in release.references(Purpose::Config).filter(|reference| reference.object.is_built_in_workload()) {
        let Some(source) = release.target(reference).object() else { continue };
        if reference.sets_variables() && source.kind == "ConfigMap" {
            faults.extend(variable_from_binary_data(reference.object, reference, source));
        }
        for key in reference.keys().filter(|key| !reference.is_optional() && !key.text().is_empty()) {
            if DATA_FIELDS.iter().all(|field| source.body[field].get(key.text()).is_none()) {
                faults.extend(judge(release, reference.object, reference, key, source));
            }
        }
    }
}

/// The kubelet fills variables from `data` alone.
fn variable_from_binary_data(object: &Manifest, reference: &Reference, source: &Manifest) -> Option<Fault> {
    let (data, binary, user) = (&source.body["data"], &source.body["binaryData"], reference.user());
    let fault = match reference.keys().next() {
        Some(field) if binary.get(field.text()).is_some() && data.get(field.text()).is_none() => {
            let message =
                format!("{user} needs the key {} of {}, which is under binaryData", field.text(), source.id());
            let severity = if reference.is_optional() { Severity::Warning } else { Severity::Error };
            Fault::new(severity, Site::field(object, field), user, message).consequence(reference.consequence())
        }
        None if binary.is_truthy() && !data.is_truthy() => {
            let message = format!("{user} reads {}, which has only binaryData", source.id());
            Fault::new(Severity::Warning, Site::field(object, reference.field), user, message)
                .consequence("the container starts without any of these variables")
        }
        _ => return None,
    };
    Some(fault.fix("move the text to `data`, or mount it as a file: `binaryData` sets no variable"))
}

fn judge<'a>(
    release: &Release<'a>,
    object: &Manifest,
    reference: &Reference,
    field: &Value,
    source: &'a Manifest,
) -> Option<Fault> {
    let key = field.text();
    let entries = || DATA_FIELDS.iter().flat_map(|field| source.body[field].entries());
    let fault = |severity, problem: String, fix: String| {
        let message = format!("{} {problem}", reference.user());
        Fault::new(severity, Site::field(object, field), reference.user(), message)
            .consequence(reference.consequence())
            .fix(fix)
    };
    let encoded = BASE64_STANDARD.encode(key);
    if let Some((meant, _)) =
        entries().find(|(_, value)| source.kind == "Secret" && (*value == key || **value == *encoded))
    {
        let problem = format!("has the value of {meant} in {} where the key belongs", source.id());
        let fault = fault(Severity::Error, problem, format!("write `key: {meant}`; the value is exposed as it is"));
        return Some(fault.remedy(Remedy::RangeKey));
    }
    let names = || entries().map(|(name, _)| name.as_str());
    let near = near_name(key, names());
    let resource = format!("{}s", source.kind.to_lowercase());
    let is_filled_later = source.body["type"] == "kubernetes.io/service-account-token"
        || near.is_none()
            && ["update", "patch"]
                .iter()
                .any(|verb| some_pod_may(release, verb, &resource, release.namespace_of(source)));
    if is_filled_later || release.is_external(&source.kind, &source.name) {
        return None;
    }
    let problem =
        format!("needs the key {key} of {}, which has {}", source.id(), only(near.into_iter().chain(names())));
    let fault = match near {
        Some(near) => fault(Severity::Error, problem, format!("write {near}, or rename that key")),
        None => fault(Severity::Warning, problem, FIX.to_owned()),
    };
    let fault =
        DATA_FIELDS.iter().fold(fault, |fault, field| fault.against(source, &source.body[field][near.unwrap_or("")]));
    Some(fault.lacks(Lack::of_name(key, Weight::Essential)))
}

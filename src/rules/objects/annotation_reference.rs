use super::support::words::listed;
use crate::base::value::ValueExt;
use crate::kube::references::{Purpose, Reference, Target};
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "annotation-reference",
    severity: Severity::Error,
    since: 1,
    summary: "An annotation names one of the chart's objects in the wrong namespace, or by the wrong name",
    breaks: "Controllers follow `namespace/name` in annotations such as `cert-manager.io/inject-ca-from`. When that \
             misses, no CA is injected and every call to the webhook fails, or an Ingress loses its authentication. \
             Objects that the user names are left alone.",
    example: "annotations:\n  cert-manager.io/inject-ca-from: kube-system/{{ .Release.Name }}-serving",
    fix: "Take the namespace and the name from the same values as the object does.",
    check: Check::Release(check),
};

const FIX: &str = "take the namespace and the name from the same values as the object does";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for reference in release.references(Purpose::Annotation).filter(|reference| !reference.object.is_in_crds_folder()) {
        let Some(problem) = problem(release, reference) else { continue };
        let Reference { key, kind, field, object, .. } = *reference;
        let message = format!("{key} names the {kind} {}, {problem}", field.text());
        let fault = Fault::new(RULE.severity, Site::field(object, field), kind, message).claim(Claim::Name);
        let fault = release.named(kind, reference.name).iter().fold(fault, |fault, twin| fault.against_name_of(twin));
        let fault = fault.lacks(Lack::of_kinds(&[kind], Weight::Needed));
        faults.push(fault.consequence(reference.consequence()).fix(FIX));
    }
}

fn problem<'a>(release: &Release<'a>, reference: &Reference<'a>) -> Option<String> {
    let (kind, rendered) = (reference.kind, release.of_kind(reference.kind));
    match release.target(reference) {
        Target::Elsewhere(object) => {
            Some(format!("but that {kind} is in the namespace {}", release.namespace_of(object)))
        }
        Target::Absent if kind == "Certificate" && !rendered.is_empty() => {
            Some(format!("but the chart renders only {}", listed(rendered.iter().map(|object| &object.name))))
        }
        _ => None,
    }
}

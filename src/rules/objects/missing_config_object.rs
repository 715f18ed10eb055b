use super::support::words::typo_distance;
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::kube::references::{Purpose, Reference, Target};
use crate::kube::release::Release;
use crate::rules::outside::{is_announced, some_pod_may};
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "missing-config-object",
    severity: Severity::Error,
    since: 1,
    summary: "A pod needs a Secret, ConfigMap or claim that the chart does not render",
    breaks: "The pod does not start, or with `optional` runs without the setting. It is an error when the chart renders \
             the object under another name or in another namespace, and a warning when nothing seems to create it. An \
             object that the values name, that the config lists as external, or that a Job, controller or custom \
             resource may create is unknown, not missing.",
    example: "envFrom:\n  - secretRef:\n      name: {{ .Release.Name }}-db  # the Secret is {{ .Release.Name }}-database",
    fix: "Print the name from one helper in both places, and render the object whenever the pod refers to it.",
    check: Check::Release(check),
};

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let mut seen = rustc_hash::FxHashSet::default();
    for reference in release.references(Purpose::Config).filter(|reference| reference.object.is_built_in_workload()) {
        let is_new = seen.insert((
            std::ptr::from_ref(reference.object),
            reference.kind,
            reference.name,
            reference.is_optional(),
        ));
        if is_new && matches!(release.target(reference), Target::Absent | Target::Elsewhere(_)) {
            faults.extend(judge(release, reference));
        }
    }
}

fn judge<'a>(release: &Release<'a>, reference: &Reference<'a>) -> Option<Fault> {
    let (kind, name, namespace) = (reference.kind, reference.name, release.namespace_of(reference.object));
    let rendered = release.of_kind(kind).iter().copied().filter(|object| release.namespace_of(object) == namespace);
    let is_typo = |object: &&Manifest| {
        name.len() > 8 && typo_distance(name, &object.name) == Some(1) && !differs_in_number(name, &object.name)
    };
    let meant = rendered
        .clone()
        .find(is_typo)
        .or_else(|| rendered.clone().find(|object| is_stand_in(release, object, reference)));
    let (severity, problem, fix) = if let Some(elsewhere) = release.named(kind, name).first() {
        let problem =
            format!("which is in the namespace {}, while the pod is in {namespace}", release.namespace_of(elsewhere));
        (Severity::Error, problem, "take the namespace from the same value in both templates".to_owned())
    } else if let Some(meant) = meant.filter(is_typo) {
        (Severity::Error, format!("but the chart renders {}", meant.name), format!("write {}", meant.name))
    } else if reference.is_optional() {
        return None;
    } else if let Some(meant) = meant {
        (
            Severity::Error,
            format!("but the chart renders it as {}", meant.name),
            "print the name from one helper in both places".to_owned(),
        )
    } else {
        // Controllers create what they need under any name, but a name that starts like the pod's comes from the chart.
        let is_charts_name = name.split('-').next() == reference.object.name.split('-').next()
            || name.starts_with(&format!("{}-", release.name));
        let resource = format!("{}s", kind.to_lowercase());
        if !is_charts_name || some_pod_may(release, "create", &resource, namespace) {
            return None;
        }
        let fix =
            format!("render it whenever the pod refers to it, or list {kind}/{name} under `external` in the config");
        (Severity::Warning, "which the chart does not render".to_owned(), fix)
    };
    let is_misplaced = !release.named(kind, name).is_empty();
    if !is_misplaced && is_announced(release, name) {
        return None;
    }
    let severity = if reference.is_optional() { Severity::Warning } else { severity };
    let message = format!("{} refers to {kind}/{name}, {problem}", reference.user());
    let fault = Fault::new(severity, Site::field(reference.object, reference.field), reference.user(), message);
    let fault = release.named(kind, name).iter().fold(fault, |fault, twin| fault.against_name_of(twin));
    let key = if kind == "PersistentVolumeClaim" {
        "claimName"
    } else if reference.parent.get("secretName").is_some() {
        "secretName"
    } else {
        "name"
    };
    let fault = fault.named_like(key, meant.filter(|_| !is_misplaced));
    // A Certificate makes a Secret.
    let lack = Lack::of_kinds(
        if kind == "Secret" { &["Secret", "Certificate"] } else { std::slice::from_ref(&kind) },
        Weight::Needed,
    );
    Some(fault.consequence(reference.consequence()).fix(fix).claim(Claim::Name).lacks(lack))
}

fn differs_in_number(name: &str, other: &str) -> bool {
    let letters = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    letters(name) == letters(other)
}

/// It has the keys that the reference asks for, and so is the object that was meant.
fn is_stand_in(release: &Release, object: &Manifest, reference: &Reference) -> bool {
    let has_key = |key: &str| ["data", "stringData"].iter().any(|field| object.body[field].get(key).is_some());
    let mut keys = reference.keys().peekable();
    if keys.peek().is_some() {
        return keys.all(|key| has_key(key.text()))
            && !is_used_for(release, object, |other| other.keys().any(|key| reference.keys().any(|own| own == key)));
    }
    let last_word = |name: &str| name.rsplit('-').next().map(str::to_owned);
    last_word(&object.name) == last_word(reference.name) && !is_used_for(release, object, |_| true)
}

fn is_used_for(release: &Release, object: &Manifest, purpose: impl Fn(&Reference) -> bool) -> bool {
    release
        .references(Purpose::Config)
        .any(|other| (other.kind, other.name) == (&object.kind, &object.name) && purpose(other))
}

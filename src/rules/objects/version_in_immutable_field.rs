use super::support::selector::Selector;
use super::support::words::listed;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::scalar_text;
use crate::kube::manifest::Manifest;
use crate::render::RenderedCase;
use crate::rules::{Check, Declared, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "version-in-immutable-field",
    severity: Severity::Error,
    since: 1,
    summary: "The chart or app version is in a field that can never change",
    breaks: "The first install works. The next version of the chart changes the selector of a workload, the claim \
             templates of a StatefulSet or the pod template of a Job, and `helm upgrade` fails with \"field is \
             immutable\". Hooks, objects with the version in their name and Jobs that delete themselves are left alone.",
    example: "selector:\n  matchLabels:\n    app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}",
    fix: "Use labels there that never change. Existing releases have to recreate the object once.",
    check: Check::Case(check),
};

const FIX: &str = "use labels there that never change; existing releases have to recreate the object once";

fn check(release: &RenderedCase, _: &Declared, faults: &mut Vec<Fault>) {
    for workload in release.workloads.iter().filter(|workload| workload.is_built_in() && workload.object.hook.is_none())
    {
        let (object, spec) = (workload.object, &workload.object.body["spec"]);
        let mut inspect =
            |labels: &Value, place: &str, severity| faults.extend(versioned(release, object, labels, place, severity));
        inspect(Selector::of(&spec["selector"]).labels, "spec.selector", Severity::Error);
        for claim in spec["volumeClaimTemplates"].items() {
            inspect(&claim["metadata"]["labels"], "spec.volumeClaimTemplates", Severity::Error);
            inspect(&claim["metadata"]["annotations"], "spec.volumeClaimTemplates", Severity::Error);
        }
        if object.kind == "Job" && !is_replaced_each_time(object) {
            inspect(workload.labels(), "the Job's spec.template", Severity::Warning);
        }
    }
}

/// A number at the end of its name is taken for the revision or a time.
fn is_replaced_each_time(job: &Manifest) -> bool {
    let has_foreign_hook = job.body["metadata"]["annotations"].entries().any(|(key, _)| key.ends_with("/hook"));
    let suffix = job.name.rsplit('-').next().unwrap_or("");
    has_foreign_hook
        || !job.body["spec"]["ttlSecondsAfterFinished"].is_null()
        || suffix.contains(|c: char| c.is_ascii_digit())
        || job.name.is_empty()
}

fn versioned(
    release: &RenderedCase,
    object: &Manifest,
    labels: &Value,
    place: &str,
    severity: Severity,
) -> Option<Fault> {
    let has_version =
        |text: &str| text.contains('.') && release.versions.iter().any(|version| ends_with_version(text, version));
    // This label often follows the image's tag, which is none of the chart's versions.
    let is_version = |(key, value): &(&String, &Value)| {
        has_version(&scalar_text(value)) || *key == "app.kubernetes.io/version" && value.text().contains('.')
    };
    let found: Vec<_> = labels.entries().filter(is_version).collect();
    let (_, field) = found.first()?;
    if release
        .versions
        .iter()
        .any(|version| version.contains('.') && object.name.replace('-', ".").contains(version.as_str()))
    {
        return None;
    }
    let labels = listed(found.iter().map(|(key, value)| format!("{key}={}", scalar_text(value))));
    let message = format!("{place} cannot change, but holds a version: {labels}");
    let fault = Fault::new(severity, Site::field(object, field), place, message)
        .consequence("the upgrade to the next version fails with \"field is immutable\"");
    Some(fault.fix(if object.kind == "Job" { "make the Job a hook, or put the revision in its name" } else { FIX }))
}

/// `1.2.3`, `v1.2.3` or `app-1.2.3`. In a label `+` is written `_`.
fn ends_with_version(text: &str, version: &str) -> bool {
    let version = version.trim_start_matches('v').replace('+', "_");
    let before = text.strip_suffix(&version).map(|before| before.trim_end_matches('v'));
    version.contains('.') && before.is_some_and(|before| before.is_empty() || before.ends_with('-'))
}

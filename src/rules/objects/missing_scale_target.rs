use super::support::words::listed;
use crate::kube::manifest::Manifest;
use crate::kube::references::{Purpose, Reference, Target};
use crate::kube::release::Release;
use crate::rules::outside::{is_named_by_user, may_have_unseen_pods};
use crate::rules::switches::switches_off;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "missing-scale-target",
    severity: Severity::Error,
    since: 1,
    summary: "An autoscaler targets a workload that the chart does not render",
    breaks: "A HorizontalPodAutoscaler, VerticalPodAutoscaler or ScaledObject finds nothing to scale, so the workload \
             stays as it is under any load. Targets that the user names or an operator creates are left alone.",
    example: "scaleTargetRef:\n  kind: Deployment\n  name: {{ .Chart.Name }}  # the Deployment has the full name",
    fix: "Use the workload's own kind and name, and render the autoscaler only when the workload is.",
    check: Check::Release(check),
};

const FIX: &str = "use the workload's own kind and name, and render the autoscaler only when the workload is";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let is_missing = |reference: &&_| matches!(release.target(reference), Target::Absent | Target::Elsewhere(_));
    faults.extend(
        release.references(Purpose::ScaleTarget).filter(is_missing).filter_map(|reference| judge(release, reference)),
    );
}

fn judge<'a>(release: &Release<'a>, reference: &Reference<'a>) -> Option<Fault> {
    let Reference { object: autoscaler, kind, name, parent: target, .. } = *reference;
    let (key, namespace) = (reference.user(), release.namespace_searched(reference));
    let scalable = || release.workloads.iter().map(|workload| workload.object).filter(|object| object.hook.is_none());
    let (severity, problem) = match scalable().find(|object| object.name == name) {
        Some(meant) if meant.kind == kind => {
            (Severity::Error, format!("which is in the namespace {}, not in {namespace}", release.namespace_of(meant)))
        }
        // The user chose a kind of workload that this autoscaler is not written for.
        Some(meant) => (Severity::Warning, format!("but the chart renders {}", meant.id())),
        None => match scalable().find(|object| object.name == autoscaler.name) {
            Some(meant) if !release.is_supplied(name) => {
                (Severity::Error, format!("but the chart renders {}", meant.id()))
            }
            _ if is_named_by_user(release, kind, name)
                || may_have_unseen_pods(release)
                || switches_off(release, &[name]) =>
            {
                return None;
            }
            _ => (Severity::Warning, format!("but the chart renders {}", listed(scalable().map(Manifest::id)))),
        },
    };
    let message = format!("{key} names {kind}/{name}, {problem}");
    let fault = Fault::new(severity, Site::field(autoscaler, &target["name"]), key, message);
    Some(fault.consequence(reference.consequence()).fix(FIX).made_of(kind).made_of(target.clone()))
}

use itertools::Itertools;

use super::support::words::listed;
use crate::kube::manifest::Manifest;
use crate::kube::references::{Purpose, Reference, Target};
use crate::kube::release::Release;
use crate::rules::outside::may_have_unseen_pods;
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site};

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
            Some(meant) => (Severity::Error, format!("but the chart renders {}", meant.id())),
            _ if may_have_unseen_pods(release) => return None,
            _ => (Severity::Warning, format!("but the chart renders {}", listed(scalable().map(Manifest::id)))),
        },
    };
    let message = format!("{key} names {kind}/{name}, {problem}");
    let fault = Fault::new(severity, Site::field(autoscaler, &target["name"]), key, message);
    let fault = scalable().filter(|object| object.name == name).fold(fault, Fault::against_name_of);
    let namesake = scalable().filter(|object| object.kind == kind).exactly_one().ok();
    let fault = fault.named_like("name", namesake.filter(|object| object.name != name));
    // With the workload in another kind, the switch that chose it should have reached the autoscaler.
    let fault = if scalable().any(|object| object.name == name) { fault } else { fault.lacks(Lack::of_pods()) };
    Some(fault.consequence(reference.consequence()).fix(FIX).claim(Claim::Name))
}

use itertools::Itertools;

use super::support::selector::{Labelled, Selector};
use crate::kube::manifest::Workload;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "shared-selector",
    severity: Severity::Warning,
    since: 2,
    summary: "Two workloads that run different containers each select the other's pods",
    breaks: "`kubectl logs` and `exec` pick a pod of either, an autoscaler counts both, and a Service or budget with that \
             selector takes both. A selector cannot change, so each release has to recreate the workloads to mend it.",
    example: "# in both web.yaml and worker.yaml\nselector:\n  matchLabels: {{ include \"app.selectorLabels\" . | nindent 4 }}",
    fix: "Add a label such as `app.kubernetes.io/component` to each selector and pod template.",
    check: Check::Release(check),
};

fn check<'a>(release: &Release<'a>, faults: &mut Vec<Fault>) {
    let selector = |workload: &Workload<'a>| Selector::of(&workload.object.body["spec"]["selector"]);
    let takes = |one: &Workload<'a>, other: &Workload<'a>| {
        !selector(one).is_empty() && selector(one).selects(&Labelled::pod(other))
    };
    // A canary, or a DaemonSet for each kind of node, is one program on purpose.
    let names =
        |workload: &Workload<'a>| workload.containers().map(|container| container.name().to_owned()).collect_vec();
    let lasting = release.workloads.iter().filter(|own| own.is_built_in() && own.object.hook.is_none()).collect_vec();
    for (position, later) in lasting.iter().enumerate() {
        let is_twin = |earlier: &&&Workload<'a>| {
            release.namespace_of(earlier.object) == release.namespace_of(later.object)
                && earlier.object.name != later.object.name
                && takes(earlier, later)
                && takes(later, earlier)
                && names(earlier) != names(later)
        };
        let Some(earlier) = lasting[..position].iter().find(is_twin) else { continue };
        let message = format!("{} and {} each select the other's pods", later.object.id(), earlier.object.id());
        let fault = Fault::new(RULE.severity, Site::field(later.object, selector(later).field), "", message);
        let fault = fault.related("the other selector", Site::field(earlier.object, selector(earlier).field));
        let fault = fault.consequence("logs, autoscalers and Services that go by the selector mix the two");
        faults.push(fault.fix("give each a label of its own, in its selector and its pods"));
    }
}

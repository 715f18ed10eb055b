use super::support::selector::{Labelled, Selector};
use super::support::words::REFUSED;
use crate::kube::container::scalar_text;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "selector-misses-own-pods",
    severity: Severity::Error,
    since: 1,
    summary: "A workload's selector does not match its own pod template",
    breaks: "The API server refuses the workload: \"`selector` does not match template `labels`\".",
    example: "selector:\n  matchLabels:\n    app: web\ntemplate:\n  metadata:\n    labels:\n      app: {{ .Values.name }}",
    fix: "Print the selector and the pod's labels from the same helper.",
    check: Check::Object(check),
};

const FIX: &str = "print the selector and the pod's labels from the same helper";

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    let selector = Selector::of(&object.body["spec"]["selector"]);
    for pod in object.workloads().iter().filter(|workload| workload.is_built_in()).map(Labelled::pod) {
        if selector.selects(&pod) {
            continue;
        }
        let fault = match selector.unmet(&pod).next() {
            Some((key, value)) => {
                let message = format!(
                    "spec.selector wants {key}={}, but the pod template has {}",
                    scalar_text(value),
                    pod.instead_of(key)
                );
                let fault = Fault::new(Severity::Error, Site::field(object, value), key, message);
                let name = &object.body["metadata"]["name"];
                let remedy = pod.labels.get(key).map(|own| Remedy::Follow(key.clone(), vec![Site::field(object, own)]));
                fault.against(object, &pod.labels[key]).against(object, name).remedy(remedy)
            }
            None => {
                let message = "the expressions of spec.selector do not hold for the pod template's labels";
                Fault::new(Severity::Error, Site::field(object, selector.field), "", message)
            }
        };
        faults.push(fault.consequence(REFUSED).fix(FIX));
    }
}

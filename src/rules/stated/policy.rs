use std::cell::LazyCell;

use serde_json::json;

use super::site_at;
use crate::base::value::{FieldPath, Step, merge_into};
use crate::kube::admission::{Action, Objection, Policy, Request, with_defaults};
use crate::kube::manifest::Manifest;
use crate::render::RenderedCase;
use crate::render::origin::value_at;
use crate::rules::{Check, Declared, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "admission-policy",
    severity: Severity::Error,
    // Nobody has a policy without having named it, so a pinned rule set does not soften it.
    since: 1,
    summary: "A ValidatingAdmissionPolicy of the config's `policies` refuses an object, or the pods that it makes",
    breaks: "The API server refuses the object. A binding that only warns gives a warning, and one that only audits a \
             note. An expression that has no answer is a warning, since the server may fill in what it lacks.",
    example: "# policies/replicas.yaml has: object.spec.replicas <= 5\nkind: Deployment\nspec:\n  replicas: 8",
    fix: "Change the template or the values so that the policy's expression is true.",
    check: Check::Case(check),
};

fn check(release: &RenderedCase, declared: &Declared, faults: &mut Vec<Fault>) {
    for object in release.objects.iter().filter(|_| !declared.policies.is_empty()) {
        let (namespace, labels) = (release.namespace_of(object), &object.body["metadata"]["labels"]);
        let request =
            Request { api_version: &object.api_version, kind: &object.kind, name: &object.name, namespace, labels };
        let body = LazyCell::new(|| with_defaults(object, namespace));
        for policy in declared.policies.iter().filter(|policy| policy.concerns(&request)) {
            faults.extend(policy.objections(&request, &body).into_iter().map(|own| fault(policy, object, &[], own)));
        }
        for workload in object.workloads().iter().filter(|own| own.is_built_in() && object.kind != "Pod") {
            let request = Request { api_version: "v1", kind: "Pod", labels: workload.labels(), ..request };
            let Some(path) = object.path_of(workload.template) else { continue };
            let path = &path[object.root.len()..];
            for policy in declared.policies.iter().filter(|policy| policy.concerns(&request)) {
                let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": object.name, "namespace": namespace}});
                merge_into(&mut pod, value_at(&body, path));
                let objections = policy.objections(&request, &pod);
                faults.extend(objections.into_iter().map(|own| fault(policy, object, path, own)));
            }
        }
    }
}

/// `start` is the path of the pod template, if it is the pods that are refused.
fn fault(policy: &Policy, object: &Manifest, start: &[Step], objection: Objection) -> Fault {
    let fields = objection.culprits.iter().filter(|(variable, _)| variable == "object");
    let path: FieldPath = fields.map(|(_, path)| path.clone()).max_by_key(Vec::len).unwrap_or_default();
    let (severity, verb, consequence) = match objection.action {
        Action::Deny if objection.is_error => {
            (Severity::Warning, "may refuse", "the API server refuses it, unless it fills that in")
        }
        Action::Deny => (Severity::Error, "refuses", "the API server refuses it"),
        Action::Warn => (Severity::Warning, "warns about", "each install prints this warning"),
        Action::Audit => (Severity::Info, "audits", "the API server notes it in its audit log"),
    };
    let subject = if start.is_empty() { object.id() } else { format!("the pods of {}", object.id()) };
    let message = format!("the policy {} {verb} {subject}: {}", policy.name, objection.message);
    Fault::new(
        severity,
        site_at(object, &[start, &path].concat()),
        format!("{} {}", policy.name, objection.validation),
        message,
    )
    .related("the policy", Site::File { file: policy.file.clone(), line: None })
    .consequence(consequence)
}

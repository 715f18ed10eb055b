use super::fault_of;
use crate::kube::manifest::Manifest;
use crate::kube::schema::{Breach, BuiltInKind, KubeMinor, violations};
use crate::rules::{Check, Fault, Rule, Severity};

pub const RULE: Rule = Rule {
    id: "refused-object",
    severity: Severity::Error,
    since: 2,
    summary: "An object fails one of the API server's own checks, or has a field that this Kubernetes lacks",
    breaks: "The install or upgrade fails. These are the checks that no schema states: ranges, formats, null items of a \
             list, fields that need or exclude each other, probes on a plain init container, and the rules for a CRD's \
             schema. Each is applied for the versions of Kubernetes that make it.",
    example: "initContainers:\n  - name: wait\n    image: wait:1\n    readinessProbe: {exec: {command: [ready]}}",
    fix: "Correct the field that the finding names.",
    check: Check::Versioned(check),
};

fn check(object: &Manifest, minor: KubeMinor, faults: &mut Vec<Fault>) {
    // The server reads no field of a kind that it does not serve.
    if BuiltInKind::of(object).is_some_and(|kind| !kind.is_served(minor)) {
        return;
    }
    let all = violations(object);
    for violation in &all {
        let (is_field, (first, last)) =
            (violation.breach == Breach::UnservedOutside, (violation.minors.0, violation.minors.1));
        if violation.minors.contains(minor) == is_field {
            continue;
        }
        let fault = fault_of(object, violation);
        faults.push(match is_field {
            false => fault,
            true => {
                let when = if minor < first { format!("came with {first}") } else { format!("was last in {last}") };
                let message = format!("{} in Kubernetes {minor}; it {when}", violation.message);
                Fault {
                    message,
                    ..fault.fix("render it only for the versions that have it, by `.Capabilities.KubeVersion`")
                }
            }
        });
    }
}

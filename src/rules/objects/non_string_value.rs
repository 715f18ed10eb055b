use super::support::schema::{NodeExt, inspect};
use super::support::words::REFUSED;
use crate::kube::manifest::Manifest;
use crate::kube::schema::Shape;
use crate::rules::{Check, Claim, Fault, Remedy, Rule, Severity};

pub const RULE: Rule = Rule {
    id: "non-string-value",
    severity: Severity::Error,
    since: 1,
    summary: "An env value, argument, label or ConfigMap value is a number or boolean",
    breaks: "Kubernetes reads YAML 1.1, where unquoted `8080`, `1.10`, `true`, `yes` and `off` are no strings, and \
             refuses them wherever it wants one. Null is accepted as an empty string.",
    example: "env:\n  - name: PORT\n    value: {{ .Values.port }}",
    fix: "Quote it: `{{ .Values.port | quote }}`.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    inspect(object, faults, |node, faults| {
        if node.shape.is_some_and(Shape::is_text) && (node.value.is_number() || node.value.is_boolean()) {
            let found = if node.value.is_number() { "number" } else { "boolean" };
            let mut fault =
                node.fault(object, Severity::Error, format!("{} is a {found}, but has to be a string", node.shown()));
            if let Some(variable) = node.parent.filter(|_| node.owner() == "EnvVar") {
                fault.cause = format!("{} {}", fault.cause, variable.value["name"]);
            }
            let claim = if node.key == "name" { Claim::Content } else { Claim::Type };
            faults.push(
                fault
                    .consequence(REFUSED)
                    .fix("put it in quotes, or pass it through `quote`")
                    .claim(claim)
                    .remedy(Remedy::Quote),
            );
        }
    });
}

use super::support::words::listed;
use crate::base::value::{Step, Value, ValueExt, field_path_text};
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Claim, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "duplicate-key",
    severity: Severity::Error,
    since: 1,
    summary: "A YAML map has the same key twice",
    breaks: "Helm keeps the last of the two and drops the other without a word. It is an error when a list or map is \
             lost that way. Otherwise it is a warning: Flux, Kustomize and other strict parsers refuse the document.",
    example: "env:\n  - name: TOKEN\n    value: x\n{{- with .Values.extraEnv }}\nenv:\n  {{- toYaml . | nindent 2 }}\n{{- end }}",
    fix: "Write the key once, and put both parts under it.",
    check: Check::Object(check),
};

const FIX: &str = "write the key once, and put both parts under it";

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    for (path, replaced) in &object.duplicate_keys {
        let inner = &path[object.root.len()..];
        let Some((Step::Key(key), parent)) = inner.split_last() else { continue };
        let kept = inner.iter().fold(&object.body, |value, step| match step {
            Step::Key(key) => &value[key],
            Step::Index(index) => &value[index],
        });
        let place = if parent.is_empty() { "the object".to_owned() } else { field_path_text(parent) };
        let twice = format!("{place} has the key {key} twice");
        let lost = lost_parts(replaced, kept);
        let remedy = if replaced == kept || replaced.is_null() { Remedy::DropRepeat } else { Remedy::Layout };
        let (severity, message, consequence) = if !lost.is_empty() {
            let message = format!("{twice}, and the second drops {}", listed(lost));
            (Severity::Error, message, "Helm keeps only the last, so what the first holds never reaches the cluster")
        } else if replaced != kept && (replaced.is_truthy() || replaced.is_boolean() || replaced.is_number()) {
            let consequence = "Helm keeps only the last; Flux, Kustomize and other strict parsers refuse the document";
            (Severity::Warning, format!("{twice}, with different values"), consequence)
        } else {
            (
                Severity::Warning,
                twice,
                "Helm installs it, but Flux, Kustomize and other strict parsers refuse the document",
            )
        };
        let keys = inner.iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect::<Vec<_>>();
        let fault = Fault::new(severity, Site::path(object, path.clone()), field_path_text(&keys), message);
        faults.push(fault.claim(Claim::Repeat).consequence(consequence).fix(FIX).remedy(remedy));
    }
}

/// The names of the items or keys that only the replaced value has.
fn lost_parts(replaced: &Value, kept: &Value) -> Vec<String> {
    let name =
        |(index, item): (usize, &Value)| item["name"].as_str().map_or_else(|| format!("item {index}"), str::to_owned);
    let items = replaced.items().iter().enumerate().filter(|(_, item)| !kept.items().contains(item)).map(name);
    let keys = replaced.entries().filter(|(key, value)| !value.is_null() && kept.get(key).is_none());
    items.chain(keys.map(|(key, _)| key.clone())).collect()
}

use super::support::words::program_words;
use crate::base::value::{Value, ValueExt, values_path_text};
use crate::kube::container::is_flag;
use crate::kube::manifest::Workload;
use crate::render::RenderedCase;
use crate::rules::{Check, Claim, Declared, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "falsy-value-lost",
    severity: Severity::Warning,
    since: 1,
    summary: "A value of false or 0 is dropped, and the flag or field of its name is rendered without one",
    breaks: "`if`, `with` and `default` treat `false` and `0` like a value that is not set. A flag rendered without \
             its `=false` is on, one without its `=0` swallows the next argument, and a null field gets the default \
             of Kubernetes.",
    example: "{{- range $key, $value := .Values.extraArgs }}\n- --{{ $key }}{{ if $value }}={{ $value }}{{ end }}\n{{- end }}",
    fix: "Test for a missing value with `kindIs \"invalid\"` or `hasKey`, not for a false one.",
    check: Check::Case(check),
};

const FIX: &str = "test for a missing value with `kindIs \"invalid\"` or `hasKey`, not for a false one";

fn check(release: &RenderedCase, _: &Declared, faults: &mut Vec<Fault>) {
    release.supplied.for_each_scalar(&mut |keys, value| {
        let Some(&key) = keys.last().filter(|_| *value == false || value.as_f64() == Some(0.0)) else { return };
        if key == "enabled" || key == "create" {
            return;
        }
        for workload in &release.workloads {
            let report = |field: &Value, outcome: String, consequence: &str| {
                let path = values_path_text(keys);
                let message = format!("{path} is {value}, but {outcome}");
                Fault::new(Severity::Warning, Site::field(workload.object, field), path, message)
                    .consequence(consequence)
                    .fix(FIX)
                    .claim(Claim::Layout)
                    .remedy(Remedy::DropDefault)
            };
            if let Some(field) = bare_flag(workload, key).filter(|_| is_in_map_of_flags(release, keys)) {
                let consequence = "a boolean flag is then on, and any other takes the next argument for its value";
                faults.push(report(field, format!("{} is passed without a value", field.text()), consequence));
            }
            if let Some(field) = null_field(workload, key) {
                faults.push(report(field, format!("{key} is rendered as null"), "Kubernetes uses its own default"));
            }
        }
    });
}

/// The chart does not declare the key, so the key itself becomes the flag.
fn is_in_map_of_flags(release: &RenderedCase, keys: &[&str]) -> bool {
    let parent = keys.iter().rev().nth(1).map_or(String::new(), |parent| parent.to_lowercase());
    release.defaults.at(keys).is_none() || ["args", "arguments", "flags"].iter().any(|word| parent.ends_with(word))
}

fn bare_flag<'a>(workload: &Workload<'a>, name: &str) -> Option<&'a Value> {
    let is_named = |word: &Value| is_flag(word.text()) && word.text().trim_start_matches('-') == name;
    workload.containers().filter(|container| container.body["args"].items().iter().any(is_named)).find_map(
        |container| {
            let words = program_words(&container);
            let position = words.iter().rposition(|word| is_named(word))?;
            words.get(position + 1).is_none_or(|next| is_flag(next.text())).then(|| words[position])
        },
    )
}

fn null_field<'a>(workload: &Workload<'a>, name: &str) -> Option<&'a Value> {
    let (outer, pod) = (&workload.object.body["spec"], workload.spec());
    let containers = workload.containers().flat_map(|container| [container.body, &container.body["securityContext"]]);
    let mut maps = [outer, pod, &pod["securityContext"]].into_iter().chain(containers);
    maps.find_map(|map| map.get(name).filter(|field| field.is_null()))
}

use super::values::{ValuesFile, own_scopes};
use crate::base::value::{Value, ValueExt, values_path_text};
use crate::chart::Scope;
use crate::chart::analysis::Sources;
use crate::rules::{Check, Fault, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "unused-value",
    severity: Severity::Warning,
    since: 1,
    summary: "values.yaml offers a key that no template reads",
    breaks: "A user sets the value, helm accepts it, and nothing changes. Left alone are `global`, the values of \
             subcharts, keys that hold a YAML anchor, and a top-level `enabled`, which a parent chart may use.",
    example: "# values.yaml\npodSecurityContext: {}\n# templates/deployment.yaml reads only .Values.securityContext",
    fix: "Use the value in a template, or remove it from values.yaml.",
    check: Check::Source(check),
};

/// The outermost keys of which nothing is read.
pub fn paths(sources: &Sources) -> Vec<Vec<String>> {
    let scopes = sources.chart.scopes();
    own_scopes(sources, &scopes).flat_map(|scope| unused_in(sources, scope, &ValuesFile::of(scope))).collect()
}

fn unused_in(sources: &Sources, scope: &Scope, file: &ValuesFile) -> Vec<Vec<String>> {
    let is_subchart = |key: &str| {
        scope.chart.dependencies.iter().any(|dependency| dependency.local_name() == key)
            || scope.chart.subcharts.iter().any(|chart| chart.name == key)
    };
    let is_shared = |key: &str| ["global", "enabled", "exports", "tags"].contains(&key) || is_subchart(key);
    let own = scope.chart.values.entries().filter(|(key, _)| !is_shared(key));
    let mut open: Vec<(Vec<String>, &Value)> =
        own.map(|(key, value)| ([&scope.values_path[..], std::slice::from_ref(key)].concat(), value)).collect();
    let mut unused = Vec::new();
    while let Some((path, value)) = open.pop() {
        if sources.analysis().reads(&path) {
            open.extend(value.entries().map(|(key, child)| ([&path[..], std::slice::from_ref(key)].concat(), child)));
        } else if !file.is_anchored(&path) {
            unused.push(path);
        }
    }
    unused.sort();
    unused
}

fn check(sources: &Sources, faults: &mut Vec<Fault>) {
    let scopes = sources.chart.scopes();
    let misread = super::misspelt_value::meant_paths(sources);
    for scope in own_scopes(sources, &scopes) {
        let file = ValuesFile::of(scope);
        for path in unused_in(sources, scope, &file)
            .into_iter()
            .filter(|path| !misread.iter().any(|meant| meant.starts_with(path)))
        {
            let name = values_path_text(&path[scope.values_path.len()..]);
            let fault = Fault::new(RULE.severity, file.site(&path), &name, format!("no template reads {name}"));
            faults.push(fault.consequence("setting it changes nothing").fix("use it in a template, or remove it"));
        }
    }
}

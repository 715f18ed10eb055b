use super::values::{own_scopes, site_in_values};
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
    own_scopes(sources, &scopes).flat_map(|scope| unused_in(sources, scope)).collect()
}

fn unused_in(sources: &Sources, scope: &Scope) -> Vec<Vec<String>> {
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
        } else if !is_anchored(scope, &path) {
            unused.push(path);
        }
    }
    unused.sort();
    unused
}

/// Whether it holds an anchor or is inside one, so that it may be there for another key's sake.
fn is_anchored(scope: &Scope, path: &[String]) -> bool {
    let text = scope.chart.text("values.yaml").unwrap_or_default();
    let own = &path[scope.values_path.len()..];
    let line_of = |path: &[String]| super::values::line_in_values(&text, path).map(|line| line - 1);
    let has_anchor =
        |line: &str| [": &", "- &", ": *"].iter().any(|mark| line.split(" #").next().unwrap_or("").contains(mark));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text
        .lines()
        .skip(line_of(own).unwrap_or(usize::MAX))
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let Some(first) = lines.next() else { return false };
    has_anchor(first)
        || lines.take_while(|line| indent(line) > indent(first)).any(has_anchor)
        || (1..own.len()).filter_map(|length| text.lines().nth(line_of(&own[..length])?)).any(has_anchor)
}

fn check(sources: &Sources, faults: &mut Vec<Fault>) {
    let scopes = sources.chart.scopes();
    let misread = super::misspelt_value::meant_paths(sources);
    for scope in own_scopes(sources, &scopes) {
        for path in
            unused_in(sources, scope).into_iter().filter(|path| !misread.iter().any(|meant| meant.starts_with(path)))
        {
            let name = values_path_text(&path[scope.values_path.len()..]);
            let fault =
                Fault::new(RULE.severity, site_in_values(scope, &path), &name, format!("no template reads {name}"));
            faults.push(fault.consequence("setting it changes nothing").fix("use it in a template, or remove it"));
        }
    }
}

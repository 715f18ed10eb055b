use itertools::Itertools;

use crate::base::value::{Step, Value, ValueExt, values_path_text};
use crate::base::yaml;
use crate::chart::analysis::Sources;
use crate::render::{Case, ValuesSource};
use crate::rules::objects::near_name;
use crate::rules::{Check, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "unread-value",
    severity: Severity::Warning,
    since: 2,
    summary: "A case, the schema or the README has a key that values.yaml lacks and no template reads",
    breaks: "Helm takes any key. A file in `ci/` with a misspelt one tests nothing, and a user's setting does nothing. \
             Left alone are `global`, `tags`, the values of dependencies, and keys that hold a YAML anchor. A key that \
             only the schema or the README still has is noted.",
    example: "# ci/tracing-values.yaml; values.yaml has `tracing`\ntracng:\n  enabled: true",
    fix: "Correct the key, or remove it.",
    check: Check::Chart(check),
};

fn is_known(sources: &Sources, path: &[String]) -> bool {
    let chart = &sources.chart;
    let is_condition = |condition: &Vec<String>| condition.starts_with(path);
    let is_of_dependency =
        chart.dependencies.iter().any(|own| own.local_name() == path[0] || own.conditions.iter().any(is_condition));
    is_of_dependency
        || ["global", "tags", "exports", "enabled"].contains(&path[0].as_str())
        || sources.analysis().reads(path)
}

/// The outermost keys that nothing reads.
fn unread(sources: &Sources, values: &Value) -> Vec<Vec<String>> {
    let (mut open, mut found) = (vec![(Vec::new(), values)], Vec::new());
    while let Some((parent, value)) = open.pop() {
        for (key, child) in value.entries() {
            let path = [&parent[..], std::slice::from_ref(key)].concat();
            if is_known(sources, &path) {
                open.push((path, child));
            } else if sources.chart.defaults.at(&path).is_none() {
                found.push(path);
            }
        }
    }
    found
}

fn advice(sources: &Sources, path: &[String]) -> String {
    let Some((key, parent)) = path.split_last() else { return String::new() };
    near_name(key, sources.analysis().children(parent))
        .map_or("correct the key, or remove it".to_owned(), |near| format!("write {near}"))
}

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let sources = chart.sources;
    let declared = chart.renders.iter().filter(|render| !render.case.is_derived());
    let given = declared.flat_map(|render| render.case.values.iter().map(move |source| (source, render)));
    for (source, render) in given.unique_by(|(source, _)| *source) {
        let values = crate::render::supplied(&Case { values: [source.clone()].into(), ..render.case.clone() });
        let file = if let ValuesSource::File { path, .. } = source { Some(path) } else { None };
        let bytes = file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let lines = yaml::Lines::of(&yaml::decode(&bytes).unwrap_or_default());
        // A value that is run as a template may read its neighbours.
        let all = render.supplied.to_string();
        let is_read_by_value =
            |path: &Vec<String>| all.contains("{{") && all.contains(&format!(".Values.{}", path.join(".")));
        for path in unread(sources, &values).into_iter().filter(|path| !is_read_by_value(path)) {
            let (key, steps) = (values_path_text(&path), path.iter().cloned().map(Step::Key).collect_vec());
            let site = file.map_or(Site::Chart, |file| Site::in_file(file, lines.line(&steps)));
            let name = file.and_then(|file| file.file_name()).unwrap_or_default().to_string_lossy();
            let fault = Fault::new(
                RULE.severity,
                site,
                format!("{name} {key}"),
                format!("{key} is set, but no template reads it"),
            );
            let fault = fault.consequence("the setting does nothing").fix(advice(sources, &path));
            shown.extend((!lines.is_anchored(&steps)).then(|| (fault, Some(render.clone()))));
        }
    }
    let in_readme = sources.documented().in_readme.iter().filter(|path| sources.chart.defaults.get(&path[0]).is_some());
    let in_schema = sources.chart.schema.iter().flat_map(|schema| unread(sources, &keys_of(schema)));
    for (path, file) in
        in_readme.cloned().map(|path| (path, "README.md")).chain(in_schema.map(|path| (path, "values.schema.json")))
    {
        if !is_known(sources, &path) && sources.chart.defaults.at(&path).is_none() {
            let (key, text) = (values_path_text(&path), sources.chart.text(file).unwrap_or_default());
            let written = if file == "README.md" { path.join(".") } else { format!("\"{}\"", path[path.len() - 1]) };
            let line = text.lines().position(|line| line.contains(&written)).map(|index| index + 1);
            let site = Site::Source { template: format!("{}/{file}", sources.chart.name), line };
            let fault =
                Fault::new(Severity::Info, site, &key, format!("{file} documents {key}, but no template reads it"));
            shown.push((fault.consequence("setting it changes nothing").fix(advice(sources, &path)), None));
        }
    }
}

/// The keys that a schema describes, as nested maps.
fn keys_of(schema: &Value) -> Value {
    schema["properties"].entries().map(|(key, own)| (key.clone(), keys_of(own))).collect()
}

use itertools::Itertools;

use crate::base::value::{Value, ValueExt, values_path_text};
use crate::chart::analysis::{Condition, ITEM, Position, Test};
use crate::render::{Case, FailureKind};
use crate::rules::source::site_in_template;
use crate::rules::{Check, Fault, Rule, Severity, Shown, WholeChart};

pub const RULE: Rule = Rule {
    id: "schema-refuses-value",
    severity: Severity::Warning,
    since: 2,
    summary: "values.schema.json refuses a word or a type for which a template has a branch",
    breaks: "No user can reach the branch: helm refuses the values first. Schemas that are generated from values.yaml \
             often allow only the type of the default. A helper that takes any value, and a branch that only stops \
             with `fail`, are left alone. Each finding is confirmed by a render.",
    example: "{{- if kindIs \"string\" .Values.provider }}  # the schema has \"type\": \"object\"",
    fix: "Allow the value in the schema, or remove the branch.",
    check: Check::Chart(check),
};

/// A value that passes the test, where the schema leaves no room for any such value.
fn refused_by(schema: &Value, test: &Test) -> Option<Value> {
    let has_type = |name: &str| {
        schema["type"].is_null() || schema["type"].items().iter().chain([&schema["type"]]).any(|own| own == name)
    };
    match test {
        Test::Kind(kind) if kind == "string" && !has_type("string") => Some("text".into()),
        Test::Equals(word @ Value::String(text)) if !text.is_empty() && schema["enum"].is_array() => {
            // The template may have changed the case, or turned a number into text, before it compares.
            (!schema["enum"].items().iter().any(|own| test.holds(Some(own)) == Some(true))).then(|| word.clone())
        }
        _ => None,
    }
}

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let (sources, mut suspects) = (chart.sources, Vec::<(Position, &[String], Value)>::new());
    let Some(start) = chart.sound_renders().first().map(|render| &render.case) else { return };
    let analysis = sources.analysis();
    for (&(file, offset), (_, condition)) in
        analysis.decisions.iter().filter(|((file, _), _)| sources.is_own_file(*file))
    {
        let text = &sources.library.files[file].text[offset..];
        let (action, block) = text.split_once("}}").unwrap_or((text, ""));
        let only_fails = block.trim_start_matches(|c: char| c.is_whitespace() || "{-".contains(c)).starts_with("fail");
        condition.for_each_leaf(true, &mut |leaf, is_wanted| {
            let Condition::Value(path, test) = leaf else { return };
            let is_named = path.last().is_some_and(|key| key != ITEM && action.contains(&format!(".{key}")));
            let schema = sources.documented().schema(path).filter(|_| is_wanted && is_named && !only_fails);
            let value = schema.filter(|_| !path.iter().any(|key| key == ITEM)).and_then(|own| refused_by(own, test));
            suspects.extend(value.map(|value| ((file, offset), &path[..], value)));
        });
    }
    let suspects = suspects.into_iter().unique_by(|(_, path, value)| (*path, value.clone())).collect_vec();
    let cases: Vec<Case> = suspects.iter().map(|(_, path, value)| start.with_value(path, value.clone())).collect();
    for ((position, path, value), render) in suspects.into_iter().zip(chart.lab.render(&cases)) {
        if render.result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Schema) {
            let (key, what) =
                (values_path_text(path), if value == "text" { "a string".to_owned() } else { value.to_string() });
            let message = format!("the template has a branch for {key} being {what}, which values.schema.json refuses");
            let fault =
                Fault::new(RULE.severity, site_in_template(sources, position), format!("{key} {what}"), message);
            shown.push((
                fault
                    .consequence("helm refuses those values before the branch can run")
                    .fix("allow it in the schema, or remove the branch"),
                Some(render),
            ));
        }
    }
}

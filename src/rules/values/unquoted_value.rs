use itertools::Itertools;

use crate::base::value::{Value, values_path_text};
use crate::kube::schema::{Shape, walk};
use crate::rules::{Check, Effect, Fault, Remedy, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "unquoted-value",
    severity: Severity::Warning,
    since: 2,
    summary: "Free text from a map or list of values breaks the manifest when it looks like a number or a boolean",
    breaks: "The template prints the user's text without quotes, so even the string \"true\" or \"8080\" arrives as a \
             boolean or a number, and the API server refuses it in an env var, label, annotation or ConfigMap. Each \
             finding is confirmed by a render with such a text.",
    example: "{{- range $name, $text := .Values.env }}\n- name: {{ $name }}\n  value: {{ $text }}\n{{- end }}",
    fix: "Pass the text through `quote`.",
    check: Check::Chart(check),
};

/// With each free text in the form of a boolean: the entries of a map, and the `value` of a list's items.
fn with_boolean_texts(value: &Value) -> Option<Value> {
    let changed = match value {
        Value::Object(map) => map
            .iter()
            .map(|(key, own)| (key.clone(), if own.is_string() { "true".into() } else { own.clone() }))
            .collect(),
        Value::Array(items) => {
            let mut items = items.clone();
            items.iter_mut().filter_map(|item| item.get_mut("value")).for_each(|text| *text = "true".into());
            Value::Array(items)
        }
        _ => return None,
    };
    (changed != *value).then_some(changed)
}

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let is_taken_apart = |effect: &&Effect| {
        let children = chart.sources.analysis().children(effect.path);
        children == [crate::chart::analysis::ITEM]
            && chart.sources.documents(effect.path)
            && effect.changed().next().is_some()
    };
    let effects = chart.effects().iter().filter(is_taken_apart).unique_by(|effect| effect.path);
    let probes = effects.filter_map(|effect| {
        Some((effect, effect.after.case.with_value(effect.path, with_boolean_texts(effect.value)?)))
    });
    let (effects, cases): (Vec<&Effect>, Vec<_>) = probes.unzip();
    for (effect, render) in effects.into_iter().zip(chart.lab.render(&cases)) {
        for (old, object) in (Effect { before: effect.after, after: &render, ..*effect }).changed() {
            let Some(old) = old.filter(|_| chart.sources.is_own_template(&object.template)) else { continue };
            walk(object, &mut |node| {
                let was_text = || crate::render::origin::value_at(&old.body, &node.path()).is_string();
                let is_free =
                    node.key == "value" || matches!(node.parent.and_then(|map| map.shape), Some(Shape::Map(_)));
                if *node.value == true && node.shape.is_some_and(Shape::is_text) && is_free && was_text() {
                    let key = values_path_text(effect.path);
                    let message = format!(
                        "the texts of {key} are printed without quotes, so the string \"true\" becomes a boolean"
                    );
                    let fault = Fault::new(RULE.severity, Site::field(object, node.value), key, message);
                    let fault = fault
                        .consequence("the API server refuses any text there that looks like a number or a boolean");
                    shown
                        .push((fault.fix("pass the text through `quote`").remedy(Remedy::Quote), Some(render.clone())));
                }
            });
        }
    }
}

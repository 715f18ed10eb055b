use std::collections::BTreeMap;

use itertools::Itertools;

use crate::base::value::{ValueExt, scalar_text, values_path_text};
use crate::rules::{Check, Effect, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "flag-from-two-values",
    severity: Severity::Warning,
    since: 2,
    summary: "Two different values each pass the same flag",
    breaks: "One of the lines was copied from the other and kept its flag. The second value then overrides the first, \
             and never reaches the flag that it was meant for. Two values that exclude each other in the template, and \
             flags that a list repeats, are left alone.",
    example: "- --period={{ .Values.period }}\n{{- with .Values.timeout }}\n- --period={{ . }}\n{{- end }}",
    fix: "Give the second value its own flag.",
    check: Check::Chart(check),
};

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    // By template and flag, the values that are passed whole in it.
    let mut feeders: BTreeMap<(&str, &str), Vec<&Effect>> = BTreeMap::new();
    for effect in chart.effects().iter().filter(|effect| effect.value.text().len() > 4) {
        for (_, object) in effect.changed().filter(|(_, object)| chart.sources.is_own_template(&object.template)) {
            for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
                let words = container.body["args"].items();
                let joined = words.iter().filter_map(|word| word.text().split_once('='));
                let apart = words.windows(2).map(|pair| (pair[0].text(), pair[1].text()));
                for (flag, _) in
                    joined.chain(apart).filter(|(flag, value)| flag.starts_with("--") && effect.value == value)
                {
                    feeders.entry((&object.template, flag)).or_default().push(effect);
                }
            }
        }
    }
    let pairs = feeders.iter().filter_map(|((_, flag), effects)| {
        let [one, other] = effects.iter().unique_by(|effect| effect.path).collect_vec()[..] else { return None };
        let both = other.after.case.overrides.iter().chain(&one.after.case.overrides).cloned().collect();
        (one.value != other.value).then(|| ((*flag, *one, *other), one.after.case.derive(both, one.after.case.kind)))
    });
    let (pairs, cases): (Vec<_>, Vec<_>) = pairs.unzip();
    for ((flag, one, other), render) in pairs.into_iter().zip(chart.lab.render(&cases)) {
        for object in render.objects() {
            for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
                let words = container.body["args"].items();
                let passes = |word: &&crate::base::value::Value| word.text().split('=').next() == Some(flag);
                let holds =
                    |effect: &Effect| words.iter().any(|word| word.text().ends_with(&scalar_text(effect.value)));
                let ([first, second], true) =
                    (&words.iter().filter(passes).collect_vec()[..], holds(one) && holds(other))
                else {
                    continue;
                };
                let message =
                    format!("{flag} gets both {} and {}", values_path_text(one.path), values_path_text(other.path));
                let fault = Fault::new(RULE.severity, Site::field(object, second), flag, message);
                let fault = fault.related("and here", Site::field(object, first)).fix("give each value its own flag");
                shown.push((fault.consequence("the program uses only one of the two"), Some(render.clone())));
            }
        }
    }
}

use itertools::Itertools;

use crate::base::value::{Value, ValueExt, values_path_text};
use crate::kube::manifest::Manifest;
use crate::render::Override;
use crate::rules::{Check, Effect, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "gated-value",
    severity: Severity::Warning,
    since: 2,
    summary: "A value for a pod reaches it only when a switch of another section is on",
    breaks: "An `end` stands too low, or a block was put inside the wrong condition. The pod is there either way, and \
             the user's labels, tolerations or the like silently do nothing until they turn on something unrelated.",
    example: "{{- if .Values.metrics.enabled }}\nannotations:\n  prometheus.io/scrape: \"true\"\n  {{- with .Values.podAnnotations }}\n  {{- toYaml . | nindent 2 }}\n  {{- end }}\n{{- end }}",
    fix: "Move the value out of that condition.",
    check: Check::Chart(check),
};

/// The field of a pod that the value is named after and has changed.
fn pod_field<'a>(effect: &Effect, old: &Manifest, new: &'a Manifest) -> Option<&'a Value> {
    let (old, new, key) = (*old.workloads().first()?, *new.workloads().first()?, effect.path.last()?.to_lowercase());
    let fields =
        ["metadata", "spec"].into_iter().flat_map(|part| new.template[part].entries().map(move |entry| (part, entry)));
    let is_own = |name: &str| [name.to_lowercase(), format!("pod{}", name.to_lowercase())].contains(&key);
    fields
        .into_iter()
        .find(|(part, (name, value))| is_own(name) && old.template[part][name] != **value)
        .map(|(_, (_, value))| value)
}

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let effects =
        chart.effects().iter().filter(|effect| effect.changed().next().is_some()).unique_by(|effect| effect.path);
    let suspects = effects.filter_map(|effect| {
        let [Override::Value(switch, Value::Bool(true))] = &effect.before.case.overrides[..] else { return None };
        let section = &switch[..switch.len() - 1];
        let is_unrelated =
            !section.is_empty() && !effect.path.starts_with(section) && chart.sources.documents(effect.path);
        let (object, field) = effect.changed().find_map(|(old, new)| Some((new, pod_field(effect, old?, new)?)))?;
        let alone =
            effect.after.case.derive(Vec::new(), effect.after.case.kind).with_value(effect.path, effect.value.clone());
        is_unrelated.then_some(((effect, switch, object, field), alone))
    });
    let (suspects, cases): (Vec<_>, Vec<_>) = suspects.unzip();
    for ((effect, switch, object, field), alone) in suspects.into_iter().zip(chart.lab.render(&cases)) {
        let is_same = |other: &&std::sync::Arc<Manifest>| (&other.kind, &other.name) == (&object.kind, &object.name);
        let start =
            chart.renders.iter().find(|own| !own.case.is_derived() && own.case.placement == alone.case.placement);
        let without = start.and_then(|start| start.objects().iter().find(is_same));
        if without.zip(alone.objects().iter().find(is_same)).is_some_and(|(old, new)| old.body == new.body) {
            let (key, switch) = (values_path_text(effect.path), values_path_text(switch));
            let message = format!("{key} reaches {} only while {switch} is on", object.id());
            let fault = Fault::new(RULE.severity, Site::field(object, field), &key, message);
            let fault = fault
                .consequence(format!("without {switch} the value does nothing"))
                .fix("move it out of that condition");
            shown.push((fault, Some(effect.after.clone())));
        }
    }
}

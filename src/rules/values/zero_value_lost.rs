use itertools::Itertools;

use crate::base::value::{FieldPath, Step, Value, ValueExt, scalar_text, values_path_text};
use crate::kube::manifest::Manifest;
use crate::kube::schema::{FieldSchema, walk};
use crate::render::Render;
use crate::render::origin::value_at;
use crate::rules::{Check, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "zero-value-lost",
    severity: Severity::Warning,
    since: 2,
    summary: "A documented value cannot be 0 or false, although its field gives that a meaning",
    breaks: "`if`, `with` and `default` treat `0` and `false` like a value that is not set. The user asks for no old \
             revisions, no replicas or no token, and gets the default of Kubernetes or of the template. Each finding is \
             confirmed by a render with that value.",
    example: "{{- with .Values.revisionHistoryLimit }}\nrevisionHistoryLimit: {{ . }}\n{{- end }}",
    fix: "Test for a missing value with `kindIs \"invalid\"` or `hasKey`, not for a false one.",
    check: Check::Chart(check),
};

/// A field in which zero means something else than absence.
struct Candidate<'a> {
    render: &'a Render,
    object: &'a Manifest,
    path: FieldPath,
    keys: String,
    absent_means: &'static str,
    zero: Value,
}

fn candidates<'a>(chart: &WholeChart<'a>) -> Vec<Candidate<'a>> {
    let objects =
        chart.sound_renders().into_iter().flat_map(|render| render.objects().iter().map(move |own| (render, own)));
    let objects = objects.filter(|(_, object)| object.is_built_in_workload() || object.kind.contains("Service"));
    let mut found = Vec::new();
    for (render, object) in objects.unique_by(|(_, object)| std::sync::Arc::as_ptr(object)) {
        walk(object, &mut |node| {
            if (node.value.is_number() || node.value.is_boolean()) && node.value.is_truthy() {
                let schema =
                    FieldSchema::of_kind(&object.api_version, &object.kind).and_then(|own| own.at(&node.path()));
                let zero = if node.value.is_number() { 0.into() } else { false.into() };
                found.extend(schema.and_then(FieldSchema::default_unlike_zero).map(|absent_means| Candidate {
                    render,
                    object,
                    path: node.path(),
                    keys: node.keys(),
                    absent_means,
                    zero,
                }));
            }
        });
    }
    // Names differ between cases, so the objects of one template and kind are told apart by their order.
    let order = |Candidate { render, object, .. }: &Candidate| {
        let mut alike =
            render.objects().iter().filter(|own| (&own.template, &own.kind) == (&object.template, &object.kind));
        alike.position(|own| own.name == object.name)
    };
    found.into_iter().unique_by(|own| (&own.object.template, &own.object.kind, order(own), own.keys.clone())).collect()
}

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let candidates = candidates(chart);
    let origins = chart.lab.origins(&candidates.iter().map(|own| &own.render.case).collect_vec());
    let probes = candidates.iter().zip(origins).filter_map(|(candidate, origins)| {
        let (origins, printed) = (origins?, value_at(&candidate.object.body, &candidate.path));
        let field =
            origins.field_at(&Site::path(candidate.object, [&candidate.object.root[..], &candidate.path].concat()))?;
        let source =
            field.value.values.iter().chain(&field.value.consulted).next().filter(|_| !field.value.is_serialised)?;
        let keys = source.iter().map(|step| if let Step::Key(key) = step { Some(key.clone()) } else { None });
        let keys: Vec<String> = keys.collect::<Option<_>>()?;
        // Where 0 is the default, it is the chart's own way to leave the field out.
        let is_marker = candidate.zero.is_number() && chart.sources.chart.defaults.at(&keys) == Some(&candidate.zero);
        let is_offered = chart.sources.documents(&keys) && chart.sources.is_own_file(field.written.file);
        // A sum such as `add1` is meant to differ from its value.
        let is_printed_as_it_is = |own: &Value| !own.is_truthy() || scalar_text(own) == scalar_text(printed);
        let is_only_source =
            field.value.inputs().count() == 1 && is_printed_as_it_is(value_at(&origins.values, source));
        (is_offered && is_only_source && !is_marker)
            .then(|| (candidate, candidate.render.case.with_value(&keys, candidate.zero.clone()), keys))
    });
    let probes = probes.collect_vec();
    let renders = chart.lab.render(&probes.iter().map(|(_, case, _)| case.clone()).collect_vec());
    for ((candidate, _, keys), render) in probes.iter().zip(renders) {
        let Candidate { object, path, zero, absent_means, .. } = candidate;
        let Some(after) = render.objects().iter().find(|own| (&own.kind, &own.name) == (&object.kind, &object.name))
        else {
            continue;
        };
        let outcome = match value_at(&after.body, path) {
            found if found == zero || value_at(&after.body, &path[..path.len() - 1]).is_null() => continue,
            Value::Null => format!("is left out, which means {absent_means}"),
            found => format!("is {found}"),
        };
        let (key, field) = (values_path_text(keys), candidate.keys.rsplit('.').next().unwrap_or(""));
        let site = Site::path(object, [&object.root[..], path].concat());
        let fault = Fault::new(RULE.severity, site, &key, format!("with {key} set to {zero}, {field} {outcome}"));
        let fault = fault.consequence(format!("no user can set {field} to {zero}"));
        shown.push((
            fault.fix("test for a missing value with `kindIs \"invalid\"`, not for a false one"),
            Some(candidate.render.clone()),
        ));
    }
}

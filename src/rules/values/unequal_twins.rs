use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};

use crate::base::value::{ValueExt, values_path_text};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{PolicyRule, Request, Resource};
use crate::render::Render;
use crate::rules::objects::listed;
use crate::rules::{Check, Effect, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "unequal-twins",
    severity: Severity::Warning,
    since: 2,
    summary: "A Role lacks a rule of the ClusterRole that it replaces, or pull secrets reach every pod but one",
    breaks: "One of two copies was changed and the other was not. A switch swaps a ClusterRole for a Role that has most of \
             its rules, and requests for the rest are forbidden. Or the chart's pull secrets are given to its other pods, \
             and one cannot pull its image from a private registry. Cluster-scoped resources and test pods are left alone.",
    example: "{{- if .Values.clusterWide }}\nkind: ClusterRole  # has jobs and cronjobs\n{{- else }}\nkind: Role  # has only jobs",
    fix: "Print both from one helper.",
    check: Check::Chart(check),
};

/// Of the ClusterRole's resources, a Role that has fewer than this share is narrower on purpose.
const LEAST_SHARE: f64 = 0.6;

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    for effect in chart.effects().iter().filter(|effect| effect.value.is_boolean()).unique_by(|effect| effect.path) {
        for (wide, narrow) in [(effect.before, effect.after), (effect.after, effect.before)] {
            shown.extend(narrower_role(wide, narrow).map(|fault| (fault, Some(narrow.clone()))));
        }
    }
    pods_without_pull_secrets(chart, shown);
}

fn only_in<'a>(these: &'a Render, those: &'a Render, kind: &'a str) -> impl Iterator<Item = &'a Manifest> {
    let is_new =
        |own: &&Manifest| !those.objects().iter().any(|other| (&other.kind, &other.name) == (&own.kind, &own.name));
    these.objects().iter().map(AsRef::as_ref).filter(move |own| own.kind == kind && is_new(own))
}

fn narrower_role(wide: &Render, narrow: &Render) -> Option<Fault> {
    let role = only_in(narrow, wide, "Role").max_by_key(|role| role.document.len())?;
    let replaced = only_in(wide, narrow, "ClusterRole").max_by_key(|role| role.document.len())?;
    let roles = narrow.objects().iter().filter(|object| object.kind.ends_with("Role"));
    let granted = roles.flat_map(|role| PolicyRule::all_in(&role.body)).collect_vec();
    let (mut all, mut lost) = (BTreeSet::new(), BTreeSet::new());
    for rule in PolicyRule::all_in(&replaced.body).filter(|rule| rule.names().is_empty()) {
        for (group, resource) in
            iproduct!(rule.groups(), rule.resources()).map(|(group, own)| (group.text(), own.text()))
        {
            if Resource::find(group, resource).is_some_and(|known| known.is_namespaced) {
                all.insert((group, resource));
                if !granted.iter().any(|own| own.has_group(group) && own.has_resource(resource)) {
                    lost.insert((group, resource));
                }
            }
        }
    }
    if lost.is_empty() || ((all.len() - lost.len()) as f64) < LEAST_SHARE * all.len() as f64 {
        return None;
    }
    let names =
        listed(lost.iter().map(|(group, resource)| Request { group, resource, ..Request::default() }.target_text()));
    let message = format!("{} takes the place of {}, but has no rule for {names}", role.id(), replaced.id());
    let fault = Fault::new(RULE.severity, Site::field(role, &role.body["rules"]), "rules", message);
    Some(
        fault
            .consequence("with the Role, requests for these are forbidden")
            .fix("add them, or print both roles' rules from one helper"),
    )
}

fn has_pull_secrets(object: &Manifest) -> bool {
    object.workloads().iter().any(|workload| workload.spec()["imagePullSecrets"].is_truthy())
}

fn pods_without_pull_secrets(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let is_chart_wide =
        |effect: &&Effect| effect.path.len() == 1 || effect.path.len() == 2 && effect.path[0] == "global";
    let gives_them = |effect: &&Effect| {
        effect.changed().any(|(old, new)| has_pull_secrets(new) && old.is_some_and(|old| !has_pull_secrets(old)))
    };
    let Some(effect) = chart.effects().iter().filter(is_chart_wide).find(gives_them) else { return };
    let objects =
        chart.sound_renders().into_iter().flat_map(|render| render.objects().iter().map(move |own| (own, render)));
    let pods = objects.filter(|(object, _)| object.is_built_in_workload() && !object.is_test()).collect_vec();
    let library = &chart.sources.library;
    // A template may have a value of its own for them, which no case has set.
    let knows_them = |template: &str| {
        let Some((file, _)) = library.lookup(template) else { return true };
        let footprint = &chart.sources.analysis().footprints[file];
        !chart.sources.is_own_file(file)
            || library.files[file].text.contains("imagePullSecrets")
            || footprint.whole.iter().chain(&footprint.shallow).any(|read| **read == *effect.path)
            || footprint.is_unbounded
            || pods.iter().any(|(object, _)| object.template == template && has_pull_secrets(object))
    };
    let by_template = pods.iter().unique_by(|(object, _)| &object.template);
    let (served, left_out): (Vec<_>, Vec<_>) = by_template.partition(|(object, _)| knows_them(&object.template));
    let has_own_account = |object: &Manifest| object.workloads().iter().any(|own| own.account() != "default");
    let accounts_have_them =
        chart.renders.iter().flat_map(Render::objects).any(|own| own.body["imagePullSecrets"].is_truthy());
    if let ([(object, render)], 2..) = (&left_out[..], served.len())
        && !(accounts_have_them && has_own_account(object))
    {
        let key = values_path_text(effect.path);
        let message = format!("{key} reaches the chart's other pods, but not those of {}", object.id());
        let fault =
            Fault::new(RULE.severity, Site::field(object, object.workloads()[0].spec()), "imagePullSecrets", message);
        let fault = fault.consequence("where images come from a private registry, these pods stay in ImagePullBackOff");
        shown.push((fault.fix(format!("print {key} here too")), Some((*render).clone())));
    }
}

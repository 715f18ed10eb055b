use itertools::{Itertools, iproduct};

use super::matching::{name_and_tag, severity_for};
use super::site_of;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{PolicyRule, Request};
use crate::program::{Demand, GeneratedRole, Program};
use crate::render::Render;
use crate::rules::objects::listed;
use crate::rules::{Check, Fault, Remedy, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "program-permissions",
    severity: Severity::Error,
    since: 2,
    summary: "The program's generated role asks for a permission that the chart gives under no values",
    breaks: "The program has changed and the chart has not, so its requests are forbidden. The role comes from \
             `config/rbac/role.yaml` or from `+kubebuilder:rbac` markers, and is held against the workload that has most \
             of it, with every feature on. What another chart of the same image grants is left alone. It is a warning \
             unless the image is built from this source. What the chart grants beyond the role is noted.",
    example: "# config/rbac/role.yaml\n- apiGroups: [discovery.k8s.io]\n  resources: [endpointslices]\n  verbs: [list, watch]",
    fix: "Add the rule to the chart's role.",
    check: Check::Chart(check),
};

/// A workload with less of the role's resources runs another program.
const LEAST_SHARE: f64 = 0.5;
/// The same, for a workload that has a kind which the program itself defines.
const LEAST_SHARE_WITH_OWN_KIND: f64 = 0.25;

/// All that the pods of one template may do, in any case.
struct Holder<'a> {
    render: &'a Render,
    pods: &'a Manifest,
    image: &'a Value,
    /// Each with its role, if the chart renders that.
    rules: Vec<(PolicyRule<'a>, Option<&'a Manifest>, &'a Render)>,
}

impl Holder<'_> {
    fn rules_for<'h>(&'h self, demand: &'h Demand) -> impl Iterator<Item = &'h PolicyRule<'h>> {
        self.rules
            .iter()
            .map(|(rule, ..)| rule)
            .filter(|rule| rule.has_group(&demand.group) && rule.has_resource(&demand.resource))
    }

    fn share_of(&self, role: &GeneratedRole) -> f64 {
        role.0.iter().filter(|demand| self.rules_for(demand).next().is_some()).count() as f64 / role.0.len() as f64
    }
}

fn holders<'a>(chart: &'a WholeChart) -> Vec<Holder<'a>> {
    let (mut holders, mut seen) = (Vec::<Holder>::new(), rustc_hash::FxHashSet::default());
    for render in chart.sound_renders() {
        let Some(release) = chart.lab.release(render) else { continue };
        for workload in release.workloads.iter().filter(|own| own.object.hook.is_none()) {
            let pods = workload.object;
            let position =
                holders.iter().position(|own| (&own.pods.template, &own.pods.kind) == (&pods.template, &pods.kind));
            let position = position.unwrap_or_else(|| {
                holders.push(Holder {
                    render,
                    pods,
                    image: &workload.spec()["containers"][0]["image"],
                    rules: Vec::new(),
                });
                holders.len() - 1
            });
            let grants =
                release.rbac().grants(release.account_of(workload)).filter(|grant| grant.binding.object.is_some());
            let new = grants.filter(|grant| seen.insert((position, std::ptr::from_ref(grant.rule.body))));
            // A rule that exploration has made up grants nothing that a user would have.
            let new = new.filter(|grant| {
                !grant
                    .rule
                    .groups()
                    .iter()
                    .any(|group| render.case.has_invented_part(group.text()) && !group.text().is_empty())
            });
            holders[position].rules.extend(new.map(|grant| (grant.rule, grant.role.object, render)));
        }
    }
    holders
}

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let programs = chart.source.iter().flat_map(|source| source.programs_of(&chart.sources.chart.shown));
    let roles = programs.flat_map(|program| program.roles().iter().map(move |role| (program, role))).collect_vec();
    if roles.is_empty() {
        return;
    }
    let holders = holders(chart);
    // An account that may do everything has every role, and says nothing about its program.
    let is_specific =
        |holder: &&Holder| !holder.rules.iter().any(|(rule, ..)| rule.has_group("*") && rule.has_resource("*"));
    for (program, role) in roles {
        let best = holders.iter().filter(is_specific).max_by(|a, b| a.share_of(role).total_cmp(&b.share_of(role)));
        let has_own_kinds = |holder: &Holder| {
            let mut custom = role
                .0
                .iter()
                .filter(|demand| !crate::kube::rbac::Resource::is_built_in_group(&demand.group))
                .peekable();
            custom.peek().is_none() || custom.any(|demand| holder.rules_for(demand).next().is_some())
        };
        let least_share = |holder: &Holder| {
            let is_defined = |demand: &&Demand| {
                program.crds().iter().any(|crd| crd.object.name == format!("{}.{}", demand.resource, demand.group))
            };
            let has_one = role.0.iter().filter(is_defined).any(|demand| holder.rules_for(demand).next().is_some());
            if has_one { LEAST_SHARE_WITH_OWN_KIND } else { LEAST_SHARE }
        };
        if let Some(holder) = best.filter(|own| own.share_of(role) >= least_share(own) && has_own_kinds(own)) {
            compare(chart, program, role, holder, &holders, shown);
        }
    }
}

fn compare(
    chart: &WholeChart,
    program: &Program,
    role: &GeneratedRole,
    holder: &Holder,
    all: &[Holder],
    shown: &mut Vec<Shown>,
) {
    let main_role = holder.rules.iter().filter_map(|(_, role, render)| Some(((*role)?, *render)));
    let Some((object, render)) =
        main_role.max_by_key(|(role, render)| (std::cmp::Reverse(render.case.overrides.len()), role.document.len()))
    else {
        return;
    };
    let (severity, others) = (severity_for(holder.image, Some(program)), texts_of_other_charts(chart, holder));
    for demand in &role.0 {
        // One role may be generated for all the workloads of a chart.
        let granted = all.iter().flat_map(|own| own.rules_for(demand)).collect_vec();
        let verbs = demand.verbs.iter().filter(|verb| !granted.iter().any(|rule| rule.has_verb(verb))).join(", ");
        let is_named =
            |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '/').any(|word| word == demand.resource);
        let is_out_of_reach = || {
            let is_unexplored = chart.renders.iter().all(|render| !render.case.is_derived());
            let is_in_rules = |text: &str| text.contains("verbs") && is_named(text) && text.contains(&demand.group);
            granted.is_empty()
                && is_unexplored
                && chart
                    .sources
                    .library
                    .files
                    .iter()
                    .any(|file| is_in_rules(&file.text) && file.template.branches.len() > 1)
        };
        if verbs.is_empty()
            || demand.verbs.iter().any(|verb| verb == "*") && !granted.is_empty()
            || others.iter().any(|text| is_named(text))
            || is_out_of_reach()
        {
            continue;
        }
        let target = Request { group: &demand.group, resource: &demand.resource, ..Request::default() }.target_text();
        let of_group = if demand.group.is_empty() { String::new() } else { format!(" in {}", demand.group) };
        let message = format!(
            "the program asks to {verbs} {}{of_group}, which the chart allows {} under no values",
            demand.resource,
            holder.pods.id()
        );
        let rules = object.body["rules"].items();
        let is_beside = |rule: &&Value| {
            PolicyRule { body: rule }.has_group(&demand.group)
                && PolicyRule { body: rule }.has_resource(&demand.resource)
        };
        let fault = Fault::new(
            severity,
            Site::field(object, rules.iter().find(is_beside).unwrap_or(&object.body["rules"])),
            &target,
            message,
        );
        let fault = fault
            .related("the program asks for it here", site_of(&demand.place))
            .consequence("those requests are forbidden");
        let rule = format!("{{apiGroups: [\"{}\"], resources: [{}], verbs: [{verbs}]}}", demand.group, demand.resource);
        let (group, resource) = (demand.group.clone(), demand.resource.clone());
        let grant = Remedy::Grant { group, resource, verbs: verbs.split(", ").map(str::to_owned).collect() };
        shown.push((fault.remedy(grant).fix(format!("add the rule {rule}")), Some(render.clone())));
    }
    let granted = PolicyRule::all_in(&object.body).flat_map(|rule| iproduct!(rule.groups(), rule.resources()));
    let surplus = granted.filter(|(group, resource)| {
        !role.0.iter().any(|own| own.group == group.text() && own.resource == resource.text())
    });
    let surplus = surplus
        .map(|(group, resource)| {
            Request { group: group.text(), resource: resource.text(), ..Request::default() }.target_text()
        })
        .collect_vec();
    if !surplus.is_empty() {
        let message =
            format!("{} has rules for {}, which the program's role does not ask for", object.id(), listed(surplus));
        let fault = Fault::new(Severity::Info, Site::field(object, &object.body["rules"]), "surplus", message);
        let fault = fault.related("the program's role", site_of(&role.0[0].place));
        shown.push((fault.fix("remove what the program no longer needs"), Some(holder.render.clone())));
    }
}

/// The templates of the repository's other charts that run the same image.
fn texts_of_other_charts(chart: &WholeChart, holder: &Holder) -> Vec<String> {
    let (image, _) = name_and_tag(holder.image);
    let read = |file: &std::path::Path| std::fs::read_to_string(file).unwrap_or_default();
    let is_other = |folder: &&std::path::PathBuf| crate::base::paths::shown(folder) != chart.sources.chart.shown;
    let runs_image = |folder: &&std::path::PathBuf| {
        read(&folder.join("values.yaml"))
            .lines()
            .any(|line| line.trim_end_matches(['"', '\'']).ends_with(&format!("/{image}")))
    };
    let others = chart.source.iter().flat_map(|source| &source.charts).filter(is_other).filter(runs_image);
    let files = others.flat_map(|folder| walkdir::WalkDir::new(folder.join("templates")).into_iter().flatten());
    files.map(|file| read(file.path())).filter(|text| text.contains("verbs")).collect()
}

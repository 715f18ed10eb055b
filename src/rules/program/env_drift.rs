use super::matching::{Started, for_each_started, severity_for};
use super::site_of;
use crate::base::value::ValueExt;
use crate::kube::container::Lookup;
use crate::rules::objects::typo_distance;
use crate::rules::{Check, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "program-env",
    severity: Severity::Error,
    since: 2,
    summary: "The chart sets a near miss of a variable that its program reads, or never sets one that it requires",
    breaks: "The program runs without the setting, or exits at start. A variable that stands anywhere in the source, that \
             the pod itself refers to, or that has the prefix of viper or envconfig is left alone. It is a warning unless \
             the image is built from this source.",
    example: "env:\n  - name: WATCH_NAMESPACES  # main.go has os.Getenv(\"WATCH_NAMESPACE\")",
    fix: "Use the name that the program reads.",
    check: Check::Chart(check),
};

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let mut seen = rustc_hash::FxHashSet::default();
    for_each_started(chart, |started| {
        for fault in near_misses(started).into_iter().chain(unset(chart, started)) {
            if seen.insert((started.object.template.clone(), fault.cause.clone())) {
                let severity = severity_for(&started.container.body["image"], started.program);
                shown.push((Fault { severity, ..fault }, Some(started.render.clone())));
            }
        }
    });
}

fn near_misses(started: &Started) -> Vec<Fault> {
    let Started { interface, object, container, environment, .. } = started;
    let of_item = |item: &crate::base::value::Value| {
        let name = item["name"].text();
        let is_used = interface.words.contains(name)
            || interface.variable_prefixes.iter().any(|prefix| name.starts_with(prefix))
            || [format!("$({name})"), format!("${name}"), format!("${{{name}}}")]
                .iter()
                .any(|own| object.document.contains(own));
        let is_meant = |own: &str| {
            let is_part = name
                .strip_suffix(own)
                .or(own.strip_suffix(name))
                .is_some_and(|rest| rest.ends_with('_') && rest.len() < 6);
            (typo_distance(name, own).is_some() || is_part && own.len() > 10)
                && matches!(environment.get(own), Lookup::Absent)
        };
        let (meant, place) = interface.variables.iter().filter(|_| !is_used).find(|(own, _)| is_meant(own))?;
        let message = format!("container \"{}\" sets {name}, but its program reads {meant}", container.name());
        let fault = Fault::new(RULE.severity, Site::field(object, &item["name"]), name, message);
        let fault = fault.related(format!("the program reads {meant} here"), site_of(place));
        Some(
            fault
                .consequence("the program runs without the setting")
                .fix(format!("write {meant}"))
                .respelt(name, Some(meant)),
        )
    };
    container.body["env"].items().iter().filter_map(of_item).collect()
}

/// A module may have several commands, so this needs the variable's file to be that of the container's.
fn unset(chart: &WholeChart, started: &Started) -> Vec<Fault> {
    let Started { interface, object, container, environment, line, .. } = started;
    let is_in_templates = |name: &str| chart.sources.library.files.iter().any(|file| file.text.contains(name));
    let shares_file = |place: &crate::program::Place| {
        let mut beside = interface.flags.iter().chain(&interface.variables).filter(|(_, own)| own.file == place.file);
        beside.any(|(name, _)| line.flag(name).is_some() || matches!(environment.get(name), Lookup::Present(_)))
    };
    let required = interface.required_variables.iter();
    let lacking = required.filter(|(name, place)| {
        matches!(environment.get(name), Lookup::Absent) && !is_in_templates(name) && shares_file(place)
    });
    let fault = |(name, place): &(String, _)| {
        let message =
            format!("the program of container \"{}\" requires {name}, which the chart never sets", container.name());
        let fault = Fault::new(
            RULE.severity,
            Site::field(object, container.body.get("env").unwrap_or(container.body)),
            name,
            message,
        );
        fault
            .related("the program reads it here", site_of(place))
            .consequence("the program exits at start")
            .fix(format!("add {name} to env"))
    };
    lacking.map(fault).collect()
}

//! What the changes of an upgrade mean for one release and the tool that installs it.

use itertools::Itertools;

use crate::report::counted;
use crate::rules::upgrade::{CrdPolicy, Impact, Installer, Merged, Tool};

/// More changes of one rule to one object have one cause: the chart follows its program.
const MOST_ALIKE: usize = 2;
const OF_THE_PROGRAM: [&str; 5] =
    ["env-changed", "flag-changed", "reference-changed", "permission-lost", "permission-gained"];

pub fn for_operator(mut changes: Vec<Merged>, installer: &Installer, has_new_program: bool) -> Vec<Merged> {
    changes.retain(|Merged { observation, .. }| match observation.rule.id {
        "object-not-owned" => installer.tool != Tool::Apply,
        "crd-not-upgraded" if observation.fault.message.contains(" is new ") => installer.crds == CrdPolicy::Skip,
        "crd-not-upgraded" => installer.crds != CrdPolicy::CreateReplace,
        _ => installer.runs_hooks || !observation.fault.message.contains("-upgrade hook"),
    });
    for Merged { observation, .. } in &mut changes {
        let (rule, fault) = (observation.rule.id, &mut observation.fault);
        if fault.fix.contains("raise the version") {
            fault.fix = "set the values that keep it as it was, or pass --acknowledge with a reason".to_owned();
        }
        if rule == "object-changed" && !installer.prunes && fault.message.ends_with(" was removed") {
            fault.message += " from the chart, and stays in the cluster, as nothing prunes it";
            (observation.impact, fault.consequence) = (Impact::Safe, String::new());
        } else if has_new_program && OF_THE_PROGRAM[..4].contains(&rule) && observation.impact == Impact::Risky {
            observation.impact = Impact::Safe;
        }
    }
    let key = |(position, Merged { observation, .. }): &(usize, Merged)| {
        let alone = (!OF_THE_PROGRAM.contains(&observation.rule.id)).then_some(*position);
        (alone, observation.rule.id, observation.impact, observation.fault.site.object().map(str::to_owned))
    };
    let groups = changes.into_iter().enumerate().into_group_map_by(key).into_values().sorted_by_key(|group| group[0].0);
    let folded = |mut group: Vec<(usize, Merged)>| {
        if group.len() > MOST_ALIKE {
            let more = counted(group.len() - 1, "more such change");
            group.truncate(1);
            group[0].1.observation.fault.message += &format!(", and {more}");
        }
        group.into_iter().map(|(_, change)| change)
    };
    groups.flat_map(folded).collect()
}

/// Given how many failures, breaking changes, new errors and risks nobody has acknowledged.
pub fn verdict(failures: usize, breaking: usize, errors: usize, risks: usize) -> String {
    let parts = [(breaking, "breaking change"), (errors, "new error"), (risks, "risk")];
    let parts = parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).join(", ");
    match () {
        _ if failures > 0 => "The upgrade will fail.".to_owned(),
        _ if breaking + errors > 0 => format!("Not safe to apply as it is: {parts}."),
        _ if risks > 0 => format!("Nothing is known to break, with {parts} to read."),
        _ => "Nothing is known to break.".to_owned(),
    }
}

//! `chartgate diff`, run on two copies of the chart in `app/`.

mod changes;
mod deployed;
mod gate;
mod reports;
mod sources;
#[path = "../support/mod.rs"]
mod support;
#[cfg(feature = "cluster-tests")]
mod with_cluster_tools;

use serde_json::Value;
use support::{Project, Run};

const WORKLOAD: &str = "new/templates/workload.yaml";
const ACCESS: &str = "new/templates/access.yaml";
const STATE: &str = "new/templates/state.yaml";
/// One render a side.
const ONE_CASE: &str = "--no-explore -n shop";

/// The chart as 1.0.0 in `old/` and as 1.0.1 in `new/`, then edited: a file, a text in it, and its replacement.
fn versions(edits: &[(&str, &str, &str)]) -> Project {
    let project = Project::new();
    project.copy("tests/diff/app", "old");
    project.copy("tests/diff/app", "new");
    project.replace("new/Chart.yaml", "1.0.0", "1.0.1");
    edits.iter().for_each(|(file, old, new)| project.replace(file, old, new));
    project
}

/// The new version may no longer list anything.
fn losing_a_verb() -> Project {
    versions(&[(ACCESS, "[configmaps, pods], verbs: [get, list]", "[configmaps, pods], verbs: [get]")])
}

fn diff(project: &Project, flags: &str) -> Run {
    project.run(&format!("diff old new {ONE_CASE} {flags}"))
}

/// `class rule: message` for each change in a JSON report, but for the restart that nearly each of them brings.
fn changes(report: &Value) -> Vec<String> {
    let line = |change: &Value| {
        let [class, rule, message] = ["class", "rule", "message"].map(|key| change[key].as_str().unwrap());
        format!("{class} {rule}: {message}")
    };
    report["upgrades"][0]["changes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|own| own["rule"] != "pods-restart")
        .map(line)
        .collect()
}

/// The changes are these and no others, in this order: each a class and rule, and a part of the message.
#[track_caller]
fn assert_changes(report: &Value, expected: &[(&str, &str)]) {
    let found = changes(report);
    let is_match = |(line, (start, part)): (&String, &(&str, &str))| line.starts_with(start) && line.contains(part);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_match), "{found:#?}");
}

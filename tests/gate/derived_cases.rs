//! Derived cases in snapshots.

use crate::support::rules;
use crate::{DEPLOYMENT, SNAPSHOT, accepted, changed_lines};

const EXPLORING: &str = "namespaces: [apps]\nreleases: [rel]\n";

#[test]
fn a_new_switch_needs_an_update_that_adds_only_its_own_lines() {
    let project = accepted(EXPLORING);
    let before = project.read(SNAPSHOT);
    project.replace("chart/values.yaml", "metrics:", "profile: false\nmetrics:");
    let switch = "args:\n            {{- if .Values.profile }}\n            - --profile\n            {{- end }}";
    project.replace(DEPLOYMENT, "args:", switch);
    project.run("check").exits(1).says("flag --profile was added");
    project.run("update").exits(0);
    assert_eq!(
        changed_lines(&before, &project.read(SNAPSHOT)),
        ["+# profile", "+when profile:", "+Deployment/{name}:", "+container main:", "+flag --profile"]
    );
}

#[test]
fn a_stored_case_is_replayed_whatever_is_derived_today() {
    let project = accepted(EXPLORING);
    project.replace(DEPLOYMENT, "--metrics-address", "--metrics-addr");
    let report = project.run("check --budget 0 --format json").exits(1).json();
    assert_eq!(rules(&report), ["flag-changed"]);
    assert_eq!(report["findings"][0]["cases"], serde_json::json!(["metrics=true"]));
    project.run("check --no-explore").exits(0).says("stored derived cases were not compared");
}

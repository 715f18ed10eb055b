//! The binding rules hold however the user renames or moves the release.

use rayon::prelude::*;
use serde_json::Value;

use crate::support::Project;
use crate::{ACCOUNT, FULLNAME, NAMESPACE, project, spoilt};

const CASES: &str = "
namespaces: [shop]
cases:
  name: {set: [nameOverride=other]}
  fullname: {set: [fullnameOverride=other]}
  namespace: {set: [namespaceOverride=other]}
  account: {set: [serviceAccount.name=other]}
  own-account: {set: [serviceAccount.create=false, serviceAccount.name=other]}
";

fn findings(project: &Project) -> Vec<Value> {
    project.write("chartgate.yaml", CASES);
    project.json("lint chart --no-explore")["findings"].as_array().unwrap().clone()
}

#[test]
fn a_chart_that_follows_every_override_has_no_finding() {
    assert_eq!(findings(&project()), [] as [Value; 0]);
}

#[test]
fn a_name_that_ignores_one_override_is_an_error_in_that_case() {
    let (subject, role, account) = ("wrong-binding-subject", "missing-role", "missing-service-account");
    let plain_name = "{{ .Release.Name }}-{{ .Chart.Name }}";
    let without_fullname = "{{ .Release.Name }}-{{ default .Chart.Name .Values.nameOverride }}";
    let faults = [
        ("cluster-binding", ACCOUNT, plain_name, subject, "name"),
        ("cluster-binding", ACCOUNT, without_fullname, subject, "fullname"),
        ("cluster-binding", ACCOUNT, FULLNAME, subject, "account"),
        ("cluster-binding", NAMESPACE, "{{ .Release.Namespace }}", subject, "namespace"),
        ("binding", FULLNAME, plain_name, role, "name"),
        ("binding", FULLNAME, without_fullname, role, "fullname"),
        ("binding", NAMESPACE, "{{ .Release.Namespace }}", role, "namespace"),
        ("account", ACCOUNT, plain_name, account, "name"),
        ("account", ACCOUNT, without_fullname, account, "fullname"),
        ("account", ACCOUNT, FULLNAME, account, "account"),
        ("account", NAMESPACE, "{{ .Release.Namespace }}", account, "namespace"),
        ("deployment", ACCOUNT, FULLNAME, account, "account"),
    ];
    faults.into_par_iter().for_each(|(template, old, new, rule, case)| {
        let findings = findings(&spoilt(template, old, new));
        let is_in = |finding: &Value, case: &str| finding["cases"].as_array().unwrap().contains(&case.into());
        let is_it = |found: &Value| found["rule"] == rule && found["severity"] == "error" && is_in(found, case);
        assert!(findings.iter().any(is_it), "{template} with {new}: no {rule} in case {case}: {findings:#?}");
        assert!(!findings.iter().any(|found| is_in(found, "default")), "{template} with {new}: {findings:#?}");
    });
}

#[test]
fn a_name_that_holds_for_one_release_is_found_under_another() {
    for (template, old, rule) in [
        ("cluster-binding", ACCOUNT, "wrong-binding-subject"),
        ("binding", FULLNAME, "missing-role"),
        ("account", ACCOUNT, "missing-service-account"),
    ] {
        let project = spoilt(template, old, "rel-app");
        project.run("lint chart --no-explore --release rel --fail-on warning").exits(0);
        let run = project.run("lint chart --no-explore --fail-on warning").exits(1);
        run.says(&format!("[{rule}]")).says("helm template second");
    }
}

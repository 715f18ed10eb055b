use crate::support::{Project, Run};
use crate::{project, spoilt};

const GENERATED_ROLE: &str = "---
kind: ClusterRole
rules: [{apiGroups: [example.com], resources: [widgets], verbs: [list, watch]}]
---
kind: Role
rules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]
";

fn lint(project: &Project, need: &str) -> Run {
    let config =
        format!("cases:\n  debug: {{set: [logLevel=debug]}}\nneeds:\n  - workload: Deployment/*\n    {need}\n");
    project.write("chartgate.yaml", config);
    project.run("lint chart --no-explore")
}

#[test]
fn needs_that_the_chart_meets_pass() {
    let need = "can: [list widgets.example.com cluster-wide, get secrets named token, 'get,list configmaps']
    cannot: [list secrets, get configmaps cluster-wide, 'delete *']
    env: [LOG_LEVEL]
    flags: [--watch, --watch=true]";
    lint(&project(), need).exits(0).says("no findings");
}

#[test]
fn each_kind_of_unmet_need_is_an_error() {
    let project = project();
    for (need, message) in [
        ("can: [list configmaps cluster-wide]", "must be allowed to list configmaps cluster-wide"),
        ("cannot: [get secrets]", "must never get secrets"),
        ("env: [REGION]", "must have REGION"),
        ("env: [LOG_LEVEL=info]", "cases: debug\n"),
        ("flags: [--watch=false]", "must have --watch=false"),
    ] {
        lint(&project, need).exits(1).says("error[unmet-need]").says(message);
    }
}

#[test]
fn the_chart_cannot_drift_from_a_generated_role() {
    let (project, need) = (project(), "roleFile: role.yaml");
    project.write("role.yaml", GENERATED_ROLE);
    lint(&project, need).exits(0);
    project.replace("role.yaml", "[list, watch]", "[list, watch, patch]");
    lint(&project, need).exits(1).says("cannot patch widgets.example.com").says("role.yaml asks for");

    let narrowed = spoilt("cluster-binding", "kind: ClusterRoleBinding", "kind: RoleBinding");
    narrowed.write("role.yaml", GENERATED_ROLE);
    lint(&narrowed, need).exits(1).says("cannot list, watch widgets.example.com");
}

#[test]
fn a_need_that_matches_no_workload_does_not_pass() {
    let project = project();
    project.write("chartgate.yaml", "budget: 0\nneeds:\n  - {workload: StatefulSet/*, env: [A]}\n");
    let run = project.run("lint chart").exits(1);
    run.says("no workload of any case matches StatefulSet/*").says("Deployment/rel-app").says("chartgate.yaml:3");
}

#[test]
fn a_malformed_need_is_an_error_at_its_line() {
    let project = project();
    project.write("empty.yaml", "kind: ConfigMap\n");
    for (need, line, message) in [
        ("can: [lsit secrets]", 5, "did you mean `list`"),
        ("cannot: [list secrets everywhere]", 5, "does not have the form"),
        ("can: [list widgets]", 5, "give its group"),
        ("env: ['=1']", 5, "expected NAME or NAME=value"),
        ("flags: [watch]", 5, "expected --name or --name=value"),
        ("roleFile: gone.yaml", 5, "gone.yaml"),
        ("roleFile: empty.yaml", 5, "has no Role or ClusterRole"),
        ("cannnot: [list secrets]", 5, "did you mean `cannot`"),
        ("can: []", 4, "a need has to have"),
    ] {
        lint(&project, need).exits(2).says(&format!("chartgate.yaml:{line}:")).says(message);
    }
}

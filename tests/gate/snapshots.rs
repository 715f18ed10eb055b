//! What a snapshot holds, and what `check` and `update` make of a change.

use crate::support::{Project, rules};
use crate::{
    DEPLOYMENT, ONE_CASE, RBAC, SNAPSHOT, accepted, changed_lines, controller, files_below, messages, with_template,
};

fn with_metrics_case() -> String {
    format!("{ONE_CASE}cases:\n  metrics:\n    values: {{metrics: true}}\n")
}

#[test]
fn each_fact_is_there_once_and_one_verb_is_one_line() {
    let project = controller("explore: false\n");
    project.write("chart/ci/metrics-values.yaml", "metrics: true\n");
    project.run("update").exits(0).says("snapshots/app.yaml: created");
    let before = project.read(SNAPSHOT);
    insta::assert_snapshot!(before.split_once("\n\n").unwrap().1, @r"
    contract:
    - default:
      - access of ServiceAccount/{name}:
        - can get,list configmaps in {namespace}
        - can create,get,update leases.coordination.k8s.io in {namespace}
      - Deployment/{name}:
        - account {name}
        - field spec.selector=app=app
        - container main:
          - flag --helper-image=example.com/helper:{version}
          - flag --log-level={level}
          - env USER_AGENT=app/{version}
          - env WATCH_NAMESPACE={namespace}
      - Role/{name}
      - RoleBinding/{name}:
        - field roleRef.name={name}
      - ServiceAccount/{name}
    # level
    - value level=info
    # metrics
    # image
    # (other conditions)
    - when case ci/metrics:
      - Deployment/{name}:
        - container main:
          - flag --metrics-address=:8080

    end: true
    ");

    project.replace(RBAC, "create, update]", "create]");
    let report = project.run("check --format json").exits(1).json();
    let lost = "ServiceAccount rel-app lost `update leases` in the release namespace (API group coordination.k8s.io)";
    assert_eq!(messages(&report), [lost]);
    assert_eq!((&report["findings"][0]["file"], &report["findings"][0]["line"]), (&RBAC.into(), &12.into()));
    project.run("update").exits(0).says(&format!("accepted: {lost}"));
    let leases = "leases.coordination.k8s.io in {namespace}";
    assert_eq!(
        changed_lines(&before, &project.read(SNAPSHOT)),
        [format!("-can create,get,update {leases}"), format!("+can create,get {leases}")]
    );
}

#[test]
fn check_names_a_change_by_its_meaning_and_writes_nothing() {
    let project = accepted(ONE_CASE);
    project.replace(DEPLOYMENT, "WATCH_NAMESPACE", "WATCHED_NAMESPACE");
    let before = files_below(&project.path(""));
    project
        .run("check")
        .exits(1)
        .says("env WATCH_NAMESPACE became WATCHED_NAMESPACE")
        .says("chart/templates/deployment.yaml:24")
        .says("+env WATCHED_NAMESPACE=apps");
    assert_eq!(files_below(&project.path("")), before);
}

#[test]
fn a_pinned_namespace_shows_even_if_it_is_one_of_the_matrix() {
    let project = accepted("explore: false\nreleases: [rel]\n");
    project.replace(DEPLOYMENT, "value: {{ .Release.Namespace }}", "value: default");
    project.run("check").exits(1).says("env WATCH_NAMESPACE changed from \"chartgate-ns\" to \"default\"");
}

#[test]
fn version_bumps_and_random_values_change_nothing() {
    let project = controller(ONE_CASE);
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {ca: {{ (genCA \"x\" 1).Cert | b64enc }}}\n";
    project.write("chart/templates/secret.yaml", secret);
    project.replace(
        DEPLOYMENT,
        "          env:\n",
        "          env:\n            - {name: ID, value: a{{ randAlphaNum 9 }}}\n",
    );
    project.run("update").exits(0);
    project.replace("chart/Chart.yaml", "1.0.0", "1.1.0");
    project.replace("chart/Chart.yaml", "2.3.4", "3.0.0-rc.1");
    project.replace("chart/values.yaml", "v5.6.7", "v5.7.0");
    project.run("check").exits(0);
    project.run("update").exits(0).says("unchanged");
}

#[test]
fn every_kind_of_workload_has_a_contract() {
    let spec = "{containers: [{name: main, image: a}], initContainers: [{name: init, image: a, args: [--old-name=1]}]}";
    let template = format!("{{metadata: {{labels: {{a: b}}}}, spec: {spec}}}");
    let selecting = format!("{{selector: {{matchLabels: {{a: b}}}}, template: {template}}}");
    let object = |version: &str, kind: &str, spec: &str| {
        format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: x}}, spec: {spec} }}")
    };
    let mut documents = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"]
        .map(|kind| object("apps/v1", kind, &selecting))
        .to_vec();
    documents.extend([
        object("batch/v1", "Job", &format!("{{template: {template}}}"))
            .replace("name: x", "name: x, annotations: {helm.sh/hook: post-install}"),
        object(
            "batch/v1",
            "CronJob",
            &format!("{{schedule: '@daily', jobTemplate: {{spec: {{template: {template}}}}}}}"),
        ),
        object("example.com/v1", "Rollout", &selecting),
        format!("{{apiVersion: v1, kind: List, items: [{}]}}", object("v1", "Pod", spec)),
    ]);
    let project = with_template(&documents.join("\n---\n"));
    project.run("update").exits(0);
    project.replace("chart/templates/main.yaml", "--old-name", "--old-names");
    let report = project.json("check");
    for kind in ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "Rollout", "Pod"] {
        let expected = format!("flag --old-name became --old-names in init container \"init\" of {kind}/x");
        assert!(messages(&report).contains(&expected.as_str()), "{kind}: {report}");
    }
}

#[test]
fn missing_and_orphan_snapshots_fail_and_update_deletes_only_its_own() {
    let project = accepted(ONE_CASE);
    project.write("snapshots/notes.yaml", "kind: notes\n");
    project.write("snapshots/app.yaml.orig", project.read(SNAPSHOT));
    project.replace("chart/Chart.yaml", "name: app", "name: renamed");
    let mut found = rules(&project.run("check --format json").exits(1).json()).join(" ");
    project.run("update").exits(0).says("snapshots/app.yaml: deleted");
    found += &files_below(&project.path("snapshots")).iter().map(|(name, _)| format!(" {name}")).collect::<String>();
    assert_eq!(found, "snapshot-orphan snapshot-missing app.yaml.orig notes.yaml renamed.yaml");
}

#[test]
fn a_chart_cannot_leave_the_gate_by_becoming_a_library() {
    let project = controller(ONE_CASE);
    project.chart("other", "other", "", &crate::pod(""));
    project.run("update").exits(0);
    project.replace("chart/Chart.yaml", "name: app", "name: app\ntype: library");
    assert_eq!(rules(&project.run("check --format json").exits(1).json()), ["snapshot-orphan"]);
}

#[test]
fn update_accepts_no_finding_of_a_rule() {
    let project = controller(ONE_CASE);
    project.replace(DEPLOYMENT, "--log-level=", "--log-level=$(USER_AGENTS)");
    project.run("update").exits(0).says("`check` still fails with 1 error");
    assert_eq!(rules(&project.run("check --format json").exits(1).json()), ["undefined-env-reference"]);
}

#[test]
fn update_keeps_the_facts_of_a_case_that_does_not_render() {
    let project = accepted(&with_metrics_case());
    project.replace(DEPLOYMENT, "=:8080", "={{ .Values.absent.port }}");
    project.replace("chart/values.yaml", "info", "debug");
    project.run("update").exits(1).says("nil pointer");
    let snapshot = project.read(SNAPSHOT);
    for line in ["value level=debug\n", "when case metrics:", "--log-level=info\n", "--metrics-address=:8080"] {
        assert!(snapshot.contains(line), "{snapshot}");
    }
}

#[test]
fn a_case_that_comes_or_goes_is_a_change() {
    let project = accepted(&with_metrics_case());
    project.replace("chartgate.yaml", "  metrics:\n", "  watched:\n");
    project.run("check").exits(1).says("the case metrics, which is no longer declared").says("cases: watched");
}

#[test]
fn one_case_can_be_accepted_alone() {
    let project = accepted(&with_metrics_case());
    project.replace("chart/values.yaml", "info", "debug");
    project.run("update --case metrics").exits(0);
    assert_eq!(project.json("check")["findings"][0]["cases"], serde_json::json!(["default"]));
}

#[test]
fn a_difference_under_another_helm_major_says_so() {
    let project = accepted(ONE_CASE);
    let text = project.read(SNAPSHOT);
    project.write(SNAPSHOT, text.replace("helm: 3", "helm: 9").replace("helm: 4", "helm: 9"));
    project.run("update").exits(0).says("unchanged");
    project.replace("chart/values.yaml", "info", "debug");
    project.run("check").exits(1).says("made with Helm 9");
}

/// The files of `format-1` are never written again: every later version has to open them.
#[test]
fn a_project_of_format_1_still_opens() {
    let project = Project::new();
    project.copy("tests/gate/format-1", ".");
    project.run("check").exits(0);
    project.replace("chart/templates/main.yaml", "--trace-endpoint", "--trace-endpoints");
    let report = project.run("check --format json").exits(1).json();
    assert_eq!(report["findings"][0]["rule"], "flag-changed");
}

#[test]
fn a_lost_verb_is_placed_at_the_rule_with_the_same_names() {
    let project = controller(ONE_CASE);
    let named =
        "\n  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [lock], verbs: [get, update]}";
    project.replace(RBAC, "[get, create, update]}", &format!("[create]}}{named}"));
    project.run("update").exits(0);
    project.replace(RBAC, "[get, update]", "[get]");
    project.run("check").exits(1).says("rbac.yaml:13");
}

//! Each kind of change, and what only looks like one.

use serde_json::{Value, json};

use crate::support::{Project, rules};
use crate::{ACCESS, STATE, WORKLOAD, assert_changes, diff, losing_a_verb, versions};

fn report(project: &Project, flags: &str, code: i32) -> Value {
    diff(project, &format!("--format json {flags}")).exits(code).json()
}

fn crd(versions: &str) -> String {
    let versions = versions.replace("served:", "schema: {openAPIV3Schema: {type: object}}, served:");
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: carts.shop.example}}\n\
         spec:\n  group: shop.example\n  scope: Namespaced\n  names: {{kind: Cart, plural: carts}}\n  versions: [{versions}]\n"
    )
}

#[test]
fn a_chart_against_itself_gives_nothing_though_it_draws_random_values() {
    let project = versions(&[(STATE, "quote .Values.password", "randAlphaNum 20 | quote")]);
    let report = project.run("diff new new --format json").exits(0).json();
    let upgrade = &report["upgrades"][0];
    assert_eq!([&report["findings"], &upgrade["changes"], &upgrade["diffs"], &upgrade["fixed"]], [&json!([]); 4]);
    assert_eq!(upgrade["noise"], 0);
}

#[test]
fn a_lost_permission_names_the_workload_and_fills_the_grid() {
    let report = report(&losing_a_verb(), "", 1);
    assert_changes(&report, &[("breaking permission-lost", "configmaps"), ("breaking permission-lost", "pods")]);
    let grid = &report["upgrades"][0]["permissions"][0];
    assert_eq!(grid["workload"], "Deployment/web");
    assert_eq!((&grid["rows"][0]["kept"], &grid["rows"][0]["lost"]), (&json!(["get"]), &json!(["list"])));
    assert_eq!((&report["findings"][0]["file"], &report["findings"][0]["line"]), (&json!(ACCESS), &json!(9)));
}

#[test]
fn a_renamed_role_with_split_rules_and_a_wildcard_loses_nothing() {
    let rules = "[configmaps], verbs: [list, get]}\n  - {apiGroups: [\"\"], resources: [pods], verbs: [\"*\"]}\n  \
                 - {apiGroups: [\"\"], resources: [secrets, services], verbs: [get]";
    let project = versions(&[(ACCESS, "reader", "viewer"), (ACCESS, "[configmaps, pods], verbs: [get, list]", rules)]);
    assert_changes(
        &report(&project, "", 0),
        &[
            ("risky permission-gained", "pods"),
            ("risky permission-gained", "secrets"),
            ("safe object-changed", "Role/"),
            ("safe object-changed", "RoleBinding/"),
            ("safe permission-gained", "services"),
        ],
    );
}

#[test]
fn flags_and_variables_are_compared_by_meaning() {
    let from_map = "valueFrom: {configMapKeyRef: {name: settings, key: region}}";
    let project =
        versions(&[(WORKLOAD, "\"--listen=:8080\"", "--listen, \":8080\""), (WORKLOAD, "value: north", from_map)]);
    let settings =
        |region| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: settings}}\ndata: {{region: {region}}}\n");
    project.write("new/templates/settings.yaml", settings("north"));
    assert_changes(&report(&project, "", 0), &[("safe object-changed", "settings"), ("safe env-changed", "REGION")]);
    project.write("new/templates/settings.yaml", settings("south"));
    assert_changes(&report(&project, "", 0), &[("risky env-changed", "south"), ("safe object-changed", "settings")]);
}

#[test]
fn what_deletes_data_or_an_address_is_breaking() {
    let project = versions(&[
        (STATE, "name: uploads", "name: files"),
        (STATE, "{name: front}", "{name: front, namespace: edge}"),
        (STATE, "admin:", "admin-password:"),
    ]);
    assert_changes(
        &report(&project, "", 1),
        &[
            ("breaking object-changed", "uploads"),
            ("breaking object-changed", "edge"),
            ("breaking secret-key-removed", "key admin is removed; it probably became admin-password"),
        ],
    );
}

#[test]
fn crds_are_judged_by_where_they_lie() {
    let (alpha, stable) = ("{name: v1alpha1, served: true, storage: false}", "{name: v1, served: true, storage: true}");
    let project = versions(&[]);
    project.write("new/crds/carts.yaml", crd(stable));
    assert_changes(&report(&project, "", 0), &[("risky crd-not-upgraded", "is new in crds/")]);

    project.write("old/crds/carts.yaml", crd(stable).replace("type: object", "type: object, description: reworded"));
    assert_changes(&report(&project, "", 0), &[]);

    project.write("new/crds/carts.yaml", crd(&format!("{alpha}, {stable}")));
    assert_changes(&report(&project, "", 0), &[("risky crd-not-upgraded", "carts.shop.example")]);

    project.shell("mv new/crds/carts.yaml new/templates");
    assert_changes(
        &report(&project, "", 1),
        &[("breaking object-not-owned", "carts.shop.example"), ("safe crd-schema", "")],
    );

    project.shell("rm -r old/crds; cp new/templates/carts.yaml old/templates");
    project.write("new/templates/carts.yaml", crd(stable));
    assert_changes(&report(&project, "", 1), &[("breaking crd-version-dropped", "v1alpha1 is no longer served")]);
}

#[test]
fn a_renamed_value_is_breaking_for_whoever_sets_it() {
    let project = versions(&[
        ("new/values.yaml", "replicas", "replicaCount"),
        (WORKLOAD, "Values.replicas", "Values.replicaCount"),
    ]);
    assert_changes(&report(&project, "", 1), &[("breaking value-removed", "probably replicaCount")]);
    project.write("chartgate.yaml", "ruleSet: 1\n");
    assert_eq!(report(&project, "", 0)["findings"][0]["severity"], "warning");
    assert_changes(&report(&project, "--set replicas=3", 1), &[("breaking value-removed", "replicas is set")]);

    project.write("before.yaml", "replicas: 3\n");
    let moved = report(&project, "--old-values before.yaml --new-set replicaCount=3", 0);
    assert_eq!(moved["upgrades"][0]["diffs"], json!([]));
}

#[test]
fn values_that_the_new_version_refuses_fail_the_upgrade() {
    let project = versions(&[("new/Chart.yaml", "1.0.1", "2.0.0"), ("new/values.yaml", "replicas: 1", "replicas: 2")]);
    project.write("new/values.schema.json", r#"{"properties": {"logLevel": {"enum": ["info", "debug"]}}}"#);
    assert_changes(&report(&project, "", 0), &[("safe default-changed", "replicas changes from 1 to 2")]);
    let refused = report(&project, "--set logLevel=loud,replicas=3", 1);
    assert_changes(&refused, &[("breaking values-now-fail", "logLevel")]);
    assert_eq!(rules(&refused), ["values-now-fail"]);
}

#[test]
fn other_fields_are_folded_and_noise_is_counted() {
    let project = versions(&[
        ("new/Chart.yaml", "3.1.0", "3.2.0"),
        (WORKLOAD, "Seconds: 30", "Seconds: 5"),
        (WORKLOAD, "password |", "logLevel |"),
    ]);
    let report = report(&project, "", 0);
    assert_changes(&report, &[("safe image-changed", "3.2.0 instead of 3.1.0")]);
    let diff = "@ spec.template.spec.terminationGracePeriodSeconds\n-30\n+5\n";
    assert_eq!(
        report["upgrades"][0]["diffs"],
        json!([{"object": "Deployment/web", "cases": ["default"], "diff": diff}])
    );
    assert_eq!(report["upgrades"][0]["noise"], 2);
}

#[test]
fn a_change_is_told_once_with_all_its_cases() {
    let project = versions(&[(WORKLOAD, ", \"--cache\"", "")]);
    project.write("old/ci/busy-values.yaml", "replicas: 3\n");
    let report = project.run("diff old new --no-explore --format json").exits(0).json();
    assert_changes(&report, &[("risky flag-changed", "--cache")]);
    assert_eq!(report["upgrades"][0]["changes"][0]["cases"], json!(["default", "ci/busy"]));
}

#[test]
fn a_permission_lost_behind_a_switch_is_seen() {
    let project = versions(&[(ACCESS, "[create, delete]", "[create]")]);
    assert_changes(&report(&project, "", 0), &[]);
    let explored = project.run("diff old new --format json").exits(1).json();
    assert_changes(&explored, &[("breaking permission-lost", "delete jobs")]);
    assert_eq!(explored["upgrades"][0]["changes"][0]["cases"], json!(["backup=true"]));
}

#[test]
fn a_new_switch_takes_nothing_from_a_release_that_exists() {
    let project = versions(&[
        ("new/values.yaml", "backup:", "reader: true\nbackup:"),
        (ACCESS, "  - {apiGroups: [\"\"]", "{{- if .Values.reader }}\n  - {apiGroups: [\"\"]"),
        (ACCESS, "{{- if .Values.backup", "{{- end }}\n{{- if .Values.backup"),
    ]);
    assert_changes(
        &project.run("diff old new --format json").exits(0).json(),
        &[("safe chart-changed", "new switches: reader")],
    );
}

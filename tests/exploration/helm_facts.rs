//! What chartgate assumes about Helm, held against the real one.

use crate::pod;
use crate::support::{Project, rules};

fn is_helm_4(project: &Project) -> bool {
    project.shell("helm version --short").starts_with("v4")
}

fn write_program(project: &Project, name: &str, script: &str) {
    project.write(name, format!("#!/bin/sh\n{script}\n"));
    project.shell(&format!("chmod +x {name}"));
}

#[test]
fn only_helm_4_gives_hooks_to_a_post_renderer() {
    let hook =
        pod("  serviceAccountName: before").replace("name: p", "name: p\n  annotations: {helm.sh/hook: post-install}");
    let account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: before}\n";
    let project = Project::with_chart("", &format!("{account}---\n{hook}"));
    write_program(&project, "rename", "exec sed s/before/after/g");
    let report = project.json("lint chart --no-explore -n default --post-renderer ./rename");
    assert_eq!(rules(&report).contains(&"missing-service-account"), !is_helm_4(&project), "{report}");
}

#[test]
fn nested_subcharts_are_on_exactly_when_helm_renders_them() {
    let project = Project::with_chart("global: {shut: false}\ntags: {both: true}\n", &pod(""));
    let metadata = |name: &str, dependencies: &str| {
        format!("{{apiVersion: v2, name: {name}, version: 1.0.0, dependencies: [{dependencies}]}}")
    };
    project.write("chart/Chart.yaml", metadata("app", "{name: middle, version: 1.0.0}"));
    let leaves = [
        ("by-global", "condition: global.shut"),
        ("by-tag", "tags: [extra]"),
        ("by-root-tag", "tags: [both]"),
        ("by-default", "condition: by-default.enabled"),
        ("by-alias", "alias: other, condition: other.enabled"),
    ];
    let dependencies = leaves.map(|(name, switch)| format!("{{name: {name}, version: 1.0.0, {switch}}}")).join(",");
    project.write("chart/charts/middle/Chart.yaml", metadata("middle", &dependencies));
    project.write("chart/charts/middle/values.yaml", "tags: {extra: false, both: false}\n");
    for (name, _) in leaves {
        let folder = format!("chart/charts/middle/charts/{name}");
        project.chart(&folder, name, "enabled: false\n", "");
        project.write(
            &format!("{folder}/crds/a.yaml"),
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n"),
        );
    }
    let rendered = project.shell("helm template chart --include-crds");
    project.run("update chart --no-explore").exits(0);
    let snapshot = project.read("snapshots/app.yaml");
    for (name, _) in leaves {
        assert_eq!(
            snapshot.contains(&format!("ConfigMap/{name}")),
            rendered.contains(&format!("name: {name}")),
            "{name}"
        );
    }
    assert!(snapshot.contains("by-root-tag") && !snapshot.contains("by-tag"), "{snapshot}");
    assert!(!rules(&project.json("lint chart --no-explore")).contains(&"misspelt-value"));
}

#[test]
fn the_configs_values_lie_over_a_null_as_a_file_would() {
    let project = Project::with_chart(
        "db: {host: one, port: 1}\n",
        &pod("      args: ['{{ .Values.db }}', '{{ .Values.gone }}']"),
    );
    project.write("base.yaml", "db:\ngone: 1\n");
    project.write("chartgate.yaml", "valuesFiles: [base.yaml]\nvalues:\n  db: {host: two}\n");
    project.run("update chart --no-explore --no-batch -n default --set-json gone=").exits(0);
    assert!(project.read("snapshots/app.yaml").contains("map[host:two port:1]"));
}

#[test]
fn the_order_of_values_and_encrypted_text_are_pinned() {
    let peers: String = (10..30).map(|number| format!("  k{number}: v{number}\n")).collect();
    let expressions = [
        r#"values .Values.peers | join ",""#,
        r#".Values.peers | values | first"#,
        r#"len (values (dict "a" (values dict)))"#,
        r#"encryptAES "key" "text""#,
        r#""text" | encryptAES "key" | decryptAES "key""#,
    ];
    let args = expressions.map(|expression| format!("'{{{{ {expression} }}}}'")).join(", ");
    let project = Project::with_chart(&format!("peers:\n{peers}"), &pod(&format!("      args: [{args}]")));
    project.run("update chart --no-explore -n default").exits(0);
    project.run("check chart --no-cache -n default").exits(0);
    assert!(project.read("snapshots/app.yaml").contains("v10,v11,v12,v13,v14,v15,v16,v17"));
}

#[test]
fn random_text_has_capitals_but_snapshots_keep_theirs() {
    let args =
        "      args: ['{{ randAlphaNum 8 }}', '{{ include \"drawn\" . | b64enc }}', '{{ randAlpha 9 | trunc 2 }}']";
    let project = Project::with_chart("", &pod(args).replace("name: p", "name: p-{{ randAlphaNum 5 }}"));
    project.write("chart/templates/_h.tpl", "{{ define \"drawn\" }}{{ $text := randAlphaNum 6 }}{{ $text }}{{ end }}");
    assert_eq!(rules(&project.json("lint chart --no-explore -n default")), ["invalid-name"]);
    project.run("update chart --no-explore -n default");
    let snapshot = project.read("snapshots/app.yaml");
    assert!(snapshot.contains("Pod/p-r4nd0") && snapshot.contains("r4nd0mr4 cjRuZDBt rx"), "{snapshot}");
    project.replace("chart/templates/main.yaml", "randAlphaNum 5", "randAlphaNum 5 | lower");
    project.run("check chart --no-explore -n default").exits(0);
}

#[test]
fn an_edit_to_a_local_dependency_counts_though_charts_has_its_old_archive() {
    let project = Project::with_chart("", &pod("      env: [{name: {{ include \"mode\" . }}, value: a}]"));
    let dependency = "dependencies: [{name: lib, version: 1.x, repository: 'file://../lib'}]";
    project.write("chart/Chart.yaml", format!("apiVersion: v2\nname: app\nversion: 1.0.0\n{dependency}\n"));
    project.write("lib/Chart.yaml", "# Shared helpers\nname: lib\napiVersion: v2\nversion: 1.0.0\ntype: library\n");
    project.write("lib/templates/_h.tpl", "{{ define \"mode\" }}MODE{{ end }}");
    project.shell("helm package lib -d chart/charts");
    let fresh = project.run("update chart --no-explore -n default").exits(0);
    assert!(!(fresh.stdout + &fresh.stderr).contains("out of date"));
    project.replace("lib/templates/_h.tpl", "MODE", "MOOD");
    project.run("check chart --no-explore -n default").exits(1).says("MOOD").says("lib-1.0.0.tgz: is out of date");
    // A source that the chart does not accept is not what the archive stands for.
    project.replace("lib/Chart.yaml", "1.0.0", "2.0.0");
    project.run("check chart --no-explore -n default").exits(0);
}

#[test]
fn a_helm_that_prints_nothing_gives_no_result_to_keep() {
    let project = Project::with_chart("", &pod(""));
    write_program(&project, "moody", "if [ \"$1\" = version ] || [ -e awake ]; then exec helm \"$@\"; fi");
    project.run("lint chart --helm ./moody").exits(2).says("helm printed nothing");
    project.write("awake", "");
    project.run("lint chart --helm ./moody").exits(0);
}

#[test]
fn a_helm_before_3_14_still_checks_but_gives_no_coverage() {
    let project = Project::with_chart("", &pod(""));
    write_program(
        &project,
        "old",
        "case $1 in version) echo v3.13.3+g0 ;; lint) exit 1 ;; *) exec helm \"$@\" ;; esac",
    );
    project.run("lint chart -n default --helm ./old").exits(0).says("older than 3.14");
    project.run("coverage chart --helm ./old").exits(2).says("older than 3.14");
}

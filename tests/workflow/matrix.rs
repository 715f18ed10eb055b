//! Which cases are rendered, and with what.

use crate::support::{Project, Run, rules};
use crate::{DEPLOYMENT, configure, each, probe, seen};

#[test]
fn without_a_config_it_renders_defaults_and_ci_files_in_two_namespaces_and_releases() {
    let project =
        Project::with_chart("a: base", &probe("{{ .Values.a }} {{ .Release.Namespace }} {{ .Release.Name }}"));
    project.write("chart/ci/one-values.yaml", "a: one");
    project.write("chart/ci/two.yaml", "a: two");
    project.write("chart/.helmignore", "ci/\n");
    let placed = |a| ["chartgate-ns rel", "chartgate-ns second", "default rel"].map(|place| format!("{a} {place}"));
    assert_eq!(seen(&project, ""), [placed("base"), placed("one")].concat());
    let report = project.json("lint --no-explore");
    assert_eq!(report["cases"], 4);
    assert_eq!(report["notes"][0], "chart/ci/two.yaml: not a case, as its name does not end in -values.yaml");
}

#[test]
fn named_cases_lie_over_the_common_values_and_under_the_flags() {
    let project = Project::with_chart("{a: 0, b: 0, c: 0}", &probe("{{ .Values.a }} {{ .Values.b }} {{ .Values.c }}"));
    project.write("common.yaml", "{a: common-file, b: common-file}");
    project.write("prod.yaml", "{b: prod-file, c: prod-file}");
    configure(
        &project,
        "valuesFiles: [common.yaml]\nvalues: {a: common}\ncases:\n  prod: {valuesFiles: [prod.yaml], values: {c: prod}}",
    );
    assert_eq!(seen(&project, ""), ["common common-file 0", "common prod-file prod"]);
    assert_eq!(seen(&project, "--set c=flag"), ["common common-file flag", "common prod-file flag"]);
}

#[test]
fn axes_multiply_less_their_excludes() {
    let project = Project::with_chart("{scope: none, ha: none}", &probe("{{ .Values.scope }} {{ .Values.ha }}"));
    let matrix = "matrix:\n  axes:\n    scope: {wide: {values: {scope: wide}}, own: {set: [scope=own]}}\n    \
        ha: {on: {values: {ha: true}}, off: {values: {ha: false}}}\n  exclude: [{scope: own, ha: on}]";
    configure(&project, matrix);
    assert_eq!(seen(&project, ""), ["none none", "own false", "wide false", "wide true"]);
    project.replace("chartgate.yaml", "scope: own, ha", "scope: onw, ha");
    project.run("lint").exits(2).says("chartgate.yaml:8: there is no axis `scope` with a variant `onw`");
}

#[test]
fn namespaces_and_capabilities_come_from_the_case_the_config_or_the_flags() {
    let shown =
        "{{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has `x.io/v1` }}";
    let project = Project::with_chart("", &probe(shown));
    configure(&project, "cases:\n  old: {kubeVersion: 1.25.0, apiVersions: [x.io/v1], namespaces: [legacy]}");
    assert_eq!(seen(&project, ""), ["default 34 false", "legacy 25 true"]);
    configure(&project, "kubeVersion: '1.30'\napiVersions: [x.io/v1]");
    assert_eq!(seen(&project, ""), ["default 30 true"]);
    assert_eq!(seen(&project, "--kube-version v1.31.2 --namespaces a,b"), ["a 31 true", "b 31 true"]);
}

#[test]
fn a_chart_section_adds_to_that_chart_alone() {
    let project = Project::new();
    for name in ["api", "web"] {
        project.chart(
            name,
            name,
            "",
            &probe("{{ .Chart.Name }} {{ .Values.x.a }} {{ .Values.x.b }} {{ .Release.Namespace }}"),
        );
    }
    configure(&project, "values: {x: {a: 1, b: 1}}\ncharts:\n  w*: {values: {x: {b: 2}}, namespaces: [front]}");
    assert_eq!(seen(&project, ""), ["api 1 1 default", "web 1 2 front"]);
}

#[test]
fn a_section_for_no_chart_is_reported() {
    let project = Project::with_chart("", DEPLOYMENT);
    configure(&project, "charts:\n  ap:\n    values: {a: 1}");
    let run = project.run("lint --fail-on warning").exits(1);
    run.says("`charts.ap` names no chart; did you mean `app`?").says("chartgate.yaml:5");
}

#[test]
fn set_keeps_helms_own_typing() {
    let project = Project::with_chart("size: 1", &probe("{{ kindOf .Values.size }} {{ .Values.size }}"));
    configure(
        &project,
        "cases:\n  file: {values: {size: 2000000}}\n  flag: {set: [size=3000000]}\n  text: {values: {size: 'no'}}",
    );
    assert_eq!(seen(&project, ""), ["float64 1", "float64 2e+06", "int64 3000000", "string no"]);
    configure(&project, "");
    assert_eq!(seen(&project, "--set size=4000000"), ["int64 4000000"]);
    assert_eq!(seen(&project, "--set-string size=5"), ["string 5"]);
}

#[test]
fn a_case_that_must_fail_has_to_fail_with_its_message() {
    let guard = "{{- if gt (int .Values.replicas) 1 }}{{ fail \"one replica at most\" }}{{ end }}\n";
    let project = Project::with_chart("replicas: 1", &format!("{guard}{DEPLOYMENT}"));
    configure(&project, "cases:\n  many: {values: {replicas: 2}, mustFail: replica at most}");
    project.run("init").exits(0);
    project.run("check").exits(0);
    project.replace("chart/templates/main.yaml", "one replica at most", "too many");
    assert_eq!(rules(&project.json("check")), ["expected-failure"]);
    project.replace("chart/templates/main.yaml", ") 1 }}", ") 9 }}");
    let report = project.run("check --format json").exits(1).json();
    assert_eq!((rules(&report), &report["findings"][0]["cases"][0]), (vec!["expected-failure"], &"many".into()));
}

#[test]
fn defaults_that_ask_for_values_are_skipped_only_if_another_case_renders() {
    let project = Project::with_chart("", &probe("{{ required `set clusterName` .Values.clusterName }}"));
    configure(&project, "");
    project.run("lint").exits(2).says("chart/templates/main.yaml:6").says("set clusterName").says("--set");
    project.run("lint --set clusterName=a").exits(0);
    project.write("chart/ci/a-values.yaml", "clusterName: a");
    project.run("lint").exits(0).says("the bare defaults were skipped");
}

#[test]
fn one_failing_case_or_chart_hides_no_other() {
    let project = Project::with_chart(
        "",
        &format!("{}{{{{ if .Values.a }}}}{{{{ .Values.b.c }}}}{{{{ end }}}}", crate::broken()),
    );
    project.write("chart/ci/a-values.yaml", "a: true");
    project.write("other/Chart.yaml", "name: [");
    configure(&project, "");
    let run = project.run("lint --format json").exits(2).says("other/Chart.yaml");
    assert_eq!(rules(&run.json()), [crate::ENV_RULE, "render-failure"]);
    assert_eq!(each(&run.json()["findings"], "file"), ["chart/templates/main.yaml"; 2]);
}

#[test]
fn the_users_kubeconfig_and_namespace_play_no_part() {
    let project = Project::with_chart("", &probe("{{ .Release.Namespace }}"));
    let guard = "{{ if or (lookup `v1` `Secret` `` ``) (eq .Release.Namespace `mine`) }}{{ fail `saw it` }}{{ end }}";
    project.write("chart/templates/guard.yaml", guard);
    project.write(".kube/config", "this is not a kubeconfig: [");
    let mut command = project.command(&["lint", "--no-explore"]);
    command.env("KUBECONFIG", project.path(".kube/config")).env("HOME", project.path(""));
    let run = Run::of(command.env("HELM_NAMESPACE", "mine").env("HELM_KUBECONTEXT", "absent")).exits(0);
    assert_eq!(run.stderr, "");
}

#[test]
fn a_faulty_config_is_refused_at_its_line() {
    let project = Project::with_chart("", DEPLOYMENT);
    for (config, message) in [
        ("version: 1\nnamespace: [a]", "chartgate.yaml:2: unknown key `namespace`; did you mean `namespaces`?"),
        (
            "cases:\n  a:\n    valueFiles: [x]",
            "chartgate.yaml:3: unknown key `valueFiles`; did you mean `valuesFiles`?",
        ),
        ("cases:\n  a:\n    valuesFiles: [gone.yaml]", "chartgate.yaml:3: gone.yaml:"),
        (
            "severity:\n  render-falure: off",
            "chartgate.yaml:2: unknown rule `render-falure`; did you mean `render-failure`?",
        ),
        (
            "suppress:\n  - {rule: render-failure, object: '*', reason: ''}",
            "chartgate.yaml:2: a suppression needs a reason",
        ),
        ("suppress:\n  - {rule: render-failure, object: '*'}", "missing field `reason`"),
        ("namespaces: [Big]", "chartgate.yaml:1: \"Big\" is not a namespace"),
        ("charts:\n  app:\n    ruleSet: 1", "chartgate.yaml:3: `ruleSet` belongs at the top level"),
        ("kubeVersion: 1.30", "expected a string; put it in quotes"),
        ("version: 2", "install a newer one"),
        ("version: 1\ncases: [", "chartgate.yaml:"),
    ] {
        project.write("chartgate.yaml", config);
        project.run("lint").exits(2).says(message);
    }
    project.run("lint --config other.yaml").exits(2).says("other.yaml: no such file");
}

#[test]
fn a_field_whose_type_was_renamed_is_as_old_as_before() {
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n\
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let project = Project::with_chart("", claim);
    project.run("lint chart --kube-version 1.25.0").exits(0);
    project.replace("chart/templates/main.yaml", "spec: {", "spec: {volumeAttributesClassName: fast, ");
    project.run("lint chart --kube-version 1.25.0").exits(1).says("volumeAttributesClassName is not a field");
}

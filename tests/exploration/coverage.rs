use crate::pod;
use crate::support::{Project, rules};

fn project() -> Project {
    let template = pod("{{- if .Values.tty }}\n      tty: true\n{{- end }}\n\
        {{- if lookup \"v1\" \"Secret\" \"a\" \"b\" }}\n      stdin: true\n{{- end }}");
    Project::with_chart("tty: false\nforgotten: 1\n", &template)
}

#[test]
fn it_counts_the_branches_that_ran_and_names_idle_values() {
    let project = project();
    let report = project.json("coverage chart");
    assert_eq!(report["branches"], serde_json::json!({"total": 2, "covered": 1}));
    assert_eq!(rules(&report), ["unused-value"]);
    assert_eq!(project.json("coverage chart --no-explore")["branches"]["covered"], 0);
    project.run("coverage chart").exits(0).says("1/2").says("forgotten");
}

#[test]
fn fail_under_decides_the_exit_code() {
    project().run("coverage chart --fail-under 50").exits(0);
    project().run("coverage chart --fail-under 51").exits(1).says("50.0%");
}

#[test]
fn lcov_and_html_show_the_lines() {
    let project = project();
    project.run("coverage chart --report lcov=out.info --report html=out.html").exits(0);
    let lcov = project.read("out.info");
    assert!(
        lcov.contains("SF:chart/templates/main.yaml") && lcov.contains("BRF:2") && lcov.contains("BRH:1"),
        "{lcov}"
    );
    assert!(project.read("out.html").contains("stdin: true"));
}

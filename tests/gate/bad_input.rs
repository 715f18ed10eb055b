//! Bad input is exit 2 with its file and line; a case that helm refuses is a finding.

use crate::support::{Project, rules};
use crate::{DEPLOYMENT, ONE_CASE, SNAPSHOT, accepted, controller};

#[test]
fn without_helm_or_a_chart_nothing_passes() {
    controller(ONE_CASE).run("check --helm ./absent").exits(2).says("helm was not found");
    Project::new().run("check").exits(2).says("no chart found");
    Project::new().run("update absent").exits(2).says("absent: ");
    crate::with_template("# nothing\n").run("lint").exits(2).says("nothing was checked");
}

#[test]
fn a_broken_file_is_named_with_its_line() {
    for (file, text, error) in [
        (
            "chartgate.yaml",
            &b"explore: false\nnamespace: [a]\n"[..],
            "chartgate.yaml:2: unknown key `namespace`; did you mean `namespaces`?",
        ),
        ("chartgate.yaml", b"\nversion: 2\n", "chartgate.yaml:2: this chartgate reads config version 1"),
        ("chartgate.yaml", b"cases:\n  a:\n\tvalues: {}\n", "chartgate.yaml:3: invalid YAML"),
        ("chart/values.yaml", b"a: 1\n b: 2\n", "chart/values.yaml:2: invalid YAML"),
        ("chart/values.yaml", b"a: 1\nb: caf\xe9\n", "chart/values.yaml:2: the text is not UTF-8"),
        ("chart/ci/a-values.yaml", b"- a\n", "chart/ci/a-values.yaml:1: the top level has to be a map"),
        ("chart/Chart.yaml", b"name: app\n", "chart/Chart.yaml: `version` is missing"),
        ("chart/values.schema.json", b"{\n\"a\": }", "chart/values.schema.json:2: invalid JSON"),
        ("chart/charts/a.tgz", b"not an archive", "chart/charts/a.tgz: not a readable chart archive"),
    ] {
        let project = controller(ONE_CASE);
        project.write(file, text);
        project.run("update").exits(2).says(error);
        assert!(!project.path("snapshots").exists());
    }
}

#[test]
fn a_damaged_snapshot_is_an_error_until_update_writes_it_anew() {
    let project = accepted(ONE_CASE);
    let whole = project.read(SNAPSHOT);
    for (text, error) in [
        (whole[..whole.find("  - Deployment").unwrap()].to_owned(), "app.yaml:14: the snapshot is cut short"),
        (whole.replace("- account", "- acount"), "app.yaml:16: no fact starts with `acount`"),
        (
            whole.replace("contract:", "<<<<<<< HEAD\n=======\n>>>>>>> main\ncontract:"),
            "app.yaml:10: the snapshot has merge conflict markers",
        ),
    ] {
        project.write(SNAPSHOT, text);
        project.run("check").exits(2).says(error);
    }
    project.run("update").exits(0).says("written anew");
    assert_eq!(project.read(SNAPSHOT), whole);
}

#[test]
fn a_newer_snapshot_or_another_file_in_its_place_is_never_replaced() {
    let project = accepted(ONE_CASE);
    let newer = project.read(SNAPSHOT).replace("format: 2", "format: 3");
    for (text, error) in
        [(newer.as_str(), "app.yaml:3: the snapshot has format 3"), ("mine: true\n", "not a chartgate snapshot")]
    {
        project.write(SNAPSHOT, text);
        project.run("check").exits(2).says(error);
        project.run("update").exits(2).says(error);
        assert_eq!(project.read(SNAPSHOT), text);
    }
}

#[test]
fn a_template_that_helm_refuses_is_a_finding_at_its_line() {
    for broken in ["{{ .Values.level | absent }}", "{{ .Values.level.name }}", "a: b: {{ .Values.level }}"] {
        let project = controller(ONE_CASE);
        project.replace(DEPLOYMENT, "{{ .Values.level }}", broken);
        let report = project.run("lint --format json").exits(1).json();
        let finding = &report["findings"][0];
        assert_eq!(
            (rules(&report), &finding["file"], &finding["line"]),
            (vec!["render-failure"], &DEPLOYMENT.into(), &18.into())
        );
    }
}

#[test]
fn an_unreadable_chart_hides_no_other_and_keeps_its_snapshot() {
    let project = controller(ONE_CASE);
    project.chart("other-folder", "other", "", &crate::pod(""));
    project.run("update").exits(0);
    project.write("other-folder/Chart.yaml", "name: [");
    project.replace("chart/values.yaml", "info", "debug");
    let report = project.run("check --format json").exits(2).says("other-folder/Chart.yaml").json();
    assert_eq!(rules(&report), ["flag-changed"]);
    project.run("update").exits(2);
    assert!(project.read(SNAPSHOT).contains("debug") && project.path("snapshots/other.yaml").exists());
}

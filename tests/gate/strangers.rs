//! Charts that try to reach past their folder, or to act on whoever reads the report.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use tar::EntryType::{Continuous, Regular, Symlink};

use crate::support::{Project, Run};
use crate::{FORMATS, ONE_CASE, archive, controller, every_report, files_below, pod, with_template};

const READS_FILE: &str = "args: [{{ .Files.Get \"FILE\" | trim | quote }}]";

#[test]
fn no_name_decides_where_a_snapshot_goes() {
    let project = with_template(&pod("").replace("name: p", "name: ../../p"));
    project.write("chartgate.yaml", format!("{ONE_CASE}cases: {{../../case: {{}}}}\n"));
    for name in ["../../escaped", "..", "-rf $(a)"] {
        project.write("chart/Chart.yaml", format!("apiVersion: v2\nname: '{name}'\nversion: 1.0.0\n"));
        project.run("update");
        let files = files_below(&project.path(""));
        let written = files.iter().map(|(name, _)| name).filter(|name| !name.starts_with("chart"));
        assert!(
            written.clone().all(|name| name.starts_with("snapshots/") && name.matches('/').count() == 1),
            "{files:?}"
        );
    }
    assert_eq!(files_below(&project.path("snapshots")).len(), 1);
    project.write("chartgate.yaml", "snapshots: ../elsewhere\nexplore: false\n");
    project.run("update").exits(2).says("is outside the repository");
}

#[test]
fn no_entry_of_an_archive_leads_out_of_it() {
    let (project, outside) = (Project::new(), Project::new());
    project.write("chartgate.yaml", ONE_CASE);
    for name in ["app/../../x", "/tmp/x", "app\\..\\..\\x"] {
        project.write("app.tgz", archive(&[(name, Regular, "x")]));
        project.run("lint app.tgz").exits(2).says("points outside the chart");
    }
    outside.write("private", "MARK");
    let template = pod(&READS_FILE.replace("FILE", "link")) + "# {{ now }} makes chartgate write a copy\n";
    let entries = [
        ("app/link", Symlink, outside.path("private").to_str().unwrap().to_owned()),
        ("app/folder", Symlink, outside.path("").to_str().unwrap().to_owned()),
        ("app/folder/written", Regular, "x".to_owned()),
        ("app/templates/a.yaml", Regular, template),
    ];
    project.write("app.tgz", archive(&entries.each_ref().map(|(name, kind, text)| (*name, *kind, text.as_str()))));
    project.run("update app.tgz").exits(0);
    assert!(project.read("snapshots/app.yaml").contains("- args ''\n"));
    assert_eq!(files_below(&outside.path("")).len(), 1);
}

#[test]
fn no_symlink_leads_out_of_the_repository_or_into_its_git_folder() {
    let outside = Project::new();
    outside.write("private", "a: MARK\n");
    let private = outside.path("private");
    for (link, target) in [
        ("chart/file", private.as_path()),
        ("chart/file", "../.git/config".as_ref()),
        ("chart/files", &outside.path("")),
        ("chart/.helmignore", &private),
        ("chart/ci/a-values.yaml", &private),
        ("chartgate.yaml", &private),
        ("snapshots", &outside.path("")),
    ] {
        let project = Project::with_chart("", &pod(""));
        project.write(".git/config", "token");
        project.write("chart/ci/README", "");
        symlink(target, project.path(link)).unwrap();
        project.run("update --no-explore -n apps --release rel").exits(2).says(link).says("--allow-outside");
    }
    assert_eq!(files_below(&outside.path("")), [("private".to_owned(), "a: MARK\n".to_owned())]);
}

#[test]
fn a_symlink_is_followed_inside_the_repository_or_when_asked() {
    let (project, outside) = (with_template(&pod(&READS_FILE.replace("FILE", "link"))), Project::new());
    for (owner, flag) in [(&project, ""), (&outside, "--allow-outside")] {
        owner.write("shared", format!("word{}", flag.len()));
        symlink(owner.path("shared"), project.path("chart/link")).unwrap();
        project.run(&format!("update {flag}")).exits(0);
        assert!(project.read("snapshots/app.yaml").contains(&format!("args word{}", flag.len())));
        std::fs::remove_file(project.path("chart/link")).unwrap();
    }
}

#[test]
fn a_chart_at_the_root_cannot_read_the_git_folder() {
    let project = Project::new();
    project.chart(".", "app", "", &pod(&READS_FILE.replace("FILE", ".git/config")));
    project.write("chartgate.yaml", ONE_CASE);
    project.write(".git/config", "MARK");
    project.run("update").exits(0);
    assert!(project.read("snapshots/app.yaml").contains("- args ''\n"));
}

#[test]
fn a_snapshot_that_is_a_symlink_is_not_written_through() {
    let project = controller(ONE_CASE);
    project.write("snapshots/other", "");
    symlink("other", project.path("snapshots/app.yaml")).unwrap();
    project.run("update").exits(2).says("a snapshot has to be a plain file");
}

#[test]
fn a_schema_makes_helm_fetch_nothing_unasked() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/schema.json", listener.local_addr().unwrap());
    let schema = format!(r#"{{"$schema": "{url}", "properties": {{"a": {{"$ref": "{url}"}}}}}}"#);
    let project = with_template(&pod(""));
    project.write("chart/values.schema.json", &schema);
    project.write("chart/charts/app.tgz", archive(&[("app/values.schema.json", Continuous, &schema)]));
    project.run("lint --timeout 20").exits(0).says("were not fetched");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    project.run("lint --allow-outside --timeout 3");
    assert!(listener.accept().is_ok());
}

#[test]
fn no_value_reaches_a_shell_or_becomes_an_option() {
    let nasty = "'; touch pwned; `touch pwned` $(touch pwned) \"\n--post-renderer=touch";
    let project = Project::new();
    project.chart(
        "--help; touch pwned",
        "app",
        "",
        &format!("{}# {{{{ toJson .Values }}}}\n", pod("args: [$(LEVLE)], env: [{name: LEVEL, value: a}]")),
    );
    project.write("--debug $(touch pwned).yaml", "file: read\n");
    let config = serde_json::json!({"valuesFiles": ["--debug $(touch pwned).yaml"], "values": {"--text": nasty}, "apiVersions": ["--version"]});
    project.write("chartgate.yaml", config.to_string());
    let report = project.run("lint --no-explore -n apps --release rel --format json").exits(1).json();
    let printed = project.shell(report["findings"][0]["reproduce"].as_str().unwrap());
    assert!(printed.contains(&serde_json::json!({"--text": nasty, "file": "read"}).to_string()), "{printed}");
    assert!(!project.path("pwned").exists());
}

#[test]
fn a_charts_text_stays_text_in_every_report() {
    let project = with_template(&pod("env: [{name: A, value: a}]"));
    project.run("update").exits(0);
    let name = r#""\e[2J\n::error::x\n<script>]]>[x](http://a)\u202e""#;
    project.write("chart/templates/\x1b[2J<script>.yaml", pod("").replace("name: p", &format!("name: {name}")));
    project.replace("chart/templates/main.yaml", "value: a", &format!("value: {name}"));
    let printed = |run: Run| run.stdout + &run.stderr;
    let mut texts = vec![("terminal", printed(project.run(&format!("check {}", every_report())).exits(1)))];
    texts.push(("update", printed(project.run("update").exits(0))));
    texts.push(("snapshot", project.read("snapshots/app.yaml")));
    texts.extend(FORMATS.map(|format| (format, project.read(&format!("out/{format}")))));
    for (format, mut text) in texts {
        assert!(text.contains("2J"), "{format}");
        assert!(
            !text.contains('\x1b') && !text.lines().any(|line| line.trim().starts_with("::error::x")),
            "{format}: {text}"
        );
        if format == "markdown" {
            let markdown = std::mem::take(&mut text);
            pulldown_cmark::html::push_html(&mut text, pulldown_cmark::Parser::new(&markdown));
        }
        if ["markdown", "html", "junit"].contains(&format) {
            assert!(
                !text.contains("<script>]") && !text.contains("<script>.") && !text.contains("href=\"http://a"),
                "{format}: {text}"
            );
        }
    }
}

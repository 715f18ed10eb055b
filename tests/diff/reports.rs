//! The upgrade in each format.

use crate::support::Project;
use crate::{ACCESS, STATE, WORKLOAD, diff, versions};

const FORMATS: [&str; 4] = ["text", "json", "markdown", "html"];

fn every_report(project: &Project, old: &str, flags: &str) -> [String; 4] {
    let files = FORMATS.map(|format| format!("--report {format}=out/{format}")).join(" ");
    project.run(&format!("diff {old} new --no-explore -n shop -v --fail-on never {files} {flags}")).exits(0);
    FORMATS.map(|format| project.read(&format!("out/{format}")))
}

#[test]
fn the_terminal_report_leads_with_the_worst() {
    let project = versions(&[
        (WORKLOAD, "name: LOG_LEVEL", "name: LOGGING_LEVEL"),
        (WORKLOAD, "Seconds: 30", "Seconds: 5"),
        (WORKLOAD, ", \"--cache\"", ""),
        (ACCESS, "[configmaps, pods]", "[configmaps, pods, services]"),
    ]);
    insta::assert_snapshot!(diff(&project, "").exits(1).stdout);
}

#[test]
fn no_secret_of_either_side_is_shown() {
    let added = "admin: {{ quote .Values.password }}\n  pin: \"4711\"";
    let project = versions(&[
        ("new/values.yaml", "first-hunter2", "second-hunter2"),
        (STATE, "admin: {{ quote .Values.password }}", added),
        ("old/templates/workload.yaml", "value: north", "value: db://me:{{ .Values.password }}@db"),
        (WORKLOAD, "value: north", "value: {{ .Values.password }}"),
    ]);
    project.shell("helm template live old -n shop > saved.yaml");
    for (old, flags) in [("old", ""), ("old", "--old-set password=own-hunter2"), ("saved.yaml", "")] {
        for report in every_report(&project, old, flags) {
            assert!(report.contains("REGION") && !report.contains("hunter2") && !report.contains("4711"), "{report}");
        }
    }
}

#[test]
fn chart_text_stays_text() {
    let project = versions(&[(WORKLOAD, "value: north", r#"value: "<img src=x> [a](b) \e[31m ``` @team""#)]);
    let [text, _, markdown, html] = every_report(&project, "old", "");
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(
        &mut rendered,
        pulldown_cmark::Parser::new_ext(&markdown, pulldown_cmark::Options::ENABLE_TABLES),
    );
    assert!(text.contains("<img src=x>") && !text.contains('\x1b'), "{text}");
    for page in [rendered, html] {
        assert!(page.contains("img src=x") && !page.contains("<img") && !page.contains("<a "), "{page}");
    }
}

#[test]
fn markdown_fits_a_github_comment() {
    let project = versions(&[]);
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: tenant-{{ . }}}\nstringData: {key: x}\n";
    project.write("old/templates/tenants.yaml", format!("{{{{ range until 700 }}}}\n{secret}{{{{ end }}}}"));
    let comment = diff(&project, "--format markdown").exits(1).says("700 breaking changes").stdout;
    assert!(comment.len() <= 65_536, "{}", comment.len());
}

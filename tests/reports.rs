//! The reports of real runs, `merge`, and what the program says about itself.

mod support;

use serde_json::{Value, json};
use support::{Project, Run, repository};

const FORMATS: [&str; 8] = ["text", "json", "markdown", "html", "sarif", "junit", "github", "gitlab"];

/// A pod whose line 10 refers to `$(reference)`; its env defines `LOG_LEVEL`.
fn pod(reference: &str) -> String {
    include_str!("integrations/pod.yaml").replace("REFERENCE", reference)
}

fn every_report(folder: &str) -> String {
    FORMATS.map(|format| format!("--report {format}={folder}/{format}")).join(" ")
}

fn read_json(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

#[test]
fn one_run_writes_every_format_with_the_line() {
    let project = Project::with_chart("", &pod("LOGLEVEL"));
    project.run(&format!("lint chart {}", every_report("out"))).exits(1);
    for format in ["text", "markdown", "html", "junit"] {
        let report = project.read(&format!("out/{format}"));
        assert!(report.contains("chart/templates/main.yaml:10") && !report.contains('\x1b'), "{format}: {report}");
    }
    assert!(project.read("out/github").starts_with("::error file=chart/templates/main.yaml,line=10,"));
    let location = json!({"path": "chart/templates/main.yaml", "lines": {"begin": 10}});
    assert_eq!(read_json(&project, "out/gitlab")[0]["location"], location);
    let run = &read_json(&project, "out/sarif")["runs"][0];
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 10);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
}

#[test]
fn a_code_host_gets_the_same_path_and_fingerprint_from_any_folder_and_line() {
    let project = Project::with_chart("", &pod("LOGLEVEL"));
    project.commit();
    let result_in = |folder: &str| {
        let run = Run::of(project.command(&["lint", "--format", "sarif"]).current_dir(project.path(folder)));
        run.exits(1).json()["runs"][0]["results"][0].take()
    };
    let before = result_in(".");
    project.write("chart/templates/main.yaml", format!("# one\n# two\n{}", pod("LOGLEVEL")));
    let after = result_in("chart");
    assert_eq!(after["partialFingerprints"], before["partialFingerprints"]);
    let place = &after["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "chart/templates/main.yaml");
    assert_eq!(place["region"]["startLine"], 12);
}

#[test]
fn an_unreadable_chart_shows_in_every_format() {
    let project = Project::with_chart("", &pod("LOG_LEVEL"));
    project.write("unreadable/Chart.yaml", "name: [");
    project.run(&format!("lint {}", every_report("out"))).exits(2);
    for format in FORMATS {
        assert!(project.read(&format!("out/{format}")).contains("unreadable/Chart.yaml"), "{format}");
    }
}

fn three_charts_in_shards(count: usize) -> Project {
    let project = Project::new();
    for (name, reference) in [("a", "LOGLEVEL"), ("b", "LOG_LEVEL"), ("c", "LOG_LEVELS")] {
        project.chart(name, name, "", &pod(reference));
    }
    for index in 1..=count {
        project.run(&format!("lint --shard {index}/{count} --format json --output {index}.json"));
    }
    project
}

#[test]
fn merged_shards_are_the_unsharded_report() {
    let project = three_charts_in_shards(4);
    project.run(&format!("lint {}", every_report("whole"))).exits(1);
    project.run(&format!("merge 3.json 1.json 4.json 2.json {}", every_report("merged"))).exits(1);
    project.run(&format!("merge whole/json --fail-on error {}", every_report("converted"))).exits(1);
    for format in FORMATS {
        let whole = project.read(&format!("whole/{format}"));
        assert_eq!(project.read(&format!("merged/{format}")), whole);
        assert_eq!(project.read(&format!("converted/{format}")), whole);
    }
}

#[test]
fn merge_refuses_anything_but_each_shard_of_one_run_once() {
    let project = three_charts_in_shards(2);
    project.run("lint --shard 2/2 --set a=b --format json --output other.json");
    project.run("lint --format json --output whole.json");
    project.write("cut.json", &project.read("2.json")[..40]);
    project.write("newer.json", r#"{"version": 2}"#);
    for (files, cause) in [
        ("1.json", "missing: 2/2"),
        ("1.json 2.json 1.json", "shard 1/2 is repeated"),
        ("1.json other.json", "other.json: from another run"),
        ("1.json whole.json", "whole.json: not the report of a shard"),
        ("1.json cut.json", "cut.json: not a report"),
        ("1.json newer.json", "newer.json: the report has version 2"),
        ("1.json absent.json", "absent.json: "),
    ] {
        assert_eq!(project.run(&format!("merge {files}")).exits(2).says(cause).stdout, "");
    }
}

#[test]
fn the_rule_page_is_current() {
    let page = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap().replace("\r\n", "\n");
    assert!(
        Project::new().run("rules --format markdown").exits(0).stdout == page,
        "docs/rules.md is stale. Refresh it with: cargo run -q -- rules --format markdown > docs/rules.md"
    );
}

#[test]
fn every_rule_is_listed_and_explained() {
    let project = Project::new();
    let list = project.run("rules").exits(0).stdout;
    for rule in project.json("rules")["rules"].as_array().unwrap() {
        assert!(list.contains(rule["id"].as_str().unwrap()));
        assert!(["summary", "breaks", "fix"].iter().all(|field| rule[field] != ""), "{rule}");
    }
    project.run("rules undefined-env-reference").exits(0).says("What breaks").says("Example").says("Fix");
    project.run("rules undefined-env-refrence").exits(2).says("did you mean `undefined-env-reference`?");
}

#[test]
fn completions_and_the_man_page_know_the_verbs_and_flags() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        project.run(&format!("completions {shell}")).exits(0).says("merge").says("no-explore");
    }
    project.run("man").exits(0).says(".TH chartgate 1").says(".SH \"CHARTGATE LINT\"").says(r"\-\-no\-explore");
}

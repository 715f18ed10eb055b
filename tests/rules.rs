//! Runs every rule on every rule's fixtures, through the binary.
//!
//! `tests/fixtures/rules/<rule>/` has a `broken` chart, a `correct` one, and `expected.snap` with the findings of the
//! broken one (`INSTA_UPDATE=always` rewrites it). A chart may have its own `chartgate.yaml`. An optional
//! `fixture.yaml` has `also`, the other rules that the broken chart may break, and `explore`, for a rule that needs
//! derived cases.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    also: Vec<String>,
    explore: bool,
}

#[derive(Deserialize)]
struct Report {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    severity: String,
    message: String,
    file: Option<String>,
    line: Option<usize>,
}

struct Fixture {
    settings: Settings,
    broken: Vec<Finding>,
    correct: Vec<Finding>,
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn chartgate(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_chartgate")).args(arguments).current_dir(folder).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "chartgate {arguments:?} in {folder:?}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}

/// In a repository of its own, so that it sees no other fixture's CRDs or program.
fn lint(fixture: &Path, explore: bool) -> Vec<Finding> {
    let project = support::Project::new();
    project.copy(fixture.to_str().unwrap(), ".");
    std::fs::create_dir(project.path(".git")).unwrap();
    let chart = &project.path("");
    let mut arguments = vec!["lint", ".", "--no-cache", "--format", "json"];
    if !explore {
        arguments.push("--no-explore");
    }
    serde_json::from_str::<Report>(&chartgate(chart, &arguments)).unwrap().findings
}

/// By rule id.
static FIXTURES: LazyLock<BTreeMap<String, Fixture>> = LazyLock::new(|| {
    let folders: Vec<_> = fs::read_dir(in_project("tests/fixtures/rules")).unwrap().map(Result::unwrap).collect();
    let run = |folder: &fs::DirEntry| {
        let path = folder.path();
        let settings = fs::read_to_string(path.join("fixture.yaml")).ok();
        let settings: Settings = settings.map(|text| serde_yaml::from_str(&text).unwrap()).unwrap_or_default();
        let [broken, correct] = ["broken", "correct"].map(|chart| lint(&path.join(chart), settings.explore));
        (folder.file_name().into_string().unwrap(), Fixture { settings, broken, correct })
    };
    folders.par_iter().map(run).collect()
});

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let file = self.file.as_deref().unwrap_or("-");
        write!(f, "{}[{}] {file}{line}: {}", self.severity, self.rule, self.message)
    }
}

fn assert_none(what: &str, problems: impl Iterator<Item = String>) {
    let problems: Vec<String> = problems.collect();
    assert!(problems.is_empty(), "{what}:\n{}", problems.join("\n"));
}

#[test]
fn a_correct_chart_breaks_no_rule() {
    let findings =
        FIXTURES.iter().flat_map(|(id, fixture)| fixture.correct.iter().map(move |found| format!("{id}: {found}")));
    assert_none("false alarms", findings);
}

#[test]
fn a_broken_chart_breaks_its_own_rule_and_only_the_listed_others() {
    let mismatches = FIXTURES.iter().filter_map(|(id, fixture)| {
        let expected: BTreeSet<&String> = fixture.settings.also.iter().chain([id]).collect();
        let found: BTreeSet<&String> = fixture.broken.iter().map(|finding| &finding.rule).collect();
        (found != expected).then(|| format!("{id}: expected {expected:?}, found {found:?}"))
    });
    assert_none("wrong rules", mismatches);
}

#[test]
fn findings_have_the_pinned_severity_line_and_message() {
    let changed = FIXTURES.iter().filter(|(id, fixture)| {
        let own = fixture.broken.iter().filter(|finding| finding.rule == **id);
        let text: String = own.map(|finding| format!("{finding}\n")).collect();
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(format!("fixtures/rules/{id}"));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        // Caught, so that one run shows the differences of all fixtures.
        let compare = || settings.bind(|| insta::assert_snapshot!("expected", text));
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(compare)).is_err()
    });
    assert_none("changed findings", changed.map(|(id, _)| id.clone()));
}

#[test]
fn values_excuse_only_what_they_leave_to_the_user() {
    let cases: [(&str, &[&str]); 10] = [
        ("store=redis", &[]),
        ("rbac.create=false", &[]),
        ("serviceAccount.create=false", &[]),
        ("settings.create=false", &[]),
        ("settings.enabled=false", &[]),
        ("store=redis,existingSecret=mine", &["missing-config-object"]),
        ("rbac.clusterRole=false", &["missing-role"]),
        ("serviceAccount.create=false,serviceAccount.name=mine", &["wrong-binding-subject"]),
        ("dashboard.enabled=false,serviceAccount.name=mine", &["wrong-binding-subject"]),
        ("namespaceOverride=apps", &["fixed-namespace"]),
    ];
    let mismatch = |(values, expected): &(&str, &[&str])| {
        let arguments = ["lint", ".", "--no-cache", "--no-explore", "--format", "json", "--set", values];
        let report = chartgate(&in_project("tests/fixtures/switches"), &arguments);
        let findings = serde_json::from_str::<Report>(&report).unwrap().findings;
        let found: Vec<&str> = findings.iter().map(|finding| finding.rule.as_str()).collect();
        (found != *expected).then(|| format!("{values}: expected {expected:?}, found {found:?}"))
    };
    assert_none("wrong rules", cases.par_iter().filter_map(mismatch).collect::<Vec<_>>().into_iter());
}

/// Each rule in the source by its id, and whether it judges renders by itself.
fn rules_in_source() -> BTreeMap<String, bool> {
    let definition = Regex::new(r#"(?s)Rule \{\s*id: "([a-z0-9-]+)".*?check: (?:\w+::)*(\w+)"#).unwrap();
    let files = walkdir::WalkDir::new(in_project("src/rules")).into_iter().map(Result::unwrap);
    let mut rules = BTreeMap::new();
    for file in files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rs")) {
        let source = fs::read_to_string(file.path()).unwrap();
        rules.extend(definition.captures_iter(&source).map(|rule| (rule[1].to_owned(), &rule[2] != "Raised")));
    }
    assert!(rules.contains_key("undefined-env-reference"), "the search for rules no longer finds them");
    rules
}

#[test]
fn exploration_loses_no_finding_and_blames_no_correct_chart() {
    let folders: Vec<_> = FIXTURES.iter().filter(|(_, fixture)| !fixture.settings.explore).collect();
    let problems = folders.par_iter().flat_map_iter(|(id, _)| {
        let explored = |chart: &str| lint(&in_project("tests/fixtures/rules").join(id).join(chart), true);
        let lost = (!explored("broken").iter().any(|finding| finding.rule == **id)).then(|| format!("{id}: lost"));
        let blamed = explored("correct").into_iter().filter(|finding| finding.severity == "error");
        lost.into_iter().chain(blamed.map(move |finding| format!("{id}: {finding}")))
    });
    assert_none("with exploration", problems.collect::<Vec<_>>().into_iter());
}

#[test]
fn every_rule_in_the_source_is_registered() {
    let listing = chartgate(&in_project("tests"), &["rules"]);
    let listed: BTreeSet<&str> = listing.split_whitespace().collect();
    assert_none("not registered", rules_in_source().into_keys().filter(|id| !listed.contains(id.as_str())));
}

#[test]
fn every_lint_rule_has_a_fixture() {
    let has_fixture = |id: &String| in_project("tests/fixtures/rules").join(id).is_dir();
    let lint_rules = rules_in_source().into_iter().filter_map(|(id, is_lint)| is_lint.then_some(id));
    assert_none("without a fixture", lint_rules.filter(|id| !has_fixture(id)));
}

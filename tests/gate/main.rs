//! `check` and `update` from end to end, and what they do with odd files, faults and hostile charts.

mod bad_input;
mod derived_cases;
#[cfg(unix)]
mod faults;
mod kubernetes_facts;
mod limits;
mod ordinary_files;
mod program;
mod promises;
mod properties;
mod secrets;
mod snapshots;
#[cfg(unix)]
mod strangers;
#[path = "../support/mod.rs"]
mod support;

use flate2::{Compression, write::GzEncoder};
use serde_json::Value;
use support::Project;

const DEPLOYMENT: &str = "chart/templates/deployment.yaml";
const RBAC: &str = "chart/templates/rbac.yaml";
const SNAPSHOT: &str = "snapshots/app.yaml";
/// A config with which a run takes a single render.
const ONE_CASE: &str = "namespaces: [apps]\nreleases: [rel]\nexplore: false\n";
const FORMATS: [&str; 8] = ["text", "json", "markdown", "html", "sarif", "junit", "github", "gitlab"];

fn controller(config: &str) -> Project {
    let project = Project::new();
    project.copy("tests/gate/controller", "chart");
    project.write("chartgate.yaml", config);
    project
}

/// The controller with its snapshot.
fn accepted(config: &str) -> Project {
    let project = controller(config);
    project.run("update").exits(0);
    project
}

fn with_template(template: &str) -> Project {
    let project = Project::with_chart("", template);
    project.write("chartgate.yaml", ONE_CASE);
    project
}

/// `container` is further fields of its one container, in flow style.
fn pod(container: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: p}}\nspec:\n  containers:\n  - {{name: main, image: app, {container}}}\n"
    )
}

fn messages(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["message"].as_str().unwrap()).collect()
}

fn every_report() -> String {
    FORMATS.map(|format| format!("--report {format}=out/{format}")).join(" ")
}

/// The lines that went, each after `-`, and those that came, each after `+`.
fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let diff = similar::TextDiff::from_lines(old, new);
    let changes = diff.iter_all_changes().filter(|change| change.tag() != similar::ChangeTag::Equal);
    changes.map(|change| format!("{}{}", change.tag(), change.value().trim().trim_start_matches("- "))).collect()
}

/// The names and contents of the files below a folder.
fn files_below(folder: &std::path::Path) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
        (name, String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).into_owned())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// A chart `app` with further entries, whose names and types are written as they are.
fn archive(entries: &[(&str, tar::EntryType, &str)]) -> Vec<u8> {
    let metadata = ("app/Chart.yaml", tar::EntryType::Regular, "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, kind, text) in [metadata].iter().chain(entries) {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        header.set_mode(0o644);
        let content = if kind.is_symlink() { header.set_link_name(text).map(|()| "").unwrap() } else { text };
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, content.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

//! Every way to name a version leads to the same report.

use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Run};
use crate::{ACCESS, ONE_CASE, assert_changes, losing_a_verb, versions};

/// Helm keeps its repositories and logins in the project, not with the user's own.
pub fn with_own_helm_home<'c>(project: &Project, command: &'c mut Command) -> &'c mut Command {
    command.envs(["HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG"].map(|name| (name, project.path(name))))
}

pub fn helm(project: &Project, args: &str) {
    Run::of(with_own_helm_home(project, Command::new("helm").args(args.split(' ')).current_dir(project.path(""))))
        .exits(0);
}

pub fn between(project: &Project, sides: &str) -> Run {
    let args = format!("diff {sides} {ONE_CASE} --format json");
    Run::of(with_own_helm_home(project, &mut project.command(&args.split(' ').collect::<Vec<_>>())))
}

#[track_caller]
pub fn assert_loss(run: Run) -> Value {
    let report = run.exits(1).json();
    assert_changes(&report, &[("breaking permission-lost", "configmaps"), ("breaking permission-lost", "pods")]);
    report
}

pub fn packaged() -> Project {
    let project = losing_a_verb();
    helm(&project, "package old new --destination packages");
    project
}

/// Serves `packages/` on loopback, and gives the address.
pub fn chart_repository(project: &Project) -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (url, folder) = (format!("http://{}", server.server_addr()), project.path("packages"));
    helm(project, "repo index packages");
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let file = std::fs::read(folder.join(request.url().trim_start_matches('/'))).unwrap();
            request.respond(tiny_http::Response::from_data(file)).unwrap();
        }
    });
    url
}

#[test]
fn archives_and_a_chart_repository() {
    let project = packaged();
    assert_loss(between(&project, "packages/app-1.0.0.tgz packages/app-1.0.1.tgz"));

    let url = chart_repository(&project);
    helm(&project, &format!("repo add shop {url}"));
    let report = assert_loss(between(&project, "shop/app@1.0.0 shop/app@latest"));
    assert_eq!(report["upgrades"][0]["new_version"], "1.0.1");
    let command = report["findings"][0]["reproduce"].as_str().unwrap();
    assert!(command.starts_with("helm template rel shop/app -n shop"), "{command}");
    assert_loss(between(&project, &format!("{url}/app-1.0.0.tgz new")));
    between(&project, "shop/app@9.9.9 new").exits(2).says("shop/app@9.9.9: helm could not pull it");
}

#[test]
fn git_revisions_leave_the_work_tree_alone() {
    let project = losing_a_verb();
    project.shell("cp -r old chart");
    project.commit();
    project.shell("git tag v1.0.0; cp -r new/. chart");
    let before = project.shell("git status --porcelain; git rev-parse HEAD");
    assert_loss(between(&project, "v1.0.0:chart chart"));
    let report = assert_loss(between(&project, "HEAD:old HEAD:new"));
    assert_eq!(report["findings"][0]["file"], format!("HEAD:{ACCESS}"));
    assert_eq!(project.shell("git status --porcelain; git rev-parse HEAD"), before);
    between(&project, "v9:chart chart").exits(2).says("v9");
    between(&project, "v1.0.0:absent chart").exits(2).says("revision v1.0.0 has no `absent`");
}

#[test]
fn the_command_for_a_revision_works_after_the_run() {
    let project = versions(&[(ACCESS, "[create, delete]", "[create, patch]")]);
    project.write("new/ci/backup-values.yaml", "backup: true\n");
    project.commit();
    project.shell("rm -r new");
    let report = between(&project, "old HEAD:new").exits(1).json();
    let command = report["findings"][0]["reproduce"].as_str().unwrap();
    assert!(project.shell(&format!("export TMPDIR=$PWD; {command}")).contains("[create, patch]"), "{command}");
}

#[test]
fn since_compares_each_changed_chart_with_itself() {
    let project = losing_a_verb();
    project.shell("mkdir charts; cp -r old charts/changed; cp -r old charts/same");
    project.replace("charts/same/Chart.yaml", "name: app", "name: same");
    project.commit();
    between(&project, "--since main charts").exits(0).says("0 of 2 charts changed");
    project.shell("cp -r new/. charts/changed; cp -r new charts/added");
    project.replace("charts/added/Chart.yaml", "name: app", "name: added");
    let report = assert_loss(between(&project, "--since main charts").says("charts/added: new since main"));
    assert_eq!(report["upgrades"].as_array().unwrap().len(), 1);
}

#[test]
fn a_saved_manifest_tells_its_release_and_what_it_lacks() {
    let project = losing_a_verb();
    project.shell("helm template live old -n shop > saved.yaml");
    let upgrade = assert_loss(between(&project, "saved.yaml new"))["upgrades"][0].take();
    assert_eq!((&upgrade["old_version"], &upgrade["needed_version"]), (&"1.0.0".into(), &"2.0.0".into()));
    assert!(upgrade["not_compared"][0].as_str().unwrap().contains("release live in namespace shop"), "{upgrade}");
    assert_changes(&between(&project, "saved.yaml old").exits(0).json(), &[]);

    let binary = env!("CARGO_BIN_EXE_chartgate");
    let piped = project.shell(&format!("cat saved.yaml | '{binary}' diff /dev/stdin new {ONE_CASE} --fail-on never"));
    assert!(piped.contains("permission-lost"), "{piped}");
}

#[test]
fn a_snapshot_says_what_it_does_not_hold() {
    let project = losing_a_verb();
    project.run(&format!("update old {ONE_CASE}")).exits(0);
    let snapshot = project.shell("find snapshots -type f");
    let report = assert_loss(between(&project, &format!("{} new", snapshot.trim())));
    assert!(report["upgrades"][0]["not_compared"][0].as_str().unwrap().contains("snapshot"), "{report}");
    assert_changes(&between(&project, &format!("{} old", snapshot.trim())).exits(0).json(), &[]);
}

#[test]
fn bad_sources_are_named_and_never_pass() {
    let project = losing_a_verb();
    project.write("empty.yaml", "");
    project.write("torn.yaml", "kind: [");
    project.write("torn.tgz", "not gzip");
    project.write("plain/notes.txt", "");
    project.chart("asks", "app", "", "{{ required \"give a host\" .Values.host }}");
    for (sides, cause) in [
        ("old", "diff needs two versions"),
        ("absent new", "absent: no such file or folder"),
        ("empty.yaml new", "empty.yaml: is no chart, snapshot or manifest"),
        ("old/values.yaml new", "values.yaml: is no chart, snapshot or manifest"),
        ("torn.yaml new", "torn.yaml"),
        ("torn.tgz new", "torn.tgz"),
        ("plain new", "plain"),
        ("old empty.yaml", "only OLD may be a saved manifest"),
        ("asks asks", "give a host"),
    ] {
        between(&project, sides).exits(2).says(cause);
    }
}

//! The scripts that a GitOps repository's CI runs beside `plan`.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::server::{Server, published};
use super::with_curl;
use crate::action::step;
use crate::sandbox::run;

#[test]
fn the_action_installs_kustomize_and_helmfile_if_their_checksums_hold() {
    for (is_tampered, code) in [(false, 0), (true, 2)] {
        let mut last = String::new();
        let releases = Server::answering(move |request| {
            let name = request.url().rsplit('/').next().unwrap().to_owned();
            let program = if request.url().contains("helmfile") { "helmfile" } else { "kustomize" };
            let [(_, archive), (_, checksum)] = published("", program, if is_tampered { &name } else { program });
            let listed = format!(
                "0000  other.tar.gz\n{}",
                String::from_utf8(checksum).unwrap().replace("archive.tar.gz", &last)
            );
            last = name;
            (200, if last.ends_with(".txt") { listed.into() } else { archive })
        });
        let sandbox = with_curl();
        run(step(&sandbox, "Install kustomize and helmfile").env("GITOPS_TOOLS_MIRROR", &releases.url), code);
        let installed =
            walkdir::WalkDir::new(sandbox.path("")).into_iter().flatten().filter(|file| file.file_name() == "helmfile");
        assert_eq!(installed.count(), usize::from(!is_tampered));
    }
}

#[test]
fn the_gitlab_job_keeps_one_comment_of_its_own() {
    let quoting = json!({"id": 0, "body": "<!-- chartgate report: chartgate -->", "author": {"id": 1}});
    let notes = Arc::new(Mutex::new(vec![quoting.clone()]));
    let shared = notes.clone();
    let gitlab = Server::answering(move |request| {
        let (mut notes, sent): (_, Value) =
            (shared.lock().unwrap(), serde_json::from_reader(request.as_reader()).unwrap_or_default());
        match (request.method().as_str(), request.url()) {
            ("GET", "/user") => return (200, br#"{"id": 2}"#.to_vec()),
            ("POST", "/projects/5/merge_requests/7/notes") => {
                notes.push(json!({"id": 1, "body": sent["body"], "author": {"id": 2}}))
            }
            ("PUT", "/projects/5/merge_requests/7/notes/1") => notes[1]["body"] = sent["body"].clone(),
            _ => {}
        }
        (200, json!(*notes).to_string().into())
    });
    for report in ["first", "second\n/merge\n"] {
        let sandbox = with_curl();
        sandbox.add_tool("jq");
        sandbox.write("report.md", report);
        let mut command = sandbox.command("bash");
        command.args(["project/scripts/gitlab-comment", "report.md"]).env("CI_API_V4_URL", &gitlab.url);
        run(command.envs([("CI_PROJECT_ID", "5"), ("CI_MERGE_REQUEST_IID", "7"), ("GITLAB_TOKEN", "token")]), 0);
    }
    let notes = notes.lock().unwrap();
    assert_eq!((notes.len(), &notes[0]), (2, &quoting));
    assert!(notes[1]["body"].as_str().unwrap().ends_with("second\n /merge\n"), "{notes:?}");
}

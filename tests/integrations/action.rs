//! The steps of action.yml, run with the environment that a GitHub runner gives them.

use std::os::unix::fs::symlink;

use assert_cmd::Command;
use serde_json::Value;

use crate::install::release;
use crate::sandbox::{CHARTGATE, Sandbox, run};
use crate::server::Server;

fn step(sandbox: &Sandbox, name: &str) -> Command {
    let action: Value = serde_yaml::from_str(&sandbox.read("project/action.yml")).unwrap();
    let step = action["runs"]["steps"].as_array().unwrap().iter().find(|step| step["name"] == name).unwrap();
    let mut command = sandbox.command("bash");
    command.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"].as_str().unwrap()]);
    command.env("GITHUB_ACTION_PATH", sandbox.path("project")).env("RUNNER_TEMP", sandbox.path(""));
    command.envs(["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"].map(|file| (file, sandbox.path(file))));
    command
}

/// Runs `chartgate lint ARGS` on a broken chart, and gives the log.
fn gate(sandbox: &Sandbox, args: &str) -> String {
    sandbox.add_tool("helm");
    symlink(CHARTGATE, sandbox.path("tools/chartgate")).unwrap();
    sandbox.write_chart("LOGLEVEL");
    run(step(sandbox, "Run chartgate").env("INPUT_COMMAND", "lint").env("INPUT_ARGS", args), 0).0
}

fn output(sandbox: &Sandbox, name: &str) -> Option<String> {
    sandbox.read("GITHUB_OUTPUT").lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

#[test]
fn it_installs_the_release_of_its_own_repository() {
    let (sandbox, github) = (Sandbox::new(), Server::with_files(release("released")));
    let mut install = step(&sandbox, "Install chartgate");
    install.env("GITHUB_SERVER_URL", &github.url).env("ACTION_REPOSITORY", "owner/name");
    assert_eq!(run(&mut install, 0).0, "released\n");
    assert!(sandbox.path(sandbox.read("GITHUB_PATH").trim_end()).join("chartgate").is_file());
}

#[test]
fn one_run_gives_annotations_summary_and_sarif() {
    let sandbox = Sandbox::new();
    let log = gate(&sandbox, "'my chart'\n--no-explore --set-string unexpanded=$HOME");
    assert!(
        log.contains("\n::error file=my chart/templates/pod.yaml,line=10,title=undefined-env-reference::"),
        "{log}"
    );
    assert!(log.contains("unexpanded=$HOME"), "{log}");
    assert!(sandbox.read("GITHUB_STEP_SUMMARY").contains("chartgate lint: failed"));
    assert!(sandbox.read(&output(&sandbox, "sarif").unwrap()).contains("\"startLine\": 10"));
    run(step(&sandbox, "Pass or fail").env("EXIT_CODE", output(&sandbox, "exit-code").unwrap()), 1);
}

#[test]
fn a_run_that_cannot_start_fails_and_uploads_nothing() {
    let sandbox = Sandbox::new();
    assert!(gate(&sandbox, "--no-such-flag").contains("::error title=chartgate could not run::"));
    assert!(sandbox.read("GITHUB_STEP_SUMMARY").contains("could not run"));
    assert_eq!((output(&sandbox, "exit-code").unwrap().as_str(), output(&sandbox, "sarif")), ("2", None));
}

/// These need jq, which .ci/run installs with the cluster's tools.
#[cfg(feature = "cluster-tests")]
mod with_cluster_tools {
    use std::sync::{Arc, Mutex};

    use serde_json::json;

    use super::*;

    const COMMENTS: &str = "/repos/owner/name/issues/7/comments";

    /// The part of GitHub's API that lists, adds and edits comments. A comment's id is its position.
    fn github(comments: Arc<Mutex<Vec<Value>>>) -> Server {
        Server::answering(move |request| {
            let mut comments = comments.lock().unwrap();
            let may_write = request.headers().iter().any(|header| header.value == "Bearer may-write");
            let sent: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
            let number = request.url().rsplit(['=', '/']).next().and_then(|last| last.parse::<usize>().ok());
            match (request.method().as_str(), number) {
                ("GET", Some(page)) if request.url().starts_with(COMMENTS) => {
                    return (200, json!(comments.chunks(100).nth(page - 1).unwrap_or_default()).to_string().into());
                }
                ("POST", _) if may_write && request.url() == COMMENTS => {
                    let id = comments.len();
                    comments.push(json!({"id": id, "body": sent["body"], "user": {"login": "ci", "type": "Bot"}}));
                }
                ("PATCH", Some(id)) if may_write => comments[id]["body"] = sent["body"].clone(),
                _ => return (403, Vec::new()),
            }
            (200, b"{}".to_vec())
        })
    }

    fn comment(github: &Server, token: &str, report: &str) -> String {
        let sandbox = Sandbox::new();
        sandbox.add_tool("jq");
        sandbox.write("report.md", report);
        let mut command = step(&sandbox, "Comment on the pull request");
        command.env("GITHUB_API_URL", &github.url).env("GITHUB_TOKEN", token).env("GITHUB_REPOSITORY", "owner/name");
        run(command.envs([("PULL_REQUEST", "7"), ("COMMENT_NAME", "chartgate"), ("REPORTS", ".")]), 0).0
    }

    #[test]
    fn it_keeps_one_comment_and_leaves_those_of_people_alone() {
        let marker = "<!-- chartgate report: chartgate -->";
        let quoting = |id| json!({"id": id, "body": marker, "user": {"login": "someone", "type": "User"}});
        let comments = Arc::new(Mutex::new((0..130).map(quoting).collect()));
        let github = github(Arc::clone(&comments));
        assert_eq!(comment(&github, "may-write", "first") + &comment(&github, "may-write", "\"second\"\n"), "");
        let comments = comments.lock().unwrap();
        assert_eq!(comments[..130], (0..130).map(quoting).collect::<Vec<_>>());
        assert_eq!((comments.len(), &comments[130]["body"]), (131, &json!(format!("{marker}\n\"second\"\n"))));
    }

    #[test]
    fn a_token_that_cannot_write_is_only_a_warning() {
        assert!(comment(&github(Arc::default()), "from-a-fork", "report").starts_with("::warning"));
    }
}

//! The steps of action.yml that talk to GitHub.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::install::release;
use super::server::Server;
use super::with_curl;
use crate::action::step;
use crate::sandbox::run;

#[test]
fn it_installs_the_release_of_its_own_repository() {
    let (sandbox, github) = (with_curl(), Server::with_files(release("released")));
    let mut install = step(&sandbox, "Install chartgate");
    install.env("GITHUB_SERVER_URL", &github.url).env("ACTION_REPOSITORY", "owner/name");
    assert_eq!(run(&mut install, 0).0, "released\n");
    assert!(sandbox.path(sandbox.read("GITHUB_PATH").trim_end()).join("chartgate").is_file());
}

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
    let sandbox = with_curl();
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

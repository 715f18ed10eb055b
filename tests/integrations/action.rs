//! The steps of action.yml, run with the environment that a GitHub runner gives them.

use std::os::unix::fs::symlink;

use assert_cmd::Command;
use serde_json::Value;

use crate::sandbox::{CHARTGATE, Sandbox, run};

pub fn step(sandbox: &Sandbox, name: &str) -> Command {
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
fn one_run_gives_annotations_summary_and_sarif() {
    let sandbox = Sandbox::new();
    let log = gate(&sandbox, "'my chart'\n--no-explore --set-string unexpanded=$HOME");
    assert!(
        log.contains(
            "\n::error file=my chart/templates/pod.yaml,line=10,col=25,endColumn=34,title=undefined-env-reference::"
        ),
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

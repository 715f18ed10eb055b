//! `helm chartgate`, installed by the real helm.

use crate::sandbox::{CHARTGATE, Sandbox, VERSION, run};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_tool("helm");
    run(sandbox.command("helm").args(["plugin", "install", "./project"]).env("CHARTGATE_BINARY", CHARTGATE), 0);
    sandbox
}

#[test]
fn it_has_the_version_of_the_crate() {
    let sandbox = installed();
    assert!(run(sandbox.command("helm").args(["plugin", "list"]), 0).0.contains(VERSION));
    assert_eq!(run(sandbox.command("helm").args(["chartgate", "--version"]), 0).0, format!("chartgate {VERSION}\n"));
}

#[test]
fn it_gates_a_chart_and_keeps_the_exit_code() {
    let sandbox = installed();
    let lint = |chart, exit_code| run(sandbox.command("helm").args(["chartgate", "lint", chart]), exit_code).0;
    sandbox.write_chart("LOG_LEVEL");
    assert!(lint("my chart", 0).contains("passed"));
    sandbox.write_chart("LOGLEVEL");
    assert!(lint("my chart", 1).contains("my chart/templates/pod.yaml:10"));
    lint("no such chart", 2);
}

#[test]
fn namespaces_reaches_the_plugin_and_n_gets_a_note() {
    let sandbox = installed();
    sandbox.write_chart("LOGLEVEL");
    let lint = |flag| run(sandbox.command("helm").args(["chartgate", "lint", "my chart", flag, "team-a"]), 1);
    let (stdout, stderr) = lint("--namespaces");
    assert!(stdout.contains("-n team-a") && !stderr.contains("note:"), "{stdout}{stderr}");
    assert!(lint("-n").1.contains("pass --namespaces team-a"));
}

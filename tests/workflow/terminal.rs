//! Watching, reviewing, colour and pipes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{Project, Run};
use crate::{DEPLOYMENT, broken, configure};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn adopted() -> Project {
    let project = Project::with_chart("", DEPLOYMENT);
    configure(&project, "");
    project.run("init").exits(0);
    project
}

#[test]
fn watch_runs_again_on_each_save_and_outlives_a_broken_config() {
    let project = adopted();
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = project.command(&["check", "--watch", "--report", "json=chart/report.json"]);
    let _running = Running(command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let next_run = || {
        let lines = std::iter::repeat_with(|| lines.recv_timeout(Duration::from_secs(120)).unwrap());
        lines.take_while(|line| !line.starts_with("Watching")).collect::<Vec<_>>().join("\n")
    };
    let after_saving = |file: &str, text: &str, expected: &str| {
        project.write("draft", text);
        std::fs::rename(project.path("draft"), project.path(file)).unwrap();
        let run = next_run();
        assert!(run.starts_with(&format!("{file} changed")) && run.contains(expected), "{run}");
    };
    assert!(next_run().contains("passed"));
    after_saving("chart/templates/main.yaml", &broken(), "LOG_LEVL");
    let config = project.read("chartgate.yaml");
    after_saving("chartgate.yaml", "explor: false", "did you mean");
    after_saving("chartgate.yaml", &config, "failed");
    after_saving("chart/templates/main.yaml", DEPLOYMENT, "passed");
}

#[test]
fn update_takes_one_chart_or_one_case() {
    let template = DEPLOYMENT.replace("info", "{{ .Values.level }}");
    let project = Project::with_chart("level: info", &template);
    project.chart("other", "other", "level: info", &template);
    configure(&project, "charts:\n  app:\n    cases: {loud: {values: {level: debug}}}");
    project.run("init").exits(0);
    project.replace(
        "chart/templates/main.yaml",
        "{{ .Values.level }}",
        "{{ .Values.level | replace `debug` `trace` }}",
    );
    for chart in ["chart", "other"] {
        project.write(&format!("{chart}/values.yaml"), "level: warn");
    }
    project.run("update chart --case loud").exits(0).says("trace");
    let left = project.json("check");
    assert_eq!(crate::each(&left["findings"], "chart"), ["app", "other"]);
    assert!(!crate::each(&left["findings"], "message").concat().contains("trace"), "{left}");
    project.run("update chart").exits(0);
    assert_eq!(crate::each(&project.json("check")["findings"], "chart"), ["other"]);
}

#[test]
fn quiet_is_a_line_per_finding_and_verbose_shows_helm() {
    let project = Project::with_chart("", &broken());
    configure(&project, "");
    assert!(project.run("lint -v").exits(1).stderr.contains("helm template"));
    let quiet = project.run("lint -q").exits(1);
    assert_eq!((quiet.stdout.lines().count(), quiet.stderr.as_str()), (2, ""));
}

#[test]
fn a_closed_pipe_keeps_the_verdict_and_makes_no_noise() {
    let project = Project::with_chart("", &broken());
    configure(&project, "");
    for (args, code) in
        [(&["lint"][..], 1), (&["rules"], 0), (&["schema"], 0), (&["completions", "zsh"], 0), (&["--help"], 0)]
    {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(Run::of(project.command(args).stdout(Stdio::from(closed))).exits(code).stderr, "");
    }
}

#[test]
fn every_verb_with_arguments_has_examples_in_its_help() {
    let project = Project::new();
    let help = project.run("--help").exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let verbs: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(verbs.contains(&"init"), "{help}");
    for verb in verbs.into_iter().filter(|verb| !["", "help", "man"].contains(verb)) {
        project.run(&format!("{verb} --help")).exits(0).says("Examples:").says(&format!("chartgate {verb}"));
    }
}

/// These need `script` of util-linux, which gives a command a terminal and types its own input into it.
#[cfg(all(feature = "cluster-tests", target_os = "linux"))]
mod with_cluster_tools {
    use super::*;

    #[test]
    fn review_accepts_only_what_is_answered_with_yes() {
        let project = adopted();
        let added = "            - {name: ALPHA, value: one}\n            - {name: OMEGA, value: two}\n";
        project.write("chart/templates/main.yaml", DEPLOYMENT.replace("info", "debug") + added);
        let before = project.json("check")["findings"].as_array().unwrap().len();
        project.run("update --review").exits(2).says("needs a terminal");
        let review = format!("\"{}\" update --review --no-cache", env!("CARGO_BIN_EXE_chartgate"));
        let screen = project.shell(&format!("printf 'y\\nq\\n' | script -qec '{review}' /dev/null"));
        assert_eq!((screen.matches("Accept?").count(), screen.matches("accepted: ").count()), (2, 1), "{screen}");
        assert_eq!(project.json("check")["findings"].as_array().unwrap().len(), before - 1);
    }

    #[test]
    fn colour_is_for_terminals_and_yields_to_no_color() {
        let project = Project::with_chart("", &broken());
        configure(&project, "");
        let on_terminal = |environment: &str| {
            let lint = format!(
                "env -u NO_COLOR -u CI TERM=xterm {environment} \"{}\" lint -q --no-cache",
                env!("CARGO_BIN_EXE_chartgate")
            );
            project.shell(&format!("script -qc '{lint}' /dev/null </dev/null"))
        };
        assert!(on_terminal("").contains("\x1b["));
        assert!(!on_terminal("NO_COLOR=1").contains("\x1b["));
        assert!(!project.run("lint").stdout.contains('\x1b'));
        assert!(project.run("lint --color always").stdout.contains('\x1b'));
    }
}

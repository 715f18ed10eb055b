//! A helm that misbehaves, signals, and disks that take nothing.

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Project, Run};
use crate::{ONE_CASE, SNAPSHOT, accepted, controller, files_below};

/// Notes its process id, and ignores SIGTERM as a looping render does.
const HANGS: &str = "trap '' TERM; echo $$ > draft; mv draft started; exec sleep 30";

/// `./fake` runs `script` in place of any helm command but `version`.
fn fake_helm(project: &Project, script: &str) {
    project.write("fake", format!("#!/bin/sh\n[ \"$1\" = version ] && echo v4.0.0 && exit\n{script}\n"));
    std::fs::set_permissions(project.path("fake"), PermissionsExt::from_mode(0o755)).unwrap();
}

fn start(project: &Project, args: &[&str]) -> Child {
    std::fs::create_dir_all(project.path("tmp")).unwrap();
    project.command(args).env("TMPDIR", project.path("tmp")).stdout(Stdio::null()).spawn().unwrap()
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !is_done() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// In a container, an ended process may stay a zombie for good.
fn fake_has_ended(project: &Project) -> bool {
    let id = project.read("started").trim().to_owned();
    let is_zombie = std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    is_zombie || !project.shell(&format!("kill -0 {id} && echo alive; true")).contains("alive")
}

#[test]
fn a_helm_that_gives_no_answer_is_exit_2_and_loses_no_snapshot() {
    let project = accepted(ONE_CASE);
    let snapshot = project.read(SNAPSHOT);
    for (script, error) in [
        ("kill -KILL $$", "helm was killed"),
        ("echo 'fatal error: runtime: out of memory' >&2; exit 2", "helm ran out of memory"),
        ("exit 3", "helm failed without an error message"),
        (r"printf '\377\000rubbish'", "helm printed something other than manifests"),
        (r"printf -- '---\n# Source: app/templates/a.yaml\na: [\n'", "cannot be read"),
    ] {
        fake_helm(&project, script);
        project.run("check --helm ./fake").exits(2).says(error);
        project.run("update --helm ./fake").exits(2).says(error);
        assert_eq!(project.read(SNAPSHOT), snapshot);
    }
    project.write("fake", "#!/bin/sh\necho hello\n");
    project.run("check --helm ./fake").exits(2).says("is not Helm 3 or 4");
}

#[test]
fn warnings_from_helm_change_nothing() {
    let project = accepted(ONE_CASE);
    fake_helm(&project, "echo 'WARNING: Error: this chart is deprecated' >&2; exec helm \"$@\"");
    project.run("check --helm ./fake").exits(0);
}

#[test]
fn a_helm_that_hangs_is_ended() {
    let project = controller(ONE_CASE);
    fake_helm(&project, HANGS);
    project.run("lint --helm ./fake --timeout 1").exits(2).says("did not finish within the limit of 1 s");
    wait_until(|| fake_has_ended(&project));
}

#[test]
fn a_signal_leaves_no_child_and_no_temporary_folder() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let project = crate::with_template("# {{ randAlpha 3 }} makes chartgate copy the chart\n");
        fake_helm(&project, HANGS);
        let mut run = start(&project, &["update", "--helm", "./fake"]);
        wait_until(|| project.path("started").exists());
        assert!(!files_below(&project.path("tmp")).is_empty());
        project.shell(&format!("kill -{signal} {}", run.id()));
        assert_eq!(run.wait().unwrap().code(), Some(code));
        wait_until(|| fake_has_ended(&project));
        assert_eq!(project.path("tmp").read_dir().unwrap().count(), 0);
        assert!(!project.path("snapshots").exists());
    }
}

/// No file may grow past 64 blocks in this run, which leaves room for the copies of the chart. The kernel kills the writer, or, if it ignores that signal, fails the write.
fn update_without_space(project: &Project, is_killed: bool) -> Run {
    let script = format!(
        "{} ulimit -c 0; ulimit -f 64; exec \"$0\" update --no-cache",
        if is_killed { "" } else { "trap '' XFSZ;" }
    );
    Run::of(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_chartgate")]).current_dir(project.path("")))
}

#[test]
fn a_full_disk_or_a_kill_in_the_middle_of_writing_leaves_the_old_snapshot() {
    let project = accepted(ONE_CASE);
    let before = files_below(&project.path("snapshots"));
    let long = "env: [{name: LONG, value: {{ repeat 40000 `a ` }}}]";
    project.write("chart/templates/long.yaml", crate::pod(long));
    update_without_space(&project, false)
        .exits(2)
        .says("snapshots/app.yaml: cannot write the snapshot, so it is as it was");
    assert_eq!(files_below(&project.path("snapshots")), before);

    update_without_space(&project, true).exits(-1);
    let after = files_below(&project.path("snapshots"));
    assert!(after[0].0.starts_with(".chartgate-draft-") && after[1..] == before, "{after:?}");
    project.shell("touch -t 202001010000 snapshots/.chartgate-draft-*");
    project.run("update").exits(0);
    assert_eq!(files_below(&project.path("snapshots")).len(), 1);
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time_but_a_lost_report_is_an_error() {
    let project = accepted(ONE_CASE);
    Run::of(project.command(&["check"]).env("XDG_CACHE_HOME", project.path(SNAPSHOT))).exits(0);
    project.run("check --output snapshots/app.yaml/report").exits(2).says("snapshots/app.yaml");
}

#[test]
fn runs_at_once_see_only_whole_snapshots() {
    let project = accepted(ONE_CASE);
    project.replace("chart/values.yaml", "info", "debug");
    let runs = ["update", "check", "update"].map(|verb| start(&project, &[verb]));
    let codes = runs.map(|mut run| run.wait().unwrap().code().unwrap());
    assert!(matches!(codes, [0, 0 | 1, 0]), "{codes:?}");
    project.run("check").exits(0);
    assert_eq!(files_below(&project.path("snapshots")).len(), 1);
}

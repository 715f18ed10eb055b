//! Many charts: `--since`, `--shard` and `merge`.

use crate::support::{Project, rules};
use crate::{DEPLOYMENT, ENV_RULE, broken, configure, each};

/// `top` depends on `middle`, and that on `base`. `alone` has an error.
fn monorepo() -> Project {
    let project = Project::new();
    for (name, needs) in [("base", None), ("middle", Some("base")), ("top", Some("middle"))] {
        project.chart(&format!("charts/{name}"), name, "", DEPLOYMENT);
        if let Some(needs) = needs {
            let list =
                format!("dependencies: [{{name: {needs}, version: 1.0.0, repository: 'file://../{needs}'}}]\nname:");
            project.replace(&format!("charts/{name}/Chart.yaml"), "name:", &list);
        }
    }
    project.chart("charts/alone", "alone", "", &broken());
    project.write("alone.yaml", "a: 1");
    project.write(
        "chartgate.yaml",
        "namespaces: [default]\nreleases: [rel]\ncharts:\n  alone: {valuesFiles: [alone.yaml]}\n",
    );
    project.run("init").exits(0);
    project.commit();
    project
}

#[test]
fn since_takes_the_changed_charts_and_their_dependents() {
    let project = monorepo();
    project.shell("git switch -qc work");
    let taken = |change: &str| {
        project.shell(&format!("git reset -q --hard main; git clean -qfd; {change}"));
        each(&project.json("check --since main")["charts"], "name").join(" ")
    };
    assert_eq!(taken("echo text > README.md"), "");
    project.run("check --since main").exits(0).says("0 of 4 charts changed");
    assert_eq!(taken("echo '#' >> charts/base/values.yaml"), "base middle top");
    assert_eq!(taken("echo '#' > charts/middle/templates/new.yaml"), "middle top");
    assert_eq!(taken("echo '#' >> alone.yaml"), "alone");
    assert_eq!(taken("rm snapshots/top.yaml"), "top");
    assert_eq!(taken("echo '#' >> chartgate.yaml"), "alone base middle top");
    assert_eq!(taken("git rm -qr charts/top"), "");
    assert_eq!(rules(&project.json("check --since main")), ["snapshot-orphan"]);
    project.run("check --since nowhere").exits(2).says("nowhere");
}

#[test]
fn after_an_edit_only_that_chart_and_its_dependents_render() {
    let project = monorepo();
    let renders_of = |command: &str| project.run(command).stderr.matches("helm template").count();
    let renders = || renders_of("check -v");
    let all = renders_of("check -v --no-cache");
    renders();
    assert_eq!(renders(), 0);
    project.write("charts/top/values.yaml", "# edited");
    let one = renders();
    project.write("charts/middle/values.yaml", "# edited");
    let two = renders();
    assert!(0 < one && one < two && two < all, "{one}, {two} and {all} renders");
}

#[test]
fn merged_shards_are_the_unsharded_report() {
    let project = monorepo();
    project.replace("charts/base/templates/main.yaml", "$(LOG_LEVEL)", "$(LOG_LEVL)");
    project.shell("sed 's/charts\\/top/charts\\/gone/' snapshots/top.yaml > snapshots/gone.yaml");
    let suppression = |object| format!("  - {{rule: {ENV_RULE}, object: Deployment/{object}, reason: known}}\n");
    let config = project.read("chartgate.yaml") + "suppress:\n" + &suppression("rel-alone") + &suppression("none");
    project.write("chartgate.yaml", config);
    let whole = project.run("check --format json --jobs 1").exits(1);
    assert!(["snapshot-orphan", "unused-suppression", ENV_RULE].iter().all(|rule| rules(&whole.json()).contains(rule)));

    for count in [2, 5] {
        let files = (1..=count).map(|index| {
            let file = format!("{index}-of-{count}.json");
            project.run(&format!("check --shard {index}/{count} --format json -o {file}"));
            let charts =
                each(&serde_json::from_str::<serde_json::Value>(&project.read(&file)).unwrap()["charts"], "name").len();
            assert!(charts <= 4usize.div_ceil(count), "{file} has {charts} charts");
            file
        });
        let files = files.rev().collect::<Vec<_>>().join(" ");
        assert_eq!(project.run(&format!("merge {files} --format json")).exits(1).stdout, whole.stdout);
        assert_eq!(project.run(&format!("merge {files}")).stdout, project.run("check").stdout);
    }
}

#[test]
fn shards_that_checked_nothing_do_not_merge_into_a_pass() {
    let project = Project::with_chart("", "");
    for index in [1, 2] {
        project.run(&format!("lint --shard {index}/2 --format json -o {index}.json"));
    }
    let whole = project.run("lint --format json").exits(2);
    assert_eq!(project.run("merge 1.json 2.json --format json").exits(2).stdout, whole.stdout);
}

#[test]
fn charts_of_one_name_keep_their_own_snapshots() {
    let project = Project::new();
    project.chart("stable/app", "app", "", DEPLOYMENT);
    project.chart("incubator/app", "app", "", &DEPLOYMENT.replace("info", "debug"));
    project.run("init --no-explore -n default --release rel").exits(0);
    assert_eq!(project.shell("ls snapshots"), "incubator--app.yaml\nstable--app.yaml\n");
    project.run("check stable/app").exits(0);
}

#[test]
fn charts_share_one_queue_of_as_many_helms_as_jobs() {
    let project = Project::new();
    for name in ["a", "b"] {
        project.chart(name, name, "", DEPLOYMENT);
    }
    configure(&project, "");
    let lint = |jobs: usize, around_template: &str| {
        project.write("helm", format!("#!/bin/sh\n[ $1 = template ] || exec helm \"$@\"\n{around_template}\n"));
        project.shell("chmod +x helm");
        project.run(&format!("lint --no-cache --helm ./helm --jobs {jobs}")).exits(0);
    };
    // Each chart has one case, which waits for the other's to start.
    lint(2, "touch began.$$; until [ $(ls began.* | wc -l) -gt 1 ]; do sleep 0.05; done; exec helm \"$@\"");
    lint(1, "mkdir alone && helm \"$@\" && rmdir alone");
}

//! Adopting the gate.

use crate::support::{Project, Run, repository, rules};
use crate::{DEPLOYMENT, ENV_RULE, broken, each, probe};

const QUICK: &str = "--no-explore -n default --release rel";

#[test]
fn init_then_check_passes_until_the_chart_changes() {
    let project = Project::with_chart("", DEPLOYMENT);
    project.run("init").exits(0).says("snapshots/: 1 snapshot created");
    let config = project.read("chartgate.yaml");
    assert!(config.starts_with("# yaml-language-server: $schema=chartgate.schema.json\nversion: 1\n"), "{config}");
    assert!(config.contains("\nruleSet: 2\n") && config.lines().count() < 12, "{config}");
    assert_eq!(project.read("chartgate.schema.json"), project.run("schema").stdout);
    project.run("check").exits(0);

    project.replace("chart/templates/main.yaml", "LOG_LEVEL", "VERBOSITY");
    project.run("check").exits(1).says("VERBOSITY");
    project.run("update").exits(0).says("accepted:");
    project.run("check").exits(0);
}

#[test]
fn a_second_init_adds_new_charts_and_accepts_nothing() {
    let project = Project::with_chart("", DEPLOYMENT);
    project.run(&format!("init {QUICK}")).exits(0);
    project.replace("chartgate.yaml", "version: 1", "version: 1 # mine");
    let before = [project.read("chartgate.yaml"), project.read("snapshots/app.yaml")];
    project.replace("chart/templates/main.yaml", "LOG_LEVEL", "VERBOSITY");
    project.chart("new", "new", "", DEPLOYMENT);
    project.run("init").exits(0).says("chartgate.yaml: kept").says("1 snapshot created, 1 kept");
    assert_eq!([project.read("chartgate.yaml"), project.read("snapshots/app.yaml")], before);
    project.run("check new").exits(0);
    project.run("check chart").exits(1);
}

#[test]
fn the_flags_of_init_are_recorded_but_for_secrets() {
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: 'x{{ .Values.phrase }}', raw: '{{ .Values.phrase }}'}\n";
    let template = DEPLOYMENT.replace("info", "'{{ required `a` .Values.a }}{{ required `b` .Values.b }}'") + secret;
    let project = Project::with_chart("phrase: ''", &template);
    project.chart("unwanted", "unwanted", "", &broken());
    project.write("b.yaml", "b: two");
    let flags = "--set a=1 -f b.yaml --set phrase=open-sesame --set db.password=abc --kube-version 1.30 -n one";
    project.run(&format!("init chart --no-explore {flags}")).exits(0).says("does not record --set phrase");
    assert_eq!(project.shell("grep -rlE 'open-sesame|=abc' . || true"), "");
    let report = project.run("check --format json").exits(0).json();
    assert_eq!((each(&report["charts"], "path"), &report["cases"]), (vec!["chart"], &1.into()));
}

#[test]
fn a_baseline_makes_the_gate_green_and_only_new_findings_fail() {
    let project = Project::with_chart("", &broken());
    project.chart("other", "other", "", &broken());
    project.run(&format!("init {QUICK}")).exits(0).says("LOG_LEVL").says("chartgate init --baseline");
    project.run("check").exits(1);
    project.run("init --baseline").exits(0).says("2 findings recorded");
    assert!(project.read("chartgate-baseline.yaml").contains("LOG_LEVL"));
    project.run("check").exits(0).says("suppressed: 2 undefined-env-reference");

    project.write(
        "chart/templates/main.yaml",
        format!("# moves every line\n{}", broken().replace("[--", "[$(LOG_LEVELS), --")),
    );
    project.write("other/templates/main.yaml", DEPLOYMENT);
    let report = project.run("lint --format json").exits(1).says("$(LOG_LEVELS)").says("in other is fixed").json();
    assert_eq!(rules(&report), [ENV_RULE, "unused-suppression"]);

    project.run("init chart --baseline").exits(0).says("3 findings recorded");
    project.run("init --baseline").exits(0).says("2 findings recorded");
}

#[test]
fn a_chart_that_cannot_be_checked_is_an_error_until_the_baseline_records_it() {
    let project = Project::with_chart("", DEPLOYMENT);
    project.chart("asks", "asks", "", &probe("{{ required `set the region` .Values.region }}"));
    project.chart("crashes", "crashes", "", &probe("{{ .Values.a.b }}"));
    project.run(&format!("init {QUICK}")).exits(2).says("set the region").says("1 snapshot created");
    project.run("check").exits(2);
    project.run("init --baseline").exits(0).says("not checked: asks/").says("not checked: crashes");
    assert!(project.read("chartgate-baseline.yaml").contains("set the region"));
    project.run("check --fail-on warning").exits(0).says("asks: not checked");
    project.run("check asks").exits(2);

    project.write("asks/ci/north-values.yaml", "region: north");
    project.run("init asks").exits(0);
    assert_eq!(each(&project.json("check")["charts"], "name"), ["asks", "app"]);
}

#[test]
fn with_nothing_to_gate_nothing_is_written() {
    let project = Project::new();
    project.run("init").exits(2).says("no chart found");
    project.chart("asks", "asks", "", &probe("{{ required `set the region` .Values.region }}"));
    project.run(&format!("init --baseline {QUICK}")).exits(2).says("set the region");
    assert_eq!(project.shell("ls -A"), "asks\n");
}

#[test]
fn chart_testings_folders_and_exclusions_are_followed() {
    let project = Project::new();
    for folder in ["stable/a", "stable/old", "examples/b"] {
        project.chart(folder, &folder.replace('/', "-"), "", DEPLOYMENT);
    }
    project.write(".github/ci/ct.yaml", "chart-dirs: [stable]\nexcluded-charts: old,older\n");
    project.run(&format!("init {QUICK}")).exits(0);
    assert_eq!(project.shell("ls snapshots"), "stable-a.yaml\n");
    project.replace(".github/ci/ct.yaml", "[stable]", "[stable, examples]");
    assert_eq!(rules(&project.json("check")), ["snapshot-missing"]);
}

#[test]
fn a_repository_that_is_one_chart_and_a_config_of_another_name_work() {
    let project = Project::new();
    project.chart(".", "app", "", DEPLOYMENT);
    project.run(&format!("init {QUICK}")).exits(0).says(".helmignore");
    project.run("check").exits(0);
    project.shell("rm -r chartgate.* snapshots; mkdir gate");
    project.commit();
    project.run(&format!("init . --config gate/config.yaml {QUICK}")).exits(0);
    project.run("check --config gate/config.yaml").exits(0);
}

#[test]
fn the_committed_schema_is_current_and_judges_configs_as_the_program_does() {
    let schema = Project::new().run("schema").exits(0);
    let committed = std::fs::read_to_string(repository().join("chartgate.schema.json")).unwrap();
    assert!(committed == schema.stdout, "run `cargo run -- schema > chartgate.schema.json`");
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:config", schema.json()).unwrap();
    let index = compiler.compile("urn:config", &mut schemas).unwrap();
    let accepts = |config: &str| schemas.validate(&serde_yaml::from_str(config).unwrap(), index).is_ok();
    assert!(accepts("{version: 1, severity: {a: off}, charts: {a: {cases: {b: {values: {c: 1}}}}}}"));
    assert!(!accepts("{charts: {a: {case: {}}}}") && !accepts("suppress: [{rule: a, object: b}]"));
}

#[test]
fn a_checkout_elsewhere_with_other_line_ends_passes() {
    let project = Project::with_chart("", &broken());
    project.run(&format!("init --baseline {QUICK}")).exits(0);
    project.commit();
    project.shell("git clone -q -c core.autocrlf=true . 'a copy'");
    assert!(project.read("a copy/snapshots/app.yaml").contains("\r\n"));
    let mut check = project.command(&["check", "--fail-on", "warning"]);
    Run::of(check.current_dir(project.path("a copy/chart"))).exits(0).says("1 suppressed");
}

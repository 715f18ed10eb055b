//! Subcharts, in each of the ways that they reach a chart.

use tiny_http::Response;

use crate::support::{Project, Run, rules};
use crate::{DEPLOYMENT, ENV_RULE, broken, configure, each, probe, seen};

fn parent_of(dependencies: &str, values: &str) -> Project {
    let project = Project::with_chart(values, DEPLOYMENT);
    project.replace(
        "chart/Chart.yaml",
        "version: 1.0.0\n",
        &format!("version: 1.0.0\ndependencies: [{dependencies}]\n"),
    );
    configure(&project, "paths: [chart]\n");
    project
}

#[test]
fn each_alias_has_its_own_values_and_condition() {
    let project = parent_of(
        "{name: db, version: 1.0.0, alias: main}, {name: db, version: 1.0.0, alias: spare, condition: spare.enabled}",
        "{main: {size: 2}, spare: {enabled: false}}",
    );
    project.chart("chart/charts/db", "db", "size: 1", &probe("{{ .Chart.Name }} {{ .Values.size }}"));
    assert_eq!(seen(&project, ""), ["main 2"]);
    assert_eq!(seen(&project, "--set spare.enabled=true"), ["main 2", "spare 1"]);
}

#[test]
fn a_finding_in_an_aliased_subchart_is_at_its_real_file() {
    let project = parent_of("{name: db, version: 1.0.0, alias: main}", "");
    project.chart("chart/charts/database", "db", "", &broken());
    let finding = &project.json("lint")["findings"][0];
    assert_eq!((&finding["file"], &finding["line"]), (&"chart/charts/database/templates/main.yaml".into(), &15.into()));
}

#[test]
fn a_packed_dependency_and_a_packed_chart_are_checked() {
    let project = parent_of("{name: db, version: 1.0.0}", "");
    project.chart("db", "db", "", &broken());
    project.shell("helm package db -d chart/charts; helm package chart");
    for path in ["chart", "app-1.0.0.tgz"] {
        let report = project.json(&format!("lint {path}"));
        assert_eq!((rules(&report), &report["findings"][0]["line"]), (vec![ENV_RULE], &15.into()));
        assert!(each(&report["findings"], "file")[0].contains("templates/main.yaml"));
    }
}

#[test]
fn file_dependencies_are_built_elsewhere_and_a_library_is_passed_over() {
    let project = parent_of("{name: db, version: 1.x, repository: 'file://../db'}", "");
    project.chart("db", "db", "", "{{ include \"common.app\" . }}");
    project.replace(
        "db/Chart.yaml",
        "name:",
        "dependencies: [{name: common, version: 1.0.0, repository: 'file://../common'}]\nname:",
    );
    project.write("common/Chart.yaml", "apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library\n");
    project
        .write("common/templates/_app.tpl", format!("{{{{- define \"common.app\" -}}}}\n{}{{{{- end }}}}", broken()));
    project.commit();
    let report = project.run("lint chart common --format json").exits(1).says("common: passed over").json();
    assert_eq!(each(&report["findings"], "file"), ["common/templates/_app.tpl"]);
    assert_eq!(project.shell("git status --porcelain --ignored"), "");
    project.run("lint common").exits(2).says("nothing was checked");
}

#[test]
fn a_dependency_that_is_nowhere_is_named() {
    let project = parent_of("{name: db, version: 1.0.0, repository: 'file://../db'}", "");
    project.run("lint").exits(2).says("chart/Chart.yaml: the dependency db is not at ../db");
}

#[test]
fn a_repository_without_an_index_is_named() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}/charts", server.server_addr());
    std::thread::spawn(move || {
        server.incoming_requests().try_for_each(|request| request.respond(Response::empty(404)))
    });
    let project = parent_of(&format!("{{name: db, version: 1.0.0, repository: '{url}'}}"), "");
    let run = Run::of(project.command(&["lint"]).env("HELM_CONFIG_HOME", project.cache()).env("NO_PROXY", "127.0.0.1"));
    run.exits(2).says(&format!("charts/ lacks db, which could not be fetched (helm got no index from {url})"));
}

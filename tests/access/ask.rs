use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Project, Run};
use crate::{ACCOUNT, FULLNAME, NAMESPACE, project, spoilt};

const WIDGETS: &str = r#"list resource "widgets" in API group "example.com" at the cluster scope"#;

fn refusal(account: &str, request: &str) -> String {
    format!("E0101 reflector.go:1] is forbidden: User \"system:serviceaccount:{account}\" cannot {request}\n")
}

fn why(project: &Project, flags: &str, log: impl AsRef<[u8]>) -> Run {
    project.write("log", log);
    let args: Vec<&str> = ["why", "chart"].into_iter().chain(flags.split_whitespace()).collect();
    Run::of(project.command(&args).stdin(File::open(project.path("log")).unwrap()))
}

/// `cause template:line` of the only answer.
fn verdict(reply: &Value) -> String {
    let [answer] = &reply["answers"].as_array().unwrap()[..] else { panic!("{reply:#}") };
    let file = answer["file"].as_str().unwrap_or("").trim_start_matches("chart/templates/");
    format!("{} {file}:{}", answer["cause"].as_str().unwrap(), answer["line"])
}

#[test]
fn can_i_names_the_binding_and_the_rule() {
    let project = project();
    let reply = project.run("can-i list widgets chart -A --format json").exits(0).json();
    assert_eq!(reply["answers"][0]["workloads"], json!(["Deployment/rel-app"]));
    let rule = json!({"apiGroups": ["example.com"], "resources": ["widgets"], "verbs": ["list", "watch"]});
    let grant =
        json!({"binding": "ClusterRoleBinding/rel-app-watch", "role": "ClusterRole/rel-app-watch", "rule": rule});
    assert_eq!(reply["answers"][0]["grant"], grant);
    insta::assert_snapshot!(project.run("can-i get cm chart -n shop").exits(0).stdout);
}

#[test]
fn can_i_gives_the_nearest_miss() {
    let project = project();
    for (question, expected) in [
        ("delete configmaps", "rule roles.yaml:10"),
        ("get secrets/other", "rule roles.yaml:13"),
        ("list configmaps --in elsewhere", "scope binding.yaml:6"),
        ("list configmaps --cluster-wide", "scope binding.yaml:6"),
        ("list nodes", "rule roles.yaml:20"),
        ("get configmaps --set rbac.create=false", "binding deployment.yaml:13"),
    ] {
        assert_eq!(verdict(&project.run(&format!("can-i {question} chart --format json")).exits(1).json()), expected);
    }
    project.run("can-i get secrets chart --name token").exits(0);
}

#[test]
fn can_i_knows_built_in_roles_and_does_not_guess_at_others() {
    let bound_to = |role| spoilt("cluster-binding", &format!("{FULLNAME}-watch"), role);
    bound_to("view").run("can-i list pods chart").exits(0).says("ClusterRole/view, which aggregates");
    bound_to("platform").run("can-i list pods chart").exits(1).says("unknown: ").says("not in the chart");
}

#[test]
fn can_i_answers_for_a_named_case_and_for_an_account_that_no_pod_runs_as() {
    let project = project();
    project.write("chart/ci/own-values.yaml", "serviceAccount: {name: own}\n");
    std::fs::remove_file(project.path("chart/templates/deployment.yaml")).unwrap();
    project.run("can-i get configmaps chart --case ci/own").exits(0).says("yes: ServiceAccount/own may get");
}

#[test]
fn a_bad_question_is_an_error() {
    let project = project();
    for (arguments, message) in [
        ("lsit pods chart", "did you mean `list`"),
        ("list secrest chart", "did you mean `secrets`"),
        ("list pods nowhere", "nowhere"),
        ("list pods chart --case gone", "there is no case gone; there are default"),
        ("list pods chart --workload Job/*", "there are Deployment/rel-app"),
        ("list pods chart --format sarif", "text or json"),
    ] {
        project.run(&format!("can-i {arguments}")).exits(2).says(message);
    }
    project.write("chart/templates/needy.yaml", "{{ required \"set the region\" .Values.region }}");
    project.run("can-i list pods chart").exits(2).says("needy.yaml:1").says("set the region");
}

#[test]
fn why_tells_which_part_is_wrong_and_where() {
    let maps = r#"get configmaps in the namespace "kube-system""#;
    let no_account = spoilt("deployment", &format!("serviceAccountName: {ACCOUNT}"), "");
    for (project, account, request, expected) in [
        (spoilt("cluster-binding", ACCOUNT, "app"), "shop:web-app", WIDGETS, "account cluster-binding.yaml:11"),
        (no_account, "shop:default", WIDGETS, "account cluster-binding.yaml:11"),
        (spoilt("cluster-binding", NAMESPACE, "apps"), "shop:web-app", WIDGETS, "namespace cluster-binding.yaml:12"),
        (spoilt("cluster-binding", FULLNAME, "app"), "shop:web-app", WIDGETS, "binding cluster-binding.yaml:8"),
        (project(), "shop:web-app", maps, "scope binding.yaml:6"),
        (spoilt("roles", "[example.com]", "[example.org]"), "shop:web-app", WIDGETS, "rule roles.yaml:21"),
        (project(), "shop:stranger", WIDGETS, "account deployment.yaml:13"),
    ] {
        assert_eq!(verdict(&why(&project, "--format json", refusal(account, request)).exits(1).json()), expected);
    }
}

#[test]
fn why_merges_repeats_and_its_rbac_fixes_the_chart() {
    let patch = r#"patch resource "services" in API group "" in the namespace "default""#;
    let patch = refusal("shop:web-app", patch);
    let nodes = refusal("shop:web-app", "list nodes at the cluster scope");
    let log = [patch.as_bytes(), b"\xff\n", json!({"err": patch}).to_string().as_bytes(), nodes.as_bytes()].concat();
    let project = project();
    insta::assert_snapshot!(why(&project, "", &log).exits(1).stdout);

    let reply = why(&project, "--format json", &log).json();
    project.write("chart/templates/fix.yaml", reply["leastRbac"].as_str().unwrap());
    why(&project, "", &log).exits(0).says("allowed by the chart").says("helm get manifest");
    project.run("can-i delete services chart -n shop --release web --in default").exits(1);
}

#[test]
fn why_sees_that_a_controller_borrows_an_account_in_kube_system() {
    let project = spoilt("deployment", "--watch=true", "--use-service-account-credentials=true");
    for flags in ["", "-n cloud"] {
        let flags = format!("{flags} --set serviceAccount.name=manager --format json");
        let reply = why(&project, &flags, refusal("kube-system:manager", WIDGETS)).exits(1).json();
        assert_eq!(verdict(&reply), "namespace deployment.yaml:18");
    }
}

#[test]
fn a_log_without_a_refusal_is_an_error() {
    why(&project(), "", "all is well\n").exits(2).says("standard input: no refused request found");
}

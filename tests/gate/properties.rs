//! Laws that hold for any chart, tried on seeded random ones.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Project, Run};
use crate::{ONE_CASE, SNAPSHOT, controller, files_below};

fn some(random: &mut Rng, words: &[&'static str]) -> Vec<&'static str> {
    let count = random.usize(1..=words.len());
    random.choose_multiple(words.iter().copied(), count)
}

fn random_objects(random: &mut Rng, index: usize) -> [Value; 4] {
    const RBAC: &str = "rbac.authorization.k8s.io";
    let metadata = json!({"name": format!("object-{index}")});
    let rule = |random: &mut Rng| {
        let resources = some(random, &["pods", "pods/log", "secrets", "*"]);
        json!({"apiGroups": [""], "resources": resources, "verbs": some(random, &["get", "list", "patch", "*"])})
    };
    let rules: Vec<Value> = (0..random.usize(1..5)).map(|_| rule(random)).collect();
    let kind = ["Role", "ClusterRole"][random.usize(..2)];
    let subject =
        |index: usize| json!({"kind": "ServiceAccount", "name": format!("object-{index}"), "namespace": "apps"});
    let env: Vec<Value> =
        some(random, &["A", "B", "C"]).iter().map(|name| json!({"name": name, "value": "x: y"})).collect();
    let container = |name| json!({"name": name, "image": "a", "env": env, "args": ["--a=1", "--b=apps", "--c=rel"]});
    let containers: Vec<Value> = some(random, &["one", "two"]).into_iter().map(container).collect();
    [
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
        json!({"apiVersion": format!("{RBAC}/v1"), "kind": kind, "metadata": metadata, "rules": rules}),
        json!({"apiVersion": format!("{RBAC}/v1"), "kind": format!("{kind}Binding"), "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": kind, "name": metadata["name"]}, "subjects": [subject(index), subject(index / 2)]}),
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": {"spec":
            {"restartPolicy": "Never", "serviceAccountName": metadata["name"], "containers": containers}}}}),
    ]
}

/// YAML with the items of every list and map in a random order.
fn shuffled(value: &Value, random: &mut Rng) -> String {
    let (mut parts, open, close): (Vec<String>, _, _) = match value {
        Value::Array(items) => (items.iter().map(|item| shuffled(item, random)).collect(), '[', ']'),
        Value::Object(map) => {
            (map.iter().map(|(key, item)| format!("{key}: {}", shuffled(item, random))).collect(), '{', '}')
        }
        scalar => return scalar.to_string(),
    };
    random.shuffle(&mut parts);
    format!("{open} {} {close}", parts.join(", "))
}

#[test]
fn update_then_check_passes_in_any_order_of_objects_rules_and_keys() {
    let mut random = Rng::with_seed(3);
    let mut objects: Vec<Value> = (0..25).flat_map(|index| random_objects(&mut random, index)).collect();
    let project = crate::with_template("");
    let mut reorder = || {
        random.shuffle(&mut objects);
        let documents: Vec<String> = objects.iter().map(|object| shuffled(object, &mut random)).collect();
        project.write("chart/templates/main.yaml", documents.join("\n---\n"));
    };
    reorder();
    project.run("update").exits(0);
    assert_eq!(project.read(SNAPSHOT).matches("- Job/").count(), 25);
    reorder();
    project.run("check").exits(0);
    reorder();
    project.run("update").exits(0).says("unchanged");
}

#[test]
fn output_depends_on_neither_jobs_nor_locale_nor_folder_nor_cache() {
    let outputs = |jobs: &str, locale: &str| {
        let project: Project = controller(ONE_CASE);
        project.chart("other", "other", "", &crate::pod("args: [--a=$(B)], env: [{name: BB, value: 'İ'}]"));
        let run = |verb: &str| {
            Run::of(
                project.command(&[verb, "--jobs", jobs, "--format", "json"]).env("LC_ALL", locale).env("TZ", locale),
            )
        };
        run("update").exits(0);
        project.replace("chart/values.yaml", "info", "debug");
        let report = run("check").exits(1).stdout;
        assert_eq!(run("check").stdout, report);
        (files_below(&project.path("snapshots")), report)
    };
    assert_eq!(outputs("1", "C"), outputs("7", "tr_TR.UTF-8"));
}

#[cfg(unix)]
#[test]
fn since_fails_whenever_a_full_check_newly_fails() {
    let project = controller(&format!("{ONE_CASE}paths: [chart, user, linked]\n"));
    project.chart("parts/sub", "sub", "flag: a\n", &crate::pod("args: ['--{{ .Values.flag }}']"));
    project.chart("user", "user", "", "");
    project.write(
        "user/Chart.yaml",
        project.read("user/Chart.yaml")
            + "dependencies: [{name: sub, version: 1.0.0, repository: 'file://../parts/sub'}]\n",
    );
    project.chart("linked", "linked", "", "");
    project.write("shared/pod.yaml", crate::pod("args: ['--{{ .Values.flag }}']"));
    project.write("shared/values.yaml", "flag: a\n");
    project.write("shared/other.yaml", "flag: b\n");
    project.shell("ln -sf ../shared/values.yaml linked/values.yaml; ln -sf ../../shared/pod.yaml linked/templates/main.yaml; git init -q -b main");
    project.run("update").exits(0);
    project.commit();
    let edits = [
        "echo 'flag: b' > parts/sub/values.yaml",
        "git mv parts/sub parts/moved",
        "echo 'flag: b' > shared/values.yaml",
        "ln -sf ../shared/other.yaml linked/values.yaml",
        "rm -f shared/pod.yaml",
        "rm -f snapshots/user.yaml",
        "git mv chart/templates/rbac.yaml chart/rbac.yaml",
        "echo 'flag: b' > chart/ci-notes.txt",
        "echo text > README.md",
        "mkdir -p chart/ci; echo 'metrics: true' > chart/ci/new-values.yaml",
    ];
    let mut random = Rng::with_seed(5);
    let pairs: Vec<String> = (0..4).map(|_| random.choose_multiple(edits, 2).join("; ")).collect();
    for edit in edits.iter().copied().chain(pairs.iter().map(String::as_str)) {
        project.shell(edit);
        let [full, since] = ["check", "check --since main"].map(|command| project.run(command).code);
        assert_eq!(since != 0, full != 0, "{edit}");
        project.shell("git reset -q --hard; git clean -qfd");
    }
}

/// A chart with three switches, whose flags and permissions each stand under a random condition.
fn switched_chart(random: &mut Rng) -> String {
    let mut under = |line: &str| {
        let [one, other] = [(); 2].map(|()| format!(".Values.{}", random.choice(["a", "b", "c"]).unwrap()));
        let conditions = [one.clone(), format!("not {one}"), format!("and {one} {other}"), format!("or {one} {other}")];
        format!("{{{{- if {} }}}}\n{line}\n{{{{- end }}}}\n", random.choice(conditions).unwrap())
    };
    let flags: String = ["x", "y", "z"].map(|flag| under(&format!("    - --{flag}"))).concat();
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: p}}\nspec:\n  containers:\n  - name: main\n    image: app\n    args:\n    - --always\n{flags}"
    )
}

#[test]
fn check_is_green_only_if_update_would_change_nothing_and_a_refactoring_changes_no_line() {
    let mut random = Rng::with_seed(11);
    let project = Project::with_chart("a: false\nb: true\nc: false\n", "");
    project.write("chartgate.yaml", "namespaces: [apps]\nreleases: [rel]\n");
    for _ in 0..5 {
        let template = switched_chart(&mut random);
        project.write("chart/templates/main.yaml", &template);
        let (is_green, before) = (project.run("check").code == 0, std::fs::read(project.path(SNAPSHOT)).ok());
        project.run("update").exits(0);
        let snapshot = project.read(SNAPSHOT);
        assert_eq!(is_green, before == Some(snapshot.clone().into()), "{template}");

        project.write(
            "chart/templates/_pod.tpl",
            format!("{{{{ define `pod` }}}}{}{{{{ end }}}}", template.replace(".Values", "$.Values")),
        );
        project.write("chart/templates/main.yaml", "{{ include `pod` . }}");
        project.run("check").exits(0);
        std::fs::remove_file(project.path(SNAPSHOT)).unwrap();
        project.run("update").exits(0);
        assert_eq!(project.read(SNAPSHOT), snapshot, "{template}");
    }
}

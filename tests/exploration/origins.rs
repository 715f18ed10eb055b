//! Where findings point, and what `explain` says.

use serde_json::json;

use crate::support::Project;

const HELPER: &str = "{{- define \"app.env\" }}\n- name: ZONE\n  value: {{ .Values.zone | quote }}\n- name: PORT\n  value: 8080\n{{- end }}\n";

fn pod(name: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{{{ .Release.Name }}}}-{name}\nspec:\n  containers:\n    - name: app\n      image: app:1\n      \
         resources: {{{{- toYaml .Values.resources | nindent 8 }}}}\n      env: {{{{- include \"app.env\" . | nindent 8 }}}}\n"
    )
}

fn project() -> Project {
    let project = Project::with_chart("zone: north\nresources:\n  limits:\n    cpu: 1\n", &pod("a"));
    project.write("chart/templates/other.yaml", pod("b"));
    project.write("chart/templates/_helpers.tpl", HELPER);
    project
}

#[test]
fn a_helpers_fault_is_one_finding_in_the_helper_with_its_caller() {
    let report = project().json("lint --no-explore");
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&finding["file"], &finding["line"]], [&json!("chart/templates/_helpers.tpl"), &json!(5)]);
    assert_eq!(
        [&finding["related"][0]["label"], &finding["related"][0]["line"]],
        [&json!("included from here"), &json!(10)]
    );
    assert_eq!(finding["occurrences"].as_array().unwrap().len(), 2);
}

#[test]
fn a_fault_in_a_value_points_at_the_users_file() {
    let project = project();
    project.replace("chart/templates/_helpers.tpl", "8080", "\"8080\"");
    project.write("mine.yaml", "zone: south\nresources:\n  limit: {memory: 1Gi}\n");
    let finding = project.json("lint --no-explore -f mine.yaml")["findings"][0].take();
    assert_eq!(
        [&finding["file"], &finding["line"], &finding["related"][0]["line"]],
        [&json!("mine.yaml"), &json!(3), &json!(9)]
    );
}

#[test]
fn explain_gives_each_line_its_template_line_and_values() {
    let project = project();
    let report = project.run("explain chart Pod/rel-a spec.containers[0].env --format json").exits(0).json();
    let zone =
        report["lines"].as_array().unwrap().iter().find(|line| line["text"].to_string().contains("north")).unwrap();
    assert_eq!([&zone["file"], &zone["line"]], [&json!("chart/templates/_helpers.tpl"), &json!(3)]);
    assert_eq!(zone["values"][0], json!({"key": "zone", "layer": "default", "file": "chart/values.yaml", "line": 1}));
    project
        .run("explain chart Pod/rel-a")
        .exits(0)
        .says("Release.Name")
        .says("resources.limits.cpu")
        .says("\n  containers:");
    project.run("explain chart Pod/rel-c").exits(2).says("the nearest are Pod/rel-a");
}

#[test]
fn entries_under_computed_keys_keep_their_own_values() {
    let env = "{{- define \"app.env\" }}{{ $env := dict \"APP_AREA\" .Values.area }}\
        {{- $_ := set $env (printf \"APP_%s\" (upper \"zone\")) .Values.zone }}\
        {{- range $name, $value := $env }}\n- {name: {{ $name }}, value: {{ $value }}}{{ end }}{{ end }}";
    let project = project();
    project.write("chart/templates/_helpers.tpl", env);
    let report = project.run("explain chart Pod/rel-a --set area=west --format json").exits(0).json();
    let line =
        |text: &str| report["lines"].as_array().unwrap().iter().find(|own| own["text"].to_string().contains(text));
    assert_eq!(
        [&line("west").unwrap()["values"][0]["key"], &line("north").unwrap()["values"][0]["key"]],
        ["area", "zone"]
    );
}

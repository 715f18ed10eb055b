use crate::pod;
use crate::support::Project;

/// Gives how many plain renders the batched run took, and how many the other.
fn is_the_same_without_batches(project: &Project) -> (usize, usize) {
    let run = |flags: &str| {
        let run = project.run(&format!("update chart --no-cache --format json -v {flags}"));
        assert!(!run.stderr.contains("not batching"), "{}", run.stderr);
        let report = run.json();
        let snapshot = project.read("snapshots/app.yaml");
        std::fs::remove_dir_all(project.path("snapshots")).unwrap();
        (
            [&report["findings"], &report["cases"]].map(Clone::clone),
            snapshot,
            run.stderr.matches("helm template").count(),
        )
    };
    let (batched, plain) = (run(""), run("--no-batch"));
    assert_eq!(batched.0, plain.0);
    assert_eq!(batched.1, plain.1);
    (batched.2, plain.2)
}

fn with_env(expression: &str) -> String {
    pod(&format!("      env: [{{name: SEEN, value: {{{{ {expression} | toString | quote }}}}}}]"))
}

#[test]
fn many_cases_take_few_processes() {
    let values: String = (0..6).map(|number| format!("s{number}: false\n")).collect();
    let project = Project::with_chart(&values, &with_env("list (toJson .Values) .Capabilities.KubeVersion.GitVersion"));
    let tests: String = (0..6).map(|number| format!("{{{{ if .Values.s{number} }}}}{number}{{{{ end }}}}")).collect();
    project.write("chart/templates/other.yaml", pod(&format!("      args: [a{tests}]")).replace("name: p", "name: q"));
    let (batched, plain) = is_the_same_without_batches(&project);
    assert!(batched <= 4 && plain > 20, "{batched} and {plain}");
}

#[test]
fn a_template_that_changes_the_values_affects_only_its_own_case() {
    let project =
        Project::with_chart("a: false\nb: false\nshared: {x: 1}\n", &with_env("list .Values.shared .Values.b"));
    project.write("chart/templates/z.yaml", "{{ if .Values.a }}{{ $_ := set .Values.shared \"x\" 2 }}{{ end }}");
    is_the_same_without_batches(&project);
    project.run("update chart").exits(0);
    assert!(project.read("snapshots/app.yaml").contains("map[x:2]"));
}

#[test]
fn nulls_integers_and_the_schema_are_as_in_helm() {
    let template =
        with_env("list (hasKey .Values.map \"k\") .Values.count (kindOf .Values.count) (eq .Values.mode \"c\")");
    let project = Project::with_chart("map: {k: v}\ncount: 1000000\nmode: a\n", &template);
    project.write("chart/values.schema.json", r#"{"properties": {"mode": {"enum": ["a", "b"]}}}"#);
    project.write("chart/ci/null-values.yaml", "map: {k: null, new: null}\n");
    project.write("chartgate.yaml", "cases:\n  whole: {set: [count=2000000]}\n");
    is_the_same_without_batches(&project);
}

#[test]
fn subcharts_follow_their_conditions_and_see_the_globals() {
    let project = Project::with_chart("global: {loud: false}\nside: {enabled: false}\n", &with_env(".Values.side"));
    project.write(
        "chart/Chart.yaml",
        "apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:\n- {name: side, version: 1.0.0, condition: side.enabled}\n",
    );
    let template = with_env("ternary .Values.word .Chart.Name .Values.global.loud").replace("name: p", "name: side");
    project.chart("chart/charts/side", "side", "word: hello\n", &template);
    is_the_same_without_batches(&project);
}

#[test]
fn random_text_from_a_value_does_not_end_batching() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: {{ tpl .Values.drawn . }}}\n";
    let project = Project::with_chart("drawn: 'x{{ randAlpha 20 }}'\na: false\n", &with_env(".Values.a"));
    project.write("chart/templates/secret.yaml", secret);
    is_the_same_without_batches(&project);
}

#[test]
fn a_crash_or_a_refusal_spoils_no_other_case() {
    let template = format!(
        "{{{{ if .Values.a }}}}{{{{ .Values.none.deep }}}}{{{{ end }}}}{{{{ if .Values.b }}}}{{{{ fail \"no\" }}}}{{{{ end }}}}\n{}",
        with_env(".Values.c")
    );
    is_the_same_without_batches(&Project::with_chart("a: false\nb: false\nc: false\n", &template));
}

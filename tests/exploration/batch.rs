use crate::pod;
use crate::support::Project;

/// Gives how many plain renders the batched run took, and how many the other.
fn compare_with_plain_renders(project: &Project) -> (usize, usize) {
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

/// It also fails if the cases were not really batched.
#[track_caller]
fn is_the_same_without_batches(project: &Project) {
    let (batched, plain) = compare_with_plain_renders(project);
    assert!(batched < plain, "{batched} plain renders with batches, and {plain} without");
}

/// A chart whose pod shows these expressions only in derived cases, which no spot check covers.
fn behind_a_switch(expressions: &[&str]) -> Project {
    let variables = expressions.iter().enumerate().map(|(number, expression)| {
        format!("        - {{name: V{number}, value: {{{{ {expression} | toString | quote }}}}}}\n")
    });
    let env = format!("      env:\n{{{{- if .Values.a }}}}\n{}{{{{- end }}}}", variables.collect::<String>());
    Project::with_chart("a: false\nb: false\n", &pod(&env))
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
    let (batched, plain) = compare_with_plain_renders(&project);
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

#[test]
fn capabilities_are_helms_own() {
    let project = behind_a_switch(&[
        ".Capabilities.KubeVersion",
        ".Capabilities.KubeVersion.String",
        r#"tpl "{{ .Capabilities.KubeVersion.GitVersion }}" ."#,
        r#"include "old" ."#,
        r#""x.io/v1" | $.Capabilities.APIVersions.Has"#,
        r#".Capabilities.APIVersions.Has "apps/v1""#,
        r#"include "api" (dict "Capabilities" .Capabilities)"#,
    ]);
    project.write(
        "chart/templates/_h.tpl",
        r#"{{ define "old" }}{{ if semverCompare "<1.25-0" .Capabilities.KubeVersion.Version }}{{ .Capabilities.KubeVersion }}{{ end }}{{ end }}
           {{ define "api" }}{{ if .Capabilities.APIVersions.Has "x.io/v1" }}there{{ end }}{{ end }}"#,
    );
    is_the_same_without_batches(&project);
}

#[test]
fn api_versions_that_the_driver_cannot_add_get_a_plain_render() {
    let project = behind_a_switch(&[r#"tpl (.Files.Get "api.txt") ."#]);
    project.write("chart/api.txt", r#"{{ if .Capabilities.APIVersions.Has "x.io/v1" }}there{{ end }}"#);
    compare_with_plain_renders(&project);
    project.run("update chart").exits(0);
    assert!(project.read("snapshots/app.yaml").contains("V0=there"));
}

#[test]
fn the_last_definition_wins_and_files_are_the_charts() {
    let project = behind_a_switch(&[
        r#"include "twice" ."#,
        r#"include (print .Template.BasePath "/_names.tpl") . | trim"#,
        r#".Files.Glob "*" | len"#,
        r#".Files.Get ".helmignore" | trim"#,
    ]);
    project.write("chart/templates/_names.tpl", r#"{{ define "twice" }}one{{ end }}own text"#);
    project.write("chart/templates/z.yaml", r#"{{ define "twice" }}two{{ end }}"#);
    project.write("chart/.helmignore", "*.bak\n");
    project.write("chart/old.bak", "");
    project.chart("chart/charts/side", "side", "", "");
    is_the_same_without_batches(&project);
}

#[test]
fn a_change_to_the_release_reaches_later_templates_of_its_own_case_alone() {
    let project = Project::with_chart("a: false\nb: false\n", &with_env("list .Release.Service .Values.b"));
    let change = r#"{{ if .Values.a }}{{ $_ := set .Release "Service" "changed" }}{{ end }}"#;
    project.write("chart/templates/z.yaml", change);
    is_the_same_without_batches(&project);
}

/// Each pod reads `b` in a way that is easy to miss. If one were missed, its case would reuse the defaults' output.
#[test]
fn values_that_are_read_indirectly_count() {
    let project = behind_a_switch(&[".Values.b"]);
    project.write("chart/values.yaml", "a: false\nb: false\nglobal: {text: '{{ .Values.b }}'}\nside: {b: false}\n");
    project.write("chart/notes.md", "{{ .Values.b }}");
    let readers = [
        r#"tpl (.Files.Get "notes.md") ."#,
        r#"tpl (printf "{{ .Values.%s }}" (trimPrefix "x" "xb")) ."#,
        r#"index .Values (lower "B")"#,
        r#".Values.YAML | contains "\nb: true""#,
    ];
    for (number, reader) in readers.iter().enumerate() {
        let template = with_env(reader).replace("name: p", &format!("name: p{number}"));
        project.write(&format!("chart/templates/p{number}.yaml"), template);
    }
    let template = with_env("tpl .Values.global.text .").replace("name: p", "name: side");
    project.chart("chart/charts/side", "side", "b: false\n", &template);
    project.write("chart/ci/side-values.yaml", "side: {b: true}\n");
    is_the_same_without_batches(&project);
}

#[test]
fn a_parents_null_for_a_subchart_counts_as_it_does_in_helm() {
    let project = Project::with_chart("inner: {registry: null}\n", &pod(""));
    let shown = with_env("list .Values.registry .Values.a .Values.b").replace("name: p", "name: q");
    let tests = "{{ if .Values.a }}{{ end }}{{ if .Values.b }}{{ end }}";
    project.chart("chart/charts/inner", "inner", "{registry: own, a: false, b: false}\n", &format!("{shown}{tests}"));
    project.write("chart/ci/a-values.yaml", "inner: {a: true}\n");
    project.write("chart/ci/b-values.yaml", "inner: {b: true}\n");
    compare_with_plain_renders(&project);
}

#[test]
fn a_subcharts_own_nulls_are_kept_or_dropped_as_they_are_in_helm() {
    let project = Project::with_chart("", &with_env("toJson .Values"));
    project.chart("chart/charts/inner", "inner", "a: false\n", "{{ if .Values.a }}{{ end }}");
    project.chart("chart/charts/inner/charts/deep", "deep", "proxy: {host: null}\n", "");
    project.write("chart/ci/a-values.yaml", "inner: {a: true}\n");
    project.write("chart/ci/b-values.yaml", "other: true\n");
    compare_with_plain_renders(&project);
}

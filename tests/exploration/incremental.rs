//! A run after an edit gives what a run without the cache gives, and renders less.

use crate::pod;
use crate::support::Project;

const HELPERS: &str = "{{- define \"first\" }}{{ if .Values.a }}$(FIRST){{ end }}{{ end }}\n\
    {{- define \"second\" }}{{ if .Values.b }}$(SECOND){{ end }}{{ end }}\n";

/// Each expression shows only in derived cases, which no spot check of so small a chart covers.
fn shown_in_pod(name: &str, expression: &str) -> String {
    let args =
        format!("      args: [run{{{{ if .Values.shows }}}}, {{{{ {expression} | toString | quote }}}}{{{{ end }}}}]");
    pod(&args).replace("name: p", &format!("name: {name}"))
}

fn project() -> Project {
    let values = "shows: false\na: false\nb: false\nword: $(WORD)\nmap: {k: 1}\ntext: '{{ include \"second\" . }}-'\nglobal: {zone: $(ZONE)}\n";
    let project = Project::with_chart(values, &shown_in_pod("helper", "include \"first\" ."));
    project.write("chart/templates/_helpers.tpl", HELPERS);
    project.write("chart/files/word.txt", "$(FILE)");
    let expressions = [
        ("value", ".Values.word"),
        ("keys", "printf \"$(KEYS_%d)\" (len .Values.map)"),
        ("file", ".Files.Get \"files/word.txt\""),
        ("text", "tpl .Values.text ."),
        ("version", "printf \"$(V_%s)\" (.Chart.Version | sha1sum)"),
        ("about", "printf \"$(ABOUT%s)\" .Chart.Description"),
    ];
    for (name, expression) in expressions {
        project.write(&format!("chart/templates/{name}.yaml"), shown_in_pod(name, expression));
    }
    let inner = shown_in_pod("inner", ".Values.global.zone");
    project.chart("chart/charts/inner", "inner", "shows: false\n", &inner);
    project
}

#[test]
fn each_kind_of_edit_shows_as_it_does_without_the_cache() {
    let project = project();
    let edits = [
        ("templates/_helpers.tpl", "$(FIRST)", "$(FIRST_2)"),
        ("templates/_helpers.tpl", "$(SECOND)", "$(SECOND_2)"),
        ("templates/_helpers.tpl", "{{ if .Values.a }}", "{{ if .Values.c }}$(THIRD){{ end }}\n{{- if .Values.a }}"),
        ("templates/value.yaml", "[run", "[$(RUN)"),
        ("values.yaml", "$(WORD)", "$(WORD_2)"),
        ("values.yaml", "{k: 1}", "{k: 1, l: 2}"),
        ("values.yaml", "$(ZONE)", "$(ZONE_2)"),
        ("files/word.txt", "FILE", "FILE_2"),
        ("Chart.yaml", "version: ", "description: US\nversion: 1"),
    ];
    let findings =
        |flags: &str| project.json(&format!("lint chart -n default --release rel {flags}"))["findings"].take();
    let mut before = findings("");
    for (file, old, new) in edits {
        project.replace(&format!("chart/{file}"), old, new);
        let after = findings("");
        assert_ne!(after, before, "{new}");
        assert_eq!(after, findings("--no-cache"), "{new}");
        before = after;
    }
}

#[test]
fn an_edit_that_no_template_sees_starts_no_batch() {
    let project = project();
    let batches = || project.run("lint chart -v").stderr.matches("helm lint").count();
    assert!(batches() > 0);
    project.write("chart/README.md", "# app");
    project.replace("chart/values.yaml", "word:", "# A comment.\nword:");
    assert_eq!(batches(), 0);
}

#[test]
fn an_edit_renders_the_cases_of_all_rounds_at_once() {
    let nested =
        "      args: [run{{ if .Values.a }}, a{{ if .Values.b }}, b{{ end }}{{ end }}{{ if .Values.c }}, c{{ end }}]";
    let project = Project::with_chart("a: false\nb: false\nc: false\n", &pod(nested));
    let batches = || project.run("lint chart -v").stderr.matches("helm lint").count();
    assert!(batches() > 3);
    project.replace("chart/templates/main.yaml", "[run", "[start");
    // One for the declared cases, and one for the rest.
    assert_eq!(batches(), 2);
}

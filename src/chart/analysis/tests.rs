use super::*;

fn analyse(values: &str, template: &str) -> Analysis {
    let files = [("templates/a.yaml".to_owned(), template.as_bytes().into())].into();
    let defaults = crate::base::yaml::read_values(values.as_bytes(), true).unwrap();
    let chart = Chart { name: "c".into(), files, defaults, ..Chart::default() };
    Analysis::of(&chart, &Library::of(&chart))
}

fn dotted(paths: &BTreeSet<Path>) -> Vec<String> {
    paths.iter().map(|path| path.join(".")).collect()
}

#[test]
fn follows_with_variables_and_includes() {
    let analysis = analyse(
        "",
        r#"{{ define "h" }}{{ if eq .part.mode "x" }}{{ .root.Values.deep }}{{ end }}{{ end }}
           {{ $root := . }}{{ with .Values.a }}{{ include "h" (dict "part" .b "root" $root) }}{{ end }}"#,
    );
    assert_eq!(dotted(&analysis.footprints[0].whole), ["a.b.mode", "deep"]);
    let mut leaves = Vec::new();
    analysis.branches[0][0].for_each_leaf(true, &mut |leaf, _| leaves.push(leaf.clone()));
    let path = |text: &str| text.split('.').map(str::to_owned).collect::<Path>();
    assert_eq!(
        leaves,
        [Condition::Value(path("a"), Test::Truthy), Condition::Value(path("a.b.mode"), Test::Equals("x".into()))]
    );
    assert!(analysis.reads(&path("deep.er")) && !analysis.reads(&path("a.other")));
}

#[test]
fn a_value_that_tpl_runs_reads_further_values() {
    let analysis = analyse("text: '{{ .Values.inner }}'\nidle: '{{ .Values.no }}'", "{{ tpl .Values.text . }}");
    assert_eq!(dotted(&analysis.footprints[0].whole), ["inner"]);
    assert!(analysis.reads(&["text".to_owned()]) && !analysis.reads(&["no".to_owned()]));
}

#[test]
fn only_a_merge_that_can_reach_the_values_writes_them() {
    let analysis = analyse(
        "",
        "{{ merge (deepCopy .Values.a) .Values.b }}{{ merge dict .Values.c .Values.d }}{{ set .Values.e \"k\" 1 }}",
    );
    assert_eq!(dotted(&analysis.footprints[0].writes), ["c", "e.k"]);
}

#[test]
fn endless_recursion_ends() {
    let analysis = analyse(
        "",
        r#"{{ define "r" }}{{ include "r" .next }}{{ include "r" .next }}{{ end }}{{ include "r" .Values.a }}"#,
    );
    assert!(analysis.reads(&["a", "next", "next", "next", "next"].map(str::to_owned)));
}

#[test]
fn helpers_that_multiply_their_calls_are_abandoned() {
    let helper = |n: usize| {
        format!(r#"{{{{ define "d{n}" }}}}{{{{ include "d{0}" .a }}}}{{{{ include "d{0}" .b }}}}{{{{ end }}}}"#, n + 1)
    };
    let chain = (0..40).map(helper).collect::<String>() + r#"{{ include "d0" .Values }}"#;
    for template in [chain.replace(".a", ".").replace(".b", "."), chain] {
        let analysis = analyse("", &template);
        assert!(analysis.footprints[0].is_unbounded && analysis.values.len() < 1000, "{}", analysis.values.len());
    }
}

#[test]
fn files_are_known_by_how_their_paths_start() {
    let analysis = analyse(
        "",
        r#"{{ .Files.Get "a.txt" }}{{ range $path, $_ := .Files.Glob "b/*.json" }}{{ $.Files.Get $path }}{{ end }}
           {{ (.Files.Glob (printf "c/%s" .Values.x)).AsConfig }}"#,
    );
    assert!(analysis.footprints[0].files.iter().map(|(_, start)| start).eq(["a.txt", "b/", "c/"]));
}

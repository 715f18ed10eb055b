//! Feeds damaged input to the parsers that we wrote. `FUZZ_ROUNDS` makes these tests a fuzzer, and `FUZZ_SEED` varies it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;

use crate::app::ask;
use crate::base::{secrets, yaml};
use crate::chart::Chart;
use crate::chart::analysis::Analysis;
use crate::chart::template::Library;
use crate::contract::snapshot::Snapshot;
use crate::contract::{Contract, change};
use crate::kube::{container, manifest};

const NOISE: &str = "{{·}}·{{- · -}}·{{ end }}·{{ else }}·{{ if .a }}·{{ range $k, $v := . }}·(·)·|·$·$(·$$·.·\"·'·`·\\·\
                     é·\u{85}·\0·\n·\r· ·: ·- ·[·]·{·}·&a ·*a·!·<<: ·=·,·-1·99999999999999999999·nil· (dict) · (list) ";

/// The texts of the project's files in `folder` whose paths contain `part`.
fn samples(folder: &str, part: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).sort_by_file_name();
    let files = files.into_iter().flatten().filter(|file| file.path().to_string_lossy().contains(part));
    files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}

/// Whole words move most of the time, so that much of the result still parses.
fn damaged(samples: &[String], random: &mut Rng) -> String {
    let words = |random: &mut Rng| samples[random.usize(..samples.len())].split_inclusive(' ').collect::<Vec<_>>();
    let (mut text, other, noise) = (words(random), words(random), NOISE.split('·').collect::<Vec<_>>());
    for _ in 0..random.usize(1..5) {
        let at = random.usize(..=text.len());
        let word = text.get(at).copied().unwrap_or("");
        let (before, after) = word.split_at(random.choice(word.char_indices().collect::<Vec<_>>()).map_or(0, |c| c.0));
        let replacement = match random.u8(..4) {
            0 => Vec::new(),
            1 => vec![before, noise[random.usize(..noise.len())], after],
            2 => vec![word; random.usize(2..9)],
            _ => other.iter().skip(random.usize(..=other.len())).take(random.usize(1..4)).copied().collect(),
        };
        text.splice(at..text.len().min(at + 1), replacement);
    }
    text.concat()
}

/// `accepts` says whether the text got past the parser. Some have to, or the code behind it goes untried.
fn fuzz(samples: &[String], accepts: impl Fn(&str) -> bool) {
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let (rounds, mut random) = (setting("FUZZ_ROUNDS", 200), Rng::with_seed(setting("FUZZ_SEED", 1)));
    let mut accepted = 0;
    for _ in 0..rounds {
        let text = damaged(samples, &mut random);
        let outcome = catch_unwind(AssertUnwindSafe(|| accepts(&text)));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("the input was {text:?}")));
    }
    assert!(accepted > rounds / 50, "{accepted} of {rounds}");
}

#[test]
fn templates() {
    let functions = "and or not eq lt default empty index get dig hasKey set unset merge mergeOverwrite dict list first \
                     pluck pick omit ternary coalesce include template tpl printf required fail toYaml semverCompare \
                     kindIs has concat append keys len int splitList nindent";
    let arguments = [".", "$", ".Values", ".Values.a.b", "\"h\"", "1", "(dict \"a\" .Values.a)", "(list . .Values.c)"];
    let mut random = Rng::with_seed(1);
    let mut call = |function: &str| {
        let arguments: Vec<&str> = (0..random.usize(..4)).map(|_| arguments[random.usize(..arguments.len())]).collect();
        let call = format!("{function} {}", arguments.join(" "));
        format!(
            "{{{{ define \"h\" }}}} {{{{ {call} }}}} {{{{ end }}}} {{{{ with {call} }}}} a: {{{{ . | {call} }}}} {{{{ end }}}}"
        )
    };
    let mut samples = samples("charts-under-test", "templates");
    samples.extend(functions.split(' ').cycle().take(400).map(&mut call));
    fuzz(&samples, |text| {
        let files = [("templates/a.yaml".to_owned(), text.as_bytes().into())].into();
        let defaults = serde_json::json!({"a": {"b": "{{ .Values.c }}"}, "c": [1]});
        let chart = Chart { name: "c".into(), files, defaults, ..Chart::default() };
        let library = Library::of(&chart);
        Analysis::of(&chart, &library);
        secrets::shown_lines(text).for_each(drop);
        library.files[0].parses
    });
}

#[test]
fn log_lines() {
    let lines = [
        r#"E0102 leases.coordination.k8s.io "lock" is forbidden: User "system:serviceaccount:apps:a" cannot get resource "leases" in API group "coordination.k8s.io" in the namespace "apps""#,
        r#"{"error":"nodes is forbidden: User \"system:serviceaccount:apps:a\" cannot list resource \"nodes\" in API group \"\" at the cluster scope"}"#,
        r#"forbidden: User "system:serviceaccount:apps:a" cannot get path "/metrics""#,
    ];
    fuzz(&lines.map(str::to_owned), |text| ask::denials(text).iter().flat_map(|denial| denial.requests()).count() > 0);
}

#[test]
fn command_lines() {
    let words = ["--a=$(A) $$(B) $(date +%s)", "run --password 'x' TOKEN=\"$(A)\" https://me:x@host/a:v1.2.3"];
    fuzz(&words.map(str::to_owned), |text| {
        let word = crate::base::value::Value::from(text);
        let fields = format!("command: [sh, -c, {word}], args: [{word}], env: [{{name: A, value: {word}}}]");
        let pod = crate::contract::tests::pod("a", &fields);
        if manifest::parse_stream(&pod).is_ok() {
            crate::contract::tests::contract_of(&[pod]);
        }
        container::references(text).count() > 0
    });
}

#[test]
fn snapshots() {
    let both_formats = [samples("tests/gate/format-1", "snapshots"), samples("snapshots", "yaml")].concat();
    fuzz(&both_formats, |text| {
        let Ok(snapshot) = Snapshot::parse(text.as_bytes()) else { return false };
        let contracts: Vec<Contract> =
            snapshot.cells().map(|cell| snapshot.contracts().of(cell, &Default::default())).collect();
        for change in contracts.iter().flat_map(|contract| change::between(&contracts[0], contract)) {
            assert!(!change.sentence("apps").is_empty());
        }
        true
    });
}

#[test]
fn yaml_documents() {
    fuzz(&samples("charts-under-test", "values.yaml"), |text| {
        yaml::line_of(text, &[crate::base::value::Step::Key("image".to_owned())]);
        yaml::read_values(text.as_bytes(), true).is_ok()
    });
}

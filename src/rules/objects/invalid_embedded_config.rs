use std::sync::LazyLock;

use regex::Regex;

use crate::base::value::{ValueExt, field_path_text};
use crate::base::yaml;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "invalid-embedded-config",
    severity: Severity::Warning,
    since: 1,
    summary: "A YAML, JSON or TOML file inside a ConfigMap or Secret does not parse, or has a key twice",
    breaks: "To Helm and Kubernetes the file is only text, so the install succeeds. The program then refuses its \
             configuration, or reads it without the repeated key's first value. Keys that end in `.yaml`, `.yml`, \
             `.json` or `.toml` are read, and files with TOML's `[[table]]` lines, unless the file holds placeholders that something else fills in.",
    example: "data:\n  app.yaml: |\n    peers: {{ toYaml .Values.peers }}",
    fix: "Check the indent and the `{{-` and `-}}` inside the file, and print lists and maps with `nindent`.",
    check: Check::Object(check),
};

const FIX: &str = "check the indent and the `{{-` and `-}}` inside the file";
const PLACEHOLDERS: [&str; 4] = ["{{", "{%", "<%", "${"];
static TABLE_OF_ARRAY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*\[\[\w+(\.\w+)+\]\]\s*$").expect("a valid pattern"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[^}\n]*\}|\$[A-Z_]+").expect("a valid pattern"));

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    let files = match object.kind.as_str() {
        "ConfigMap" => &object.body["data"],
        "Secret" => &object.body["stringData"],
        _ => return,
    };
    for (name, field) in files.entries() {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_toml = extension == "toml" || extension == "conf" && TABLE_OF_ARRAY.is_match(field.text());
        // A variable stands for a part of a string or for a number, and a digit fits both.
        let text = &*if is_toml { VARIABLE.replace_all(field.text(), "1") } else { field.text().into() };
        if text.trim().is_empty() || PLACEHOLDERS.iter().any(|start| text.contains(start)) {
            continue;
        }
        let (problem, culprit) = match extension {
            _ if is_toml => toml_problem(text),
            "yaml" | "yml" => yaml_problem(text),
            "json" => json_problem(text),
            _ => None,
        }
        .unzip();
        if let Some(problem) = problem {
            let fault = Fault::new(RULE.severity, Site::field(object, field), name, format!("{name} {problem}"));
            let fault = fault.consequence("the program refuses the file, or reads only a part of it").fix(FIX);
            faults.push(culprit.into_iter().flatten().fold(fault, Fault::at_text).claim(Claim::Form));
        }
    }
}

/// What is wrong, and the key that it is about.
fn yaml_problem(text: &str) -> Option<(String, Option<String>)> {
    match yaml::parse_all(text) {
        Err(error) => {
            let place = error.line.map(|line| format!(" at its line {line}")).unwrap_or_default();
            let cause = error.message.trim_start_matches("invalid YAML: ");
            Some((format!("is not valid YAML{place}: {cause}"), None))
        }
        Ok(documents) => {
            let (path, _) = documents.iter().flat_map(|document| &document.duplicate_keys).next()?;
            let key = field_path_text(&path[path.len().saturating_sub(1)..]);
            Some((format!("has the key {} twice", field_path_text(path)), Some(format!("{key}:"))))
        }
    }
}

fn json_problem(text: &str) -> Option<(String, Option<String>)> {
    // Many programs allow comments, and some a series of values.
    let has_comments = text.lines().any(|line| line.trim_start().starts_with(['/', '#']));
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let error = values.find_map(Result::err).filter(|_| !has_comments)?;
    Some((format!("is not valid JSON: {error}"), None))
}

fn toml_problem(text: &str) -> Option<(String, Option<String>)> {
    let error = toml_edit::Document::parse(text).err()?;
    let before = text.get(..error.span()?.start)?;
    let line = before.matches('\n').count() + 1;
    let culprit = text.lines().nth(line - 1).map(|own| own.trim().to_owned()).filter(|own| !own.is_empty());
    Some((format!("is not valid TOML at its line {line}: {}", error.message()), culprit))
}

use crate::base::value::{ValueExt, field_path_text};
use crate::base::yaml;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "invalid-embedded-config",
    severity: Severity::Warning,
    since: 1,
    summary: "A YAML or JSON file inside a ConfigMap or Secret does not parse, or has a key twice",
    breaks: "To Helm and Kubernetes the file is only text, so the install succeeds. The program then refuses its \
             configuration, or reads it without the repeated key's first value. Keys that end in `.yaml`, `.yml` or \
             `.json` are read, unless the file holds placeholders that something else fills in.",
    example: "data:\n  app.yaml: |\n    peers: {{ toYaml .Values.peers }}",
    fix: "Check the indent and the `{{-` and `-}}` inside the file, and print lists and maps with `nindent`.",
    check: Check::Object(check),
};

const FIX: &str = "check the indent and the `{{-` and `-}}` inside the file";
const PLACEHOLDERS: [&str; 4] = ["{{", "{%", "<%", "${"];

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    let files = match object.kind.as_str() {
        "ConfigMap" => &object.body["data"],
        "Secret" => &object.body["stringData"],
        _ => return,
    };
    for (name, field) in files.entries() {
        let text = field.text();
        if text.trim().is_empty() || PLACEHOLDERS.iter().any(|start| text.contains(start)) {
            continue;
        }
        let (problem, culprit) = match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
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

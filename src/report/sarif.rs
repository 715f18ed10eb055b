//! SARIF 2.1.0, as GitHub code scanning reads it.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Options, json, place, wording};
use crate::base::error::Result;
use crate::base::printable::printable;
use crate::report::Outcome;
use crate::rules::fix::{Edit, Fix};
use crate::rules::{self, Finding, Severity};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a run with more. Findings are ordered worst first.
const MAX_RESULTS: usize = 25_000;

/// Suppressed findings are left out, because GitHub raises an alert for a result whatever its `suppressions` say.
pub fn render(outcome: &Outcome, options: &Options) -> Result<String> {
    let findings = &outcome.findings[..outcome.findings.len().min(MAX_RESULTS)];
    let rule_ids = findings.iter().map(|finding| finding.rule.as_str()).sorted().dedup().collect_vec();
    let results = findings.iter().map(|finding| {
        let rule_index = rule_ids.partition_point(|id| *id < finding.rule.as_str());
        result(finding, rule_index, &place::file_of(finding, outcome, options), options)
    });
    let left_out = outcome.findings.len() - findings.len();
    let overflow = (left_out > 0).then(|| format!("{} left out", wording::counted(left_out, "more finding")));
    let notifications = (outcome.errors.iter().map(|text| ("error", text)))
        .chain(overflow.iter().map(|text| ("warning", text)))
        .chain(outcome.notes.iter().map(|text| ("note", text)))
        .map(|(level, text)| json!({"level": level, "message": message(text)}));
    json::pretty(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "chartgate",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rule_ids.iter().map(|id| descriptor(id)).collect_vec(),
            }},
            "invocations": [{
                "executionSuccessful": outcome.errors.is_empty(),
                "exitCode": outcome.exit_code(),
                "toolExecutionNotifications": notifications.collect_vec(),
            }],
            "results": results.collect_vec(),
        }],
    }))
}

fn result(finding: &Finding, rule_index: usize, file: &str, options: &Options) -> Value {
    let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri(file)}}});
    if let Some(line) = place::line_of(finding) {
        location["physicalLocation"]["region"] = json!({"startLine": line});
        if let Some(columns) = &finding.columns {
            location["physicalLocation"]["region"]["startColumn"] = columns.start.into();
            location["physicalLocation"]["region"]["endColumn"] = columns.end.into();
        }
        if let Some(excerpt) = &finding.excerpt {
            location["physicalLocation"]["region"]["snippet"] = json!({"text": excerpt});
        }
    }
    if let Some(object) = &finding.object {
        location["logicalLocations"] = json!([{"fullyQualifiedName": object, "kind": "resource"}]);
    }
    let related = finding.related.iter().filter(|span| place::archive_of(&span.file).is_none()).enumerate();
    let related = related.map(|(id, span)| {
        let mut place = json!({"artifactLocation": {"uri": uri(&place::from_root(&span.file, options))}});
        span.line.into_iter().for_each(|line| place["region"] = json!({"startLine": line}));
        json!({"id": id, "message": message(&span.label), "physicalLocation": place})
    });
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": message(&wording::description(finding)),
        "locations": [location],
        "relatedLocations": related.collect_vec(),
        // GitHub's upload step works out `primaryLocationLineHash` itself, and warns about any other.
        "partialFingerprints": {"chartgate/v1": finding.fingerprint},
    });
    if !finding.fixes.is_empty() {
        result["fixes"] = finding.fixes.iter().map(|own| fix(own, options)).collect();
    }
    result
}

fn fix(fix: &Fix, options: &Options) -> Value {
    let replacement = |edit: &Edit| {
        let region = json!({"startLine": edit.line, "startColumn": edit.column, "endLine": edit.end_line, "endColumn": edit.end_column});
        json!({"deletedRegion": region, "insertedContent": {"text": edit.text}})
    };
    let change = |edits: &[Edit]| {
        let file = uri(&place::from_root(&edits[0].file, options));
        json!({"artifactLocation": {"uri": file}, "replacements": edits.iter().map(replacement).collect_vec()})
    };
    let changes = fix.edits.chunk_by(|one, other| one.file == other.file).map(change).collect_vec();
    json!({"description": message(&wording::fix(fix)), "artifactChanges": changes})
}

fn descriptor(id: &str) -> Value {
    let Some(rule) = rules::by_id(id) else { return json!({"id": id}) };
    json!({
        "id": id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.breaks},
        "help": {"text": rule.fix, "markdown": super::catalog::markdown_body(rule)},
        "defaultConfiguration": {"level": level(rule.severity)},
        "properties": {"tags": ["helm", "kubernetes"]},
    })
}

/// In a SARIF message `[text](target)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let mut text = printable(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

fn uri(path: &str) -> String {
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            uri.push_str(&format!("%{byte:02X}"));
        }
    }
    uri
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    fn first_result(finding: Finding) -> Value {
        let outcome = Outcome { findings: vec![finding], ..sample::clean() };
        let options = Options { repository_prefix: "my charts/".into(), ..Options::default() };
        serde_json::from_str::<Value>(&render(&outcome, &options).unwrap()).unwrap()["runs"][0]["results"][0].take()
    }

    #[test]
    fn a_result_has_its_line_and_a_path_from_the_root() {
        let location = &first_result(sample::env_finding())["locations"][0]["physicalLocation"];
        assert_eq!(location["artifactLocation"]["uri"], "my%20charts/charts/widget/templates/deployment.yaml");
        assert_eq!(location["region"]["startLine"], 58);
    }

    #[test]
    fn an_unknown_line_is_not_invented() {
        let result = first_result(Finding { file: None, line: None, ..sample::env_finding() });
        let expected = json!({"artifactLocation": {"uri": "my%20charts/charts/widget/Chart.yaml"}});
        assert_eq!(result["locations"][0]["physicalLocation"], expected);
    }

    #[test]
    fn chart_text_is_neither_a_link_nor_a_placeholder() {
        assert_eq!(message("[a](b) {0}")["text"], "\\[a\\](b) {{0}}");
        assert_eq!(message("env[0]")["text"], "env[0]");
    }
}

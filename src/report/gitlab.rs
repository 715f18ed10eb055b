//! GitLab's Code Quality report.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Options, json, place, wording};
use crate::base::error::Result;
use crate::base::printable::one_line;
use crate::base::value::digest;
use crate::report::Outcome;
use crate::rules::Severity;

pub fn render(outcome: &Outcome, options: &Options) -> Result<String> {
    let errors = outcome.errors.iter().map(|error| issue("not-checked", "blocker", error, error, ".", None));
    let findings = outcome.findings.iter().map(|finding| {
        let severity = match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "minor",
            Severity::Info => "info",
        };
        let mut text = wording::headline(finding.object.as_deref(), &finding.message);
        if !finding.fix.is_empty() {
            text = format!("{}. Fix: {}", text.trim_end_matches('.'), finding.fix);
        }
        let file = place::file_of(finding, outcome, options);
        let mut issue = issue(&finding.rule, severity, &text, &finding.fingerprint, &file, place::line_of(finding));
        // GitLab keeps these, so they stay as they were when a finding gets a more exact place.
        if let Some(known) = finding.former_place.as_ref().map(|span| &span.file).or(finding.file.as_ref()) {
            issue["fingerprint"] = digest([&finding.fingerprint, &place::from_root(known, options)])[..32].into();
        }
        issue
    });
    json::pretty(&errors.chain(findings).collect_vec())
}

/// GitLab merges equal fingerprints, and two folders may hold charts of one name, so the file is part of it.
/// It requires a line: the first stands for the whole file.
fn issue(rule: &str, severity: &str, text: &str, identity: &str, file: &str, line: Option<usize>) -> Value {
    json!({
        "description": one_line(text),
        "check_name": rule,
        "fingerprint": digest([identity, file])[..32],
        "severity": severity,
        "location": {"path": file, "lines": {"begin": line.unwrap_or(1)}},
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;
    use crate::rules::Finding;

    #[test]
    fn the_fingerprint_follows_the_file_and_not_the_line() {
        let moved = Finding { line: Some(9), ..sample::env_finding() };
        let elsewhere = Finding { file: Some("./other.yaml".into()), ..sample::env_finding() };
        let outcome = Outcome { findings: vec![sample::env_finding(), moved, elsewhere], ..sample::clean() };
        let issues: Value = serde_json::from_str(&render(&outcome, &Options::default()).unwrap()).unwrap();
        assert_eq!(issues[0]["fingerprint"], issues[1]["fingerprint"]);
        assert_ne!(issues[0]["fingerprint"], issues[2]["fingerprint"]);
        assert_eq!(issues[2]["location"], json!({"path": "other.yaml", "lines": {"begin": 58}}));
    }
}

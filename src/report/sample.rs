//! Outcomes for the tests of every format.

use super::*;
use crate::base::value::{Value, digest};
use crate::rules::upgrade::*;
use crate::rules::*;

/// Means something to a terminal, a CI runner, Markdown, HTML and XML.
pub const MARKUP: &str = "\x1b[2J\x1b]0;title\x07\u{9b}\u{202e}\r\n::debug::x\n##[group]y\n```\n\
    </script></pre>\"'><img src=x>]]> [a](b) *a* | @team &amp;";

fn texts(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| (*item).to_owned()).collect()
}

pub fn clean() -> Outcome {
    let chart = ChartSummary { name: "widget".into(), path: "charts/widget".into(), cases: 12 };
    Outcome { cases: 12, charts: vec![chart], ..Outcome::new("check", FailOn::Error) }
}

pub fn env_finding() -> Finding {
    Finding {
        rule: "undefined-env-reference".into(),
        severity: Severity::Error,
        chart: "widget".into(),
        object: Some("Deployment/rel-widget".into()),
        message: "args use $(ENABLE_ELECTION), but container \"manager\" defines ENABLED_ELECTION".into(),
        file: Some("charts/widget/templates/deployment.yaml".into()),
        line: Some(58),
        cases: texts(&["default", "ha", "metrics.enabled=true", "replicas=2", "upgrade"]),
        reproduce: Some("helm template rel charts/widget -n default".into()),
        consequence: "the program gets the text $(ENABLE_ELECTION) instead of a value".into(),
        fix: "give the variable and the reference one name".into(),
        excerpt: Some("        - --elect=$(ENABLE_ELECTION)".into()),
        diff: None,
        fingerprint: "00000000000000e1".into(),
        ..Finding::default()
    }
}

fn lost_permission() -> Finding {
    Finding {
        rule: "permission-lost".into(),
        chart: "widget".into(),
        object: Some("Deployment/rel-widget".into()),
        message: "ServiceAccount rel-widget lost `update leases` in the release namespace".into(),
        file: Some("charts/widget/templates/role.yaml".into()),
        cases: texts(&["ha"]),
        consequence: "the API server refuses these requests".into(),
        diff: Some("-leases: get, update\n+leases: get".into()),
        fingerprint: "00000000000000a2".into(),
        ..Finding::default()
    }
}

fn lesser(severity: Severity, rule: &str, message: &str) -> Finding {
    let (rule, message, chart) = (rule.to_owned(), message.to_owned(), "widget".to_owned());
    Finding { fingerprint: digest([&rule])[..16].to_owned(), severity, rule, message, chart, ..Finding::default() }
}

pub fn check() -> Outcome {
    let warning = lesser(Severity::Warning, "unbound-role", "nothing binds Role/reader");
    let info = lesser(Severity::Info, "unused-value", "no template reads image.flavour");
    Outcome {
        suppressed: vec![Suppressed { finding: warning.clone(), reason: "the operator binds it".into() }],
        findings: vec![env_finding(), lost_permission(), warning, info],
        notes: texts(&["charts/common is a library chart, so it was passed over"]),
        ..clean()
    }
}

pub fn diff() -> Outcome {
    let Finding { rule, object, message, cases, fingerprint, .. } = lost_permission();
    let breaking =
        UpgradeChange { class: Class::Breaking, section: Section::Access, rule, object, message, cases, fingerprint };
    let (rule, message) = ("image-changed".into(), "image widget:1.4 became widget:1.5".into());
    let safe = UpgradeChange { class: Class::Safe, rule, message, fingerprint: "b3".into(), ..breaking.clone() };
    let (kept, lost, gained) = (texts(&["get"]), texts(&["update"]), texts(&["watch"]));
    let row = PermissionRow { resource: "leases".into(), scope: "release namespace".into(), kept, lost, gained };
    let upgrade = Upgrade {
        release: None,
        is_deployed: false,
        chart: "widget".into(),
        old_version: Some("1.0.4".into()),
        new_version: Some("1.0.5".into()),
        verdict: "a breaking change needs version 2.0.0".into(),
        needed_version: Some("2.0.0".into()),
        changes: vec![breaking, safe],
        fixed: vec![lesser(Severity::Warning, "unbound-role", "nothing binds Role/reader")],
        permissions: vec![PermissionGrid {
            workload: "Deployment/rel-widget".into(),
            account: "rel-widget".into(),
            rows: vec![row],
        }],
        diffs: vec![ObjectDiff {
            object: "Service/rel-widget".into(),
            cases: texts(&["default"]),
            diff: "@@ spec\n-sessionAffinity: None\n+sessionAffinity: ClientIP".into(),
        }],
        noise: 10,
        not_compared: texts(&["crds/, which a saved manifest does not have"]),
    };
    let findings = vec![env_finding(), lost_permission()];
    Outcome { command: "diff".into(), findings, upgrades: vec![upgrade], ..clean() }
}

pub fn coverage() -> Outcome {
    let branches = BranchCount { total: 2, covered: 1 };
    let file = FileCoverage {
        file: "charts/widget/templates/service.yaml".into(),
        branches,
        details: vec![
            BranchCoverage { line: 1, end_line: 6, reached_by: Some("default".into()) },
            BranchCoverage { line: 3, end_line: 5, reached_by: None },
        ],
        source: "{{ if .Values.a }}\na: 1\n{{ if .Values.b }}\nb: 2\n{{ end }}\n{{ end }}\nc: 3\n".into(),
    };
    let chart = ChartCoverage { chart: "widget".into(), branches, files: vec![file], unused_values: texts(&["old"]) };
    Outcome { command: "coverage".into(), branches: Some(branches), coverage: vec![chart], ..clean() }
}

/// An outcome with every section, in which each text that a chart can influence is `text`.
pub fn with_every_text(text: &str) -> Outcome {
    fn replace(value: &mut Value, text: &str) {
        match value {
            Value::String(old) => text.clone_into(old),
            Value::Array(items) => items.iter_mut().for_each(|item| replace(item, text)),
            Value::Object(map) => {
                let is_ours = |key: &str| ["severity", "class", "section", "fail_on", "fingerprint"].contains(&key);
                map.iter_mut().filter(|(key, _)| !is_ours(key)).for_each(|(_, child)| replace(child, text));
            }
            _ => {}
        }
    }
    let all = Outcome { upgrades: diff().upgrades, coverage: coverage().coverage, errors: texts(&[""]), ..check() };
    let mut value = serde_json::to_value(all).unwrap();
    replace(&mut value, text);
    let mut outcome: Outcome = serde_json::from_value(value).unwrap();
    text.clone_into(&mut outcome.coverage[0].files[0].source);
    outcome
}

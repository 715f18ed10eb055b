//! The findings about suppressions, comments and baseline entries that have nothing left to accept.

use rustc_hash::FxHashSet;

use super::{Baseline, Suppression};
use crate::rules::source::unused_suppression::RULE;
use crate::rules::{self, Finding, Rule, Severity, Suppressed};

pub fn finding(chart: &str, file: Option<String>, line: Option<usize>, message: String) -> Finding {
    Finding {
        rule: RULE.id.to_owned(),
        severity: RULE.severity,
        chart: chart.to_owned(),
        fingerprint: Finding::fingerprint_of(chart, RULE.id, &[file.as_deref().unwrap_or(""), &message]),
        fix: "delete it, or correct what it names".to_owned(),
        message,
        file,
        line,
        ..Finding::default()
    }
}

/// A suppression of a comparison may be waiting for `diff`, so only the rules of `lint` can have an unused one.
pub(super) fn is_lint_rule(rule: &str) -> bool {
    let is_among = |rules: &[&Rule]| rules.iter().any(|known| known.id == rule);
    !is_among(rules::changes::RULES) && !is_among(rules::upgrade::RULES)
}

/// `config` is the file that has the suppressions.
pub fn suppressions<'a>(
    all: impl Iterator<Item = &'a Suppression>,
    accepted: &[Suppressed],
    config: &str,
) -> Vec<Finding> {
    let is_unused = |suppression: &&Suppression| {
        is_lint_rule(&suppression.rule) && !accepted.iter().any(|accepted| suppression.matches(&accepted.finding))
    };
    let report = |Suppression { rule, object, line, .. }: &Suppression| {
        finding("", Some(config.to_owned()), *line, format!("the suppression of {rule} on {object} matches no finding"))
    };
    all.filter(is_unused).map(report).collect()
}

/// The entries of `baseline`, which is in `file`, whose findings are not `present` any more.
pub fn fixed_entries<'a>(baseline: &Baseline, present: impl Iterator<Item = &'a Finding>, file: &str) -> Vec<Finding> {
    let present: FxHashSet<&String> = present.flat_map(Finding::fingerprints).collect();
    let fixed = baseline.findings.iter().filter(|entry| is_lint_rule(&entry.rule));
    let fixed = fixed.filter(|entry| !present.contains(&entry.fingerprint)).map(|entry| {
        let message = format!("{} in {} is fixed, so its entry {} can go", entry.rule, entry.chart, entry.fingerprint);
        Finding { severity: Severity::Info, ..finding("", Some(file.to_owned()), None, message) }
    });
    fixed.collect()
}

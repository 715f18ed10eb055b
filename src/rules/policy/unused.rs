//! Reports the config's suppressions that match nothing.

use crate::app::config::{BASELINE_FILE, Config};
use crate::report::Outcome;
use crate::rules::source::unused_suppression::RULE;
use crate::rules::{self, Finding, Rule, Severity};

pub(super) fn finding(chart: &str, file: Option<String>, line: Option<usize>, message: String) -> Finding {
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

/// A suppression of a comparison may be waiting for `diff`, so only the rules of `lint` count.
pub(super) fn is_run_by(rule: &str, command: &str) -> bool {
    let is_among = |rules: &[&Rule]| rules.iter().any(|known| known.id == rule);
    matches!(command, "lint" | "check") && !is_among(rules::changes::RULES) && !is_among(rules::upgrade::RULES)
}

/// None if the rule is off.
fn severity(config: &Config) -> Option<Severity> {
    config.settings.severity.get(RULE.id).map_or(Some(RULE.severity), |level| level.severity())
}

/// A misspelt chart would silently lose its cases and needs. `charts` has the name and path of all of the config's.
pub fn unused_sections(config: &Config, charts: &[(String, String)]) -> Vec<Finding> {
    let is_unused = |pattern: &str| !charts.iter().any(|(name, path)| Config::names_chart(pattern, name, path));
    let unused = config.settings.charts.iter().filter(|(pattern, _)| is_unused(pattern));
    unused
        .filter_map(|(pattern, section)| {
            let near = charts.iter().map(|(name, _)| name).find(|name| strsim::damerau_levenshtein(name, pattern) <= 2);
            let hint = near.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            let message = format!("`charts.{pattern}` names no chart{hint}");
            Some(Finding { severity: severity(config)?, ..finding("", config.file.clone(), section.line, message) })
        })
        .collect()
}

/// For a run of all the config's charts, or a shard of one.
pub fn report_unused(config: &Config, outcome: &mut Outcome) {
    let settings = &config.settings;
    let Some(severity) = severity(config) else { return };
    let all = settings.suppress.iter().chain(settings.charts.values().flat_map(|chart| &chart.suppress));
    let unused = all.filter(|suppression| {
        is_run_by(&suppression.rule, &outcome.command)
            && !outcome.suppressed.iter().any(|accepted| super::matches(suppression, &accepted.finding))
    });
    let mut findings: Vec<Finding> = unused
        .map(|suppression| {
            let message =
                format!("the suppression of {} on {} matches no finding", suppression.rule, suppression.object);
            Finding { severity, ..finding("", config.file.clone(), suppression.line, message) }
        })
        .collect();
    let fixed = config.baseline.findings.iter().filter(|entry| {
        let mut present = outcome.suppressed.iter().map(|accepted| &accepted.finding).chain(&outcome.findings);
        is_run_by(&entry.rule, &outcome.command) && !present.any(|finding| finding.fingerprint == entry.fingerprint)
    });
    findings.extend(fixed.map(|entry| {
        let message = format!("{} in {} is fixed, so its entry {} can go", entry.rule, entry.chart, entry.fingerprint);
        let file = crate::base::paths::shown(&config.root.join(BASELINE_FILE));
        Finding { severity: Severity::Info, ..finding("", Some(file), None, message) }
    }));
    match &mut outcome.shard {
        Some(shard) => shard.unused = findings,
        None => outcome.findings.extend(findings),
    }
}

/// The report of the whole run. A suppression is unused if no shard used it.
pub fn join_shards(command: &str, mut shards: Vec<Outcome>) -> Outcome {
    let mut whole = Outcome::new(command, shards.first().map(|shard| shard.fail_on).unwrap_or_default());
    let covers_all = shards.iter().all(|part| part.shard.as_ref().is_some_and(|shard| !shard.is_since));
    let unused: Vec<Vec<Finding>> =
        shards.iter_mut().map(|part| part.shard.take().map(|shard| shard.unused).unwrap_or_default()).collect();
    let everywhere =
        unused.iter().take(1).flatten().filter(|finding| unused.iter().all(|findings| findings.contains(finding)));
    shards.into_iter().for_each(|part| whole.absorb(part));
    if covers_all {
        whole.refuse_if_empty();
    }
    if whole.errors.is_empty() {
        whole.findings.extend(everywhere.cloned());
    }
    whole.settle();
    whole
}

//! Says what in the config and the baseline is out of date.

use std::cmp::Ordering;

use super::{Context, Target};
use crate::app::config::Config;
use crate::base::paths;
use crate::report::Outcome;
use crate::rules::policy::{BASELINE_FILE, severity_under, unused};
use crate::rules::source::unused_suppression::RULE;
use crate::rules::{Finding, RULE_SET};

/// `is_narrowed` says that `--since` left out some of `targets`.
pub fn review_config(context: &Context, targets: &[Target], is_narrowed: bool, outcome: &mut Outcome) {
    let Context { config, options, .. } = context;
    let Some(file) = &config.file else { return };
    outcome.notes.extend(config.settings.rule_set.and_then(|pinned| match pinned.cmp(&RULE_SET) {
        Ordering::Less => {
            Some(format!("{file}: newer rules and derived cases only warn until you raise `ruleSet` to {RULE_SET}"))
        }
        Ordering::Greater => {
            Some(format!("{file}: this chartgate knows rule sets only up to {RULE_SET}; install a newer one"))
        }
        Ordering::Equal => None,
    }));
    let has_all_charts = || context.targets(&[]).is_ok_and(|all| all.iter().all(|target| targets.contains(target)));
    let Some(severity) = severity_under(&config.settings.severity, RULE.id, RULE.severity) else { return };
    if !outcome.is_of_lint_rules() || !outcome.errors.is_empty() || !has_all_charts() {
        return;
    }
    let with_level = |findings: Vec<Finding>| findings.into_iter().map(move |finding| Finding { severity, ..finding });
    outcome.findings.extend(with_level(unused_sections(config, targets)));
    if !options.keeps_matrix() || is_narrowed {
        return;
    }
    let settings = &config.settings;
    let suppressions = settings.suppress.iter().chain(settings.charts.values().flat_map(|chart| &chart.suppress));
    let mut stale: Vec<Finding> = with_level(unused::suppressions(suppressions, &outcome.suppressed, file)).collect();
    let present = outcome.suppressed.iter().map(|accepted| &accepted.finding).chain(&outcome.findings);
    stale.extend(unused::fixed_entries(&config.baseline, present, &paths::shown(&config.root.join(BASELINE_FILE))));
    match &mut outcome.shard {
        Some(shard) => shard.unused = stale,
        None => outcome.findings.extend(stale),
    }
}

/// A misspelt chart would silently lose its cases and needs.
fn unused_sections(config: &Config, targets: &[Target]) -> Vec<Finding> {
    let is_unused = |pattern: &str| {
        !targets.iter().any(|target| Config::names_chart(pattern, &target.name, &target.path_in(config)))
    };
    let sections = config.settings.charts.iter().filter(|(pattern, _)| is_unused(pattern));
    let findings = sections.map(|(pattern, section)| {
        let near = targets.iter().find(|target| strsim::damerau_levenshtein(&target.name, pattern) <= 2);
        let hint = near.map(|target| format!("; did you mean `{}`?", target.name)).unwrap_or_default();
        unused::finding("", config.file.clone(), section.line, format!("`charts.{pattern}` names no chart{hint}"))
    });
    findings.collect()
}

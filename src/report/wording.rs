//! Phrases that several formats share. They hold chart text, which each format escapes in its own way.

use itertools::Itertools;

use crate::report::{BranchCount, FailOn, FileCoverage, Outcome};
use crate::rules::{Finding, Severity};

/// How many case names a finding shows before it counts the rest.
pub const FEW_CASES: usize = 3;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and 3 more`.
pub fn first_few(items: &[impl AsRef<str>], limit: usize) -> String {
    let shown = items.iter().take(limit).map(AsRef::as_ref).join(", ");
    match items.len().saturating_sub(limit) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The first `limit` lines, and a line that counts the rest.
pub fn first_lines(text: &str, limit: usize) -> String {
    let shown = text.lines().take(limit).join("\n");
    match text.lines().skip(limit).count() {
        0 => shown,
        more => format!("{shown}\n… {}", counted(more, "more line")),
    }
}

pub fn status(outcome: &Outcome) -> &'static str {
    match outcome.exit_code() {
        0 => "passed",
        1 => "failed",
        _ => "incomplete",
    }
}

/// `2 errors, 1 warning in 1 chart, 212 cases; 3 suppressed`.
pub fn tally(outcome: &Outcome) -> String {
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "info finding")]
        .into_iter()
        .filter(|(severity, _)| outcome.count(*severity) > 0)
        .map(|(severity, noun)| counted(outcome.count(severity), noun))
        .join(", ");
    let found = match outcome.branches {
        Some(branches) if counts.is_empty() => branches_reached(branches),
        Some(branches) => format!("{counts}, {}", branches_reached(branches)),
        None if counts.is_empty() => "no findings".to_owned(),
        None => counts,
    };
    let charts = outcome.charts.len().max(outcome.upgrades.len()).max(outcome.coverage.len());
    let mut parts = vec![format!("{found} in {}, {}", counted(charts, "chart"), counted(outcome.cases, "case"))];
    if !outcome.errors.is_empty() {
        parts.insert(0, format!("{} could not be checked", counted(outcome.errors.len(), "input")));
    }
    if !outcome.suppressed.is_empty() {
        parts.push(format!("{} suppressed", outcome.suppressed.len()));
    }
    if outcome.fail_on == FailOn::Never && outcome.count(Severity::Error) > 0 {
        parts.push("errors do not fail this run".to_owned());
    }
    if let Some(shard) = &outcome.shard {
        parts.push(format!("shard {} of {}", shard.index, shard.count));
    }
    parts.join("; ")
}

/// Rounds down, so that 100% means all.
pub fn percent(branches: BranchCount) -> String {
    format!("{:.1}%", (branches.percent() * 10.0).floor() / 10.0)
}

pub fn branches_reached(branches: BranchCount) -> String {
    format!("{} of {} branches reached ({})", branches.covered, branches.total, percent(branches))
}

/// `file:line`, the file alone, or else the chart.
pub fn location(finding: &Finding) -> String {
    match (&finding.file, finding.line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (Some(file), None) => file.clone(),
        (None, _) => finding.chart.clone(),
    }
}

pub fn span_location(span: &crate::rules::Span) -> String {
    span.line.map_or_else(|| span.file.clone(), |line| format!("{}:{line}", span.file))
}

/// The message, led by its object unless it names that itself.
pub fn headline(object: Option<&str>, message: &str) -> String {
    match object {
        Some(object) if !message.contains(object) && !message.starts_with(&object.replace('/', " ")) => {
            format!("{object}: {message}")
        }
        _ => message.to_owned(),
    }
}

/// All that a finding says, as plain lines, for the formats that have one field for it.
pub fn description(finding: &Finding) -> String {
    let diff = finding.diff.as_deref().map(|diff| first_lines(diff, 20));
    let labelled = [
        ("Effect", finding.consequence.clone()),
        ("Fix", finding.fix.clone()),
        ("Cases", first_few(&finding.cases, FEW_CASES)),
        ("Reproduce", finding.reproduce.clone().unwrap_or_default()),
    ];
    let details = labelled.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}: {text}"));
    [headline(finding.object.as_deref(), &finding.message)].into_iter().chain(diff).chain(details).join("\n")
}

/// Where the branches that no case reached begin.
pub fn missed_lines(file: &FileCoverage) -> Vec<String> {
    let missed = file.details.iter().filter(|branch| branch.reached_by.is_none());
    missed.map(|branch| branch.line).sorted().dedup().map(|line| line.to_string()).collect()
}

pub fn fix(fix: &crate::rules::fix::Fix) -> String {
    let grant = if fix.grants_permission { ", which grants a permission" } else { "" };
    format!("{}{grant}{}", fix.description, if fix.is_tied { "; another edit is as right" } else { "" })
}

//! The report for a terminal.

mod coverage;
mod finding;
mod upgrade;

use std::collections::{HashMap, HashSet};

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::upgrade::findings_besides_changes;
use super::{Detail, wording};
use crate::base::printable::{one_line, printable};
use crate::report::Outcome;
use crate::rules::{Finding, Severity};

pub const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::BrightRed.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const BLUE: Style = AnsiColor::BrightBlue.on_default();

/// After this many findings of one rule in one chart, the others get a line each.
const IN_FULL_PER_RULE: usize = 5;
/// More notes than this would push the findings off the screen.
const NOTES: usize = 12;

pub fn render(outcome: &Outcome, detail: Detail) -> String {
    let sections = if detail == Detail::Quiet {
        let serious = outcome.findings.iter().filter(|finding| finding.severity != Severity::Info);
        let lines = serious.map(finding::in_one_line).chain(errors(outcome)).chain([summary(outcome)]);
        vec![lines.collect_vec().join("\n")]
    } else {
        // An upgrade lists its new findings in brief, so that it fits one screen.
        let is_in_upgrade = |finding: &&Finding| {
            detail != Detail::Verbose && outcome.upgrades.iter().any(|each| each.chart == finding.chart)
        };
        let (in_upgrades, others): (Vec<_>, Vec<_>) =
            findings_besides_changes(outcome).into_iter().partition(is_in_upgrade);
        let mut sections = findings(others, detail);
        sections.extend(outcome.upgrades.iter().map(|each| upgrade::render(each, &in_upgrades, outcome, detail)));
        sections.extend(outcome.coverage.iter().map(|chart| coverage::render(chart, detail)));
        let closing = remarks(outcome, detail).into_iter().chain(errors(outcome)).chain([summary(outcome)]);
        sections.push(closing.collect_vec().join("\n"));
        sections
    };
    sections.join("\n\n") + "\n"
}

/// Only for text that is already printable.
pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED.bold(),
        Severity::Warning => YELLOW.bold(),
        Severity::Info => BLUE.bold(),
    }
}

fn findings(findings: Vec<&Finding>, detail: Detail) -> Vec<String> {
    let mut shown_per_rule = HashMap::new();
    let (full, brief): (Vec<&Finding>, Vec<_>) = findings.into_iter().partition(|finding| {
        let shown = shown_per_rule.entry((&finding.chart, &finding.rule)).or_insert(0);
        *shown += 1;
        detail == Detail::Verbose || (finding.severity <= Severity::Warning && *shown <= IN_FULL_PER_RULE)
    });
    let mut told = HashSet::new();
    let mut sections = Vec::new();
    for each in full {
        let is_new_effect = told.insert((&each.chart, &each.rule, &each.consequence));
        sections.push(finding::in_full(each, detail, is_new_effect || detail == Detail::Verbose));
    }
    if !brief.is_empty() {
        sections.push(brief.into_iter().map(finding::in_one_line).join("\n"));
    }
    sections
}

fn remarks(outcome: &Outcome, detail: Detail) -> Vec<String> {
    let (shown, rest) = outcome.notes.split_at(outcome.notes.len().min(detail.limit(NOTES)));
    let more = (!rest.is_empty()).then(|| format!("… and {} more (-v lists them)", rest.len()));
    let mut lines = shown.iter().chain(&more).map(|note| labelled(GREEN.bold(), "note", note)).collect_vec();
    if detail == Detail::Verbose {
        lines.extend(outcome.suppressed.iter().map(|entry| {
            let (finding, reason) = (finding::in_one_line(&entry.finding), one_line(&entry.reason));
            format!("{}: {finding} ({reason})", paint(BOLD, "suppressed"))
        }));
    } else if !outcome.suppressed.is_empty() {
        let rules = outcome.suppressed.iter().map(|entry| &entry.finding.rule).sorted().dedup_with_count();
        let counts = rules.map(|(count, rule)| format!("{count} {rule}")).collect_vec();
        lines.push(labelled(BOLD, "suppressed", &format!("{} (-v lists them)", wording::first_few(&counts, 5))));
    }
    lines
}

/// Standard error has them in full; a report that is saved alone must still name them.
fn errors(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.errors.iter().map(|error| labelled(RED.bold(), "not checked", error.lines().next().unwrap_or_default()))
}

fn summary(outcome: &Outcome) -> String {
    let colour = if outcome.exit_code() == 0 { GREEN } else { RED };
    labelled(colour.bold(), wording::status(outcome), &wording::tally(outcome))
}

fn labelled(style: Style, label: &str, text: &str) -> String {
    format!("{}: {}", paint(style, label), printable(text.trim_end()).replace('\n', "\n  "))
}

fn coloured_diff(diff: &str, limit: usize) -> String {
    let colour = |line: &str| match line.chars().next() {
        Some('-') => paint(RED, line),
        Some('+') => paint(GREEN, line),
        Some('@' | '…') => paint(DIM, line),
        _ => line.to_owned(),
    };
    printable(&wording::first_lines(diff, limit)).lines().map(colour).join("\n")
}

impl Detail {
    /// How many items of a list to show: `usual`, or all of them when verbose.
    fn limit(self, usual: usize) -> usize {
        if self == Self::Verbose { usize::MAX } else { usual }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    fn plain(outcome: &Outcome, detail: Detail) -> String {
        anstream::adapter::strip_str(&render(outcome, detail)).to_string()
    }

    #[test]
    fn findings_read_like_a_compilers() {
        insta::assert_snapshot!(plain(&sample::check(), Detail::Normal));
    }

    #[test]
    fn quiet_gives_a_line_per_error_or_warning() {
        insta::assert_snapshot!(plain(&sample::check(), Detail::Quiet));
    }

    #[test]
    fn an_upgrade_leads_with_its_new_errors() {
        insta::assert_snapshot!(plain(&sample::diff(), Detail::Normal));
    }

    #[test]
    fn coverage_is_a_table() {
        insta::assert_snapshot!(plain(&sample::coverage(), Detail::Normal));
    }

    #[test]
    fn many_findings_of_one_rule_are_all_named_but_shortened() {
        let finding = |number| Finding { message: format!("fault {number};"), ..sample::env_finding() };
        let outcome = Outcome { findings: (0..9).map(finding).collect(), ..sample::clean() };
        let report = plain(&outcome, Detail::Normal);
        assert!((0..9).all(|number| report.contains(&format!("fault {number};"))));
        assert_eq!(report.matches("reproduce:").count(), IN_FULL_PER_RULE);
        assert_eq!(plain(&outcome, Detail::Verbose).matches("reproduce:").count(), 9);
    }
}

//! What an upgrade changes, a line or a few each.

use std::collections::HashSet;

use anstyle::Style;
use itertools::Itertools;

use super::{BOLD, DIM, GREEN, RED, YELLOW, coloured_diff, paint, severity_style};
use crate::base::printable::one_line;
use crate::render::DEFAULT_CASE;
use crate::report::upgrade::{JudgedChange, class_name, is_unchanged, judged_changes, noise, title, told_and_folded};
use crate::report::{Detail, Outcome, wording};
use crate::rules::upgrade::{Class, Section, Upgrade};
use crate::rules::{Finding, Severity};

/// Safe changes and fixed findings beyond this many are only counted.
const GOOD_NEWS: usize = 8;
/// Likewise for the changes of one rule and class that do not fail the gate.
const ALIKE: usize = 4;
const LABEL_WIDTH: usize = 8;

/// `findings` are those that are new in any upgrade of the outcome.
pub fn render(upgrade: &Upgrade, findings: &[&Finding], outcome: &Outcome, detail: Detail) -> String {
    let mut lines = vec![paint(BOLD, one_line(&title(upgrade)))];
    let mut rows = Rows { detail, told: HashSet::new() };
    let own = findings
        .iter()
        .copied()
        .filter(|finding| (&finding.chart, &finding.release) == (&upgrade.chart, &upgrade.release));
    let (errors, lesser): (Vec<_>, Vec<_>) = own.partition(|finding| finding.severity == Severity::Error);
    lines.extend(errors.iter().map(|finding| rows.finding(finding)));
    let (safe, serious): (Vec<_>, Vec<_>) =
        judged_changes(upgrade, outcome).into_iter().partition(|judged| judged.change.class == Class::Safe);
    let (serious, safe) = if upgrade.is_deployed { told_and_folded(upgrade, outcome) } else { (serious, safe) };
    for alike in serious.chunk_by(|a, b| !upgrade.is_deployed || a.change.section == b.change.section) {
        lines.extend(upgrade.is_deployed.then(|| paint(BOLD, format!(" {}", alike[0].change.section.title()))));
        lines.extend(rows.serious_changes(alike));
    }
    let ends_in_own_section = serious.last().is_some_and(|last| last.change.section != Section::Other);
    if upgrade.is_deployed && ends_in_own_section && !(lesser.is_empty() && safe.is_empty()) {
        lines.push(paint(BOLD, format!(" {}", Section::Other.title())));
    }
    lines.extend(lesser.iter().map(|finding| rows.finding(finding)));
    lines.extend(shortened(safe.iter().map(|judged| rows.change(judged)), "safe", detail));
    let fixed = upgrade.fixed.iter().map(|finding| {
        let rule = paint(DIM, format!("[{}]", one_line(&finding.rule)));
        format!("{} {rule}", row(GREEN, "fixed", &finding.message))
    });
    lines.extend(shortened(fixed, "fixed", detail));
    lines.extend(other_fields(upgrade, detail));
    if is_unchanged(upgrade) && errors.is_empty() && lesser.is_empty() {
        lines.push(row(GREEN, "same", "no change in what the chart renders"));
    }
    lines.extend(noise(upgrade).map(|noise| row(DIM, "noise", &noise)));
    lines.extend(upgrade.not_compared.iter().map(|what| row(YELLOW, "skipped", &format!("not compared: {what}"))));
    if !upgrade.verdict.is_empty() {
        let style = if upgrade.needed_version.is_some() { RED.bold() } else { BOLD };
        lines.push(row(style, "verdict", &upgrade.verdict));
    }
    lines.join("\n")
}

fn row(style: Style, label: &str, text: &str) -> String {
    format!("  {}  {}", paint(style, format!("{label:LABEL_WIDTH$}")), one_line(text))
}

fn class_row(class: Class, text: &str) -> String {
    let style = match class {
        Class::Breaking => RED.bold(),
        Class::Risky => YELLOW.bold(),
        Class::Safe => GREEN,
    };
    row(style, class_name(class), text)
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {:LABEL_WIDTH$}  {line}", "")).join("\n")
}

fn shortened(rows: impl ExactSizeIterator<Item = String>, label: &str, detail: Detail) -> Vec<String> {
    let more = rows.len().saturating_sub(detail.limit(GOOD_NEWS));
    let rest = (more > 0).then(|| row(GREEN, label, &format!("… and {more} more (-v lists them)")));
    rows.take(detail.limit(GOOD_NEWS)).chain(rest).collect()
}

/// Remembers which explanations it has given, so that a row of like changes gets one.
struct Rows<'a> {
    detail: Detail,
    told: HashSet<&'a str>,
}

impl<'a> Rows<'a> {
    fn finding(&mut self, finding: &'a Finding) -> String {
        let headline = wording::headline(finding.object.as_deref(), &finding.message);
        let first = row(severity_style(finding.severity), finding.severity.name(), &headline);
        format!("{first}\n{}", self.details(finding, None))
    }

    fn serious_changes(&mut self, changes: &[JudgedChange<'a>]) -> Vec<String> {
        let mut lines = Vec::new();
        for alike in changes.chunk_by(|a, b| (a.change.class, &a.change.rule) == (b.change.class, &b.change.rule)) {
            let fails = alike.iter().any(|judged| judged.finding.is_some_and(|it| it.severity == Severity::Error));
            let shown = if fails || alike.len() <= ALIKE + 1 { usize::MAX } else { self.detail.limit(ALIKE) };
            lines.extend(alike.iter().take(shown).map(|judged| self.change(judged)));
            lines.extend(alike.get(shown).map(|JudgedChange { change, .. }| {
                class_row(
                    change.class,
                    &format!("… and {} more of {} (-v lists them)", alike.len() - shown, change.rule),
                )
            }));
        }
        lines
    }

    fn change(&mut self, JudgedChange { change, finding, acknowledged }: &JudgedChange<'a>) -> String {
        let first = class_row(change.class, &wording::headline(change.object.as_deref(), &change.message));
        let is_everywhere = change.cases.is_empty() || change.cases.iter().any(|case| case == DEFAULT_CASE);
        match finding {
            Some(finding) => format!("{first}\n{}", self.details(finding, *acknowledged)),
            None if is_everywhere => first,
            None => format!("{first} {}", paint(DIM, one_line(&format!("({})", self.cases(&change.cases))))),
        }
    }

    fn cases(&self, names: &[String]) -> String {
        if names.is_empty() {
            String::new()
        } else {
            format!("cases: {}", wording::first_few(names, self.detail.limit(2)))
        }
    }

    fn details(&mut self, finding: &'a Finding, acknowledged: Option<&str>) -> String {
        let is_verbose = self.detail == Detail::Verbose;
        let fails = acknowledged.is_none() && finding.severity == Severity::Error;
        let origin = [
            format!("{}[{}]", if fails { "error" } else { "" }, finding.rule),
            if finding.file.is_some() { wording::location(finding) } else { String::new() },
            self.cases(&finding.cases),
        ];
        let mut details = vec![("acknowledged", acknowledged.unwrap_or_default())];
        for (label, text) in [("effect", &finding.consequence), ("fix", &finding.fix)] {
            if is_verbose || (fails && self.told.insert(text)) {
                details.push((label, text));
            }
        }
        details.extend(finding.reproduce.as_deref().filter(|_| is_verbose).map(|command| ("reproduce", command)));
        let origin = paint(DIM, one_line(&origin.iter().filter(|part| !part.is_empty()).join("  ")));
        let details = details.iter().filter(|(_, text)| !text.is_empty());
        let details = details.map(|(label, text)| format!("{}: {}", paint(BOLD, label), one_line(text)));
        let diff = finding.diff.as_deref().filter(|_| fails || is_verbose);
        let diff = diff.map(|diff| coloured_diff(diff, self.detail.limit(6)));
        indented(&[origin].into_iter().chain(details).chain(diff).join("\n"))
    }
}

fn other_fields(upgrade: &Upgrade, detail: Detail) -> Vec<String> {
    if detail == Detail::Verbose {
        let unfolded = upgrade.diffs.iter().flat_map(|each| {
            let heading = format!("{} in {}", each.object, wording::first_few(&each.cases, wording::FEW_CASES));
            [row(BOLD, "other", &heading), indented(&coloured_diff(&each.diff, usize::MAX))]
        });
        return unfolded.collect();
    }
    let objects = upgrade.diffs.iter().map(|each| &each.object).unique().collect_vec();
    let folded = format!("fields changed in {} (-v shows the diff)", wording::first_few(&objects, 3));
    Vec::from_iter((!objects.is_empty()).then(|| row(BOLD, "other", &folded)))
}

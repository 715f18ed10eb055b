//! What an upgrade changes, a line or a few each.

use anstyle::Style;
use itertools::Itertools;

use super::{BOLD, DIM, GREEN, RED, YELLOW, coloured_diff, paint};
use crate::model::{Class, Outcome, Severity, Upgrade};
use crate::report::printable::one_line;
use crate::report::upgrade::{JudgedChange, class_name, is_unchanged, judged_changes, noise, title};
use crate::report::{Detail, wording};

/// Safe changes and fixed findings beyond this many are only counted.
const GOOD_NEWS: usize = 8;
const LABEL_WIDTH: usize = 8;

pub fn render(upgrade: &Upgrade, outcome: &Outcome, detail: Detail) -> String {
    let mut lines = vec![paint(BOLD, one_line(&title(upgrade)))];
    let (safe, serious): (Vec<_>, Vec<_>) =
        judged_changes(upgrade, outcome).into_iter().partition(|judged| judged.change.class == Class::Safe);
    lines.extend(serious.iter().map(|judged| change(judged, detail)));
    lines.extend(shortened(safe.iter().map(|judged| change(judged, detail)), "safe", detail));
    let fixed = upgrade.fixed.iter().map(|finding| {
        let rule = paint(DIM, format!("[{}]", one_line(&finding.rule)));
        format!("{} {rule}", row(GREEN, "fixed", &finding.message))
    });
    lines.extend(shortened(fixed, "fixed", detail));
    lines.extend(other_fields(upgrade, detail));
    if is_unchanged(upgrade) {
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

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {:LABEL_WIDTH$}  {line}", "")).join("\n")
}

fn shortened(rows: impl ExactSizeIterator<Item = String>, label: &str, detail: Detail) -> Vec<String> {
    let more = rows.len().saturating_sub(detail.limit(GOOD_NEWS));
    let rest = (more > 0).then(|| row(GREEN, label, &format!("… and {more} more (-v lists them)")));
    rows.take(detail.limit(GOOD_NEWS)).chain(rest).collect()
}

fn change(judged: &JudgedChange, detail: Detail) -> String {
    let JudgedChange { change, finding, acknowledged } = judged;
    let style = match change.class {
        Class::Breaking => RED.bold(),
        Class::Risky => YELLOW.bold(),
        Class::Safe => GREEN,
    };
    let mut text = row(style, class_name(change.class), &wording::headline(change.object.as_deref(), &change.message));
    let is_verbose = detail == Detail::Verbose;
    if change.class == Class::Safe && !is_verbose {
        return text;
    }
    let fails = acknowledged.is_none() && finding.is_some_and(|finding| finding.severity == Severity::Error);
    let cases = wording::first_few(&change.cases, detail.limit(2));
    let origin = [
        if fails { format!("error[{}]", change.rule) } else { format!("[{}]", change.rule) },
        finding.filter(|finding| finding.file.is_some()).map(wording::location).unwrap_or_default(),
        if cases.is_empty() { cases } else { format!("cases: {cases}") },
    ];
    let mut details = vec![paint(DIM, one_line(&origin.iter().filter(|part| !part.is_empty()).join("  ")))];
    let mut add = |label: &str, value: &str| {
        if !value.is_empty() {
            details.push(format!("{}: {}", paint(BOLD, label), one_line(value)));
        }
    };
    add("acknowledged", acknowledged.unwrap_or_default());
    if let Some(finding) = finding.filter(|_| fails || is_verbose) {
        add("effect", &finding.consequence);
        add("fix", &finding.fix);
        add("reproduce", finding.reproduce.as_deref().filter(|_| is_verbose).unwrap_or_default());
        details.extend(finding.diff.as_deref().map(|diff| coloured_diff(diff, detail.limit(6))));
    }
    text.push('\n');
    text + &indented(&details.join("\n"))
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

//! One self-contained page. The template escapes every value; its script only hides and shows.

mod grid;
mod source;

use std::collections::BTreeSet;

use askama::Template;
use itertools::Itertools;

use self::grid::Grid;
use super::upgrade::{self, JudgedChange};
use super::{explanation, wording};
use crate::base::error::{Error, Result};
use crate::base::printable::printable;
use crate::report::Outcome;
use crate::rules::upgrade::{Class, Upgrade};
use crate::rules::{Finding, Severity};

#[derive(Template)]
#[template(path = "page.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    outcome: &'a Outcome,
    findings: Vec<&'a Finding>,
    charts: Vec<&'a str>,
    /// Sorted. An element names its cases by their positions here, as there may be thousands.
    cases: Vec<&'a str>,
}

/// A figure of the summary.
struct Tile {
    figure: String,
    label: &'static str,
    tone: &'static str,
}

pub fn render(outcome: &Outcome) -> Result<String> {
    let findings = outcome.findings.iter().chain(outcome.suppressed.iter().map(|entry| &entry.finding));
    let mut charts: BTreeSet<_> = findings.clone().map(|finding| &finding.chart).collect();
    let mut cases: BTreeSet<_> = findings.flat_map(|finding| &finding.cases).collect();
    charts.extend(outcome.charts.iter().map(|each| &each.name));
    charts.extend(outcome.coverage.iter().map(|each| &each.chart));
    for each in &outcome.upgrades {
        charts.insert(&each.chart);
        cases.extend(each.changes.iter().flat_map(|change| &change.cases));
        cases.extend(each.diffs.iter().flat_map(|diff| &diff.cases));
    }
    let [charts, cases] = [charts, cases].map(|names| names.into_iter().map(String::as_str).collect());
    let page = Page { outcome, findings: upgrade::findings_besides_changes(outcome), charts, cases };
    let html = page.render().map_err(|cause| Error::new(format!("cannot write HTML: {cause}")))?;
    Ok(printable(&html) + "\n")
}

impl Page<'_> {
    fn chart_key(&self, chart: &str) -> usize {
        self.charts.partition_point(|known| *known < chart)
    }

    fn case_keys(&self, cases: &[String]) -> String {
        cases.iter().map(|case| self.cases.partition_point(|known| *known < case.as_str())).join(" ")
    }

    fn counts_in(&self, chart: &str) -> [(&'static str, usize); 2] {
        [Severity::Error, Severity::Warning].map(|severity| {
            let counted = self.findings.iter().filter(|finding| finding.chart == chart && finding.severity == severity);
            (severity.name(), counted.count())
        })
    }

    fn tiles(&self) -> Vec<Tile> {
        let outcome = self.outcome;
        let tile = |count: usize, label, tone| Tile {
            figure: count.to_string(),
            label,
            tone: if count == 0 { "zero" } else { tone },
        };
        let changes = outcome.upgrades.iter().flat_map(|each| &each.changes);
        let mut tiles = Vec::new();
        if let Some(branches) = outcome.branches {
            tiles.push(Tile { figure: wording::percent(branches), label: "Branches reached", tone: "safe" });
            tiles.push(tile(branches.total.saturating_sub(branches.covered), "Not reached", "warning"));
        }
        tiles.push(tile(outcome.count(Severity::Error), "Errors", "error"));
        tiles.push(tile(outcome.count(Severity::Warning), "Warnings", "warning"));
        if outcome.upgrades.is_empty() {
            tiles.push(tile(outcome.suppressed.len(), "Suppressed", ""));
            tiles.push(tile(outcome.charts.len(), "Charts", ""));
        } else {
            for (class, label) in [(Class::Breaking, "Breaking"), (Class::Risky, "Risky"), (Class::Safe, "Safe")] {
                let count = changes.clone().filter(|change| change.class == class).count();
                tiles.push(tile(count, label, upgrade::class_name(class)));
            }
        }
        tiles.push(tile(outcome.cases, "Cases", ""));
        tiles
    }
}

/// The severity by which the filter takes a change.
fn severity_of(judged: &JudgedChange) -> &'static str {
    judged.finding.filter(|_| judged.acknowledged.is_none()).map_or(Severity::Info, |finding| finding.severity).name()
}

fn grids(upgrade: &Upgrade) -> Vec<Grid<'_>> {
    upgrade.permissions.iter().map(Grid::of).sorted_by_key(|grid| !grid.has_changes()).collect()
}

fn diff_tone(line: &str) -> &'static str {
    match line.chars().next() {
        Some('-') => "lost",
        Some('+') => "gained",
        Some('@') => "hunk",
        _ => "context",
    }
}

/// Splits a message into running text and the parts that it quotes with backticks, which are `true`.
fn spans(text: &str) -> Vec<(bool, &str)> {
    if text.matches('`').count() % 2 == 1 {
        return vec![(false, text)];
    }
    [false, true].into_iter().cycle().zip(text.split('`')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn markup_in_any_field_stays_text() {
        let page = render(&sample::with_every_text(sample::MARKUP)).unwrap();
        assert!(!page.contains("<img") && !page.contains("\"'>"));
        assert_eq!(page.matches("</script>").count(), 1);
    }

    #[test]
    fn the_page_loads_nothing_else() {
        let page = render(&sample::diff()).unwrap();
        assert!(["src=", "href=", "url(", "@import"].iter().all(|reference| !page.contains(reference)));
    }
}

//! The report for a pull request comment, a job summary or release notes. What matters most comes first.

mod escape;
mod page;

pub use escape::{authored, fenced};

use itertools::Itertools;

use self::escape::{code, code_cell, prose};
use self::page::Page;
use super::upgrade::{self, JudgedChange};
use super::wording::{self, counted};
use crate::report::{ChartCoverage, Outcome};
use crate::rules::upgrade::{Class, Section, Upgrade};
use crate::rules::{Finding, Severity};

/// Further findings get a line each, so that hundreds still fit.
const IN_FULL: usize = 15;

pub fn render(outcome: &Outcome) -> String {
    let mut page = Page::default();
    let mark = if outcome.exit_code() == 0 { "✅" } else { "❌" };
    page.block(&format!("## {mark} chartgate {}: {}", prose(&outcome.command), wording::status(outcome)));
    page.block(&wording::tally(outcome));
    let deployed = outcome.upgrades.iter().filter(|each| each.is_deployed);
    page.lines(deployed.map(|each| format!("- {}: **{}**", prose(&upgrade::title(each)), prose(&each.verdict))));
    for error in &outcome.errors {
        page.block(&format!("**Not checked**\n\n{}", fenced("text", error)));
    }
    let findings = upgrade::findings_besides_changes(outcome);
    let (errors, lesser): (Vec<_>, Vec<_>) = findings.into_iter().partition(|each| each.severity == Severity::Error);
    list_findings(&mut page, &errors);
    for each in &outcome.upgrades {
        changes(&mut page, each, outcome);
    }
    let (warnings, infos): (Vec<_>, Vec<_>) = lesser.into_iter().partition(|each| each.severity == Severity::Warning);
    if errors.is_empty() && warnings.len() <= 3 {
        list_findings(&mut page, &warnings);
    } else {
        page.folded(&counted(warnings.len(), "warning"), |page| list_findings(page, &warnings));
    }
    page.folded(&counted(infos.len(), "info finding"), |page| page.lines(infos.iter().copied().map(list_item)));
    page.folded(&format!("{} fixed", outcome.fixed.len()), |page| {
        list_findings(page, &outcome.fixed.iter().collect_vec())
    });
    for chart in &outcome.coverage {
        coverage(&mut page, chart);
    }
    page.folded(&format!("{} suppressed", outcome.suppressed.len()), |page| {
        let items = outcome.suppressed.iter();
        page.lines(items.map(|entry| format!("{}<br>Reason: {}", list_item(&entry.finding), prose(&entry.reason))));
    });
    page.folded(&counted(outcome.notes.len(), "note"), |page| {
        page.lines(outcome.notes.iter().map(|note| format!("- {}", prose(note))));
    });
    let diffs = outcome.upgrades.iter().flat_map(|each| each.diffs.iter().map(move |diff| (&each.chart, diff)));
    page.folded(&format!("Other changed fields ({})", counted(diffs.clone().count(), "object")), |page| {
        for (chart, each) in diffs {
            let heading = format!("{} of {}, in {}", code(&each.object), prose(chart), cases(&each.cases));
            page.block(&format!("{heading}\n\n{}", fenced("diff", &wording::first_lines(&each.diff, 80))));
        }
    });
    page.finish()
}

fn list_findings(page: &mut Page, findings: &[&Finding]) {
    for finding in findings.iter().take(IN_FULL) {
        page.block(&in_full(finding));
    }
    page.lines(findings.iter().skip(IN_FULL).copied().map(list_item));
}

fn in_full(finding: &Finding) -> String {
    let object = finding.object.as_ref().map(|object| format!(" · {}", code(object))).unwrap_or_default();
    let mut parts = vec![
        format!("#### {}: {}", finding.severity.name(), prose(&finding.message)),
        format!("{}{object} · rule {}", code(&wording::location(finding)), code(&finding.rule)),
    ];
    parts.extend(finding.excerpt.as_ref().map(|excerpt| fenced("yaml", excerpt.trim())));
    parts.extend(finding.diff.as_ref().map(|diff| fenced("diff", &wording::first_lines(diff, 20))));
    parts.push(details(finding).iter().map(|detail| format!("- {detail}")).join("\n"));
    let patch = |fix| format!("**Patch:** {}\n\n{}", prose(&wording::fix(fix)), fenced("diff", &fix.patch));
    parts.extend(finding.fixes.iter().map(patch));
    parts.join("\n\n")
}

fn details(finding: &Finding) -> Vec<String> {
    let place = |span: &crate::rules::Span| format!("{} ({})", code(&wording::span_location(span)), prose(&span.label));
    let labelled = [
        ("See also", finding.related.iter().map(place).join(", ")),
        ("Effect", prose(&finding.consequence)),
        ("Fix", prose(&finding.fix)),
        ("Cases", cases(&finding.cases)),
        ("Reproduce", finding.reproduce.as_deref().map(code).unwrap_or_default()),
    ];
    labelled.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("**{label}:** {text}")).collect()
}

fn list_item(finding: &Finding) -> String {
    let headline = prose(&wording::headline(finding.object.as_deref(), &finding.message));
    let (place, rule) = (code(&wording::location(finding)), code(&finding.rule));
    format!("- **{}** {headline} ({place}, {rule})", finding.severity.name())
}

fn cases(names: &[String]) -> String {
    wording::first_few(&names.iter().map(|name| code(name)).collect_vec(), wording::FEW_CASES)
}

fn changes(page: &mut Page, each: &Upgrade, outcome: &Outcome) {
    page.block(&format!("### {}", prose(&upgrade::title(each))));
    if !each.verdict.is_empty() && !each.is_deployed {
        page.block(&format!("**Verdict:** {}", prose(&each.verdict)));
    }
    if upgrade::is_unchanged(each) {
        page.block("No change in what the chart renders.");
    }
    let (safe, serious): (Vec<_>, Vec<_>) =
        upgrade::judged_changes(each, outcome).into_iter().partition(|judged| judged.change.class == Class::Safe);
    let (serious, safe) = if each.is_deployed { upgrade::told_and_folded(each, outcome) } else { (serious, safe) };
    for alike in serious.chunk_by(|a, b| !each.is_deployed || a.change.section == b.change.section) {
        if each.is_deployed {
            page.block(&format!("**{}**", alike[0].change.section.title()));
        }
        let is_one_entry = |a: &JudgedChange, b: &JudgedChange| {
            let details = change_details(a);
            each.is_deployed && a.change.class == b.change.class && !details.is_empty() && details == change_details(b)
        };
        page.lines(alike.chunk_by(is_one_entry).flat_map(|run| run.chunks(IN_FULL)).map(entry));
    }
    if safe.len() <= 10 && !each.is_deployed {
        page.lines(safe.iter().map(change_item));
    } else {
        page.folded(&counted(safe.len(), "safe change"), |page| page.lines(safe.iter().map(change_item)));
    }
    let fixed = each.fixed.iter().map(|finding| format!("- **fixed** {}", prose(&finding.message)));
    let skipped = each.not_compared.iter().map(|what| format!("- **not compared** {}", prose(what)));
    page.lines(fixed.chain(skipped).chain(upgrade::noise(each).map(|noise| format!("- **noise** {noise}"))));
}

/// Changes with the same details say them once, so that all that an operator has to do fits the first screen.
fn entry(alike: &[JudgedChange]) -> String {
    let [first, _, ..] = alike else { return alike.iter().map(change_item).collect() };
    let headline = format!("{}:", counted(alike.len(), "change"));
    item(first.change.class, &headline, alike.iter().map(change_headline).chain(change_details(first)))
}

fn change_item(judged: &JudgedChange) -> String {
    item(judged.change.class, &change_headline(judged), change_details(judged))
}

fn item(class: Class, headline: &str, below: impl IntoIterator<Item = String>) -> String {
    [format!("- **{}** {headline}", upgrade::class_name(class))].into_iter().chain(below).join("\n  - ")
}

fn change_headline(JudgedChange { change, finding, acknowledged }: &JudgedChange) -> String {
    let headline = prose(&wording::headline(change.object.as_deref(), &change.message));
    match (finding, acknowledged) {
        (Some(finding), None) if finding.severity != Severity::Error => {
            let within = if change.cases.is_empty() { String::new() } else { format!(", in {}", cases(&change.cases)) };
            format!("{headline} ({}{within})", code(&wording::location(finding)))
        }
        _ => headline,
    }
}

fn change_details(JudgedChange { change, finding, acknowledged }: &JudgedChange) -> Vec<String> {
    let is_grave = change.class == Class::Breaking || change.section <= Section::Data;
    match (finding, acknowledged) {
        (_, Some(reason)) => vec![format!("**Acknowledged:** {}", prose(reason))],
        (Some(finding), None) if finding.severity == Severity::Error => {
            let error = format!("**Error** {} at {}", code(&finding.rule), code(&wording::location(finding)));
            [error].into_iter().chain(details(finding)).collect()
        }
        (Some(finding), None) if is_grave && !finding.consequence.is_empty() => {
            vec![format!("**Effect:** {}", prose(&finding.consequence))]
        }
        _ => Vec::new(),
    }
}

fn coverage(page: &mut Page, chart: &ChartCoverage) {
    page.block(&format!("### {}: {}", prose(&chart.chart), wording::branches_reached(chart.branches)));
    let rows = chart.files.iter().filter(|file| file.branches.total > 0).map(|file| {
        let (count, missed) = (file.branches, wording::first_few(&wording::missed_lines(file), 10));
        let percent = wording::percent(count);
        format!("| {} | {}/{} | {percent} | {missed} |", code_cell(&file.file), count.covered, count.total)
    });
    let head = "| Template | Branches | Reached | Not reached at line |\n|---|--:|--:|---|".to_owned();
    page.lines([head].into_iter().chain(rows));
    if !chart.unused_values.is_empty() {
        let values = chart.unused_values.iter().map(|value| code(value)).collect_vec();
        page.block(&format!("Values that no template reads: {}", wording::first_few(&values, 50)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    /// What a reader sees besides text, code, lists and our own headings and emphasis.
    fn active_parts(markdown: &str) -> Vec<String> {
        let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
        let is_ours = |html: &str| ["<details><summary>", "</details>", "<br>"].iter().any(|own| html.starts_with(own));
        let active = events.filter(|event| match event {
            Event::Html(html) | Event::InlineHtml(html) => !is_ours(html),
            Event::Start(tag) => {
                matches!(tag, Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis | Tag::Strikethrough)
            }
            _ => false,
        });
        active.map(|event| format!("{event:?}")).collect()
    }

    #[test]
    fn an_upgrade_reads_as_a_comment() {
        insta::assert_snapshot!(render(&sample::diff()));
    }

    #[test]
    fn markup_in_any_field_stays_text() {
        assert_eq!(active_parts(&render(&sample::with_every_text(sample::MARKUP))), [""; 0]);
    }

    #[test]
    fn no_mix_of_markup_escapes() {
        let pieces = [
            "`", "``", "```", " ", "\n", "\\", "<b>", "[a](b)", "*a*", "_", "~~", "|", "(", ")", "\"", "a", ".", "\t",
            "!",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let text: String = (0..random.usize(1..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(active_parts(&render(&sample::with_every_text(&text))), [""; 0], "{text:?}");
        }
    }

    #[test]
    fn a_huge_report_fits_a_comment_and_says_what_is_missing() {
        let warning = Finding { severity: Severity::Warning, message: "ü ".repeat(5_000), ..sample::env_finding() };
        let findings = [vec![sample::env_finding(); 40], vec![warning; 300]].concat();
        let report = render(&Outcome { findings, ..sample::diff() });
        assert!(report.len() <= 65_536, "{}", report.len());
        assert!(report.contains("40 errors, 300 warnings") && report.contains("did not fit"));
        assert_eq!(report.matches("<details>").count(), report.matches("</details>").count());
    }
}

//! One finding, as a compiler would print it.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{BOLD, coloured_diff, paint, severity_style};
use crate::base::printable::{clipped, one_line, printable};
use crate::report::{Detail, wording};
use crate::rules::{Finding, Severity};

const DIFF_LINES: usize = 8;
const EXCERPT_CHARACTERS: usize = 400;

pub fn in_one_line(finding: &Finding) -> String {
    let kind = format!("{}[{}]", finding.severity.name(), one_line(&finding.rule));
    format!(
        "{}: {}: {}",
        paint(BOLD, one_line(&wording::location(finding))),
        paint(severity_style(finding.severity), kind),
        one_line(&wording::headline(finding.object.as_deref(), &finding.message)),
    )
}

pub fn in_full(finding: &Finding, detail: Detail, with_effect: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let mut group = Group::with_title(level.primary_title(printable(&finding.message)).id(one_line(&finding.rule)));
    let object = finding.object.as_deref().map(one_line);
    let excerpt = finding.excerpt.as_deref().filter(|excerpt| !excerpt.trim().is_empty());
    let mut details = Vec::new();
    if let (Some(file), Some(line), Some(excerpt)) = (&finding.file, finding.line, excerpt) {
        let source = printable(&clipped(excerpt.trim_end(), EXCERPT_CHARACTERS));
        let marker = AnnotationKind::Primary.span(culprit(&source, finding)).label(object);
        group = group.element(Snippet::source(source).path(one_line(file)).line_start(line).annotation(marker));
    } else {
        group = group.element(Origin::path(one_line(&wording::location(finding))));
        details.push(("object", object.filter(|object| !finding.message.contains(object)).unwrap_or_default()));
    }
    for span in &finding.related {
        let source = printable(&clipped(span.excerpt.as_deref().unwrap_or("").trim_end(), EXCERPT_CHARACTERS));
        let marker = AnnotationKind::Context.span(source.len() - source.trim_start().len()..source.len());
        let snippet = Snippet::source(source).path(one_line(&span.file)).line_start(span.line.unwrap_or(1));
        group = match span.line.and(span.excerpt.as_ref()) {
            Some(_) => group.element(snippet.annotation(marker.label(one_line(&span.label)))),
            None => group.element(Level::NOTE.message(one_line(&format!("{}: {}", span.label, span.file)))),
        };
    }
    details.extend([
        ("diff", coloured_diff(finding.diff.as_deref().unwrap_or_default(), detail.limit(DIFF_LINES))),
        ("effect", if with_effect { printable(&finding.consequence) } else { String::new() }),
        ("fix", printable(&finding.fix)),
        ("cases", one_line(&wording::first_few(&finding.cases, detail.limit(wording::FEW_CASES)))),
        ("reproduce", printable(finding.reproduce.as_deref().unwrap_or_default())),
    ]);
    let details = details.into_iter().filter(|(_, text)| !text.is_empty());
    let group = group.elements(details.map(|(label, text)| Level::NOTE.with_name(label).message(text)));
    Renderer::styled().render(&[group])
}

/// The longest name in the message that is also on the line; failing that, the finding's span or the whole line.
fn culprit(source: &str, finding: &Finding) -> Range<usize> {
    let offset = |column: usize| source.char_indices().nth(column.saturating_sub(1)).map_or(source.len(), |(at, _)| at);
    let span = finding.columns.as_ref().map(|columns| offset(columns.start)..offset(columns.end));
    let words = finding.message.split(|c: char| c.is_whitespace() || "\"'`,;".contains(c));
    let names = words
        .filter(|word| word.len() > 3 && (word.contains(['$', '-', '_']) || source.contains(&format!("\"{word}\""))));
    let found = names.filter_map(|name| source.find(name).map(|start| start..start + name.len()));
    found
        .max_by_key(Range::len)
        .or(span.filter(|span| !span.is_empty()))
        .unwrap_or(source.len() - source.trim_start().len()..source.len())
}

//! The slips in white space that could have broken a line: a trimming dash, or the width of an indent.

use std::iter::successors;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::Proposal;
use super::line::Line;

/// The parser stops at the line that no longer fits, and the slip is at it or just above.
const LINES_ABOVE: usize = 3;
/// An action below, and its condition, may have been joined to that line.
const LINES_BELOW: usize = 2;

pub(super) static INDENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(n?indent) (\d+)").expect("a valid pattern"));

fn is_content(line: &Line) -> bool {
    !line.text.trim().is_empty() && !line.text.trim_start().starts_with(['{', '#'])
}

pub(super) fn shifts(line: Line) -> Vec<Proposal> {
    let near = successors(Some(line), |line| line.previous()).take(LINES_ABOVE + 1);
    let near = near.chain(successors(line.next(), |line| line.next()).take(LINES_BELOW));
    near.flat_map(|line| [dashes(line), indents(line)].concat()).collect()
}

fn dashes(line: Line) -> Vec<Proposal> {
    let text = line.text.trim();
    let mut found = Vec::new();
    if text.ends_with("-}}") {
        found.push(Proposal::new(
            "keep the line break after the action",
            vec![line.replace(&text[text.len() - 3..], "}}")],
        ));
    }
    if text.starts_with("{{-") && !text.contains("nindent") && INDENT.is_match(text) {
        let start = &line.text[..line.indent() + 3];
        found.push(Proposal::new("keep the line break before the action", vec![line.replace(start, "{{")]));
    }
    found
}

fn indents(line: Line) -> Vec<Proposal> {
    let Some(above) = successors(line.previous(), |line| line.previous()).find(is_content) else { return Vec::new() };
    // Below the key above it, beside that key, or beside the item that it is in.
    let parents = successors(Some(above), |line| line.previous()).filter(is_content);
    let item = parents
        .take_while(|own| own.indent() > 0)
        .find(|own| own.key_indent() > own.indent() && own.indent() <= above.indent());
    let widths = match above.text.trim_end().ends_with(':') {
        true => vec![above.key_indent() + 2],
        false => [above.key_indent()].into_iter().chain(item.map(Line::indent)).collect(),
    };
    let Some(call) = INDENT.captures(line.text) else {
        let is_printing =
            line.text.trim_start().starts_with("{{") && (line.text.contains("toYaml") || line.text.contains("include"));
        let closing = line.text.trim_end().strip_suffix("}}").map(|rest| rest.trim_end_matches([' ', '-']));
        let Some(pipeline) = closing.filter(|_| is_printing) else { return Vec::new() };
        let opening = &line.text[line.indent()..line.indent() + 2];
        let add = |width: usize| {
            let trim = (!line.text[line.indent()..].starts_with("{{-")).then(|| line.replace(opening, "{{-"));
            let edits =
                trim.into_iter().chain([line.replace(&pipeline[pipeline.len()..], format!(" | nindent {width}"))]);
            Proposal::new(format!("add `nindent {width}`"), edits.collect())
        };
        return widths.into_iter().map(add).collect();
    };
    let (whole, [function, written]) = call.extract();
    let is_alone = line.text.trim_start().starts_with("{{");
    let rewrite = |width: usize| {
        // `indent` adds to the spaces that stand before the action, and to those of its first line alone.
        let is_sound = function == "nindent" || is_alone && line.indent() == 0 && !line.text.starts_with("{{-");
        let function = if is_sound { function } else { "nindent" };
        let opening = &line.text[line.indent()..];
        let trim = (is_alone && !is_sound && !opening.starts_with("{{-")).then(|| line.replace(&opening[..2], "{{-"));
        let edits = trim.into_iter().chain([line.replace(whole, format!("{function} {width}"))]);
        Proposal::new(format!("write `{function} {width}`"), edits.collect())
    };
    written.parse().into_iter().chain(widths).unique().map(rewrite).collect()
}

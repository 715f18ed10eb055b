//! Edits to several lines that belong together: the entries of a map, or an item of a list.

use std::iter::successors;

use itertools::Itertools;
use regex::Captures;

use super::layout::INDENT;
use super::line::Line;
use super::{Proposal, TextEdit};

/// The column at which the line's output starts. None for an action that does not say, such as `if`.
fn column(line: Line) -> Option<usize> {
    match line.text.trim_start().starts_with("{{") {
        true => INDENT.captures(line.text)?[2].parse().ok(),
        false => Some(line.indent()),
    }
}

/// The lines below a key that print its value, up to the first that controls anything.
fn below(key: Line) -> Vec<Line> {
    let lines = successors(key.next(), |line| line.next());
    lines.take_while(|line| column(*line).is_some_and(|column| column > key.key_indent())).collect()
}

fn shifted(line: Line, by: isize) -> String {
    let width = |old: usize| old.saturating_add_signed(by);
    let call = |found: &Captures| format!("{} {}", &found[1], width(found[2].parse().unwrap_or(0)));
    let margin = if line.indent() == 0 { 0 } else { width(line.indent()) };
    format!("{}{}", " ".repeat(margin), INDENT.replace(line.text.trim_start(), call))
}

/// `label` is a line of the selector that is wrong, and `model` opens a sound one.
pub(super) fn select_like(label: Line, model: Line) -> Option<Proposal> {
    let model = model.next().filter(|next| next.has_key("matchLabels")).unwrap_or(model);
    let key = successors(label.previous(), |line| line.previous()).find(|line| line.indent() < label.indent())?;
    let (old, by) = (below(key), key.key_indent().cast_signed() - model.key_indent().cast_signed());
    let new = below(model).into_iter().map(|line| shifted(line, by)).collect_vec();
    let edit = key.insert_below(&new);
    let edit = TextEdit { range: edit.range.start..old.last()?.end(), ..edit };
    (!new.is_empty()).then(|| Proposal::new("select the labels that the chart's other selector does", vec![edit]))
}

/// `line` has one of the two keys, and either of them may be the one to go.
pub(super) fn drop_repeat(line: Line) -> Vec<Proposal> {
    let key = line.text[line.key_indent()..].split(':').next().unwrap_or("");
    let is_twin = |other: &Line| other.key_indent() == line.key_indent() && other.has_key(key);
    let twins = [successors(line.previous(), |own| own.previous()).find(is_twin), Some(line)];
    let dropped = |twin: Line| {
        let (above, last) = (twin.previous()?, below(twin).pop().unwrap_or(twin));
        let edit = TextEdit { file: twin.file, range: above.end()..last.end(), text: String::new() };
        Some(Proposal::new(format!("remove one of the two {key}"), vec![edit]))
    };
    twins.into_iter().flatten().filter(|twin| twin.indent() == twin.key_indent()).filter_map(dropped).collect()
}

/// Moves an item that the template writes out to the column of the item above it.
pub(super) fn align(item: Line) -> Vec<Proposal> {
    let is_item = |line: &Line| line.text.trim_start().starts_with("- ");
    let above = successors(item.previous(), |line| line.previous()).find(is_item).filter(|_| is_item(&item));
    let rest = successors(item.next(), |line| line.next());
    let lines = [item].into_iter().chain(rest.take_while(|line| column(*line).is_some_and(|own| own > item.indent())));
    let aligned = above.map(|above| {
        let by = above.indent().cast_signed() - item.indent().cast_signed();
        Proposal::new(
            "indent the item as the one above it",
            lines.map(|line| line.replace(line.text, shifted(line, by))).collect(),
        )
    });
    aligned.into_iter().collect()
}

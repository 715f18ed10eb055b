//! What `explain` prints.

use anstyle::Style;
use itertools::Itertools;
use serde::Serialize;

use crate::base::printable::{clipped, one_line, printable};
use crate::rules::{ExplainedLine, ValueSource};

/// A longer line pushes its own notes to the right, and not those of all others.
const WIDEST_COLUMN: usize = 70;
const LONGEST_LINE: usize = 400;

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub version: u32,
    pub command: &'static str,
    pub chart: String,
    pub object: String,
    pub reproduce: String,
    pub lines: Vec<ExplainedLine>,
}

/// The name of the file is enough beside a line, as the report names the chart.
fn short_place(file: &str, line: Option<usize>) -> String {
    let inside = file.rsplit_once("templates/").map_or(file.rsplit('/').next().unwrap_or(file), |(_, inside)| inside);
    line.map_or_else(|| inside.to_owned(), |line| format!("{inside}:{line}"))
}

pub(super) fn template_of(line: &ExplainedLine) -> String {
    line.file.as_ref().map(|file| short_place(file, line.line)).unwrap_or_default()
}

pub(super) fn values_of(line: &ExplainedLine) -> String {
    let value = |source: &ValueSource| {
        let place = source.file.as_ref().map_or_else(|| source.layer.clone(), |file| short_place(file, source.line));
        format!("{} ({place})", source.key)
    };
    line.values.iter().map(value).chain(line.built_ins.iter().map(|name| format!(".{name}"))).join(", ")
}

impl Explanation {
    pub fn text(&self) -> String {
        let dim = Style::new().dimmed();
        let texts = self.lines.iter().map(|line| printable(&clipped(line.text.trim_end(), LONGEST_LINE))).collect_vec();
        let width =
            texts.iter().map(|text| text.chars().count()).filter(|width| *width <= WIDEST_COLUMN).max().unwrap_or(0);
        let place_width = self.lines.iter().map(|line| template_of(line).chars().count()).max().unwrap_or(0);
        let row = |(line, text): (&ExplainedLine, &String)| {
            let notes = printable(&format!("# {:place_width$}  {}", template_of(line), one_line(&values_of(line))));
            if line.file.is_none() {
                format!("{text}\n")
            } else {
                format!("{text:width$}  {dim}{}{dim:#}\n", notes.trim_end())
            }
        };
        let rows: String = self.lines.iter().zip(&texts).map(row).collect();
        format!("{dim}# {}: {}{dim:#}\n{rows}", one_line(&self.object), one_line(&self.reproduce))
    }
}

//! Printed text in pieces, each with its origin.

use std::ops::Range;

use similar::{Algorithm, DiffOp};

use super::{Flow, Origin};

#[derive(Debug, Clone, Default)]
pub struct Text {
    pub text: String,
    /// In order, and without gaps. A value that printed nothing has an empty one.
    pieces: Vec<(Range<usize>, Origin)>,
}

fn visible_bytes(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace())
}

impl Text {
    pub(super) fn push(&mut self, text: &str, origin: Origin) {
        self.pieces.push((self.text.len()..self.text.len() + text.len(), origin));
        self.text.push_str(text);
    }

    pub(super) fn append(&mut self, other: Self) {
        for (range, origin) in other.pieces {
            self.push(&other.text[range], origin);
        }
    }

    /// The pieces that overlap the range, and the empty ones at its ends, each cut to the range.
    pub fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = (&str, &Origin)> {
        self.overlapping(range).map(|(own, origin)| (&self.text[own], origin))
    }

    fn overlapping(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &Origin)> {
        let Range { start, end } = range;
        let from_first = &self.pieces[self.pieces.partition_point(|(own, _)| own.end < start)..];
        let near = from_first.iter().take_while(move |(own, _)| own.start <= end);
        let inside = near.filter(move |(own, _)| own.is_empty() || own.start < end && own.end > start);
        inside.map(move |(own, origin)| (own.start.max(start)..own.end.min(end), origin))
    }

    pub fn flow(&self, range: Range<usize>) -> Flow {
        let mut flow = Flow::default();
        self.pieces(range).for_each(|(_, origin)| flow.absorb(&origin.flow));
        flow
    }

    /// For literal text, its span starts at this very byte.
    pub fn origin_at(&self, offset: usize) -> Option<Origin> {
        let (range, origin) = self.pieces.get(self.pieces.partition_point(|(own, _)| own.end <= offset))?;
        let mut origin = origin.clone();
        if origin.is_literal {
            // Indenting changes only the white space before a line, so the ends of the two still agree.
            origin.span.start = origin.span.end.saturating_sub(range.end - offset).max(origin.span.start);
        }
        Some(origin)
    }

    /// The origins of `printed`, which functions such as `nindent`, `replace` or `tpl` made of this text.
    /// What cannot be matched with it has the origin `action`.
    pub(super) fn reshaped(&self, printed: &str, action: &Origin) -> Self {
        let mut result = Self::default();
        if self.text == printed {
            return self.clone();
        } else if visible_bytes(&self.text).eq(visible_bytes(printed)) {
            self.reindent(0..self.text.len(), printed, action, &mut result);
            return result;
        }
        let (old, new) = (line_starts(&self.text), line_starts(printed));
        let (old_lines, new_lines) = (trimmed_lines(&self.text), trimmed_lines(printed));
        for change in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
            let (from, to) = (change.old_range(), change.new_range());
            let (input, output) = (old[from.start]..old[from.end], &printed[new[to.start]..new[to.end]]);
            if matches!(change, DiffOp::Equal { .. }) {
                self.reindent(input, output, action, &mut result);
            } else {
                let mut origin = action.clone();
                origin.flow.absorb(&self.flow(if input.is_empty() { 0..self.text.len() } else { input }));
                result.push(output, origin);
            }
        }
        result
    }

    /// `printed` differs from the range only in white space.
    fn reindent(&self, range: Range<usize>, printed: &str, action: &Origin, result: &mut Self) {
        let mut rest = printed;
        let mut take = |input: &str| {
            let mut visible = rest.bytes().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace());
            let length = match visible_bytes(input).count() {
                0 => 0,
                count => visible.nth(count - 1).map_or(rest.len(), |(last, _)| last + 1),
            };
            let (taken, left) = rest.split_at_checked(length).unwrap_or((rest, ""));
            rest = left;
            taken
        };
        for (own, origin) in self.overlapping(range) {
            if !origin.is_literal {
                result.push(take(&self.text[own]), origin.clone());
                continue;
            }
            // Each line becomes a piece that ends where it does in the template.
            let mut start = own.start;
            for line in self.text[own].split_inclusive('\n') {
                let content = line.trim_ascii();
                let first = start + line.len() - line.trim_ascii_start().len();
                if let Some(mut origin) = self.origin_at(first).filter(|_| !content.is_empty()) {
                    origin.span.end = origin.span.start + content.len();
                    result.push(take(line), origin);
                }
                start += line.len();
            }
        }
        if !rest.is_empty() {
            result.push(rest, Origin { flow: Flow::default(), ..action.clone() });
        }
    }
}

fn trimmed_lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').map(str::trim_ascii).collect()
}

/// With the end of the text as the last.
fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

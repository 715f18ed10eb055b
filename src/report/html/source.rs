//! A template's lines, each marked by whether the matrix reached it.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::report::FileCoverage;

pub struct Line<'a> {
    pub text: &'a str,
    /// `reached`, `missed`, `partial`, or `plain` outside any branch.
    pub state: &'static str,
    /// For a line on which a branch begins, the case that reached it.
    pub reached_by: Option<&'a str>,
}

pub fn annotated(file: &FileCoverage) -> Vec<Line<'_>> {
    let mut lines = file.source.lines().map(|text| Line { text, state: "plain", reached_by: None }).collect_vec();
    // Outer branches first, so that the innermost decides. The last line is the `end` or the next branch's `else`.
    for branch in file.details.iter().sorted_by_key(|branch| (branch.line, Reverse(branch.end_line))) {
        let length = branch.end_line.saturating_sub(branch.line);
        let state = match branch.reached_by {
            Some(_) => "reached",
            None if length == 0 => "partial",
            None => "missed",
        };
        let body = lines.iter_mut().skip(branch.line.saturating_sub(1)).take(length.max(1));
        for (offset, line) in body.enumerate() {
            if length > 0 || !["missed", "partial"].contains(&line.state) {
                line.state = state;
            }
            if offset == 0 {
                line.reached_by = line.reached_by.or(branch.reached_by.as_deref());
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use crate::report::sample;

    #[test]
    fn the_innermost_branch_decides() {
        let outcome = sample::coverage();
        let states: Vec<_> = super::annotated(&outcome.coverage[0].files[0]).iter().map(|line| line.state).collect();
        assert_eq!(states, ["reached", "reached", "missed", "missed", "reached", "plain", "plain"]);
    }
}

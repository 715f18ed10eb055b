//! `chartgate-ignore RULE: reason`, in a comment on a finding's line or above it.

use itertools::Itertools;

use super::unused;
use crate::chart::Chart;
use crate::rules::{Finding, Occurrence};

const MARK: &str = "chartgate-ignore ";

pub struct Comment {
    file: String,
    line: usize,
    /// The first line below it that is not another such comment.
    next_line: usize,
    rule: String,
    reason: String,
    is_used: bool,
    /// It is in an archive, or in a subchart that other values may need it in.
    is_foreign: bool,
}

pub fn of(root: &Chart) -> Vec<Comment> {
    let mut comments = Vec::new();
    for (path, bytes) in root.files.iter().filter(|(path, _)| path.starts_with("templates/") || *path == "values.yaml")
    {
        let text = String::from_utf8_lossy(bytes);
        for (start, _) in text.match_indices(MARK) {
            let rest = text[start + MARK.len()..].lines().next().unwrap_or("");
            let rest = rest.split("*/").next().unwrap_or(rest).trim();
            let (rule, reason) = rest.split_once([':', ' ']).unwrap_or((rest, ""));
            let line = 1 + text[..start].matches('\n').count();
            comments.push(Comment {
                file: root.shown_file(path),
                line,
                next_line: line + text[start..].lines().take_while(|line| line.contains(MARK)).count(),
                rule: rule.to_owned(),
                reason: reason.trim().to_owned(),
                is_used: false,
                is_foreign: root.is_packed,
            });
        }
    }
    comments.extend(root.subcharts.iter().flat_map(of).map(|comment| Comment { is_foreign: true, ..comment }));
    comments
}

/// For each occurrence of the finding, the reason of the comment that accepts it.
pub fn reasons(comments: &mut [Comment], finding: &Finding) -> Vec<Option<String>> {
    let occurrences = finding.each_occurrence();
    let mut reasons = vec![None; occurrences.len()];
    for comment in comments.iter_mut().filter(|comment| comment.rule == finding.rule && !comment.reason.is_empty()) {
        for position in comment.accepted(finding, &occurrences) {
            comment.is_used = true;
            reasons[position] = Some(comment.reason.clone());
        }
    }
    reasons
}

impl Comment {
    /// The positions of the occurrences at its line. If there is none, the nearest object's that have no line.
    fn accepted(&self, finding: &Finding, occurrences: &[Occurrence]) -> Vec<usize> {
        let having = |is_wanted: &dyn Fn(Option<usize>) -> bool| -> Vec<usize> {
            let is_at = |(file, line): (&String, Option<usize>)| *file == self.file && is_wanted(line);
            occurrences.iter().positions(|each| each.places(finding).into_iter().any(is_at)).collect()
        };
        let at_line = having(&|line| line.is_some_and(|line| (self.line..=self.next_line).contains(&line)));
        let mut without_line = having(&|line| line.is_none());
        let nearness = |position: &usize| {
            let occurrence = &occurrences[*position];
            match occurrence.kind_line {
                // `apiVersion` usually stands between a comment and the `kind` below it.
                Some(line) if line <= self.next_line + 1 => (0, self.next_line + 1 - line),
                Some(line) => (1, line),
                None => (2, *position),
            }
        };
        let nearest = without_line.iter().map(nearness).min();
        without_line.retain(|position| at_line.is_empty() && Some(nearness(position)) == nearest);
        [at_line, without_line].concat()
    }

    pub fn as_unused(&self, chart: &str, is_whole_lint: bool) -> Option<Finding> {
        let message = if self.is_used || self.is_foreign {
            return None;
        } else if self.reason.is_empty() {
            format!("this comment suppresses nothing without a reason: write `{MARK}{}: why`", self.rule)
        } else if is_whole_lint && unused::is_lint_rule(&self.rule) {
            format!("this comment suppresses no finding of {}", self.rule)
        } else {
            return None;
        };
        Some(unused::finding(chart, Some(self.file.clone()), Some(self.line), message))
    }
}

//! `chartgate-ignore RULE: reason`, in a comment on a finding's line or above it.

use super::unused;
use crate::chart::Chart;
use crate::rules::Finding;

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

impl Comment {
    /// The reason, if it suppresses the finding. Where the finding has no line, it may be anywhere in the file.
    pub fn claim(&mut self, finding: &Finding) -> Option<String> {
        let is_near = finding.line.is_none_or(|line| (self.line..=self.next_line).contains(&line));
        let applies = is_near
            && finding.rule == self.rule
            && finding.file.as_ref() == Some(&self.file)
            && !self.reason.is_empty();
        self.is_used |= applies;
        applies.then(|| self.reason.clone())
    }

    pub fn as_unused(&self, chart: &str, is_whole: bool, command: &str) -> Option<Finding> {
        let message = if self.is_used || self.is_foreign {
            return None;
        } else if self.reason.is_empty() {
            format!("this comment suppresses nothing without a reason: write `{MARK}{}: why`", self.rule)
        } else if is_whole && unused::is_run_by(&self.rule, command) {
            format!("this comment suppresses no finding of {}", self.rule)
        } else {
            return None;
        };
        Some(unused::finding(chart, Some(self.file.clone()), Some(self.line), message))
    }
}

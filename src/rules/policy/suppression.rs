//! An entry under `suppress` in the config.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::pattern::matcher;
use crate::rules::{Finding, Occurrence};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suppression {
    pub rule: String,
    /// `Kind/name`, or the file of a finding that has no object; `*` matches any text.
    pub object: String,
    /// Only findings whose message contains this.
    pub message: Option<String>,
    /// Why the finding is acceptable.
    pub reason: String,
    #[serde(skip)]
    pub line: Option<usize>,
}

impl Suppression {
    pub(super) fn covers(&self, finding: &Finding, occurrence: &Occurrence) -> bool {
        if self.rule != finding.rule {
            return false;
        }
        let files = occurrence.places(finding).into_iter().map(|(file, _)| file).chain(&occurrence.file);
        let mut names = occurrence.object.iter().chain(&occurrence.other_names).chain(files);
        let has_text = |text: &String| occurrence.reports(finding).any(|report| report.message.contains(text));
        let pattern = matcher([&self.object]);
        self.message.as_ref().is_none_or(has_text) && (self.object == "*" || names.any(|name| pattern.is_match(name)))
    }

    /// It covers some object of the finding.
    pub fn matches(&self, finding: &Finding) -> bool {
        self.rule == finding.rule && finding.each_occurrence().iter().any(|each| self.covers(finding, each))
    }
}

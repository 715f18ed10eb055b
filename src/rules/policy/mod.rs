//! Applies severities, suppressions and the baseline.

mod comments;
mod unused;

use crate::app::config::{BASELINE_FILE, Baseline, Settings, Suppression, matcher};
use crate::chart::Chart;
use crate::report::Outcome;
use crate::rules::{Finding, Suppressed};
pub use unused::{join_shards, report_unused, unused_sections};

pub struct Policy<'a> {
    pub settings: &'a Settings,
    pub baseline: &'a Baseline,
    pub chart: &'a Chart,
}

fn matches(suppression: &Suppression, finding: &Finding) -> bool {
    let names = |name: &String| matcher([&suppression.object]).is_match(name);
    suppression.rule == finding.rule
        && suppression.message.as_ref().is_none_or(|text| finding.message.contains(text))
        && (suppression.object == "*" || finding.object.iter().chain(&finding.file).any(names))
}

impl Policy<'_> {
    /// `is_whole` says that the whole matrix was judged, so a comment that suppresses nothing is stale.
    pub fn apply(&self, findings: Vec<Finding>, is_whole: bool, outcome: &mut Outcome) {
        let mut comments = comments::of(self.chart);
        for mut finding in findings {
            let in_template = comments.iter_mut().filter_map(|comment| comment.claim(&finding)).last();
            let in_config = self.settings.suppress.iter().find(|suppression| matches(suppression, &finding));
            let reason = in_config.map(|suppression| suppression.reason.clone()).or(in_template);
            let Some(severity) = self.severity(&finding) else { continue };
            finding.severity = severity;
            match reason.or_else(|| self.baseline.covers(&finding).then(|| format!("recorded in {BASELINE_FILE}"))) {
                Some(reason) => outcome.suppressed.push(Suppressed { finding, reason }),
                None => outcome.findings.push(finding),
            }
        }
        let stale =
            comments.iter().filter_map(|comment| comment.as_unused(&self.chart.name, is_whole, &outcome.command));
        let stale: Vec<Finding> =
            stale.filter_map(|finding| Some(Finding { severity: self.severity(&finding)?, ..finding })).collect();
        outcome.findings.extend(stale);
    }

    /// None if the rule is off.
    fn severity(&self, finding: &Finding) -> Option<crate::rules::Severity> {
        self.settings.severity.get(&finding.rule).map_or(Some(finding.severity), |level| level.severity())
    }
}

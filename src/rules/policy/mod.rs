//! Decides which findings count: severities, suppressions, ignore comments and the baseline.

mod baseline;
mod comments;
mod level;
mod suppression;
pub mod unused;

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::chart::Chart;
use crate::rules::{Finding, Occurrence, Severity, Suppressed};
pub use baseline::{BASELINE_FILE, Baseline, Unchecked};
use comments::Comment;
pub use level::{Level, severity_under};
pub use suppression::Suppression;

/// The rule set from which a suppression or a comment accepts only the object that it is about.
const PER_OBJECT_SINCE: u32 = 2;

pub struct Policy<'a> {
    pub levels: &'a BTreeMap<String, Level>,
    pub suppressions: &'a [Suppression],
    pub baseline: &'a Baseline,
    pub rule_set: Option<u32>,
    pub chart: &'a Chart,
    /// Every case and every rule of `lint` was judged, so a comment that suppresses nothing is stale.
    pub is_whole_lint: bool,
}

#[derive(Default)]
pub struct Verdicts {
    pub open: Vec<Finding>,
    pub suppressed: Vec<Suppressed>,
    pub notes: Vec<String>,
}

impl Policy<'_> {
    pub fn apply(&self, findings: Vec<Finding>) -> Verdicts {
        let (mut verdicts, mut comments) = (Verdicts::default(), comments::of(self.chart));
        let baseline = self.baseline.by_fingerprint();
        for finding in findings {
            self.judge(finding, &mut comments, &baseline, &mut verdicts);
        }
        let stale = comments.iter().filter_map(|comment| comment.as_unused(&self.chart.name, self.is_whole_lint));
        verdicts.open.extend(stale.filter_map(|finding| self.with_level(finding)));
        verdicts
    }

    /// Each object that shows the finding is accepted or not by itself, so the finding may split in two.
    fn judge(&self, finding: Finding, comments: &mut [Comment], baseline: &baseline::Index, verdicts: &mut Verdicts) {
        let in_templates = comments::reasons(comments, &finding);
        let Some(finding) = self.with_level(finding) else { return };
        let occurrences = finding.each_occurrence();
        let in_config = |occurrence: &Occurrence| {
            let suppression = self.suppressions.iter().find(|suppression| suppression.covers(&finding, occurrence));
            suppression.map(|suppression| suppression.reason.clone())
        };
        let mut reasons = (occurrences.iter().zip(in_templates))
            .map(|(occurrence, in_template)| in_config(occurrence).or(in_template))
            .collect_vec();
        let was_accepted_whole = self.rule_set.is_some_and(|pinned| pinned < PER_OBJECT_SINCE)
            && occurrences.iter().zip(&reasons).any(|(each, reason)| reason.is_some() && each.leads(&finding));
        let recorded = baseline.coverage(&finding, &occurrences);
        for (reason, _) in reasons.iter_mut().zip(recorded.is_covered).filter(|(_, is_covered)| *is_covered) {
            reason.get_or_insert_with(|| format!("recorded in {BASELINE_FILE}"));
        }
        verdicts.notes.extend(recorded.note);

        let by_reason = reasons.into_iter().zip(occurrences.iter().cloned()).into_group_map();
        let is_split = by_reason.len() > 1;
        for (reason, occurrences) in by_reason.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let part = if is_split { finding.narrowed_to(occurrences) } else { finding.clone() };
            match reason {
                Some(reason) => verdicts.suppressed.push(Suppressed { finding: part, reason }),
                None if was_accepted_whole => {
                    verdicts.open.push(Finding { severity: part.severity.max(Severity::Warning), ..part })
                }
                None => verdicts.open.push(part),
            }
        }
    }

    /// None if the rule is off.
    fn with_level(&self, mut finding: Finding) -> Option<Finding> {
        let alone = finding.occurrences.iter_mut().filter_map(|occurrence| occurrence.alone.as_mut());
        for severity in alone.map(|alone| &mut alone.severity).chain([&mut finding.severity]) {
            *severity = severity_under(self.levels, &finding.rule, *severity)?;
        }
        Some(finding)
    }
}

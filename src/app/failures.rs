//! Decides which failed renders are the chart's fault.

use super::Subject;
use crate::render::{CaseKind, FailureKind, Render};
use crate::rules::source::{expected_failure, render_failure};
use crate::rules::{Fault, Rule};

impl Subject<'_> {
    pub(super) fn failure_fault(&self, render: &Render, renders: &[Render]) -> Option<(&'static Rule, Fault)> {
        let failure = render.result.as_ref().err();
        if failure.is_some_and(|failure| failure.kind == FailureKind::Aborted) {
            return None;
        }
        if let Some(expected) = &render.case.must_fail {
            return Some((&expected_failure::RULE, expected_failure::check(&render.case.name, expected, failure)?));
        }
        let failure = failure?;
        let is_fault = match render.case.kind {
            CaseKind::Defaults => !self.may_skip(render, renders),
            CaseKind::Declared => true,
            CaseKind::Derived => !failure.is_charts_answer(),
            CaseKind::Guessed => false,
        };
        is_fault.then(|| (&render_failure::RULE, render_failure::fault(failure, &self.chart.name)))
    }
}

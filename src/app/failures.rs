//! Decides which failed renders are the chart's fault.

use super::LoadedChart;
use crate::render::{CaseKind, FailureKind, Render};
use crate::rules::source::{expected_failure, render_failure};
use crate::rules::{Fault, Rule};

/// Defaults that stop at a `required` are the chart's way to ask for values, unless the user has just given some.
pub(super) fn may_skip(loaded: &LoadedChart, render: &Render, renders: &[Render]) -> bool {
    let has_other = || renders.iter().any(|other| other.case.kind == CaseKind::Declared && other.result.is_ok());
    render.case.kind == CaseKind::Defaults
        && render.result.as_ref().is_err_and(|failure| failure.is_charts_answer())
        && (loaded.context.options.values.is_empty() || has_other())
}

pub(super) fn failure_fault(
    loaded: &LoadedChart,
    render: &Render,
    renders: &[Render],
) -> Option<(&'static Rule, Fault)> {
    let failure = render.result.as_ref().err();
    if failure.is_some_and(|failure| failure.kind == FailureKind::Aborted) {
        return None;
    }
    if let Some(expected) = &render.case.must_fail {
        return Some((&expected_failure::RULE, expected_failure::check(&render.case.name, expected, failure)?));
    }
    let failure = failure?;
    let is_fault = match render.case.kind {
        CaseKind::Defaults => !may_skip(loaded, render, renders),
        CaseKind::Declared => true,
        CaseKind::Derived => !failure.is_charts_answer(),
        CaseKind::Guessed => false,
    };
    is_fault.then(|| (&render_failure::RULE, render_failure::fault(failure, &loaded.chart.name)))
}

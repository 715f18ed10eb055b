//! Renders a chart's whole matrix.

use itertools::Itertools;

use super::Subject;
use crate::error::{Error, Result};
use crate::model::{Origin, Outcome};
use crate::release::Render;

pub struct Survey {
    /// The declared cases, then the derived ones.
    pub renders: Vec<Render>,
    /// How many pairs of values and namespace were rendered.
    pub cases: usize,
    pub notes: Vec<String>,
}

impl Survey {
    pub fn record(&self, outcome: &mut Outcome) {
        outcome.cases += self.cases;
        outcome.notes.extend(self.notes.iter().cloned());
    }
}

impl Subject<'_> {
    /// An error if there is nothing to judge, because the chart needs values that nobody gave.
    pub fn survey(&self) -> Result<Survey> {
        let renders = self.render(&self.declared_cases()?)?;
        let cases = renders.iter().unique_by(|render| (&render.case.name, &render.case.placement.namespace)).count();
        let mut survey = Survey { renders, cases, notes: Vec::new() };
        self.explain_skipped_defaults(&mut survey)?;
        Ok(survey)
    }

    /// Defaults that stop at a `required` are the chart's way to ask for values, unless the user has just given some.
    pub(super) fn may_skip(&self, render: &Render, renders: &[Render]) -> bool {
        let has_other = || renders.iter().any(|other| other.case.origin == Origin::Declared && other.result.is_ok());
        render.case.origin == Origin::Defaults
            && render.result.as_ref().is_err_and(|failure| failure.is_charts_answer())
            && (self.context.options.values.is_empty() || has_other())
    }

    fn explain_skipped_defaults(&self, survey: &mut Survey) -> Result<()> {
        let skipped = |render: &&Render| self.may_skip(render, &survey.renders);
        let Some(Err(failure)) = survey.renders.iter().find(skipped).map(|render| &render.result) else {
            return Ok(());
        };
        let place = self.place(failure.template.as_deref().unwrap_or(""), failure.line);
        let place = match (place.file, place.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (file, _) => file.unwrap_or_else(|| self.chart.shown.clone()),
        };
        let message = self.redact(&failure.message);
        if survey.renders.iter().all(|render| {
            skipped(&render)
                || (render.result.is_err() && (render.case.is_derived() || render.case.must_fail.is_some()))
        }) {
            return Err(Error::new(format!(
                "{place}: the chart needs values before it renders: {message}\n  Supply them with --set or -f, in {}, \
                 or under `values` in chartgate.yaml",
                self.chart.shown_file("ci/NAME-values.yaml")
            )));
        }
        survey.notes.push(format!("{place}: the bare defaults were skipped, as the chart asks for values: {message}"));
        Ok(())
    }
}

//! Renders a chart's whole matrix.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Rendering;
use crate::app::failures;
use crate::base::error::{Error, Result};
use crate::explore;
use crate::render::{Case, CaseKind, OTHER_NAMESPACE, Render};
use crate::report::Outcome;

#[derive(Default)]
pub struct Matrix {
    /// The declared cases, then the derived ones.
    pub renders: Vec<Render>,
    /// How many pairs of values and namespace were rendered.
    pub cases: usize,
    pub notes: Vec<String>,
    /// For each branch that was reached, the first of `renders` to do so. Empty unless they were traced.
    pub reached_by: BTreeMap<usize, usize>,
}

impl Matrix {
    pub fn record(&self, outcome: &mut Outcome) {
        outcome.cases += self.cases;
        outcome.notes.extend(self.notes.iter().cloned());
    }
}

impl Rendering<'_> {
    /// An error if there is nothing to judge, because the chart needs values that nobody gave.
    pub fn render_matrix(&self) -> Result<Matrix> {
        if self.loaded.settings.explore != Some(false) {
            return self.render_traced_matrix();
        }
        self.finish(Matrix { renders: self.render(&self.loaded.cases)?, ..Matrix::default() })
    }

    /// Also sees which branches the cases reach.
    pub fn render_traced_matrix(&self) -> Result<Matrix> {
        let renderer = self.renderer()?;
        let (declared, trusted_batch) = (self.loaded.cases.clone(), renderer.trusts_batch());
        let (mut matrix, mut traced) = (Matrix::default(), 0);
        if let Some(cause) = self.loaded.context.helm.too_old_to_batch() {
            matrix
                .notes
                .push(format!("{cause}: each case is rendered alone, which is slow, and other cases are derived"));
        }
        let mut trace = |cases: &[Case]| {
            let results = renderer.trace(cases)?;
            for (position, (render, reached)) in (traced..).zip(&results) {
                self.observe(std::slice::from_ref(render))?;
                for branch in reached {
                    matrix.reached_by.entry(*branch).or_insert(position);
                }
            }
            traced += cases.len();
            renderer.stop_watching(matrix.reached_by.keys().copied());
            Ok(results)
        };
        let (mut renders, reached): (Vec<Render>, Vec<Vec<usize>>) = trace(&declared)?.into_iter().unzip();
        // Only now, so that the branches of the defaults are no longer logged.
        renderer.render_ahead(&self.last_run.rendered)?;
        // Away from `default`, a namespace that does not follow the release stands out.
        let start = |is_wanted: fn(&&Render) -> bool| {
            renders.iter().filter(is_wanted).min_by_key(|render| {
                (render.case.placement.namespace != OTHER_NAMESPACE, render.case.placement.namespace == "default")
            })
        };
        // Where no values that we make up satisfy the chart, those of a declared case do.
        let starts = [
            start(|render| render.case.kind == CaseKind::Defaults).cloned(),
            start(|render| render.case.kind == CaseKind::Declared && render.result.is_ok()).cloned(),
        ];
        for start in starts.iter().flatten().filter(|_| self.loaded.settings.explore != Some(false)) {
            let budget = self.loaded.settings.budget.unwrap_or(explore::DEFAULT_BUDGET);
            let reached = reached.iter().flatten().copied().collect();
            let exploration = explore::explore(self.loaded.sources(), start, reached, budget, &mut trace)?;
            if exploration.left_out > 0 {
                let (chart, count) = (&self.loaded.chart.shown, exploration.left_out);
                matrix.notes.push(format!("{chart}: {count} derived cases, the combinations of most values, were left out; raise `budget` or --budget from {budget} to try them"));
            }
            let has_rendered = exploration.renders.iter().chain([start]).any(|render| render.result.is_ok());
            renders.extend(exploration.renders);
            if has_rendered {
                break;
            }
        }
        renderer.finish_spot_checks();
        if trusted_batch && !renderer.trusts_batch() {
            renderer.watch_all();
            return self.render_traced_matrix();
        }
        self.finish(Matrix { renders, ..matrix })
    }

    fn finish(&self, mut matrix: Matrix) -> Result<Matrix> {
        matrix.cases =
            matrix.renders.iter().unique_by(|render| (&render.case.name, &render.case.placement.namespace)).count();
        self.explain_skipped_defaults(&mut matrix)?;
        Ok(matrix)
    }

    fn explain_skipped_defaults(&self, matrix: &mut Matrix) -> Result<()> {
        let skipped = |render: &&Render| failures::may_skip(self.loaded, render, &matrix.renders);
        let Some(Err(failure)) = matrix.renders.iter().find(skipped).map(|render| &render.result) else {
            return Ok(());
        };
        let place = self.loaded.place(failure.template.as_deref().unwrap_or(""), failure.line);
        let place = match (place.file, place.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (file, _) => file.unwrap_or_else(|| self.loaded.chart.shown.clone()),
        };
        let message = self.secrets.redact(&failure.message);
        if matrix.renders.iter().all(|render| {
            skipped(&render)
                || (render.result.is_err() && (render.case.is_derived() || render.case.must_fail.is_some()))
        }) {
            return Err(Error::new(format!(
                "{place}: the chart needs values before it renders: {message}\n  Supply them with --set or -f, in {}, \
                 or under `values` in chartgate.yaml",
                self.loaded.chart.shown_file("ci/NAME-values.yaml")
            )));
        }
        matrix.notes.push(format!("{place}: the bare defaults were skipped, as the chart asks for values: {message}"));
        Ok(())
    }
}

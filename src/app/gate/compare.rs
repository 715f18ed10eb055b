//! Sets each case of a chart beside what its snapshot holds for it.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::app::Rendering;
use crate::app::failures;
use crate::base::error::Result;
use crate::contract::change::{self, Change};
use crate::contract::snapshot::{Cell, Snapshot};
use crate::contract::{Contract, Contracts};
use crate::render::{Case, CaseKind, FailureKind, Render};
use crate::report::Outcome;
use crate::rules::changes::causes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Rendered,
    /// It is the chart's answer to these values, or they no longer fit it.
    Refused,
    /// It did not render, and a finding or an error says so. Its stored facts stand.
    Failed,
    /// The config or `ci/` no longer has its values.
    Undeclared,
    /// A stored derived case, in a run without exploration.
    Skipped,
}

pub struct Compared<'a> {
    pub cell: Cell,
    pub state: State,
    pub render: Option<Cow<'a, Render>>,
    /// This run declares or derives it.
    pub is_current: bool,
    /// The snapshot speaks for it. Otherwise `old` is only what the stored cases imply.
    pub is_stored: bool,
    pub old: Contract,
    pub new: Contract,
    /// Each with its cause.
    pub changes: Vec<(Change, String)>,
}

pub struct Comparison<'a> {
    pub rendering: &'a Rendering<'a>,
    pub snapshot: Option<&'a Snapshot>,
    /// Declared cases first.
    pub cases: Vec<Compared<'a>>,
}

impl<'a> Comparison<'a> {
    /// Today's derived cases are left out unless they are stored, so that deriving others never fails the gate.
    pub fn of_stored_cases(rendering: &'a Rendering, matrix: &'a [Render], snapshot: &'a Snapshot) -> Result<Self> {
        Self::of(rendering, matrix, Some(snapshot), |case| case.is_stored || case.cell.overrides.is_empty())
    }

    pub fn of_all_cases(
        rendering: &'a Rendering,
        matrix: &'a [Render],
        snapshot: Option<&'a Snapshot>,
    ) -> Result<Self> {
        Self::of(rendering, matrix, snapshot, |_| true)
    }

    fn of(
        rendering: &'a Rendering,
        matrix: &'a [Render],
        snapshot: Option<&'a Snapshot>,
        is_wanted: fn(&Compared) -> bool,
    ) -> Result<Self> {
        let stored: Vec<&Cell> = snapshot.iter().flat_map(|snapshot| snapshot.cells()).collect();
        let mut cases = current_cases(rendering, matrix, &stored);
        cases.retain(is_wanted);
        let replayed = replay(rendering, &cases, &stored)?;
        cases.extend(replayed);

        let renderer = rendering.renderer()?;
        let mut old = snapshot.map(Snapshot::contracts);
        let mut new =
            Contracts::new(rendering.loaded.versions.iter().map(String::as_str), &rendering.loaded.chart.defaults);
        for case in &mut cases {
            case.old = old.as_mut().map(|old| old.of(&case.cell)).unwrap_or_default();
            let stored_form = case.render.as_deref().map(|render| renderer.as_stored(render));
            let Some(release) = stored_form.as_deref().and_then(|render| rendering.loaded.release(render)) else {
                continue;
            };
            case.new = new.of(&release);
            if snapshot.is_some() {
                case.old = crate::contract::realigned(&case.old, &case.new, &rendering.secrets.redactor());
                let changes = change::between(&case.old, &case.new);
                let causes = causes(&changes);
                case.changes = changes.into_iter().zip(causes).collect();
            }
        }
        Ok(Self { rendering, snapshot, cases })
    }

    /// Adds the replayed cases, and what could not be compared.
    pub fn record(&self, outcome: &mut Outcome) {
        let chart = &self.rendering.loaded.chart.shown;
        outcome.cases += self.cases.iter().filter(|case| !case.is_current && case.render.is_some()).count();
        let skipped = self.cases.iter().filter(|case| case.state == State::Skipped).count();
        if skipped > 0 {
            outcome
                .notes
                .push(format!("{chart}: exploration is off, so {skipped} stored derived cases were not compared"));
        }
        for case in self.cases.iter().filter(|case| case.is_stored && !case.cell.overrides.is_empty()) {
            if case.render.as_deref().is_some_and(is_aborted) {
                outcome
                    .errors
                    .push(format!("{chart}: helm gave no answer for the stored case {}", case.cell.case_name()));
            }
        }
    }
}

impl<'a> Compared<'a> {
    fn new(cell: Cell, state: State, render: Option<Cow<'a, Render>>) -> Self {
        let (old, new, changes) = Default::default();
        Self { cell, state, render, is_current: false, is_stored: true, old, new, changes }
    }
}

fn is_aborted(render: &Render) -> bool {
    render.result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Aborted)
}

fn state_of(render: &Render, is_reported: bool) -> State {
    match render.result {
        Ok(_) => State::Rendered,
        Err(_) if is_reported || is_aborted(render) => State::Failed,
        Err(_) => State::Refused,
    }
}

/// A case that has to fail has no contract, and one with a guessed value may be nobody's.
fn current_cases<'a>(rendering: &Rendering, matrix: &'a [Render], stored: &[&Cell]) -> Vec<Compared<'a>> {
    let declared: Vec<&Case> = matrix.iter().map(|render| &render.case).filter(|case| !case.is_derived()).collect();
    let stored_values: FxHashSet<&str> =
        stored.iter().filter(|c| c.overrides.is_empty()).map(|c| c.values.as_str()).collect();
    let stored: FxHashSet<&Cell> = stored.iter().copied().collect();
    let compared = |render: &'a Render| {
        let case = &render.case;
        let is_start = |other: &&&Case| {
            (&other.values, &other.kube_version, &other.api_versions)
                == (&case.values, &case.kube_version, &case.api_versions)
        };
        let values = if case.is_derived() { &declared.iter().find(is_start)?.name } else { &case.name };
        let cell =
            Cell { values: values.clone(), overrides: case.overrides.clone(), placement: case.placement.clone() };
        let is_stored =
            if case.is_derived() { stored.contains(&cell) } else { stored_values.contains(values.as_str()) };
        let state = state_of(render, failures::failure_fault(rendering.loaded, render, matrix).is_some());
        Some(Compared { is_current: true, is_stored, ..Compared::new(cell, state, Some(Cow::Borrowed(render))) })
    };
    let has_contract = |render: &&Render| render.case.must_fail.is_none() && render.case.kind != CaseKind::Guessed;
    matrix.iter().filter(has_contract).filter_map(compared).collect()
}

/// The stored cases that are not among today's. A stored placement is not missed: the flags may name others.
fn replay<'a>(rendering: &Rendering, current: &[Compared], stored: &[&Cell]) -> Result<Vec<Compared<'a>>> {
    let known: FxHashSet<&Cell> = current.iter().map(|case| &case.cell).collect();
    let declared: Vec<&Compared> = current.iter().filter(|case| case.cell.overrides.is_empty()).collect();
    let (mut cases, mut cells, mut to_render) = (Vec::new(), Vec::new(), Vec::new());
    for &cell in stored.iter().filter(|cell| !known.contains(**cell)) {
        let start = declared.iter().find(|case| case.cell.values == cell.values);
        match start.and_then(|start| Some((start.state, &start.render.as_deref()?.case))) {
            None => cases.push(Compared::new(cell.clone(), State::Undeclared, None)),
            Some(_) if cell.overrides.is_empty() => {}
            Some((State::Failed, _)) => cases.push(Compared::new(cell.clone(), State::Failed, None)),
            Some(_) if rendering.loaded.settings.explore == Some(false) => {
                cases.push(Compared::new(cell.clone(), State::Skipped, None))
            }
            Some((_, start)) => {
                to_render.push(Case {
                    placement: cell.placement.clone(),
                    ..start.derive(cell.overrides.clone(), CaseKind::Derived)
                });
                cells.push(cell.clone());
            }
        }
    }
    for (cell, render) in cells.into_iter().zip(rendering.render(&to_render)?) {
        cases.push(Compared::new(cell, state_of(&render, false), Some(Cow::Owned(render))));
    }
    Ok(cases)
}

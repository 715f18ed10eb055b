//! Sets each case of a chart beside what its snapshot predicts for it.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cells::Cells;
use crate::app::{Rendering, failures};
use crate::base::error::Result;
use crate::base::value::{Value, ValueExt};
use crate::contract::change::{self, Change};
use crate::contract::snapshot::{Cell, FORMAT, Snapshot, Term};
use crate::contract::{Contract, Contracts, realigned};
use crate::render::{self, Case, FailureKind, Override, Render};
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
    /// None if it is no longer declared.
    pub case: Option<Case>,
    pub supplied: Value,
    pub render: Option<Cow<'a, Render>>,
    /// This run declares or derives it.
    pub is_current: bool,
    /// The snapshot names it. Otherwise `old` is what its conditions predict.
    pub is_stored: bool,
    pub old: Contract,
    /// The snapshot hides other texts than this chartgate would.
    pub hides_otherwise: bool,
    pub new: Contract,
    /// Each with its cause.
    pub changes: Vec<(Change, String)>,
}

pub struct Comparison<'a> {
    pub rendering: &'a Rendering<'a>,
    pub matrix: &'a [Render],
    pub snapshot: Option<&'a Snapshot>,
    /// Declared cases first.
    pub cases: Vec<Compared<'a>>,
}

impl<'a> Comparison<'a> {
    /// Today's cases, and those that the stored conditions call for.
    pub fn of(rendering: &'a Rendering, matrix: &'a [Render], snapshot: Option<&'a Snapshot>) -> Result<Self> {
        let mut comparison = Self { rendering, matrix, snapshot, cases: Vec::new() };
        let cells = Cells::new(rendering.loaded, matrix, comparison.format());
        comparison.add_current_cases(&cells);
        comparison.add_stored_cases(&cells)?;
        comparison.compare()?;
        comparison.compare_followed_values()?;
        Ok(comparison)
    }

    pub fn format(&self) -> u64 {
        self.snapshot.map_or(FORMAT, |snapshot| snapshot.format)
    }

    /// Format 1 says nothing about a derived case that it does not name.
    pub fn speaks_for(&self, case: &Compared) -> bool {
        case.is_stored || self.format() > 1
    }

    fn add_current_cases(&mut self, cells: &Cells) {
        let stored: FxHashSet<&Cell> = self.snapshot.iter().flat_map(|snapshot| snapshot.cells()).collect();
        let stored_values: FxHashSet<&str> =
            stored.iter().filter(|cell| cell.terms.is_empty()).map(|cell| cell.values.as_str()).collect();
        let needed_nothing = self.snapshot.is_some_and(|snapshot| snapshot.origin.required.is_empty());
        for render in self.matrix {
            let is_reported = failures::failure_fault(self.rendering.loaded, render, self.matrix).is_some();
            let state = state_of(render, is_reported);
            let Case { name, placement, .. } = &render.case;
            let bare = || Cell { values: name.clone(), terms: Vec::new(), placement: placement.clone() };
            let is_bare = state == State::Refused && !render.case.is_derived() && render.case.must_fail.is_none();
            let cell = if is_bare { needed_nothing.then(bare) } else { cells.cell(&render.case) };
            let Some(cell) = cell else { continue };
            let is_stored =
                if cell.terms.is_empty() { stored_values.contains(&*cell.values) } else { stored.contains(&cell) };
            let case = Compared::new(cell, state, Some(render.case.clone()), Some(Cow::Borrowed(render)));
            self.cases.push(Compared { is_current: true, is_stored, ..case });
        }
        // A list or map that has to be spelt out is stored once, with the fewest values that show it.
        let is_spelt_out = |term: &&Term| matches!(term, Term::Exactly(Override::Value(_, value)) if value.is_truthy() && (value.is_array() || value.is_object()));
        let sizes = self.cases.iter().flat_map(|case| {
            case.cell.terms.iter().filter(is_spelt_out).map(|term| (term.clone(), case.cell.terms.len()))
        });
        let (fewest, format) = (sizes.into_grouping_map().min(), self.format());
        self.cases.retain(|Compared { cell, .. }| {
            cell.terms.iter().filter(is_spelt_out).all(|term| format == 1 || fewest[term] == cell.terms.len())
        });
    }

    /// A stored placement of a declared case is not missed: the flags may name others.
    fn add_stored_cases(&mut self, cells: &Cells) -> Result<()> {
        let known: FxHashSet<Cell> = self.cases.iter().map(|case| case.cell.clone()).collect();
        let mut to_render = Vec::new();
        for cell in self.snapshot.iter().flat_map(|snapshot| snapshot.cells()).filter(|cell| !known.contains(cell)) {
            let has_failed = |other: &Compared| {
                other.state == State::Failed && other.cell.terms.is_empty() && other.cell.values == cell.values
            };
            let case = cells.case(cell);
            let state = match &case {
                None => State::Undeclared,
                Some(_) if cell.terms.is_empty() && known.iter().any(|other| other.values == cell.values) => continue,
                Some(_) if self.cases.iter().take_while(|other| other.cell.terms.is_empty()).any(has_failed) => {
                    State::Failed
                }
                Some(_) if self.rendering.loaded.settings.explore == Some(false) => State::Skipped,
                Some(case) => {
                    to_render.push((cell.clone(), case.clone()));
                    continue;
                }
            };
            self.cases.push(Compared::new(cell.clone(), state, case, None));
        }
        let reported = self.cases.iter().filter(|case| case.state == State::Failed).filter_map(Compared::failed_at);
        let reported: FxHashSet<_> = reported.collect();
        let (cells, cases): (Vec<Cell>, Vec<Case>) = to_render.into_iter().unzip();
        for (cell, render) in cells.into_iter().zip(self.rendering.render(&cases)?) {
            let mut case =
                Compared::new(cell, state_of(&render, false), Some(render.case.clone()), Some(Cow::Owned(render)));
            if case.failed_at().is_some_and(|place| reported.contains(&place)) {
                case.state = State::Failed;
            }
            self.cases.push(case);
        }
        Ok(())
    }

    fn compare(&mut self) -> Result<()> {
        let (rendering, format) = (self.rendering, self.format());
        let (mut replay, mut contracts) = (self.snapshot.map(Snapshot::contracts), rendering.loaded.contracts(format));
        let as_in_format_1 = self.renders_of_format_1()?;
        let redactor = rendering.secrets.redactor();
        for (case, other_render) in self.cases.iter_mut().zip(as_in_format_1) {
            case.old = replay.as_mut().map(|old| old.of(&case.cell, &case.supplied)).unwrap_or_default();
            let Some(render) = other_render.as_ref().or(case.render.as_deref()) else { continue };
            let Some(new) = contract_of(rendering, &mut contracts, render)? else { continue };
            if let Some(replay) = replay.as_ref().filter(|_| case.old != new && (case.is_stored || format > 1)) {
                let comparable = replay.comparable(&case.cell, &case.supplied, &new, &case.old);
                let old = realigned(&case.old, &comparable, &redactor);
                (case.hides_otherwise, case.old) = (old != case.old, old);
                case.set_changes(change::between(&case.old, &comparable));
            }
            case.new = new;
        }
        Ok(())
    }

    /// Format 1 was recorded from renders in which `.Capabilities` had no kinds. None where that is the same render.
    fn renders_of_format_1(&self) -> Result<Vec<Option<Render>>> {
        let differing = |case: &Compared| {
            let own = case.case.as_ref().filter(|own| !own.asked_kinds.is_empty())?;
            (self.format() == 1 && case.is_stored).then(|| Case { asked_kinds: [].into(), ..own.clone() })
        };
        let cases = self.cases.iter().map(differing).collect_vec();
        let mut renders = self.rendering.render(&cases.iter().flatten().cloned().collect_vec())?.into_iter();
        Ok(cases.iter().map(|case| case.as_ref().and_then(|_| renders.next())).collect())
    }

    /// Adds the replayed cases, and what could not be compared.
    pub fn record(&self, outcome: &mut Outcome) {
        let chart = &self.rendering.loaded.chart.shown;
        outcome.cases += self.cases.iter().filter(|case| !case.is_current && case.render.is_some()).count();
        let skipped = self.cases.iter().filter(|case| case.state == State::Skipped).count();
        if skipped > 0 {
            let note = format!("{chart}: exploration is off, so {skipped} stored derived cases were not compared");
            outcome.notes.push(note);
        }
        let derived = self.cases.iter().filter(|case| case.is_stored && !case.cell.terms.is_empty());
        for render in derived.filter_map(|case| case.render.as_deref()).filter(|render| is_aborted(render)) {
            outcome.errors.push(format!("{chart}: helm gave no answer for the stored case {}", render.case.name));
        }
    }
}

/// None if the case did not render.
pub fn contract_of(rendering: &Rendering, contracts: &mut Contracts, render: &Render) -> Result<Option<Contract>> {
    let render = rendering.renderer()?.as_stored(render);
    Ok(rendering.loaded.release(&render).map(|release| contracts.of(&release)))
}

impl<'a> Compared<'a> {
    fn new(cell: Cell, state: State, case: Option<Case>, render: Option<Cow<'a, Render>>) -> Self {
        let supplied = render.as_ref().map(|own| own.supplied.clone()).or_else(|| case.as_ref().map(render::supplied));
        let (old, new, changes, supplied) =
            (Contract::default(), Contract::default(), Vec::new(), supplied.unwrap_or_default());
        Self {
            cell,
            state,
            case,
            supplied,
            render,
            is_current: false,
            is_stored: true,
            hides_otherwise: false,
            old,
            new,
            changes,
        }
    }

    pub fn set_changes(&mut self, changes: Vec<Change>) {
        let causes = causes(&changes);
        self.changes = changes.into_iter().zip(causes).collect();
    }

    fn failed_at(&self) -> Option<(Option<String>, Option<usize>)> {
        self.render.as_ref()?.result.as_ref().err().map(|failure| (failure.template.clone(), failure.line))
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

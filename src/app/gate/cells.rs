//! Translates between the cases of a run and the conditions of a snapshot.

use itertools::Itertools;

use crate::app::LoadedChart;
use crate::base::value::values_path_text;
use crate::contract::snapshot::{Cell, Term};
use crate::explore::FreeValues;
use crate::render::{Case, CaseKind, Override, Render};

pub struct Cells<'a> {
    declared: &'a [Case],
    /// None for format 1, whose cases spell out every value.
    free: Option<FreeValues<'a>>,
    /// What exploration has to set before the defaults render. No condition repeats it.
    required: Vec<Override>,
}

impl<'a> Cells<'a> {
    /// `matrix` starts with the defaults.
    pub fn new(loaded: &'a LoadedChart, matrix: &'a [Render], format: u64) -> Self {
        let defaults = matrix.first().filter(|_| format > 1);
        let is_root = |render: &&Render| {
            render.case.is_derived() && render.result.is_ok() && render.case.values == loaded.cases[0].values
        };
        let root = defaults.filter(|defaults| defaults.result.is_err()).and_then(|_| matrix.iter().find(is_root));
        Self {
            declared: &loaded.cases,
            free: defaults.map(|defaults| FreeValues::new(loaded.sources(), defaults)),
            required: root.map(|root| root.case.overrides.clone()).unwrap_or_default(),
        }
    }

    pub fn required_keys(&self) -> Vec<String> {
        self.required.iter().map(|own| own.path().map_or_else(|| own.to_string(), values_path_text)).collect()
    }

    fn required_by(&self, start: &Case) -> &[Override] {
        if start.name == self.declared[0].name { &self.required } else { &[] }
    }

    /// None for a case that has no contract: one that has to fail, has a guessed value, or lacks a required one.
    pub fn cell(&self, case: &Case) -> Option<Cell> {
        let is_start = |other: &&Case| {
            (&other.values, &other.kube_version, &other.api_versions)
                == (&case.values, &case.kube_version, &case.api_versions)
        };
        let start = if case.is_derived() { self.declared.iter().find(is_start)? } else { case };
        let required = self.required_by(start);
        let is_set = |wanted: &Override| case.overrides.iter().any(|own| replaces(own, wanted));
        if case.must_fail.is_some() || case.kind == CaseKind::Guessed || !required.iter().all(is_set) {
            return None;
        }
        let term = |setting: &Override| match (setting, &self.free) {
            (Override::Value(path, value), Some(free)) if free.is_free(path, value) => Term::IsSet(path.clone()),
            _ => Term::Exactly(setting.clone()),
        };
        let terms = case.overrides.iter().filter(|own| !required.contains(own)).map(term).collect();
        Some(Cell { values: start.name.clone(), terms, placement: case.placement.clone() })
    }

    /// None if the values that it starts from are no longer declared.
    pub fn case(&self, cell: &Cell) -> Option<Case> {
        let start = self.declared.iter().find(|case| case.name == cell.values && case.must_fail.is_none())?;
        let setting = |term: &Term| match term {
            Term::IsSet(path) => Some(Override::Value(path.clone(), self.free.as_ref()?.of(path))),
            Term::Exactly(setting) => Some(setting.clone()),
        };
        let own = cell.terms.iter().filter_map(setting).collect_vec();
        let required = self.required_by(start).iter().filter(|wanted| !own.iter().any(|own| replaces(own, wanted)));
        let overrides = required.chain(&own).cloned().collect_vec();
        let case = if overrides.is_empty() { start.clone() } else { start.derive(overrides, CaseKind::Derived) };
        Some(Case { placement: cell.placement.clone(), ..case })
    }
}

fn replaces(own: &Override, other: &Override) -> bool {
    own == other || own.path().zip(other.path()).is_some_and(|(own, other)| other.starts_with(own))
}

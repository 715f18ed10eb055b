//! The cases that a chart's last run asked for. After an edit most come again, round by round, and helm can render them
//! all in one process beforehand. The list changes no result.

use itertools::Itertools;

use super::LoadedChart;
use crate::base::value::digest;
use crate::render::{Case, CaseKind};

#[derive(Default)]
pub struct LastRun {
    pub rendered: Vec<Case>,
    pub traced: Vec<Case>,
}

/// The position of the declared case that it starts from, and its overrides.
type StoredCase = (usize, Vec<String>);

/// An override may repeat a part of the user's values, so the store encrypts the list with those.
fn address(loaded: &LoadedChart, command: &str) -> (String, String) {
    let exploration = (loaded.settings.explore, loaded.settings.budget);
    (digest([command, &loaded.target.key]), digest([format!("{:?}", (&loaded.cases, exploration))]))
}

impl LastRun {
    /// Empty if there was none with these declared cases.
    pub fn of(loaded: &LoadedChart, command: &str) -> Self {
        let (chart, inputs) = address(loaded, command);
        let case = |(start, overrides): StoredCase| {
            let (start, overrides) =
                (loaded.cases.get(start)?, overrides.iter().flat_map(|own| own.parse()).collect_vec());
            Some(if overrides.is_empty() { start.clone() } else { start.derive(overrides, CaseKind::Derived) })
        };
        let lists: [Vec<StoredCase>; 2] = loaded.store.get(&chart, &inputs).unwrap_or_default();
        let [rendered, traced] = lists.map(|list| list.into_iter().filter_map(case).collect());
        Self { rendered, traced }
    }

    pub fn save(&self, loaded: &LoadedChart, command: &str) {
        let stored = |case: &Case| -> Option<StoredCase> {
            let is_start = |own: &Case| {
                (&own.placement, &own.kube_version, &own.values) == (&case.placement, &case.kube_version, &case.values)
            };
            Some((loaded.cases.iter().position(is_start)?, case.overrides.iter().map(ToString::to_string).collect()))
        };
        let lists = [&self.rendered, &self.traced].map(|cases| cases.iter().filter_map(stored).unique().collect_vec());
        let (chart, inputs) = address(loaded, command);
        loaded.store.put(&chart, &inputs, &lists);
    }
}

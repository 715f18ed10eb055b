//! Derives cases from a chart: which values to try.

mod alternatives;
mod blame;
mod candidates;
mod draft;
mod free;
mod goals;
mod pairs;
mod repair;
mod rounds;
mod samples;
mod solver;
mod verdicts;

use crate::base::value::Value;
use crate::render::Case;
pub use alternatives::Alternatives;
pub use free::FreeValues;
pub use rounds::explore;

/// The rule set from which exploration derives such a case.
pub fn since(case: &Case) -> u32 {
    let is_emptied = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
    if case.invented_values().any(is_emptied) { 2 } else { 1 }
}

pub const DEFAULT_BUDGET: usize = 2000;

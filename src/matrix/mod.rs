//! The cases of a chart: those that the user declared, and those derived from the chart.

mod blame;
mod candidates;
mod declared;
mod draft;
mod explore;
mod goals;
mod pairs;
mod repair;
mod samples;
mod solver;

pub use declared::{Inputs, declared_cases};
pub use explore::explore;

/// The rule set whose exploration this is. Raise it in a release that derives new kinds of cases.
pub const EXPLORATION_SINCE: u32 = 1;
pub const DEFAULT_BUDGET: usize = 2000;

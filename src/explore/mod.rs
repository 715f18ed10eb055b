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

pub use alternatives::Alternatives;
pub use free::FreeValues;
pub use rounds::explore;

/// The rule set whose exploration this is. Raise it in a release that derives new kinds of cases.
pub const EXPLORATION_SINCE: u32 = 1;
pub const DEFAULT_BUDGET: usize = 2000;

//! Wires the stages together for each verb.

mod accept;
mod adopt;
pub mod ask;
mod assertions;
mod charts;
pub mod config;
mod context;
mod coverage;
mod declared;
pub mod diff;
mod explain;
mod failures;
mod faults;
mod findings;
mod fix;
mod gate;
mod inputs;
mod judge;
mod last_run;
mod loaded;
mod matrix;
mod needs;
mod occurrences;
mod place;
pub mod plan;
mod rendering;
mod review;
mod secrets;
mod selection;
mod shards;
mod surroundings;
mod targets;
mod trials;
mod versions;
mod whole_chart;

pub use accept::{Accepted, Choice, update};
pub use adopt::{Adopted, init};
pub use charts::each_chart;
pub use context::{Context, Options};
pub use coverage::coverage;
pub use diff::Diff;
pub use explain::explain;
pub use findings::{command_for, finding};
pub use fix::fix;
pub use gate::check;
pub use judge::{judge, judge_source};
pub use loaded::LoadedChart;
pub use rendering::Rendering;
pub use shards::join_shards;
pub use targets::Target;
pub use whole_chart::judge_chart;

use crate::base::error::Result;
use crate::report::Outcome;

/// The rules alone, on one chart.
pub fn lint(rendering: &Rendering, outcome: &mut Outcome) -> Result<()> {
    let matrix = rendering.render_matrix()?;
    matrix.record(outcome);
    fix::conclude(rendering, &matrix.renders, judge_chart(rendering, &matrix.renders)?, outcome).map(drop)
}

/// Templates, YAML and schemas are walked by recursion, each within a limit on its nesting.
pub const STACK_BYTES: usize = 64 << 20;

//! Wires the stages together for each verb.

mod accept;
mod adopt;
mod ask;
mod charts;
mod context;
mod coverage;
mod diff;
mod failures;
mod findings;
mod gate;
mod judge;
mod needs;
mod selection;
mod subject;
mod survey;
mod targets;

pub use accept::{Accepted, Choice, update};
pub use adopt::{Adopted, init};
pub use ask::{Question, can_i, why};
pub use charts::each_chart;
pub use context::{Context, Options};
pub use coverage::coverage;
pub use diff::Diff;
pub use gate::check;
pub use subject::Subject;
pub use targets::Target;

use crate::error::Result;
use crate::model::Outcome;

/// The rules alone, on one chart.
pub fn lint(subject: &Subject, outcome: &mut Outcome) -> Result<()> {
    let survey = subject.survey()?;
    survey.record(outcome);
    subject.conclude(subject.judge(&survey.renders)?, outcome);
    Ok(())
}

/// Templates, YAML and schemas are walked by recursion, each within a limit on its nesting.
pub const STACK_BYTES: usize = 64 << 20;

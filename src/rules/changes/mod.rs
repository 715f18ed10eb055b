//! Rules about differences from a snapshot or from another version.

mod contract;
mod faults;
mod site;
pub mod snapshot;

use super::{Check, Rule};
use crate::rules::Severity;
pub use contract::{OBJECT_CHANGED, rule_of};
pub use faults::{causes, fault_of};

pub const RULES: &[&Rule] = &[
    &contract::PERMISSION_LOST,
    &contract::PERMISSION_GAINED,
    &contract::ENV_CHANGED,
    &contract::FLAG_CHANGED,
    &contract::REFERENCE_CHANGED,
    &contract::OBJECT_CHANGED,
    &snapshot::CASE_CHANGED,
    &snapshot::SNAPSHOT_MISSING,
    &snapshot::SNAPSHOT_ORPHAN,
];

pub const ACCEPT: &str = "If this is intended, accept it with `chartgate update` and commit the snapshot.";

const CHANGE: Rule = Rule {
    id: "",
    severity: Severity::Error,
    since: 1,
    summary: "",
    breaks: "",
    example: "",
    fix: ACCEPT,
    check: Check::Raised,
};

//! The rules: pure functions from renders to faults, a file each.

mod declared;
mod fault;
mod finding;
mod judge;
mod occurrence;
mod outside;
mod rule;
mod whole_chart;

pub mod access;
pub mod changes;
pub mod fix;
pub mod objects;
pub mod policy;
pub mod program;
pub mod schema;
pub mod source;
pub mod stated;
pub mod upgrade;
pub mod values;

pub use declared::{Assertion, Declared, Need};
pub use fault::{Fault, Site};
pub use finding::{ExplainedLine, Finding, Severity, Span, Suppressed, ValueSource};
pub use fix::Remedy;
pub use judge::{Alternative, Claim, Lack, Trial, Weight};
pub use objects::REFUSED;
pub use occurrence::{Occurrence, Part};
pub use rule::{Check, Rule};
pub use whole_chart::{Effect, Lab, Shown, WholeChart};

/// The newest rule set. Raise it in a release that adds a rule, and give that rule this `since`.
pub const RULE_SET: u32 = 2;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    let of_lint =
        [objects::RULES, schema::RULES, access::RULES, source::RULES, values::RULES, program::RULES, stated::RULES];
    of_lint.into_iter().chain([changes::RULES, upgrade::RULES]).flatten().copied()
}

pub fn by_id(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

/// Whether the API server refuses the object as this Helm sends it. Helm 4 applies server-side.
pub fn is_refusal(finding: &Finding, helm_major: u32) -> bool {
    finding.consequence == REFUSED || helm_major >= 4 && finding.consequence.contains("server-side apply")
}

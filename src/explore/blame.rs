//! Whether a derived case that fails is the chart's fault or ours.

use std::sync::LazyLock;

use regex::Regex;

use super::samples::Trust;
use crate::render::{Case, Failure, FailureKind};

pub fn is_ours(failure: &Failure, case: &Case, trust: Trust) -> bool {
    // No value can fix these: a built-in object is read where the dot is another, or a helper does not exist.
    static ALWAYS_WRONG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"at <\$?\.(Values|Release|Chart|Capabilities|Template|Files)\.[^>]*>: can't evaluate field (Values|Release|Chart|Capabilities|Template|Files) |no template |wrong number of args").expect("a valid pattern")
    });
    let is_missing_value = || failure.message.contains(".Values.") && failure.message.contains("nil pointer");
    let is_always_wrong = || ALWAYS_WRONG.is_match(&failure.message) && !case.has_invented_part(&failure.message);
    match (failure.kind, trust) {
        (FailureKind::Crash, Trust::MadeUp) => !is_always_wrong() && !is_missing_value(),
        (FailureKind::Crash, Trust::Undocumented) => !is_always_wrong(),
        _ => trust == Trust::Guess,
    }
}

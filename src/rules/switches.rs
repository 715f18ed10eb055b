//! What a case says by turning something off.

use crate::model::{Tweak, Value, ValueExt};
use crate::release::Release;

/// The case turns off a part of the chart that is on by default. The user then has their own, and what
/// pointed at the part may stay behind without harm.
pub fn switches_a_part_off(release: &Release) -> bool {
    let mut found = false;
    release.supplied.for_each_scalar(&mut |keys, value| {
        found |= *value == false && release.defaults.at(keys).is_none_or(Value::is_truthy);
    });
    found || release.case.tweaks.iter().any(|tweak| matches!(tweak, Tweak::Value(_, Value::Null)))
}

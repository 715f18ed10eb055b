//! Rules about what `helm upgrade` does to a release. Only `diff` raises them, from `crate::upgrade`.

mod objects;
mod values;

use super::Rule;
pub use objects::*;
pub use values::*;

pub const RULES: &[&Rule] = &[
    &IMMUTABLE_FIELD_CHANGED,
    &OBJECT_NOT_OWNED,
    &SECRET_KEY_REMOVED,
    &CRD_VERSION_DROPPED,
    &CRD_NOT_UPGRADED,
    &IMAGE_CHANGED,
    &VALUE_REMOVED,
    &VALUES_NOW_FAIL,
    &DEFAULT_CHANGED,
];

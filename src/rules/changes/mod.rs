//! Rules about differences from a snapshot or from another version.

use super::Rule;

pub const RULES: &[&Rule] = &[];

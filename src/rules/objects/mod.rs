//! Rules about env, flags, references and the form of rendered objects.

use super::Rule;

pub const RULES: &[&Rule] = &[];

//! Rules about an upgrade from one chart version to another.

use super::Rule;

pub const RULES: &[&Rule] = &[];

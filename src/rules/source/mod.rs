//! Rules about the chart's source and whether it renders.

use super::Rule;

pub const RULES: &[&Rule] = &[];

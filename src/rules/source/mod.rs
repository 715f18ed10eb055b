//! Rules about the chart's source, failed renders and the config.

pub mod expected_failure;
pub mod render_failure;
pub mod unused_suppression;

use super::Rule;

pub const RULES: &[&Rule] = &[&render_failure::RULE, &expected_failure::RULE, &unused_suppression::RULE];

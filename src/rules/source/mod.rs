//! Rules about the chart's source, failed renders and the config.

pub mod expected_failure;
mod false_as_text;
mod misspelt_value;
pub mod render_failure;
pub mod unused_suppression;
pub mod unused_value;
mod values;

use super::Rule;
pub(super) use values::site_in_template;

pub const RULES: &[&Rule] = &[
    &render_failure::RULE,
    &expected_failure::RULE,
    &false_as_text::RULE,
    &misspelt_value::RULE,
    &unused_value::RULE,
    &unused_suppression::RULE,
];

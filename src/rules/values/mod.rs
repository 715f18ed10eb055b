//! Rules about values that do not do what they say.

mod flag_from_two_values;
mod gated_value;
mod mismatched_condition;
mod schema_refuses_value;
mod unequal_twins;
mod unquoted_value;
mod unread_value;
mod zero_value_lost;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &flag_from_two_values::RULE,
    &gated_value::RULE,
    &mismatched_condition::RULE,
    &schema_refuses_value::RULE,
    &unequal_twins::RULE,
    &unquoted_value::RULE,
    &unread_value::RULE,
    &zero_value_lost::RULE,
];

//! Rules about env, flags, references and the form of rendered objects.

mod annotation_reference;
mod boolean_flag_value;
mod duplicate_entry;
mod duplicate_flag;
mod duplicate_key;
mod duplicate_object;
mod empty_argument;
mod falsy_value_lost;
mod fused_arguments;
mod invalid_embedded_config;
mod invalid_field_value;
mod invalid_name;
mod invalid_secret_data;
mod literal_quotes;
mod mismatched_port;
mod missing_backend;
mod missing_config_key;
mod missing_config_object;
mod missing_field;
mod missing_mounted_file;
mod missing_scale_target;
mod missing_service_address;
mod mount_without_volume;
mod non_string_value;
mod selector_matches_nothing;
mod selector_misses_own_pods;
mod shared_selector;
mod stray_reference;
pub(super) mod support;
mod template_residue;
mod undefined_env_reference;
mod unknown_field;
mod unknown_port_name;
mod version_in_immutable_field;
mod wrong_field_type;

use super::Rule;
pub use support::words::REFUSED;
pub(super) use support::words::{listed, near_name, typo_distance};

pub const RULES: &[&Rule] = &[
    &annotation_reference::RULE,
    &boolean_flag_value::RULE,
    &duplicate_entry::RULE,
    &duplicate_flag::RULE,
    &duplicate_key::RULE,
    &duplicate_object::RULE,
    &empty_argument::RULE,
    &falsy_value_lost::RULE,
    &fused_arguments::RULE,
    &invalid_embedded_config::RULE,
    &invalid_field_value::RULE,
    &invalid_name::RULE,
    &invalid_secret_data::RULE,
    &literal_quotes::RULE,
    &mismatched_port::RULE,
    &missing_backend::RULE,
    &missing_config_key::RULE,
    &missing_config_object::RULE,
    &missing_field::RULE,
    &missing_mounted_file::RULE,
    &missing_scale_target::RULE,
    &missing_service_address::RULE,
    &mount_without_volume::RULE,
    &non_string_value::RULE,
    &selector_matches_nothing::RULE,
    &selector_misses_own_pods::RULE,
    &shared_selector::RULE,
    &stray_reference::RULE,
    &template_residue::RULE,
    &undefined_env_reference::RULE,
    &unknown_field::RULE,
    &unknown_port_name::RULE,
    &version_in_immutable_field::RULE,
    &wrong_field_type::RULE,
];

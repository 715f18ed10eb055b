//! Rules about accounts, permissions and namespaces.

mod aggregated_api_access;
mod bare_pod_account;
mod cluster_resource_in_role;
mod controller_accounts_unbound;
mod create_with_resource_names;
mod fixed_namespace;
mod fixed_service_address;
mod hook_order;
mod ineffective_rbac_rule;
mod leader_election_denied;
mod missing_role;
mod missing_service_account;
mod refused_rbac;
mod support;
mod unbound_role;
pub mod unmet_need;
mod unused_bound_account;
mod wrong_binding_subject;
mod wrong_resource_name;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &missing_service_account::RULE,
    &wrong_binding_subject::RULE,
    &unused_bound_account::RULE,
    &missing_role::RULE,
    &unbound_role::RULE,
    &refused_rbac::RULE,
    &ineffective_rbac_rule::RULE,
    &cluster_resource_in_role::RULE,
    &create_with_resource_names::RULE,
    &wrong_resource_name::RULE,
    &leader_election_denied::RULE,
    &aggregated_api_access::RULE,
    &controller_accounts_unbound::RULE,
    &fixed_namespace::RULE,
    &fixed_service_address::RULE,
    &hook_order::RULE,
    &bare_pod_account::RULE,
    &unmet_need::RULE,
];

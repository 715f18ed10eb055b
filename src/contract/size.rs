//! Refuses a render whose contract no memory would hold.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::error::{Error, Result};
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::kube::rbac::PolicyRule;

const MAX_PERMISSIONS: f64 = 1e6;

/// The lists of a rule and the subjects of a binding multiply. This counts them without spelling them out.
pub fn check_size(objects: &[Arc<Manifest>]) -> Result<()> {
    let of_rule = |rule: PolicyRule| {
        let lists = [rule.groups(), rule.resources(), rule.names(), rule.urls(), rule.verbs()];
        lists.iter().map(|list| list.len().max(1) as f64).product::<f64>()
    };
    let roles = objects.iter().filter(|object| object.kind.ends_with("Role"));
    let mut by_role: FxHashMap<&str, f64> = FxHashMap::default();
    for role in roles.clone() {
        let most = by_role.entry(&role.name).or_default();
        *most = most.max(PolicyRule::all_in(&role.body).map(of_rule).sum());
    }
    let written: f64 = by_role.values().sum();
    by_role.extend(roles.filter(|role| role.body["aggregationRule"].is_object()).map(|role| (&*role.name, written)));
    let of_binding = |binding: &Arc<Manifest>| {
        Some(by_role.get(binding.body["roleRef"]["name"].text())? * binding.body["subjects"].items().len() as f64)
    };
    let bound: f64 = objects.iter().filter(|object| object.kind.ends_with("RoleBinding")).filter_map(of_binding).sum();
    if written.max(bound) > MAX_PERMISSIONS {
        return Err(Error::new(format!("its roles give more single permissions than the limit of {MAX_PERMISSIONS}")));
    }
    Ok(())
}

//! Who in a render makes requests, and what a user's word for a resource means there.

use itertools::Itertools;

use crate::base::value::ValueExt;
use crate::kube::rbac::{Account, Resource};
use crate::kube::release::Release;

/// Each workload but the test pods, then each rendered account that none runs as: an operator may start its pods.
pub fn actors<'a>(release: &Release<'a>) -> Vec<(String, Account<'a>)> {
    let workloads = release.workloads.iter().filter(|workload| !workload.object.is_test());
    let running = workloads.map(|workload| (workload.object.id(), release.account_of(workload)));
    let rendered = release.of_kind("ServiceAccount").iter().filter(|object| !object.is_test());
    let rendered = rendered.map(|own| (own.id(), Account { namespace: release.namespace_of(own), name: &own.name }));
    running.chain(rendered.filter(|(_, account)| !release.runs_as(*account))).unique().collect()
}

/// Adds the group to a custom resource that has none, if the chart's roles tell it.
pub fn qualified(release: &Release, target: &str) -> Result<String, String> {
    let (plural, subresource) = target.split_at(target.find('/').unwrap_or(target.len()));
    if plural.is_empty() || plural.contains(['.', '*']) || Resource::all().iter().any(|known| known.is_called(plural)) {
        return Ok(target.to_owned());
    }
    let rules = release.rbac().roles().iter().flat_map(|role| role.rules());
    let rules = rules.filter(|rule| rule.resources().iter().any(|own| own.text().split('/').next() == Some(plural)));
    let groups = rules.flat_map(|rule| rule.groups()).map(ValueExt::text).filter(|group| !matches!(*group, "" | "*"));
    match &groups.sorted().dedup().collect::<Vec<_>>()[..] {
        [] => Ok(target.to_owned()),
        [group] => Ok(format!("{plural}.{group}{subresource}")),
        several => Err(format!(
            "`{plural}` is ambiguous: write {}",
            several.iter().map(|g| format!("{plural}.{g}")).join(" or ")
        )),
    }
}

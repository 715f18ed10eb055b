//! The access of one holder, before and after, as a table.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::contract::change::{Change, latest};
use crate::contract::{Contract, Coverage, permissions_in};
use crate::kube::rbac::{Permission, Scope, Target};
use crate::rules::upgrade::{PermissionGrid, PermissionRow};

/// `change` is any change of access of the holder. `namespace` is that of the release.
pub fn grid(change: &Change, new: &Contract, namespace: &str) -> PermissionGrid {
    let (old_holder, new_holder) = change.entry.as_ref().left_and_right();
    let had = permissions_in(old_holder.iter().flat_map(|holder| &holder.facts));
    let has = permissions_in(new_holder.iter().flat_map(|holder| &holder.facts));
    let (before, now) = (Coverage::of(&had), Coverage::of(&has));
    let mut rows: BTreeMap<(&Target, &Scope), PermissionRow> = BTreeMap::new();
    for permission in had.iter().merge(&has).dedup() {
        let row =
            rows.entry((&permission.target, &permission.scope)).or_insert_with(|| empty_row(permission, namespace));
        let verbs = match (before.covers(permission), now.covers(permission)) {
            (true, true) => &mut row.kept,
            (true, false) => &mut row.lost,
            (false, _) => &mut row.gained,
        };
        verbs.push(permission.verb.to_string());
    }
    let workloads = workloads_of(change, new);
    let workload = if workloads.is_empty() { "no workload of the chart".to_owned() } else { workloads };
    PermissionGrid { workload, account: change.place(namespace), rows: rows.into_values().collect() }
}

/// The objects whose pods run as the holder; empty if there are none.
pub fn workloads_of(change: &Change, new: &Contract) -> String {
    let holder = &latest(&change.entry).id;
    new.objects.iter().filter(|object| object.accounts().contains(holder)).map(|object| &object.id).join(", ")
}

fn empty_row(permission: &Permission, namespace: &str) -> PermissionRow {
    let resource = match &permission.target {
        Target::Url(url) => url.to_string(),
        Target::Resource { group, resource, name } => {
            let group = if group.is_empty() { String::new() } else { format!(".{group}") };
            format!("{resource}{group}{}", name.as_ref().map(|name| format!(" named {name}")).unwrap_or_default())
        }
    };
    let scope = match &permission.scope {
        Scope::Cluster => "cluster".to_owned(),
        Scope::Namespace(own) if own == namespace => "release namespace".to_owned(),
        Scope::Namespace(own) => format!("namespace {own}"),
    };
    PermissionRow { resource, scope, kept: Vec::new(), lost: Vec::new(), gained: Vec::new() }
}

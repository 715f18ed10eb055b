//! Differences in effective access: what one side allows and the other does not cover.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::EitherOrBoth::Both;
use itertools::Itertools;

use super::{Access, Change, Concern, Kind, Sides, objects};
use crate::contract::{
    Contract, Coverage, Entry, Fact, Id, Topic, permission_text, permissions_in, same_but_for_versions,
};
use crate::kube::rbac::Permission;

pub fn compare(old: &Contract, new: &Contract, objects: &[Sides]) -> Vec<Change> {
    let mut changes = Vec::new();
    for (before, after) in holders(old, new, objects) {
        let of = |contract: &Contract, id: Id| {
            contract.access_of(&id).cloned().unwrap_or_else(|| Arc::new(Entry::new(id, Vec::new())))
        };
        let (before, after) = (of(old, before), of(new, after));
        if before.facts != after.facts {
            let runs_as_holder = |object: &&Arc<Entry>| object.accounts().contains(&after.id);
            let workloads: Vec<Id> =
                new.objects.iter().filter(runs_as_holder).map(|object| object.id.clone()).collect();
            let change = |kind| Change { kind, entry: Both(before.clone(), after.clone()), container: None };
            changes.extend(differences(&before, &after, &workloads).into_iter().map(change));
        }
    }
    changes
}

/// Which old holder is to be compared with which new one. A pod keeps its permissions under whatever account it runs.
fn holders(old: &Contract, new: &Contract, objects: &[Sides]) -> BTreeSet<(Id, Id)> {
    let both = objects.iter().filter_map(|sides| sides.as_ref().both());
    let mut pairs: BTreeSet<(Id, Id)> =
        both.clone().flat_map(|(old, new)| old.accounts().zip(new.accounts())).collect();
    let (old_accounts, new_accounts): (BTreeSet<Id>, BTreeSet<Id>) = pairs.iter().cloned().unzip();
    let others = |own: &Contract, other: &Contract, paired: &BTreeSet<Id>| -> Vec<Arc<Entry>> {
        let is_left = |entry: &&Arc<Entry>| other.access_of(&entry.id).is_some() || !paired.contains(&entry.id);
        own.access.iter().filter(is_left).cloned().collect()
    };
    let moves: BTreeSet<(&Id, &Id)> = both.map(|(old, new)| (&old.id, &new.id)).collect();
    let is_same = |old: &Id, new: &Id| {
        moves.contains(&(old, new))
            || old.is_role()
            || (old.namespace == new.namespace && same_but_for_versions(&old.name, &new.name))
    };
    for sides in objects::pairs(&others(old, new, &old_accounts), &others(new, old, &new_accounts)) {
        let id = &super::latest(&sides).id;
        match &sides {
            Both(before, after) if is_same(&before.id, &after.id) => {
                pairs.insert((before.id.clone(), after.id.clone()))
            }
            // Someone else now holds the permissions.
            Both(before, after) => {
                pairs.insert((before.id.clone(), before.id.clone()))
                    | pairs.insert((after.id.clone(), after.id.clone()))
            }
            // A role that has come, gone or been bound shows as an object, or in the permissions of its accounts.
            _ if id.is_role() && !lost_or_got_all_rules(id, old, new) => false,
            _ => pairs.insert((id.clone(), id.clone())),
        };
    }
    pairs
}

/// The role is on both sides and nothing can have bound it, so it has no entry where it has no rules.
fn lost_or_got_all_rules(role: &Id, old: &Contract, new: &Contract) -> bool {
    let has_role = |contract: &Contract| contract.objects.iter().any(|object| object.id == *role);
    let bound =
        |contract: &Contract| contract.access.iter().filter(|holder| !holder.id.is_role()).cloned().collect_vec();
    let bindings = |contract: &Contract| contract.objects.iter().filter(|o| o.id.kind.ends_with("RoleBinding")).count();
    has_role(old) && has_role(new) && bound(old) == bound(new) && bindings(old) == bindings(new)
}

fn differences(old: &Entry, new: &Entry, workloads: &[Id]) -> Vec<Kind> {
    let (had, has) = (permissions_in(&old.facts), permissions_in(&new.facts));
    let (before, now) = (Coverage::of(&had), Coverage::of(&has));
    let access = |group: Vec<&Permission>, concern| Access {
        facts: group.iter().map(|permission| Fact::of(Topic::Can, permission_text(permission))).collect(),
        concern,
        workloads: workloads.to_vec(),
    };
    let mut kinds = Vec::new();
    kinds.extend(uncovered(&had, &now).into_iter().map(|group| Kind::PermissionLost(access(group, None))));
    for group in uncovered(&has, &before) {
        let concern = group.iter().filter_map(|permission| Concern::of(permission, &before)).min();
        kinds.push(Kind::PermissionGained(access(group, concern)));
    }
    let outside_roles = |own: &Entry, other: &Entry| -> Vec<Fact> {
        let is_own = |fact: &&Fact| other.fact(&fact.key).is_none() && fact.permissions().is_none();
        own.facts.iter().filter(is_own).cloned().collect()
    };
    kinds.extend(outside_roles(old, new).into_iter().map(Kind::FactRemoved));
    kinds.extend(outside_roles(new, old).into_iter().map(Kind::FactAdded));
    kinds
}

/// Grouped by resource and scope.
fn uncovered<'p, 'a>(own: &'p [Permission<'a>], other: &Coverage) -> Vec<Vec<&'p Permission<'a>>> {
    let groups = own.chunk_by(|a, b| (&a.scope, &a.target) == (&b.scope, &b.target));
    let groups = groups.map(|group| group.iter().filter(|permission| !other.covers(permission)).collect_vec());
    groups.filter(|group| !group.is_empty()).collect()
}

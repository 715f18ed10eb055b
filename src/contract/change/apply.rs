//! Accepts some changes of a contract and leaves the others out.

use std::sync::Arc;

use itertools::EitherOrBoth::{Both, Left, Right};

use super::{Change, Kind, Sides};
use crate::contract::{Contract, Coverage, Entry, Fact, Topic, permission_text, permissions_in, sort_entries};

/// `changes` are some of those between `old` and another contract.
pub fn apply(old: &Contract, changes: &[&Change]) -> Contract {
    let (access, objects): (Vec<&Change>, Vec<&Change>) = changes.iter().partition(|change| change.is_access());
    Contract {
        objects: apply_to(&old.objects, &objects, |change| Some(&change.entry)),
        access: apply_access(old, &access),
    }
}

fn apply_to(old: &[Arc<Entry>], changes: &[&Change], sides: fn(&Change) -> Option<&Sides>) -> Vec<Arc<Entry>> {
    let mut entries = Vec::new();
    for before in old {
        let is_about =
            |change: &&Change| sides(change).and_then(|s| s.as_ref().left()).is_some_and(|own| own == before);
        let own: Vec<&Change> = changes.iter().copied().filter(is_about).collect();
        let is_direct = |change: &&Change| {
            change.container.as_ref().is_none_or(|inner| sides(change).is_some_and(|own| std::ptr::eq(own, inner)))
        };
        let (direct, inner): (Vec<&Change>, Vec<&Change>) = own.into_iter().partition(is_direct);
        if direct.iter().any(|change| change.kind == Kind::Removed) {
            continue;
        }
        let mut entry = Entry::clone(before);
        for change in direct {
            match (&change.kind, sides(change)) {
                (Kind::Renamed, Some(Both(_, after))) => entry.id.name = after.id.name.clone(),
                (Kind::Moved, Some(Both(_, after))) => entry.id.namespace = after.id.namespace.clone(),
                _ => replace_facts(&mut entry, change.facts().0, change.facts().1),
            }
        }
        entry.containers = apply_to(&before.containers, &inner, |change| change.container.as_ref());
        entries.push(Arc::new(entry));
    }
    entries.extend(changes.iter().filter_map(|change| match sides(change)? {
        Right(added) => Some(added.clone()),
        Left(_) | Both(..) => None,
    }));
    sort_entries(&mut entries);
    entries
}

fn replace_facts(entry: &mut Entry, old: &[Fact], new: &[Fact]) {
    let kept = entry.facts.iter().filter(|fact| !old.contains(fact));
    entry.facts = Entry::new(entry.id.clone(), kept.chain(new).cloned().collect()).facts;
}

fn apply_access(old: &Contract, changes: &[&Change]) -> Vec<Arc<Entry>> {
    let mut holders: Vec<Entry> = old.access.iter().map(|holder| Entry::clone(holder)).collect();
    for change in changes {
        let Both(before, after) = &change.entry else { continue };
        let position = holders.iter().position(|holder| holder.id == before.id).unwrap_or_else(|| {
            holders.push(Entry::new(before.id.clone(), Vec::new()));
            holders.len() - 1
        });
        let holder = &mut holders[position];
        if let Kind::PermissionLost(_) = change.kind {
            // What stays of a narrowed wildcard, or of a built-in role, has to be spelt out.
            let had = permissions_in(&holder.facts);
            let (had, has) = (Coverage::of(&had), permissions_in(&after.facts));
            let dropped =
                holder.facts.iter().filter(|fact| fact.key.topic == Topic::Role && after.fact(&fact.key).is_none());
            let dropped: Vec<Fact> = dropped.filter(|fact| fact.permissions().is_some()).cloned().collect();
            let stays = has.into_iter().filter(|permission| had.covers(permission)).chain(permissions_in(&dropped));
            let stays: Vec<Fact> = stays.map(|permission| Fact::of(Topic::Can, permission_text(&permission))).collect();
            replace_facts(holder, &dropped, &stays);
        }
        replace_facts(holder, change.facts().0, change.facts().1);
    }
    let mut holders: Vec<_> = holders.into_iter().filter(|holder| !holder.facts.is_empty()).map(Arc::new).collect();
    sort_entries(&mut holders);
    holders
}

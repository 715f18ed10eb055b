//! Turns changes into the faults of the rules that report them.

use rustc_hash::FxHashMap;

use super::site::site;
use crate::contract::change::{Change, Kind, latest};
use crate::contract::{Entry, Topic};
use crate::kube::immutable::immutable_fields;
use crate::kube::rbac::Scope;
use crate::kube::release::Release;
use crate::rules::{Fault, Severity};

/// For each change of one case, a text that the same change has in every other case, whatever the names there.
pub fn causes(changes: &[Change]) -> Vec<String> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let number = |change: &Change| {
        let cause = cause(change);
        let count = counts.entry(cause.clone()).or_default();
        *count += 1;
        format!("{cause} #{count}")
    };
    changes.iter().map(number).collect()
}

fn cause(change: &Change) -> String {
    let verb = match change.kind {
        Kind::Added | Kind::FactAdded(_) | Kind::PermissionGained(_) => "added",
        Kind::Removed | Kind::FactRemoved(_) | Kind::PermissionLost(_) => "removed",
        Kind::Renamed | Kind::FactRenamed { .. } => "renamed",
        Kind::Moved | Kind::SourceChanged { .. } => "moved",
        Kind::FactChanged { .. } => "changed",
    };
    let what = match change.fact() {
        None => change.container.as_ref().map_or(String::new(), |container| latest(container).id.kind.clone()),
        Some(fact) => match (fact.key.topic, fact.permissions().as_deref()) {
            (Topic::Can, Some([permission])) => {
                let request = permission.request();
                let scope = if permission.scope == Scope::Cluster { "cluster" } else { "namespace" };
                format!("{}.{} {scope}", request.resource, request.group)
            }
            (topic, _) => format!("{} {}", topic.word(), fact.key.name.split('/').next().unwrap_or_default()),
        },
    };
    let entry = latest(&change.entry);
    let place =
        if entry.template.is_empty() && !change.is_access() { name_ending(&entry.id.name) } else { &entry.template };
    format!("{place} {} {verb} {what}", entry.id.kind)
}

/// Releases and overrides change the start of a name.
fn name_ending(name: &str) -> &str {
    name.rsplit('-').next().unwrap_or(name)
}

/// `release` is the new side, and `cause` is the change's own among the `causes` of its case.
pub fn fault_of(change: &Change, cause: &str, release: &Release) -> Fault {
    let sentence = change.sentence(release.namespace());
    Fault::new(Severity::Error, site(change, release), cause, sentence).consequence(consequence(change))
}

fn is_immutable(entry: &Entry, change: &Change) -> bool {
    let mut fields = entry.manifest.iter().flat_map(|object| immutable_fields(object));
    fields.any(|(field, _)| change.fact().is_some_and(|fact| fact.key.name == field))
}

fn consequence(change: &Change) -> &'static str {
    let is_object = change.container.is_none();
    match (&change.kind, change.fact().map(|fact| fact.key.topic)) {
        (Kind::PermissionGained(access), _) => access.concern.map_or("", |concern| concern.consequence()),
        (Kind::PermissionLost(_), _) | (Kind::FactRemoved(_), Some(Topic::Role)) => {
            "the API server answers \"forbidden\" to a program that still asks for it"
        }
        (Kind::Removed, _) if is_object => "an upgrade deletes it",
        (Kind::Renamed | Kind::Moved, _) if is_object => "an upgrade deletes the old object and creates a new one",
        (Kind::FactRenamed { .. }, Some(Topic::Env)) => "a program that still reads the old name finds it unset",
        (Kind::FactRemoved(_), Some(Topic::Env)) => "a program that still reads it finds it unset",
        (Kind::FactRenamed { .. } | Kind::FactAdded(_), Some(Topic::Flag)) => {
            "a program that does not know the flag stops at start"
        }
        (Kind::FactRemoved(_), Some(Topic::Flag)) => "the program falls back to its own default",
        (_, Some(Topic::Field)) if change.entry.as_ref().right().is_some_and(|new| is_immutable(new, change)) => {
            "the API server refuses the change, so `helm upgrade` fails"
        }
        (_, Some(Topic::Account)) => "the pods act with the permissions of another account",
        _ => "",
    }
}

//! What the workloads of one render depend on, without the fields that only churn.

mod access;
mod build;
pub mod change;
mod fact;
mod fields;
mod followed;
mod hidden;
mod pairing;
mod permission;
mod pod;
mod references;
mod size;
pub mod snapshot;
mod versions;

use std::sync::Arc;

use crate::kube::manifest::Manifest;
pub use build::Contracts;
pub use fact::{Fact, Key, Topic};
pub use fields::{Detail, Tracked};
pub use hidden::realigned;
pub use pairing::pair;
pub use permission::{Coverage, permission_text, permissions_in};
pub use references::field_of_reference;
pub use size::check_size;
pub use versions::same_but_for_versions;

pub const CONTAINER: &str = "container";
pub const INIT_CONTAINER: &str = "init-container";

/// Both lists are in the order of their ids. Equal entries are shared between the cases of a chart.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contract {
    pub objects: Vec<Arc<Entry>>,
    /// What each account, user and group may do, and what each role that nothing binds would allow.
    pub access: Vec<Arc<Entry>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id {
    pub kind: String,
    pub name: String,
    /// Empty if the kind has none.
    pub namespace: String,
}

/// An object, one of its containers, or a holder of permissions.
#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub id: Id,
    /// From the chart's folder, as in `templates/x.yaml`. Only an object has one, and moving it changes nothing.
    pub template: String,
    /// In the order of their keys, each key once.
    pub facts: Vec<Fact>,
    pub containers: Vec<Arc<Entry>>,
    /// None if the entry is no object, or was read from a snapshot.
    pub manifest: Option<Arc<Manifest>>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.facts, &self.containers) == (&other.id, &other.facts, &other.containers)
    }
}

impl Eq for Entry {}

impl Id {
    pub fn new(kind: &str, name: impl Into<String>, namespace: &str) -> Self {
        Self { kind: kind.to_owned(), name: name.into(), namespace: namespace.to_owned() }
    }

    pub fn is_role(&self) -> bool {
        matches!(self.kind.as_str(), "Role" | "ClusterRole")
    }
}

/// `Kind/name`.
impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

impl Entry {
    /// Of facts with the same key, the last counts.
    pub fn new(id: Id, mut facts: Vec<Fact>) -> Self {
        facts.reverse();
        facts.sort_by(|a, b| a.key.cmp(&b.key));
        facts.dedup_by(|a, b| a.key == b.key);
        Self { id, facts, ..Self::default() }
    }

    /// It does not depend on the order of the documents.
    pub fn order(&self) -> impl Ord + '_ {
        (&self.id, &self.facts, self.containers.first().map(|first| (&first.id, &first.facts)))
    }

    pub fn fact(&self, key: &Key) -> Option<&Fact> {
        self.facts.binary_search_by(|fact| fact.key.cmp(key)).ok().map(|index| &self.facts[index])
    }

    /// The ServiceAccounts that the object's pods run as.
    pub fn accounts(&self) -> impl Iterator<Item = Id> {
        let names = self.facts.iter().filter(|fact| fact.key.topic == Topic::Account).filter_map(|f| f.value.as_ref());
        names.flat_map(|names| names.split(' ')).map(|name| Id::new("ServiceAccount", name, &self.id.namespace))
    }
}

impl Contract {
    /// None if the holder may do nothing.
    pub fn access_of(&self, holder: &Id) -> Option<&Arc<Entry>> {
        self.access.binary_search_by(|entry| entry.id.cmp(holder)).ok().map(|index| &self.access[index])
    }
}

pub fn sort_entries(entries: &mut [Arc<Entry>]) {
    entries.sort_by(|a, b| a.order().cmp(&b.order()));
}

#[cfg(test)]
pub mod tests;

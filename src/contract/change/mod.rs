//! The differences between two contracts. They are facts; rules give them a severity.

mod access;
mod apply;
mod concern;
mod objects;
mod sentence;

use std::sync::Arc;

use itertools::EitherOrBoth;

use crate::contract::{Contract, Entry, Fact, Id};
pub use apply::apply;
pub use concern::Concern;

/// The same thing in the old contract (left) and the new one (right).
pub type Sides = EitherOrBoth<Arc<Entry>>;

#[derive(Debug, Clone)]
pub struct Change {
    pub kind: Kind,
    /// The object or, in a change of access, the holder.
    pub entry: Sides,
    pub container: Option<Sides>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// These three are about the container, if the change has one, and else about the object.
    Added,
    Removed,
    Renamed,
    /// To another namespace.
    Moved,
    FactAdded(Fact),
    FactRemoved(Fact),
    /// Another value; for a reference, another object of the same kind.
    FactChanged {
        old: Fact,
        new: Fact,
    },
    /// A variable has its old value from another source.
    SourceChanged {
        old: Fact,
        new: Fact,
    },
    /// A flag or variable has another name.
    FactRenamed {
        old: Fact,
        new: Fact,
    },
    PermissionLost(Access),
    PermissionGained(Access),
}

/// Verbs on one resource in one scope that only one side allows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Access {
    /// A `Topic::Can` fact for each verb; `Fact::permissions` reads it.
    pub facts: Vec<Fact>,
    /// Why a gain matters.
    pub concern: Option<Concern>,
    /// The objects of the new contract whose pods run as the holder.
    pub workloads: Vec<Id>,
}

/// Objects first, then access.
pub fn between(old: &Contract, new: &Contract) -> Vec<Change> {
    if old == new {
        return Vec::new();
    }
    let objects = objects::pairs(&old.objects, &new.objects);
    let mut changes = objects::compare(&objects);
    changes.extend(access::compare(old, new, &objects));
    changes
}

/// The new side, or the old one of what has gone.
pub fn latest(sides: &Sides) -> &Entry {
    match sides {
        EitherOrBoth::Left(entry) | EitherOrBoth::Right(entry) | EitherOrBoth::Both(_, entry) => entry,
    }
}

impl Change {
    /// The facts that went and those that came.
    pub fn facts(&self) -> (&[Fact], &[Fact]) {
        use std::slice::from_ref;
        match &self.kind {
            Kind::Added | Kind::Removed | Kind::Renamed | Kind::Moved => (&[], &[]),
            Kind::FactAdded(new) => (&[], from_ref(new)),
            Kind::FactRemoved(old) => (from_ref(old), &[]),
            Kind::FactChanged { old, new } | Kind::SourceChanged { old, new } | Kind::FactRenamed { old, new } => {
                (from_ref(old), from_ref(new))
            }
            Kind::PermissionLost(access) => (&access.facts, &[]),
            Kind::PermissionGained(access) => (&[], &access.facts),
        }
    }

    /// The fact that it is about, as it is now or was last. None if it is about a whole object or container.
    pub fn fact(&self) -> Option<&Fact> {
        let (old, new) = self.facts();
        new.first().or(old.first())
    }
}

#[cfg(test)]
mod tests;

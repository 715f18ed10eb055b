//! The facts that say which other objects an object names.

use super::versions::Versions;
use super::{Fact, Topic};
use crate::base::value::Value;
use crate::kube::manifest::Manifest;
use crate::kube::references::Reference;

/// Each with the field that holds the name.
pub fn references<'a>(object: &'a Manifest, versions: &Versions) -> impl Iterator<Item = (Fact, &'a Value)> {
    object.written_references().into_iter().filter(|reference| reference.edge.is_stored).map(|reference| {
        let Reference { kind, name, parent, field, .. } = reference;
        let namespace = parent["namespace"].as_str().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
        (Fact::of(Topic::Uses, format!("{kind}/{}{namespace}", versions.in_name(name))), field)
    })
}

/// The field of the object that states a `Topic::Uses` fact.
pub fn field_of_reference<'a>(object: &'a Manifest, fact: &Fact) -> Option<&'a Value> {
    references(object, &Versions::default()).find(|(own, _)| own == fact).map(|(_, field)| field)
}

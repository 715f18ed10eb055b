//! Which object of the old release becomes which of the new one, as the contracts pair them.

use crate::contract::{self, Contract};
use crate::kube::manifest::Manifest;

#[derive(Debug, Clone, Copy)]
pub enum Pair<'a> {
    /// One object of the cluster.
    Same(&'a Manifest, &'a Manifest),
    /// Under another name, or in another namespace.
    Replaced(&'a Manifest, &'a Manifest),
    Removed(&'a Manifest),
    Added(&'a Manifest),
}

impl Pair<'_> {
    /// Equal documents are shared between cases, so this finds a pair again while its renders live.
    pub fn addresses(self) -> (usize, usize) {
        let address = |object: &Manifest| std::ptr::from_ref(object) as usize;
        match self {
            Self::Same(old, new) | Self::Replaced(old, new) => (address(old), address(new)),
            Self::Removed(old) => (address(old), 0),
            Self::Added(new) => (0, address(new)),
        }
    }
}

/// What a snapshot holds has no manifest, and so is in no pair but as the lack of an added object.
pub fn pairs<'a>(old: &'a Contract, new: &'a Contract) -> Vec<Pair<'a>> {
    let pairing = contract::pair(&old.objects, &new.objects);
    let both = pairing.pairs.iter().filter_map(|&(before, after)| {
        let (before, after) = (&old.objects[before], &new.objects[after]);
        let (old, new) = (before.manifest.as_deref()?, after.manifest.as_deref()?);
        // A contract writes the versions in a name as a placeholder, and the cluster does not.
        let is_same = old.name == new.name && before.id.namespace == after.id.namespace;
        Some(if is_same { Pair::Same(old, new) } else { Pair::Replaced(old, new) })
    });
    let removed = pairing.only_old.iter().filter_map(|&before| old.objects[before].manifest.as_deref());
    let added = pairing.only_new.iter().filter_map(|&after| new.objects[after].manifest.as_deref());
    both.chain(removed.map(Pair::Removed)).chain(added.map(Pair::Added)).collect()
}

/// The template's path inside the chart, which holds when the chart itself is renamed.
pub fn template_in_chart(template: &str) -> &str {
    template.split_once('/').map_or(template, |(_, path)| path)
}

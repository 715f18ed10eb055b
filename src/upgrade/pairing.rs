//! Which object of the old release becomes which of the new one.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::manifest::Manifest;
use crate::release::Release;

#[derive(Debug, Clone, Copy)]
pub enum Pair<'a> {
    /// One object of the cluster.
    Same(&'a Manifest, &'a Manifest),
    /// The same name in another namespace.
    Moved(&'a Manifest, &'a Manifest),
    /// Another name for the one such object of a template.
    Renamed(&'a Manifest, &'a Manifest),
    Removed(&'a Manifest),
    Added(&'a Manifest),
}

pub fn is_built_in(object: &Manifest) -> bool {
    let group = object.group();
    !group.contains('.') || (group.ends_with(".k8s.io") && !group.starts_with("gateway."))
}

/// Helm patches it on an upgrade, and deletes it once the chart no longer has it.
pub fn is_managed(object: &Manifest) -> bool {
    object.hook.is_none() && !object.is_in_crds_folder()
}

/// A built-in kind is the same object in each group that ever served it, as with `extensions` and `apps`.
fn kind(object: &Manifest) -> (&str, &str) {
    (if is_built_in(object) { "" } else { object.group() }, &object.kind)
}

/// The template's path inside the chart, which holds when the chart itself is renamed.
pub fn template_in_chart(template: &str) -> &str {
    template.split_once('/').map_or(template, |(_, path)| path)
}

pub fn pair<'a>(old: &Release<'a>, new: &Release<'a>) -> Vec<Pair<'a>> {
    let all = |release: &Release<'a>| release.objects.iter().map(|o| (&**o, release.namespace_of(o))).collect();
    let mut rest = Unpaired { old: all(old), new: all(new), pairs: Vec::new() };
    rest.pair(Pair::Same, false, |object, namespace| (kind(object), &object.name, namespace, is_managed(object)));
    rest.pair(Pair::Same, false, |object, namespace| (kind(object), &object.name, namespace));
    rest.pair(Pair::Moved, true, |object, _| (kind(object), &object.name));
    rest.pair(Pair::Renamed, true, |object, namespace| (kind(object), template_in_chart(&object.template), namespace));
    let Unpaired { old, new, mut pairs } = rest;
    pairs.extend(old.into_iter().map(|(object, _)| Pair::Removed(object)));
    pairs.extend(new.into_iter().map(|(object, _)| Pair::Added(object)));
    pairs
}

/// Objects with the namespaces where they land.
struct Unpaired<'a> {
    old: Vec<(&'a Manifest, &'a str)>,
    new: Vec<(&'a Manifest, &'a str)>,
    pairs: Vec<Pair<'a>>,
}

impl<'a> Unpaired<'a> {
    /// Pairs objects with equal keys in their order. A guess is made only if both sides have equally many.
    fn pair<K: Hash + Eq>(
        &mut self,
        make: fn(&'a Manifest, &'a Manifest) -> Pair<'a>,
        is_guess: bool,
        key: impl Fn(&'a Manifest, &'a str) -> K,
    ) {
        let mut groups: FxHashMap<K, (usize, Vec<usize>)> = FxHashMap::default();
        for (position, (object, namespace)) in self.new.iter().enumerate().rev() {
            groups.entry(key(object, namespace)).or_default().1.push(position);
        }
        if is_guess {
            for (object, namespace) in &self.old {
                groups.entry(key(object, namespace)).or_default().0 += 1;
            }
            groups.retain(|_, (in_old, in_new)| *in_old == in_new.len());
        }
        let mut is_taken = vec![false; self.new.len()];
        self.old.retain(|(object, namespace)| {
            let partner = groups.get_mut(&key(object, namespace)).and_then(|(_, positions)| positions.pop());
            if let Some(position) = partner {
                is_taken[position] = true;
                self.pairs.push(make(object, self.new[position].0));
            }
            partner.is_none()
        });
        let mut is_taken = is_taken.into_iter();
        self.new.retain(|_| is_taken.next() == Some(false));
    }
}

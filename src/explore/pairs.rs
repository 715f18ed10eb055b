//! Pairs of changes that touch the same object or reference.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::base::value::ValueExt;
use crate::kube::manifest::{Manifest, Objects};

/// Of the changes that add the same field, only so many are paired.
const MOST_FOR_A_FIELD: usize = 6;

/// A template and a kind, which stand for an object whatever its name.
type Source = (String, String);

/// What one change does to a render.
#[derive(Debug, Default)]
pub struct Effect {
    is_switch: bool,
    /// The names of the objects that are no longer there under that name and namespace.
    lost_names: BTreeSet<String>,
    /// It moves several objects, or changes their labels, as the name and namespace overrides do.
    is_wide: bool,
    adds_objects: bool,
    /// The names of objects that its new fields hold.
    mentions: BTreeSet<String>,
    touched: BTreeSet<Source>,
    /// The outermost fields that it adds to an object, as digests.
    added_fields: BTreeSet<(Source, u64)>,
}

fn hashed(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl Effect {
    pub fn between(before: &Objects, after: &Objects, is_switch: bool) -> Self {
        let only = |these: &Objects, those: &Objects| {
            let shared: FxHashSet<_> = those.iter().map(Arc::as_ptr).collect();
            these
                .iter()
                .filter(|object| !shared.contains(&Arc::as_ptr(object)) && !object.is_in_crds_folder())
                .cloned()
                .collect_vec()
        };
        let (old, new) = (only(before, after), only(after, before));
        let is_same = |a: &Manifest, b: &Manifest| (&a.kind, &a.name, &a.namespace) == (&b.kind, &b.name, &b.namespace);
        let lost = old.iter().filter(|old| !new.iter().any(|new| is_same(old, new))).collect_vec();
        let names: FxHashSet<&str> = after.iter().map(|object| object.name.as_str()).collect();
        let mut effect =
            Self { is_switch, lost_names: lost.iter().map(|object| object.name.clone()).collect(), ..Self::default() };
        let mut moved = 0;
        for object in new.iter().filter(|object| object.kind != "CustomResourceDefinition") {
            let source = (object.template.clone(), object.kind.clone());
            let earlier = old
                .iter()
                .find(|old| is_same(old, object))
                .or_else(|| old.iter().find(|old| old.template == object.template && old.kind == object.kind));
            effect.adds_objects |= earlier.is_none();
            moved += usize::from(earlier.is_some_and(|old| {
                !is_same(old, object) || old.body["spec"]["selector"] != object.body["spec"]["selector"]
            }));
            let mut known = FxHashSet::default();
            if let Some(earlier) = earlier {
                earlier.body.for_each_scalar(&mut |keys, value| {
                    known.extend((1..=keys.len()).map(|length| hashed(&keys[..length])).chain([hashed((keys, value))]))
                });
            }
            object.body.for_each_scalar(&mut |keys, value| {
                if known.contains(&hashed((keys, value))) {
                    return;
                }
                let name = value.text().split(['.', ':']).next().unwrap_or("");
                effect.mentions.extend((keys != ["metadata", "name"] && names.contains(name)).then(|| name.to_owned()));
                let field = (1..keys.len()).map(|length| hashed(&keys[..length])).find(|field| !known.contains(field));
                effect.added_fields.extend(field.filter(|_| earlier.is_some()).map(|field| (source.clone(), field)));
            });
            effect.touched.insert(source);
        }
        effect.is_wide = moved > 1;
        effect
    }
}

/// Positions in `effects`: first the pairs where one change may break what the other refers to or adds, then the
/// switches that only share an object.
pub fn of(effects: &[&Effect]) -> impl Iterator<Item = (usize, usize)> {
    let mut by_field: BTreeMap<&(Source, u64), Vec<usize>> = BTreeMap::new();
    for (position, effect) in effects.iter().enumerate().filter(|(_, effect)| !effect.is_wide) {
        effect.added_fields.iter().for_each(|field| by_field.entry(field).or_default().push(position));
    }
    let same_field =
        by_field.into_values().flat_map(|group| group.into_iter().take(MOST_FOR_A_FIELD).array_combinations());
    let movers = effects.iter().positions(|effect| effect.is_wide || !effect.lost_names.is_empty());
    let references = movers.cartesian_product(0..effects.len()).filter(|(mover, other)| {
        let (mover, other) = (effects[*mover], effects[*other]);
        (mover.is_wide && other.adds_objects) || (!other.is_wide && !mover.lost_names.is_disjoint(&other.mentions))
    });
    let switches = effects.iter().positions(|effect| effect.is_switch).collect_vec().into_iter().array_combinations();
    let same_object = switches.filter(|[a, b]: &[usize; 2]| !effects[*a].touched.is_disjoint(&effects[*b].touched));
    references
        .chain(same_field.chain(same_object).map(|[a, b]| (a, b)))
        .filter(|(a, b)| a != b)
        .unique_by(|(a, b)| (*a.min(b), *a.max(b)))
}

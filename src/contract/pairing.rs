//! Tells which entries of two lists are the same thing, also under another name or in another namespace.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{CONTAINER, Entry};

/// Comparing each leftover with each other one stops being quick beyond this many pairs.
const MOST_COMPARED: usize = 40_000;

/// Positions in the two lists.
#[derive(Debug, Default)]
pub struct Pairing {
    pub pairs: Vec<(usize, usize)>,
    pub only_old: Vec<usize>,
    pub only_new: Vec<usize>,
}

pub fn pair(old: &[Arc<Entry>], new: &[Arc<Entry>]) -> Pairing {
    if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.id == new.id) {
        return Pairing { pairs: (0..old.len()).map(|position| (position, position)).collect(), ..Pairing::default() };
    }
    let mut pairing =
        Pairing { pairs: Vec::new(), only_old: (0..old.len()).collect(), only_new: (0..new.len()).collect() };
    pairing.by_key(old, new, |entry| &entry.id);
    pairing.by_key(old, new, |entry| (&entry.id.kind, &entry.id.name));
    pairing.by_likeness(old, new);
    pairing
}

impl Pairing {
    fn by_key<'e, K: Hash + Eq>(&mut self, old: &'e [Arc<Entry>], new: &'e [Arc<Entry>], key: impl Fn(&'e Entry) -> K) {
        if self.only_old.is_empty() || self.only_new.is_empty() {
            return;
        }
        let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        self.only_old.iter().rev().for_each(|&position| waiting.entry(key(&old[position])).or_default().push(position));
        self.only_new.retain(|&position| {
            let partner = waiting.get_mut(&key(&new[position])).and_then(Vec::pop);
            self.pairs.extend(partner.map(|partner| (partner, position)));
            partner.is_none()
        });
        self.only_old = waiting.into_values().flatten().collect();
        self.only_old.sort_unstable();
    }

    fn by_likeness(&mut self, old: &[Arc<Entry>], new: &[Arc<Entry>]) {
        if self.only_old.len() * self.only_new.len() > MOST_COMPARED {
            return self.by_key(old, new, |entry| (&entry.id.kind, &entry.template));
        }
        let mut candidates = Vec::new();
        let is_all_replaced = |kind: &str| {
            let count =
                |entries: &[Arc<Entry>], left: &[usize]| left.iter().filter(|at| entries[**at].id.kind == kind).count();
            count(old, &self.only_old) == count(new, &self.only_new)
        };
        for (&before, &after) in itertools::iproduct!(&self.only_old, &self.only_new) {
            let (a, b) = (&old[before], &new[after]);
            let is_sole = |entries: &[Arc<Entry>]| entries.iter().filter(|own| own.id.kind == a.id.kind).count() == 1;
            // A snapshot does not say which template an object is from.
            let is_stored_object = a.template.is_empty() && !b.template.is_empty();
            let is_certain = (a.id.kind == CONTAINER && is_sole(old) && is_sole(new))
                || (is_stored_object
                    && (is_all_replaced(&a.id.kind) || strsim::normalized_levenshtein(&a.id.name, &b.id.name) > 0.75));
            candidates.extend(likeness(a, b, is_certain).map(|score| (score, before, after)));
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, before, after) in candidates {
            if let (Ok(a), Ok(b)) = (self.only_old.binary_search(&before), self.only_new.binary_search(&after)) {
                self.pairs.push((self.only_old.remove(a), self.only_new.remove(b)));
            }
        }
    }
}

/// None if they are two different things.
fn likeness(a: &Entry, b: &Entry, is_certain: bool) -> Option<f64> {
    if a.id.kind != b.id.kind {
        return None;
    }
    let same_template = !a.template.is_empty() && a.template == b.template;
    // An object has too few facts of its own to be known by them.
    let shared = match (a.containers.first(), b.containers.first()) {
        (Some(a), Some(b)) => shared_keys(a, b),
        _ if b.template.is_empty() => shared_keys(a, b),
        _ => 0.0,
    };
    (is_certain || same_template || shared > 0.5).then(|| {
        // An override replaces the start of a name and leaves its end.
        let same_end = a.id.name.bytes().rev().zip(b.id.name.bytes().rev()).take_while(|(a, b)| a == b).count();
        let same_namespace = a.id.namespace == b.id.namespace;
        4.0 * f64::from(same_template) + 2.0 * shared + same_end as f64 / 64.0 + f64::from(same_namespace) / 2.0
    })
}

fn shared_keys(a: &Entry, b: &Entry) -> f64 {
    let shared = a.facts.iter().filter(|fact| b.fact(&fact.key).is_some()).count();
    shared as f64 / a.facts.len().max(b.facts.len()).max(1) as f64
}

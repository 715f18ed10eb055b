//! A derived case in the making.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::samples::Trust;
use crate::base::value::{Value, ValueExt, set_at};
use crate::chart::analysis::{ITEM, descend};
use crate::render::Override;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Draft {
    /// No path is below another, or holds `ITEM`.
    pub values: BTreeMap<Vec<String>, Value>,
    /// The overrides that are not plain values.
    pub others: Vec<Override>,
    pub trust: Trust,
    /// Grows with each step away from what a user is likely to write.
    pub cost: u32,
}

/// Takes the first entry of each map of `base` for `ITEM`. Helm merges maps, so it can change without the others.
pub fn with_entries_named<'p>(base: &Value, path: &'p [String]) -> Cow<'p, [String]> {
    let (mut named, mut place) = (Cow::Borrowed(path), base);
    let length = path.iter().rposition(|key| key == ITEM).map_or(0, |last| last + 1);
    for (position, key) in path[..length].iter().enumerate() {
        let entry = if key == ITEM { place.entries().next() } else { place.get(key).map(|child| (key, child)) };
        let Some((name, child)) = entry else { break };
        if key == ITEM {
            named.to_mut()[position] = name.clone();
        }
        place = child;
    }
    named
}

impl Draft {
    /// The value at `path` once the draft is laid over `base`.
    pub fn get<'a>(&'a self, base: &'a Value, path: &[String]) -> Option<Cow<'a, Value>> {
        let path = &with_entries_named(base, path)[..];
        if let Some((above, value)) = self.values.iter().find(|(above, _)| path.starts_with(above)) {
            return descend(value, &path[above.len()..]).filter(|value| !value.is_null()).map(Cow::Borrowed);
        }
        let plain = &path[..path.iter().position(|key| key == ITEM).unwrap_or(path.len())];
        let mut below = self.values.iter().filter(|(below, _)| below.starts_with(plain)).peekable();
        let found = descend(base, plain);
        // Templates ask little more of a map than whether it is empty, which is not worth a copy.
        let stays_filled = plain.len() == path.len()
            && found.and_then(Value::as_object).is_some_and(|map| map.len() > 1 || map.values().any(Value::is_object));
        if below.peek().is_none() || stays_filled {
            return descend(base, path).map(Cow::Borrowed);
        }
        let mut merged = found.cloned().unwrap_or_default();
        below.for_each(|(below, value)| set_at(&mut merged, &below[plain.len()..], value.clone()));
        descend(&merged, &path[plain.len()..]).cloned().map(Cow::Owned)
    }

    /// `path` holds no `ITEM`.
    pub fn set(&mut self, base: &Value, path: &[String], value: Value) {
        if let Some((above, outer)) =
            self.values.iter_mut().find(|(above, _)| path.len() > above.len() && path.starts_with(above))
        {
            return set_at(outer, &path[above.len()..], value);
        }
        self.values.retain(|below, _| !below.starts_with(path));
        if descend(base, path).unwrap_or(&Value::Null) != &value {
            self.values.insert(path.to_vec(), value);
        }
    }

    pub fn overrides(&self) -> Vec<Override> {
        let values = self.values.iter().map(|(path, value)| Override::Value(path.clone(), value.clone()));
        values.chain(self.others.iter().cloned()).collect()
    }

    pub fn size(&self) -> usize {
        self.values.len() + self.others.len()
    }

    pub fn has_same_overrides(&self, other: &Self) -> bool {
        self.values == other.values && self.others == other.others
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.values.iter().all(|(path, value)| self.values.get(path) == Some(value))
            && other.others.iter().all(|setting| self.others.contains(setting))
    }

    /// None if the two disagree.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let mut joined = self.clone();
        for (path, value) in other.values.iter().filter(|(path, value)| self.values.get(*path) != Some(value)) {
            if self.values.keys().any(|own| own.starts_with(path) || path.starts_with(own)) {
                return None;
            }
            joined.values.insert(path.clone(), value.clone());
        }
        for setting in other.others.iter().filter(|setting| !self.others.contains(setting)) {
            let clashes =
                |own: &Override| matches!((own, setting), (Override::KubeVersion(_), Override::KubeVersion(_)));
            if self.others.iter().any(clashes) {
                return None;
            }
            joined.others.push(setting.clone());
        }
        Some(Self { trust: self.trust.min(other.trust), cost: self.cost + other.cost, ..joined })
    }
}

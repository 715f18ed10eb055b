//! Guesses what a removed value is called now. A render has to confirm each guess.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::base::value::{Value, ValueExt};

/// Keys so common that having one of them says little.
const COMMON: [&str; 8] = ["enabled", "enable", "create", "name", "type", "annotations", "labels", "image"];
const MOST_GUESSES: usize = 4;

/// A key of values.yaml, with its default.
pub type Key<'a> = (Vec<String>, &'a Value);

/// `candidates` are the keys that only the new version has.
pub fn likeliest<'a>(
    path: &[String],
    default: &Value,
    candidates: &'a [Key],
) -> impl Iterator<Item = &'a [String]> + use<'a> {
    let score = |(other, value): &Key| {
        2.0 * name_likeness(path, other) + 1.5 * default_likeness(default, value) + 1.5 * place_likeness(path, other)
    };
    let scored = candidates.iter().map(|candidate| (score(candidate), candidate.0.as_slice()));
    scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(MOST_GUESSES).map(|(_, path)| path)
}

fn name_likeness(path: &[String], other: &[String]) -> f64 {
    let last = |path: &[String]| path.last().map(|key| key.to_lowercase().replace(['_', '-'], "")).unwrap_or_default();
    let (a, b) = (last(path), last(other));
    match strsim::jaro_winkler(&a, &b) {
        _ if words(path) == words(other) => 1.0,
        _ if a == b && COMMON.contains(&a.as_str()) => 0.5,
        likeness if likeness > 0.85 => likeness,
        _ if a.len().min(b.len()) > 3 && (a.contains(&b) || b.contains(&a)) => 0.6,
        _ => 0.0,
    }
}

fn default_likeness(old: &Value, new: &Value) -> f64 {
    let keys = |value: &Value| value.entries().map(|(key, _)| key.clone()).collect::<BTreeSet<_>>();
    match old {
        Value::Object(map) if map.len() > 1 => overlap(&keys(old), &keys(new)),
        _ if old != new => 0.0,
        _ if old.is_truthy() && !old.is_boolean() => 1.0,
        _ => 0.3,
    }
}

fn place_likeness(path: &[String], other: &[String]) -> f64 {
    let has_same_parent = path.split_last().map(|(_, parent)| parent) == other.split_last().map(|(_, parent)| parent);
    if has_same_parent { 1.0 } else { overlap(&words(path), &words(other)) }
}

/// The same for `metricsPort` and `metrics.port`.
fn words(path: &[String]) -> BTreeSet<String> {
    let spaced = path.join(" ").chars().fold(String::new(), |mut text, c| {
        if c.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push(' ');
        }
        text.push(c);
        text
    });
    spaced.split([' ', '_', '-']).map(str::to_lowercase).collect()
}

fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn guess(old: &str, default: Value, new: &[(&str, Value)]) -> Option<String> {
        let path = |text: &str| text.split('.').map(str::to_owned).collect::<Vec<_>>();
        let candidates: Vec<Key> = new.iter().map(|(text, value)| (path(text), value)).collect();
        likeliest(&path(old), &default, &candidates).next().map(|path| path.join("."))
    }

    #[test]
    fn finds_a_renamed_or_moved_key() {
        let new = [("debug", json!(false)), ("replicaCount", json!(1)), ("metrics.port", json!(9090))];
        assert_eq!(guess("replicas", json!(1), &new).as_deref(), Some("replicaCount"));
        assert_eq!(guess("metricsPort", json!(80), &new).as_deref(), Some("metrics.port"));
    }
}

//! Stands `{namespace}`, `{release}` and the keys of values in for their texts. Filling them in gives the text back.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use crate::contract::{Contract, Entry};
use crate::render::{OTHER_NAMESPACE, Placement};

pub const NAMESPACE: &str = "{namespace}";
const RELEASE: &str = "{release}";
/// Contracts hold these in braces themselves.
const MASKS: [&str; 2] = ["version", "checksum"];

/// A chart's own `{word}` is written with one more backslash after the brace. A shell's `${word}` stays as it is.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\$?)\{(\\*)([A-Za-z_.][A-Za-z0-9_.-]*)\}").expect("a valid pattern"));

fn is_placeholder(found: &Captures, format: u64) -> bool {
    let is_placement = matches!(&found[3], "namespace" | "release");
    is_placement || (format > 1 && found[1].is_empty() && !MASKS.contains(&&found[3]))
}

/// A key that is one of our own words gets a dot before it.
pub fn of_key(key: &str) -> String {
    let is_taken = MASKS.contains(&key) || matches!(key, "namespace" | "release");
    format!("{{{}{key}}}", if is_taken { "." } else { "" })
}

pub fn keys_in(text: &str) -> impl Iterator<Item = &str> {
    let found = PLACEHOLDER.captures_iter(text).filter(|found| is_placeholder(found, 2) && !is_placeholder(found, 1));
    found.filter(|found| found[2].is_empty()).filter_map(|found| Some(found.get(3)?.as_str().trim_start_matches('.')))
}

/// A key that `value` has no text for stays.
pub fn fill(text: &str, format: u64, placement: &Placement, value: impl Fn(&str) -> Option<String>) -> String {
    if !text.contains('{') {
        return text.to_owned();
    }
    let filled = |found: &Captures| {
        let own = match (found[2].strip_prefix('\\'), &found[3]) {
            _ if !is_placeholder(found, format) => None,
            (Some(fewer), word) => Some(format!("{{{fewer}{word}}}")),
            (None, "namespace") => Some(placement.namespace.clone()),
            (None, "release") => Some(placement.release.clone()),
            (None, key) => value(key.trim_start_matches('.')),
        };
        own.map_or_else(|| found[0].to_owned(), |own| format!("{}{own}", &found[1]))
    };
    PLACEHOLDER.replace_all(text, filled).into_owned()
}

pub fn escape(text: &str) -> String {
    let escaped = |found: &Captures| {
        format!("{}{{{}{}{}}}", &found[1], if is_placeholder(found, 2) { "\\" } else { "" }, &found[2], &found[3])
    };
    PLACEHOLDER.replace_all(text, escaped).into_owned()
}

/// Tells where a word such as `default` is the namespace, from the texts that stay the same in another.
pub struct Placeholders<'c> {
    base: &'c Placement,
    in_other_namespaces: FxHashSet<&'c str>,
    in_other_releases: FxHashSet<&'c str>,
    /// Some object stays in the base's namespace when the release is elsewhere.
    is_namespace_fixed: bool,
}

impl<'c> Placeholders<'c> {
    pub fn new(base: &'c Placement, contracts: impl Iterator<Item = (&'c Placement, &'c Contract)>) -> Self {
        let (mut in_other_namespaces, mut in_other_releases) = (FxHashSet::default(), FxHashSet::default());
        let mut is_namespace_fixed = false;
        for (placement, contract) in contracts {
            for entry in contract.objects.iter().chain(&contract.access) {
                if placement.namespace != base.namespace {
                    collect_texts(entry, &mut in_other_namespaces);
                    is_namespace_fixed |= entry.id.namespace == base.namespace;
                }
                if placement.release != base.release {
                    collect_texts(entry, &mut in_other_releases);
                }
            }
        }
        Self { base, in_other_namespaces, in_other_releases, is_namespace_fixed }
    }

    /// The names of the placement to replace in `text`. What only another namespace or release has stays as it is.
    pub fn names_in(&self, text: &str, is_namespace: bool, placement: &Placement) -> Vec<(String, String)> {
        let Placement { namespace, release } = self.base;
        let mut names = Vec::new();
        let has_witness = namespace == OTHER_NAMESPACE || !self.in_other_namespaces.is_empty();
        let is_scope = || text.strip_suffix(namespace).is_some_and(|rest| rest.ends_with(" in "));
        let follows = (is_namespace && text == namespace && !self.is_namespace_fixed)
            || ((has_witness || is_scope()) && !self.in_other_namespaces.contains(text));
        if placement.namespace == *namespace && follows {
            names.push((namespace.clone(), NAMESPACE.to_owned()));
        }
        if placement.release == *release && !self.in_other_releases.contains(text) {
            names.push((release.clone(), RELEASE.to_owned()));
        }
        names
    }
}

fn collect_texts<'c>(entry: &'c Entry, texts: &mut FxHashSet<&'c str>) {
    texts.extend([entry.id.name.as_str(), &entry.id.namespace]);
    for fact in &entry.facts {
        texts.extend(
            [Some(fact.key.name.as_str()), fact.value.as_deref(), fact.source.as_deref()].into_iter().flatten(),
        );
    }
    entry.containers.iter().for_each(|container| collect_texts(container, texts));
}

/// Replaces in one pass, the longest word first, so that no replacement is read again.
pub fn replace_words(text: &str, words: &[(String, String)]) -> String {
    let (mut replaced, mut rest) = (String::new(), text);
    let mut is_inside_word = false;
    while let Some(first) = rest.chars().next() {
        let fits = |(word, _): &&(String, String)| {
            let after = rest.strip_prefix(word.as_str()).filter(|_| !word.is_empty() && !is_inside_word);
            after.is_some_and(|after| !after.starts_with(char::is_alphanumeric))
        };
        let found = words.iter().filter(fits).min_by_key(|(word, _)| std::cmp::Reverse(word.len()));
        let length = found.map_or(first.len_utf8(), |(word, _)| word.len());
        replaced.push_str(found.map_or(&rest[..length], |(_, by)| by));
        is_inside_word = rest[..length].ends_with(char::is_alphanumeric);
        rest = &rest[length..];
    }
    replaced
}

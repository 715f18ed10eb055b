//! Stands `{namespace}` and `{release}` in for the names of a placement. Filling them in gives the exact text back.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use crate::contract::{Contract, Entry};
use crate::render::{OTHER_NAMESPACE, Placement};

const NAMESPACE: &str = "{namespace}";
const RELEASE: &str = "{release}";

/// A chart's own `{release}` is written with one more backslash after the brace.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(\\*)(namespace|release)\}").expect("a valid pattern"));

pub fn fill(text: &str, placement: &Placement) -> String {
    if !text.contains('{') {
        return text.to_owned();
    }
    let name = |found: &Captures| match (found[1].strip_prefix('\\'), &found[2]) {
        (Some(fewer), word) => format!("{{{fewer}{word}}}"),
        (None, "namespace") => placement.namespace.clone(),
        (None, _) => placement.release.clone(),
    };
    PLACEHOLDER.replace_all(text, name).into_owned()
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

    /// What only another namespace or release has stays as it is there.
    pub fn hide(&self, text: &str, placement: &Placement) -> String {
        let Placement { namespace, release } = self.base;
        let mut names = Vec::new();
        let has_witness = namespace == OTHER_NAMESPACE || !self.in_other_namespaces.is_empty();
        let is_scope = || text.strip_suffix(namespace).is_some_and(|rest| rest.ends_with(" in "));
        if placement.namespace == *namespace && (has_witness || is_scope()) && !self.in_other_namespaces.contains(text)
        {
            names.push((namespace.as_str(), NAMESPACE));
        }
        if placement.release == *release && !self.in_other_releases.contains(text) {
            names.push((release.as_str(), RELEASE));
        }
        let escaped = PLACEHOLDER.replace_all(text, r"{\$1$2}");
        let hidden = names.into_iter().fold(escaped.to_string(), |text, (name, by)| replace_word(&text, name, by));
        // A release called `namespace` would eat its neighbour.
        if fill(&hidden, placement) == text { hidden } else { escaped.into_owned() }
    }

    /// For a field that holds a namespace and nothing else.
    pub fn hide_namespace(&self, text: &str, placement: &Placement) -> String {
        let is_own = text == placement.namespace && placement.namespace == self.base.namespace;
        if is_own && !self.is_namespace_fixed { NAMESPACE.to_owned() } else { self.hide(text, placement) }
    }
}

fn collect_texts<'c>(entry: &'c Entry, texts: &mut FxHashSet<&'c str>) {
    texts.extend([entry.id.name.as_str(), &entry.id.namespace, &entry.template]);
    for fact in &entry.facts {
        texts.extend(
            [Some(fact.key.name.as_str()), fact.value.as_deref(), fact.source.as_deref()].into_iter().flatten(),
        );
    }
    entry.containers.iter().for_each(|container| collect_texts(container, texts));
}

fn replace_word(text: &str, word: &str, by: &str) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            replaced.extend([&text[done..start], by]);
            done = end;
        }
    }
    replaced + &text[done..]
}

//! Says once that a list or map of the values is passed through, as `env {extraEnv[]}`, whatever its items are.

use std::sync::Arc;

use itertools::Itertools;

use super::placeholders::replace_words;
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::contract::{Entry, Fact, Id, Topic, pair, sort_entries};

pub const MARK_END: &str = "[]}";

#[derive(Default)]
pub struct Lists {
    marks: Vec<String>,
    /// Each word of a list, with the mark of that list.
    words: Vec<(String, String)>,
}

impl Lists {
    pub fn add(&mut self, path: &[String], value: &Value) {
        let mark = format!("{{{}{MARK_END}", path.join("."));
        if !(value.is_array() || value.is_object()) || self.marks.contains(&mark) {
            return;
        }
        let mut texts = value.entries().map(|(key, _)| key.clone()).collect_vec();
        value.for_each_scalar(&mut |_, scalar| texts.extend((!scalar.is_boolean()).then(|| scalar_text(scalar))));
        let parts = texts.iter().flat_map(|text| text.split(['=', ' ', '\n']).chain([text.as_str()]));
        let spellings = parts.flat_map(|part| [part.to_owned(), part.to_uppercase().replace(['-', '.'], "_")]);
        self.words.extend(spellings.filter(|word| word.len() > 1).unique().map(|word| (word, mark.clone())));
        self.marks.push(mark);
    }

    /// What `expected` already has is not from a list, and stays.
    pub fn passed_through(&self, actual: &[Arc<Entry>], expected: &[Arc<Entry>]) -> Vec<Arc<Entry>> {
        if self.words.is_empty() {
            return actual.to_vec();
        }
        let pairing = pair(expected, actual);
        let paired = pairing.pairs.iter().map(|&(old, new)| (&actual[new], Some(&expected[old])));
        let entries = paired.chain(pairing.only_new.iter().map(|&new| (&actual[new], None)));
        let mut entries = entries.map(|(entry, expected)| self.entry(entry, expected)).collect_vec();
        sort_entries(&mut entries);
        entries.dedup_by(|a, b| a == b && a.id.name.contains(MARK_END));
        entries
    }

    fn entry(&self, entry: &Arc<Entry>, expected: Option<&Arc<Entry>>) -> Arc<Entry> {
        if expected == Some(entry) {
            return entry.clone();
        }
        let own =
            |text: &String, known: Option<&String>| if known == Some(text) { text.clone() } else { self.text(text) };
        let known = expected.map(|expected| &expected.id);
        let namespace = own(&entry.id.namespace, known.map(|id| &id.namespace));
        let id = Id::new(&entry.id.kind, own(&entry.id.name, known.map(|id| &id.name)), &namespace);
        let facts = entry.facts.iter().map(|fact| self.fact(fact, expected.and_then(|own| own.fact(&fact.key))));
        let containers = self.passed_through(&entry.containers, expected.map_or(&[], |own| &own.containers));
        let (template, manifest) = (entry.template.clone(), entry.manifest.clone());
        Arc::new(Entry { template, manifest, containers, ..Entry::new(id, facts.collect()) })
    }

    fn fact(&self, fact: &Fact, expected: Option<&Fact>) -> Fact {
        let mut passed = fact.map_text(|text| self.text(text));
        if expected.is_some() || fact.key.topic == Topic::Field {
            passed.key = fact.key.clone();
        }
        let name = passed.key.name.trim_start_matches('-');
        match self.marks.iter().find(|mark| *mark == name) {
            _ if expected == Some(fact) => fact.clone(),
            Some(mark) if matches!(fact.key.topic, Topic::Env | Topic::Flag) => {
                Fact::setting(fact.key.topic, mark, None, None)
            }
            _ => passed,
        }
    }

    /// A run of items is one mark, so that the length of the list does not count.
    fn text(&self, text: &str) -> String {
        let mut text = replace_words(text, &self.words);
        for (mark, separator) in self.marks.iter().cartesian_product(["=", ".", ":", "/", ",", ", ", " "]) {
            let run = format!("{mark}{separator}{mark}");
            while text.contains(&run) {
                text = text.replace(&run, mark);
            }
        }
        text
    }
}

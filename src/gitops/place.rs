//! Where in the user's repository something is written.

use std::sync::Arc;

use super::Tree;
use crate::base::value::{FieldPath, Step, Value, ValueExt, scalar_text};
use crate::base::yaml;

/// A field of an object or of a values file. Its line is looked up only when a report needs it.
#[derive(Debug, Clone, Default)]
pub struct Place {
    pub file: String,
    /// The patches and other files that may set the field instead, in the order in which they apply.
    pub overlays: Arc<[String]>,
    /// The object in the file; empty for a values file. A release of a helmfile has only a name.
    pub kind: String,
    pub name: String,
    pub path: FieldPath,
}

/// One document of a file, and how many lines come before it.
struct Document {
    text: String,
    lines_before: usize,
    value: Value,
}

impl Place {
    pub fn file(file: &str) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    pub fn below(&self, keys: &[impl AsRef<str>]) -> Self {
        let steps = keys.iter().map(|key| Step::Key(key.as_ref().to_owned()));
        Self { path: self.path.iter().cloned().chain(steps).collect(), ..self.clone() }
    }

    pub fn item(&self, index: usize) -> Self {
        Self { path: self.path.iter().cloned().chain([Step::Index(index)]).collect(), ..self.clone() }
    }

    /// The file and line that give the field this value. With `Null`, those of the field in its own file.
    pub fn locate(&self, tree: &Tree, value: &Value) -> (String, Option<usize>) {
        let overlays = || self.overlays.iter().rev().filter(|_| !value.is_null());
        let exactly = |file: &String| {
            let mut documents = self.documents(tree, file).into_iter();
            let document =
                documents.find(|document| self.field(&document.value).is_some_and(|field| field == value))?;
            Some((file.clone(), self.line_in(&document)))
        };
        if let Some(found) = overlays().chain([&self.file]).find_map(exactly) {
            return found;
        }
        // A template, a variable or a patch inside a string holds the value as text.
        let own = self.documents(tree, &self.file).into_iter().next();
        let start = own.as_ref().map(|own| own.lines_before + 1).or_else(|| self.line_of_name(tree));
        let as_text = |(file, start): (&String, usize)| {
            Some((file.clone(), Some(line_ending_in(tree, file, start, ": ", &scalar_text(value))?)))
        };
        let mut files = [(&self.file, start.unwrap_or(1))].into_iter().chain(overlays().map(|file| (file, 1)));
        files.find_map(as_text).unwrap_or_else(|| (self.file.clone(), own.and_then(|own| self.line_in(&own)).or(start)))
    }

    fn field<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        self.path.iter().try_fold(document, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    fn line_in(&self, document: &Document) -> Option<usize> {
        Some(document.lines_before + yaml::line_of(&document.text, &self.path)?)
    }

    fn line_of_name(&self, tree: &Tree) -> Option<usize> {
        line_ending_in(tree, &self.file, 1, "name: ", &self.name)
    }

    /// Those that can be the object, the likeliest first. A prefix or a variable may have changed its name.
    fn documents(&self, tree: &Tree, file: &str) -> Vec<Document> {
        if self.kind.is_empty() && (!self.name.is_empty() || file != self.file) {
            return Vec::new();
        }
        let mut documents = Vec::new();
        for (index, line) in tree.text(file).unwrap_or_default().split_inclusive('\n').enumerate() {
            if index == 0 || line.starts_with("---") {
                documents.push(Document { text: String::new(), lines_before: index, value: Value::Null });
            }
            documents.last_mut().into_iter().for_each(|document| document.text.push_str(line));
        }
        for document in &mut documents {
            document.value = yaml::parse_first(&document.text).unwrap_or_default().value;
        }
        let is_named = |document: &Document| document.value["metadata"]["name"].text() == self.name;
        documents.retain(|document| {
            let is_of_kind = self.kind.is_empty() || document.value["kind"].text() == self.kind;
            !document.value.is_null() && is_of_kind && (file == self.file || is_named(document))
        });
        documents.sort_by_key(|document| !is_named(document));
        documents
    }
}

/// The first line from `start` on that has `before` and then only `text`, quoted or not.
fn line_ending_in(tree: &Tree, file: &str, start: usize, before: &str, text: &str) -> Option<usize> {
    let matches = |line: &str| {
        let rest = line.split(" #").next().and_then(|line| line.split_once(before));
        rest.is_some_and(|(_, rest)| !text.is_empty() && rest.trim().trim_matches(['"', '\'']) == text)
    };
    Some(start + tree.text(file).ok()?.lines().skip(start - 1).position(matches)?)
}

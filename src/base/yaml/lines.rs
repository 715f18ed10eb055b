//! Finds the line of a field.

use libyaml_safer::EventData;
use rustc_hash::FxHashMap;

use super::events::{Events, line};
use crate::base::value::Step;

/// The line of every field in the first document of a text, as far as it parses.
#[derive(Debug, Default)]
pub struct Lines {
    /// The first is the document itself.
    fields: Vec<Field>,
    children: FxHashMap<(usize, Step), usize>,
}

#[derive(Debug)]
struct Field {
    line: usize,
    /// It has an anchor or is an alias.
    is_shared: bool,
    holds_shared: bool,
}

enum Level {
    List {
        next: usize,
    },
    /// Between a key and its value, the field that the key opened.
    Map {
        pending: Option<usize>,
    },
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let (mut lines, mut events) = (Self::default(), Events::new(text));
        let mut levels: Vec<(usize, Level)> = Vec::new();
        while let Ok(event) = events.next() {
            let is_shared = match &event.data {
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => continue,
                EventData::DocumentEnd { .. } | EventData::StreamEnd => break,
                EventData::SequenceEnd | EventData::MappingEnd => {
                    levels.pop();
                    continue;
                }
                EventData::Alias { .. } => true,
                EventData::Scalar { anchor, .. }
                | EventData::SequenceStart { anchor, .. }
                | EventData::MappingStart { anchor, .. } => anchor.is_some(),
            };
            let field = match (levels.last_mut(), &event.data) {
                (None, _) => lines.add(None, line(&event)),
                (Some((parent, Level::List { next })), _) => {
                    lines.add(Some((*parent, Step::Index(std::mem::replace(next, *next + 1)))), line(&event))
                }
                (Some((parent, Level::Map { pending })), data) => pending.take().unwrap_or_else(|| {
                    let key = if let EventData::Scalar { value, .. } = data { Some(value.clone()) } else { None };
                    *pending.insert(lines.add(key.map(|key| (*parent, Step::Key(key))), line(&event)))
                }),
            };
            if is_shared {
                lines.fields[field].is_shared = true;
                levels.iter().for_each(|(parent, _)| lines.fields[*parent].holds_shared = true);
            }
            match event.data {
                EventData::SequenceStart { .. } => levels.push((field, Level::List { next: 0 })),
                EventData::MappingStart { .. } => levels.push((field, Level::Map { pending: None })),
                _ => {}
            }
        }
        lines
    }

    fn add(&mut self, place: Option<(usize, Step)>, line: usize) -> usize {
        self.children.extend(place.map(|place| (place, self.fields.len())));
        self.fields.push(Field { line, is_shared: false, holds_shared: false });
        self.fields.len() - 1
    }

    /// The fields on the way to `path`, as far as they are there.
    fn along<'a>(&'a self, path: &'a [Step]) -> impl Iterator<Item = &'a Field> {
        let mut steps = path.iter();
        let next = move |field: &usize| self.children.get(&(*field, steps.next()?.clone())).copied();
        std::iter::successors(Some(0), next).filter_map(|field| self.fields.get(field))
    }

    /// The line, from 1, of the field at `path`: that of its key, or of the list item.
    /// Of duplicate keys it gives the last, and for a field that is not there, its nearest parent.
    pub fn line(&self, path: &[Step]) -> Option<usize> {
        self.along(path).last().map(|field| field.line)
    }

    /// Whether the field holds an anchor or an alias, or is inside one.
    pub fn is_anchored(&self, path: &[Step]) -> bool {
        self.along(path).any(|field| field.is_shared) || self.along(path).last().is_some_and(|field| field.holds_shared)
    }
}

/// For several fields of one text, use `Lines`.
pub fn line_of(text: &str, path: &[Step]) -> Option<usize> {
    Lines::of(text).line(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_keys_items_and_the_nearest_parent() {
        let text = "a:\n  b: 1\nlist:\n- x\n- b: 2\n  c: 3\na2: 1\na2: 2\n";
        let key = |name: &str| Step::Key(name.to_owned());
        assert_eq!(line_of(text, &[key("list"), Step::Index(1), key("c")]), Some(6));
        assert_eq!(line_of(text, &[key("list"), Step::Index(0)]), Some(4));
        assert_eq!(line_of(text, &[key("a"), key("missing")]), Some(1));
        assert_eq!(line_of(text, &[key("a2")]), Some(8));
    }
}

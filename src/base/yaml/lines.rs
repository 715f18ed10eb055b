//! Finds the line of a field.

use libyaml_safer::EventData;

use super::events::{Events, line};
use crate::base::value::Step;

enum Level {
    List { next: usize },
    Map { expects_key: bool },
}

/// The line, from 1, of the field at `path` in the first document: that of its key, or of the list item.
/// Of duplicate keys it gives the last, and for a field that is not there, its nearest parent.
pub fn line_of(text: &str, path: &[Step]) -> Option<usize> {
    let mut events = Events::new(text);
    let mut levels: Vec<Level> = Vec::new();
    // How many of the open levels lie on `path`.
    let mut matched = 0;
    let mut best: Option<(usize, usize)> = None;
    while let Ok(event) = events.next() {
        match &event.data {
            EventData::StreamStart { .. } | EventData::DocumentStart { .. } => continue,
            EventData::DocumentEnd { .. } | EventData::StreamEnd => break,
            EventData::SequenceEnd | EventData::MappingEnd => {
                levels.pop();
                continue;
            }
            _ => {}
        }
        let depth = levels.len();
        let step = match (levels.last_mut(), &event.data) {
            (Some(Level::List { next }), _) => Some(Step::Index(std::mem::replace(next, *next + 1))),
            (Some(Level::Map { expects_key }), data) => match (std::mem::replace(expects_key, !*expects_key), data) {
                (true, EventData::Scalar { value, .. }) => Some(Step::Key(value.clone())),
                _ => None,
            },
            (None, _) => {
                best = Some((0, line(&event)));
                None
            }
        };
        if let Some(step) = step {
            matched = matched.min(depth - 1);
            if matched == depth - 1 && path.get(matched) == Some(&step) {
                matched = depth;
                if best.is_none_or(|(length, _)| length <= depth) {
                    best = Some((depth, line(&event)));
                }
            }
        }
        match event.data {
            EventData::SequenceStart { .. } => levels.push(Level::List { next: 0 }),
            EventData::MappingStart { .. } => levels.push(Level::Map { expects_key: true }),
            _ => {}
        }
    }
    best.map(|(_, line)| line)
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

//! Where in its text each key and value of a document stands.

use std::ops::Range;

use libyaml_safer::{Event, EventData};

use super::events::{Events, MAX_DEPTH};
use crate::base::value::Step;

/// Ranges are in bytes. A map or list ends with its last part.
#[derive(Debug, Clone, Default)]
pub struct Spans {
    /// None for the document and for an item of a list.
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    pub children: Vec<(Step, Spans)>,
}

impl Spans {
    /// Of the first document. None if it does not parse.
    pub fn of(text: &str) -> Option<Self> {
        let mut events = Events::new(text);
        let first = loop {
            match events.next().ok()? {
                Event { data: EventData::StreamStart { .. } | EventData::DocumentStart { .. }, .. } => {}
                event => break event,
            }
        };
        node(&first, &mut events, text.len(), 0)
    }

    /// Of duplicate keys, the last.
    pub fn child(&self, step: &Step) -> Option<&Self> {
        self.children.iter().rfind(|(own, _)| own == step).map(|(_, child)| child)
    }

    /// For a field that is not there, its nearest parent.
    pub fn nearest(&self, path: &[Step]) -> &Self {
        let child = path.split_first().and_then(|(step, rest)| Some((self.child(step)?, rest)));
        child.map_or(self, |(child, rest)| child.nearest(rest))
    }

    pub fn start(&self) -> usize {
        self.key.as_ref().unwrap_or(&self.value).start
    }
}

fn node(event: &Event, events: &mut Events, length: usize, depth: usize) -> Option<Spans> {
    let range =
        |event: &Event| (event.start_mark.index as usize).min(length)..(event.end_mark.index as usize).min(length);
    let mut spans = Spans { value: range(event), ..Spans::default() };
    let is_map = match event.data {
        _ if depth > MAX_DEPTH => return None,
        EventData::Scalar { .. } | EventData::Alias { .. } => return Some(spans),
        EventData::MappingStart { .. } => true,
        EventData::SequenceStart { .. } => false,
        _ => return None,
    };
    loop {
        let next = events.next().ok()?;
        if matches!(next.data, EventData::MappingEnd | EventData::SequenceEnd) {
            let end = range(&next);
            spans.value.end = if end.is_empty() { spans.value.end } else { end.end };
            return Some(spans);
        }
        let first = node(&next, events, length, depth + 1)?;
        let (step, child) = match next.data {
            _ if !is_map => (Step::Index(spans.children.len()), first),
            data => {
                let name = if let EventData::Scalar { value, .. } = data { value } else { String::new() };
                let value = node(&events.next().ok()?, events, length, depth + 1)?;
                (Step::Key(name), Spans { key: Some(first.value), ..value })
            }
        };
        spans.value.end = child.value.end;
        spans.children.push((step, child));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_bytes() {
        let text = "é: ü\nlist:\n- {b: \"2\"}\nlast: 1";
        let spans = Spans::of(text).unwrap();
        let b = spans.nearest(&[Step::Key("list".into()), Step::Index(0), Step::Key("b".into())]);
        assert_eq!((&text[b.key.clone().unwrap()], &text[b.value.clone()]), ("b", "\"2\""));
        assert_eq!(&text[spans.nearest(&[Step::Key("list".into()), Step::Index(7)]).value.clone()], "- {b: \"2\"}");
    }
}

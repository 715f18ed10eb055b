//! Text to values, as Helm and Kubernetes read it: YAML 1.1, anchors and merge keys, the last duplicate wins.

use std::collections::{HashMap, HashSet};

use libyaml_safer::{Event, EventData, ScalarStyle};

use super::events::{Events, MAX_DEPTH, line};
use super::{YamlError, scalar};
use crate::base::value::{FieldPath, Map, Step, Value};

/// How much memory the copies that anchors and aliases make may take in one text.
const MAX_COPIED_BYTES: usize = 128 << 20;
/// About what a node and a map take in memory, besides their text.
const NODE_BYTES: usize = 48;
const MAP_BYTES: usize = 600;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Document {
    pub value: Value,
    /// Each key that its map has more than once, with the value that the later one replaced.
    pub duplicate_keys: Vec<(FieldPath, Value)>,
}

/// Reads the first document and ignores the rest, as Helm does with each piece of a render.
pub fn parse_first(text: &str) -> Result<Document, YamlError> {
    Ok(Builder::new(text).document()?.unwrap_or_default())
}

pub fn parse_all(text: &str) -> Result<Vec<Document>, YamlError> {
    let mut builder = Builder::new(text);
    std::iter::from_fn(|| builder.document().transpose()).collect()
}

struct Builder<'a> {
    events: Events<'a>,
    anchors: HashMap<String, (Value, usize)>,
    path: FieldPath,
    duplicate_keys: Vec<(FieldPath, Value)>,
    size: usize,
    copied: usize,
}

fn refuse(event: &Event, message: impl Into<String>) -> YamlError {
    YamlError { line: Some(line(event)), message: message.into() }
}

fn copied(bytes: usize, line: usize) -> Result<usize, YamlError> {
    let message = || format!("aliases expand past the limit of {} MiB", MAX_COPIED_BYTES >> 20);
    if bytes > MAX_COPIED_BYTES { Err(YamlError { line: Some(line), message: message() }) } else { Ok(bytes) }
}

fn depth_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth_of).max().unwrap_or(0),
        _ => 0,
    }
}

impl<'a> Builder<'a> {
    fn new(text: &'a str) -> Self {
        let events = Events::new(text);
        Self { events, anchors: HashMap::new(), path: Vec::new(), duplicate_keys: Vec::new(), size: 0, copied: 0 }
    }

    fn document(&mut self) -> Result<Option<Document>, YamlError> {
        loop {
            match self.events.next()?.data {
                EventData::StreamEnd => return Ok(None),
                EventData::DocumentStart { .. } => break,
                _ => {}
            }
        }
        let root = self.events.next()?;
        let value = self.node(root)?;
        self.events.next()?;
        Ok(Some(Document { value, duplicate_keys: std::mem::take(&mut self.duplicate_keys) }))
    }

    fn node(&mut self, event: Event) -> Result<Value, YamlError> {
        let too_deep = || format!("nested deeper than the limit of {MAX_DEPTH} levels");
        if self.path.len() > MAX_DEPTH {
            return Err(refuse(&event, too_deep()));
        }
        let size_before = self.size;
        self.size += NODE_BYTES;
        let line = line(&event);
        let (anchor, value) = match event.data {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                self.size += value.len();
                let is_typed = match tag {
                    Some(tag) => [":int", ":bool", ":float", ":null"].iter().any(|name| tag.ends_with(name)),
                    None => style == ScalarStyle::Plain,
                };
                (anchor, if is_typed { scalar::resolve(value) } else { Value::String(value) })
            }
            EventData::SequenceStart { anchor, .. } => (anchor, self.sequence()?),
            EventData::MappingStart { anchor, .. } => (anchor, self.mapping()?),
            EventData::Alias { ref anchor } => {
                let unknown = || refuse(&event, format!("invalid YAML: unknown anchor `{anchor}`"));
                let (value, size) = self.anchors.get(anchor).ok_or_else(unknown)?;
                self.size += size;
                self.copied = copied(self.copied + size, line)?;
                if self.path.len() + depth_of(value) > MAX_DEPTH {
                    return Err(refuse(&event, too_deep()));
                }
                (None, value.clone())
            }
            _ => (None, Value::Null),
        };
        if let Some(anchor) = anchor {
            let size = self.size - size_before;
            self.copied = copied(self.copied + size, line)?;
            self.anchors.insert(anchor, (value.clone(), size));
        }
        Ok(value)
    }

    fn child(&mut self, step: Step, event: Event) -> Result<(Option<Step>, Value), YamlError> {
        self.path.push(step);
        let value = self.node(event)?;
        Ok((self.path.pop(), value))
    }

    fn sequence(&mut self) -> Result<Value, YamlError> {
        let mut items = Vec::new();
        loop {
            let event = self.events.next()?;
            if event.data == EventData::SequenceEnd {
                items.shrink_to_fit();
                return Ok(Value::Array(items));
            }
            items.push(self.child(Step::Index(items.len()), event)?.1);
        }
    }

    fn mapping(&mut self) -> Result<Value, YamlError> {
        self.size += MAP_BYTES;
        let mut map = Map::new();
        let mut merged = HashSet::new();
        loop {
            let event = self.events.next()?;
            if event.data == EventData::MappingEnd {
                return Ok(Value::Object(map));
            }
            let at = Some(line(&event));
            let invalid = |what: &str| YamlError { line: at, message: format!("invalid YAML: {what}") };
            let key = match self.child(Step::Index(0), event)?.1 {
                Value::String(key) => key,
                key @ (Value::Bool(_) | Value::Number(_)) => key.to_string(),
                _ => return Err(invalid("a key has to be a string, number or boolean")),
            };
            let event = self.events.next()?;
            let (Some(Step::Key(key)), value) = self.child(Step::Key(key), event)? else { continue };
            if key == "<<" {
                let sources = if let Value::Array(sources) = value { sources } else { vec![value] };
                // Go's parser lets a merge replace the keys above it; among its sources the first wins.
                for source in sources.into_iter().rev() {
                    let Value::Object(source) = source else {
                        return Err(invalid("`<<` needs a map or a list of maps"));
                    };
                    merged.extend(source.keys().cloned());
                    map.extend(source);
                }
                continue;
            }
            let overrides_merge = !merged.is_empty() && merged.remove(&key);
            match map.entry(key) {
                serde_json::map::Entry::Vacant(entry) => drop(entry.insert(value)),
                serde_json::map::Entry::Occupied(mut entry) => {
                    let replaced = entry.insert(value);
                    if !overrides_merge {
                        let path = [self.path.as_slice(), &[Step::Key(entry.key().clone())]].concat();
                        self.duplicate_keys.push((path, replaced));
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn reads_merges_and_records_duplicates() {
        let document = parse_first("a: &x {p: 1, q: 2}\nb:\n  <<: *x\n  q: 3\non: 1\nc: 1\nc: '2'").unwrap();
        assert_eq!(document.value, json!({"a": {"p": 1, "q": 2}, "b": {"p": 1, "q": 3}, "true": 1, "c": "2"}));
        assert_eq!(document.duplicate_keys, [(vec![Step::Key("c".into())], json!(1))]);
    }

    #[test]
    fn refuses_alias_bombs_and_deep_nesting() {
        let mut bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
        for level in 1..12 {
            bomb += &format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", "));
        }
        assert!(parse_first(&bomb).unwrap_err().message.contains("aliases expand"));
        assert!(parse_first(&"[".repeat(5000)).unwrap_err().message.contains("nested deeper"));
    }

    #[test]
    fn an_error_has_its_line() {
        assert_eq!(parse_all("a: 1\n---\nb: 1\n c: 2\n").unwrap_err().line, Some(4));
    }
}

//! Makes up a value of the right shape for a key that is empty.

mod shapes;
pub mod words;

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::value::{Map, Value, ValueExt};
use crate::chart::analysis::{Analysis, Documented, ITEM, Sources, Test, Use, child, descend};

/// Values that hold themselves, such as nested routes, end here.
const MAX_DEPTH: usize = 12;

/// How sure we are that a user could have written a value, least first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trust {
    /// Its shape is a guess.
    Guess,
    /// Only the templates mention its key.
    Undocumented,
    /// The chart documents its key, and we made up its content.
    MadeUp,
    #[default]
    Documented,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Switch,
    Number,
    Text,
    List,
    Map,
}

impl Kind {
    pub fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Null => return None,
            Value::Bool(_) => Self::Switch,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::Text,
            Value::Array(_) => Self::List,
            Value::Object(_) => Self::Map,
        })
    }

    /// By its name in Go or in JSON Schema.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" | "boolean" => Self::Switch,
            "float64" | "int" | "int64" | "integer" | "number" => Self::Number,
            "string" => Self::Text,
            "slice" | "array" => Self::List,
            "map" | "object" => Self::Map,
            _ => return None,
        })
    }
}

/// A key with nothing after it is a blank for the reader to fill, and only helm knows how a null merges.
/// An item that stands twice only shows that there may be several.
fn tidied(example: &Value) -> Value {
    match example {
        Value::Object(map) => {
            map.iter().filter(|(_, child)| !child.is_null()).map(|(key, child)| (key.clone(), tidied(child))).collect()
        }
        Value::Array(items) => items.iter().unique().map(tidied).collect(),
        scalar => scalar.clone(),
    }
}

pub struct Samples<'a> {
    pub defaults: &'a Value,
    pub analysis: &'a Analysis,
    pub documented: &'a Documented,
    pub sources: &'a Sources,
    made: RefCell<FxHashMap<(Vec<String>, Kind), Sample>>,
}

type Sample = (Value, Trust);

impl<'a> Samples<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            defaults: &sources.chart.defaults,
            analysis: sources.analysis(),
            documented: sources.documented(),
            sources,
            made: RefCell::default(),
        }
    }

    pub fn key_trust(&self, path: &[String]) -> Trust {
        if self.sources.documents(path) { Trust::Documented } else { Trust::Undocumented }
    }

    /// A value that a template takes for true.
    pub fn of(&self, path: &[String]) -> Sample {
        self.of_kind(path, self.kind(path))
    }

    pub fn of_kind(&self, path: &[String], kind: Kind) -> Sample {
        let key = (path.to_vec(), kind);
        let known = self.made.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let sample = self.make(path, kind);
            self.made.borrow_mut().insert(key, sample.clone());
            sample
        })
    }

    fn make(&self, path: &[String], kind: Kind) -> Sample {
        let (value, trust) = match kind {
            Kind::Switch if self.is_known_only_by_test(path) => (true.into(), Trust::Guess),
            Kind::Switch => (true.into(), Trust::Documented),
            Kind::Number => self
                .suggested(path, kind)
                .map_or_else(|| (self.number(path), Trust::MadeUp), |value| (value, Trust::Documented)),
            Kind::Text => self.text(path),
            Kind::List | Kind::Map => self.collection(path, kind),
        };
        (value, trust.min(self.key_trust(path)))
    }

    fn is_ranged(&self, path: &[String]) -> bool {
        self.analysis.uses(path).iter().any(|how| matches!(how, Use::Ranged { .. }))
    }

    /// A default of `false` may stand for no text, number or list.
    pub fn may_be_true(&self, path: &[String]) -> bool {
        !matches!(self.kind(path), Kind::Text | Kind::Number) && !self.is_ranged(path)
    }

    pub fn kind(&self, path: &[String]) -> Kind {
        let (uses, children) = (self.analysis.uses(path), self.analysis.children(path));
        // Where a name or number is printed only if it is set, `false` stands for none.
        let is_optional = uses.contains(&Use::Printed)
            && uses.iter().any(|how| matches!(how, Use::Tested(Test::Truthy) | Use::Optional));
        let default = descend(self.defaults, path);
        let is_none = is_optional && default == Some(&Value::Bool(false)) && !words::is_switch(path);
        if is_none && (words::is_name(path) || words::is_number(path)) {
            return if words::is_number(path) { Kind::Number } else { Kind::Text };
        }
        let default = default.filter(|own| !(own.is_boolean() && self.is_ranged(path)));
        // An empty default is often of the wrong kind: `tolerations: {}`.
        let placed = shapes::by_place(path, uses, true)
            .filter(|_| children.is_empty() && self.documented.schema(path).is_none())
            .filter(|_| {
                default
                    .and_then(Kind::of)
                    .is_none_or(|kind| shapes::by_name(path).is_some_and(|own| Kind::of(&own) != Some(kind)))
            });
        let schema = self.documented.schema(path).map(|schema| &schema["type"]);
        // A comment below an empty key may be the example of the key before it.
        let is_scalar = uses.contains(&Use::Printed) && children.is_empty();
        let example = self.documented.example(path).filter(|own| !is_scalar || !own.is_array() && !own.is_object());
        let stated = [default.filter(|default| default.is_truthy()), placed.as_ref(), default, example];
        let stated = stated.into_iter().flatten().find_map(Kind::of);
        let in_schema = || schema?.items().iter().chain(schema).find_map(|name| Kind::named(name.text()));
        let by_use = || {
            uses.iter().find_map(|how| match how {
                Use::Ranged { with_keys: true } | Use::Map => Some(Kind::Map),
                Use::Ranged { .. } | Use::List => Some(Kind::List),
                Use::Number | Use::Float => Some(Kind::Number),
                Use::Tested(Test::Equals(value)) => Kind::of(value),
                _ => None,
            })
        };
        let by_children = || children.first().map(|first| if *first == ITEM { Kind::List } else { Kind::Map });
        stated.or_else(in_schema).or_else(by_use).or_else(by_children).unwrap_or_else(|| match uses {
            _ if words::is_switch(path) && !(words::is_name(path) && uses.contains(&Use::Printed)) => Kind::Switch,
            _ if words::is_number(path) => Kind::Number,
            _ if uses.iter().any(|how| matches!(how, Use::Serialised { .. }))
                && (shapes::by_name(path).is_some()
                    || words::formatted_text(path).is_none() && !words::is_name(path)) =>
            {
                self.shape(path).as_ref().and_then(Kind::of).unwrap_or(Kind::Map)
            }
            [Use::Tested(Test::Truthy)] if !words::is_name(path) && words::formatted_text(path).is_none() => {
                self.shape(path).as_ref().and_then(Kind::of).unwrap_or(Kind::Switch)
            }
            _ => Kind::Text,
        })
    }

    /// A template asks whether it is there and passes it on inside its parent, so it may be of any kind.
    fn is_known_only_by_test(&self, path: &[String]) -> bool {
        let is_serialised =
            |length: usize| self.analysis.uses(&path[..length]).iter().any(|how| matches!(how, Use::Serialised { .. }));
        let mut stated = descend(self.defaults, path).into_iter().chain(self.documented.example(path));
        !stated.any(Value::is_boolean) && !words::is_switch(path) && (1..path.len()).any(is_serialised)
    }

    /// What the chart's comments or schema propose.
    fn suggested(&self, path: &[String], kind: Kind) -> Option<Value> {
        let schema = self.documented.schema(path).unwrap_or(&Value::Null);
        let in_schema = schema["enum"].items().iter().chain(schema["examples"].items()).chain(schema.get("default"));
        // A placeholder such as `<your key>` or `...` is for the reader, and a template speaks of the reader's values.
        let is_usable = |value: &&Value| {
            value.is_truthy()
                && Kind::of(value) == Some(kind)
                && !["\"<", "...", "{{"].iter().any(|mark| value.to_string().contains(mark))
        };
        descend(self.defaults, path)
            .into_iter()
            .chain(self.documented.example(path))
            .chain(in_schema)
            .find(is_usable)
            .map(tidied)
    }

    fn shape(&self, path: &[String]) -> Option<Value> {
        let uses = self.analysis.uses(path);
        if let Some((_, list)) = path.split_last().filter(|(last, _)| *last == ITEM) {
            let shape = self.shape(list).filter(|own| {
                descend(self.defaults, list).is_none_or(|default| !default.is_array() || own.is_array())
            })?;
            return descend(&shape, &[ITEM.to_owned()]).cloned();
        }
        shapes::by_place(path, uses, true)
            .or_else(|| shapes::by_name(path))
            .or_else(|| shapes::by_place(path, uses, false))
    }

    fn number(&self, path: &[String]) -> Value {
        let schema = self.documented.schema(path).unwrap_or(&Value::Null);
        let number = words::number(path);
        let bound = |keyword: &str, is_past: fn(&f64, &f64) -> bool| {
            schema.get(keyword).filter(|bound| {
                bound.as_f64().zip(number.as_f64()).is_some_and(|(bound, number)| is_past(&number, &bound))
            })
        };
        bound("minimum", f64::lt).or(bound("maximum", f64::gt)).cloned().unwrap_or(number)
    }

    fn text(&self, path: &[String]) -> Sample {
        let uses = self.analysis.uses(path);
        let has_enum = self.documented.schema(path).is_some_and(|schema| schema.get("enum").is_some());
        if let Some(suggested) = self.suggested(path, Kind::Text).filter(|_| has_enum || !words::is_name(path)) {
            return (suggested, Trust::MadeUp);
        }
        if uses.contains(&Use::Lines) {
            let (shape, name) = (self.shape(path).filter(|shape| !shape.is_string()), words::name(path));
            let lines = shape.as_ref().and_then(|shape| crate::base::yaml::to_string(shape).ok());
            // Such text may have to bring the key that it stands under.
            return (
                lines.map_or_else(|| format!("{name}: {name}"), |lines| lines.trim_end().into()).into(),
                Trust::Guess,
            );
        }
        if uses.contains(&Use::Number) || words::is_number(path) {
            return (words::number(path).to_string().into(), Trust::MadeUp);
        }
        (words::formatted_text(path).unwrap_or_else(|| words::name(path)).into(), Trust::MadeUp)
    }

    fn collection(&self, path: &[String], kind: Kind) -> Sample {
        let (children, item) = (self.analysis.children(path), child(path, ITEM));
        let shape = self.shape(path).filter(|shape| Kind::of(shape) == Some(kind));
        // A template that picks the items apart has a shape of its own in mind.
        let is_passed_on = children.iter().all(|key| *key == ITEM) && self.analysis.children(&item).is_empty();
        let prints_items =
            self.analysis.uses(&item).iter().any(|how| matches!(how, Use::Printed | Use::Template | Use::Lines));
        let fits = |shape: &Value| !prints_items || descend(shape, &[ITEM.to_owned()]).is_some_and(Value::is_string);
        let (mut value, mut trust) = match (shape.filter(fits), self.suggested(path, kind)) {
            (Some(shape), None) => (shape, Trust::MadeUp),
            (Some(shape), _) if is_passed_on => (shape, Trust::MadeUp),
            (_, Some(example)) => (example, Trust::MadeUp),
            _ if kind == Kind::List => (Value::Array(Vec::new()), Trust::MadeUp),
            _ => (Value::Object(Map::new()), Trust::MadeUp),
        };
        self.complete(path, &mut value, &mut trust);
        if value.is_truthy() || path.len() > MAX_DEPTH {
            return (value, trust);
        }
        let described =
            self.documented.schema(path).and_then(|schema| Some(schema["properties"].entries().next()?.0.as_str()));
        let key = children
            .iter()
            .copied()
            .find(|key| !key.is_empty())
            .or(described)
            .filter(|_| kind == Kind::Map)
            .unwrap_or(ITEM);
        let (entry, entry_trust) = self.of(&child(path, key));
        let is_described = key != ITEM
            || !self.analysis.uses(&item).is_empty()
            || !is_passed_on
            || self.documented.schema(&item).is_some();
        let is_plain_list = self.analysis.uses(path).contains(&Use::List)
            || words::formatted_text(path).is_some()
            || words::last_key(path).to_lowercase().ends_with("namespaces");
        let trust = if entry_trust > Trust::Guess && (is_described || (kind == Kind::List && is_plain_list)) {
            trust
        } else {
            Trust::Guess
        };
        match kind {
            Kind::List => (vec![entry].into(), trust),
            _ => {
                (Map::from_iter([(if key == ITEM { words::name(path) } else { key.to_owned() }, entry)]).into(), trust)
            }
        }
    }

    /// The templates read it without asking whether it is there.
    pub fn is_needed(&self, path: &[String]) -> bool {
        let uses = self.analysis.uses(path);
        let may_be_absent =
            |how: &Use| matches!(how, Use::Tested(_) | Use::Optional | Use::Ranged { .. } | Use::Map | Use::List);
        !uses.iter().any(may_be_absent) && (!uses.is_empty() || !self.analysis.children(path).is_empty())
    }

    /// Adds the keys that the templates or the schema need.
    fn complete(&self, path: &[String], value: &mut Value, trust: &mut Trust) {
        let item = child(path, ITEM);
        match value {
            _ if path.len() > MAX_DEPTH => {}
            Value::Array(items) => items.iter_mut().for_each(|value| self.complete(&item, value, trust)),
            Value::Object(map) => {
                let children = self.analysis.children(path);
                for (key, value) in map.iter_mut() {
                    self.complete(
                        &if children.contains(&key.as_str()) { child(path, key) } else { item.clone() },
                        value,
                        trust,
                    );
                }
                let needed =
                    children.into_iter().filter(|key| !matches!(*key, ITEM | "") && self.is_needed(&child(path, key)));
                let required = self.documented.schema(path).map_or(&[][..], |schema| schema["required"].items());
                for key in needed.chain(required.iter().map(Value::text)) {
                    if !map.contains_key(key) {
                        let (entry, entry_trust) = self.of(&child(path, key));
                        map.insert(key.to_owned(), entry);
                        *trust = if entry_trust == Trust::Guess { Trust::Guess } else { *trust };
                    }
                }
            }
            _ => {}
        }
    }
}

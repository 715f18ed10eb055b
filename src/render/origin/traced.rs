//! A value of the replay: as much of it as we can tell, and what it was made from.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Flow, Origin, Text};
use crate::base::value::{Step, Value, ValueExt};
use crate::base::yaml::{self, Spans};

/// Templates change maps in place, and every holder sees it.
pub type Entries = Rc<RefCell<BTreeMap<String, Traced>>>;

/// A map can hold itself, so copies and merges stop here.
pub const MAX_DEPTH: usize = 24;
/// Starts the stand-in for a key of a map that the replay could not work out.
pub const UNKNOWN_KEY: char = '\0';

#[derive(Clone, Default)]
pub enum Data {
    #[default]
    Unknown,
    Scalar(Value),
    List(Rc<[Traced]>),
    Map(Entries),
    /// What a template printed.
    Text(Rc<Text>),
    /// That text after functions such as `nindent` or `trunc`.
    Reshaped(Rc<Text>),
    Yaml(Rc<Traced>),
}

#[derive(Clone, Default)]
pub struct Traced {
    pub data: Data,
    /// Its own. Its parts have theirs.
    pub flow: Flow,
    /// Where a template wrote its key, if `fromYaml` has read it from there.
    pub written: Option<Rc<Origin>>,
}

impl From<Data> for Traced {
    fn from(data: Data) -> Self {
        Self { data, ..Self::default() }
    }
}

impl Traced {
    pub fn scalar(value: impl Into<Value>) -> Self {
        Data::Scalar(value.into()).into()
    }

    pub fn map(entries: impl IntoIterator<Item = (String, Self)>) -> Self {
        Data::Map(Rc::new(RefCell::new(entries.into_iter().collect()))).into()
    }

    /// `describe` gives each part its origin, by its path.
    fn tree(value: &Value, path: &mut Vec<Step>, describe: &impl Fn(&[Step], Self) -> Self) -> Self {
        let mut child = |step: Step, child: &Value| {
            path.push(step);
            let traced = Self::tree(child, path, describe);
            path.pop();
            traced
        };
        let bare = match value {
            Value::Object(map) => {
                Self::map(map.iter().map(|(key, value)| (key.clone(), child(Step::Key(key.clone()), value))))
            }
            Value::Array(items) => {
                Data::List(items.iter().enumerate().map(|(index, item)| child(Step::Index(index), item)).collect())
                    .into()
            }
            scalar => Self::scalar(scalar.clone()),
        };
        describe(path, bare)
    }

    /// The values of the chart or subchart at `scope`. A subchart's `global` is that of the root where the root has it.
    pub fn values(root: &Value, scope: &[String]) -> Self {
        let describe = |path: &[Step], mut traced: Self| {
            let own = &path[scope.len()..];
            let is_shared =
                matches!(own.first(), Some(Step::Key(key)) if key == "global") && !super::value_at(root, own).is_null();
            traced.flow.values.insert(if is_shared { own } else { path }.into());
            traced
        };
        let mut path = scope.iter().cloned().map(Step::Key).collect();
        Self::tree(root.at(scope).unwrap_or(&Value::Null), &mut path, &describe)
    }

    /// What `fromYaml` makes of the text.
    pub fn parsed(text: &Text) -> Option<Self> {
        let (value, spans) = (yaml::parse_first(&text.text).ok()?.value, Spans::of(&text.text)?);
        let describe = |path: &[Step], bare: Self| {
            let own = spans.nearest(path);
            let flow = if own.children.is_empty() { text.flow(own.value.clone()) } else { Flow::default() };
            Self { flow, written: text.origin_at(own.start()).map(Rc::new), ..bare }
        };
        Some(Self::tree(&value, &mut Vec::new(), &describe))
    }

    /// A result that we do not work out.
    pub fn made_from<'t>(inputs: impl IntoIterator<Item = &'t Self>) -> Self {
        let (mut flow, mut seen) = (Flow::default(), FxHashSet::default());
        inputs.into_iter().for_each(|input| input.gather(&mut flow, &mut seen));
        Self { flow, ..Self::default() }
    }

    fn gather(&self, flow: &mut Flow, seen: &mut FxHashSet<usize>) {
        let is_covered = |path: &[Step]| (1..path.len()).any(|length| flow.values.contains(&path[..length]));
        if self.flow.values.len() != 1 || !self.flow.values.iter().all(|path| is_covered(path)) {
            flow.absorb(&self.flow);
        }
        match &self.data {
            Data::List(items) => items.iter().for_each(|item| item.gather(flow, seen)),
            Data::Map(entries) if seen.insert(Rc::as_ptr(entries) as usize) => {
                entries.borrow().values().for_each(|entry| entry.gather(flow, seen));
            }
            Data::Text(text) | Data::Reshaped(text) => flow.absorb(&text.flow(0..text.text.len())),
            Data::Yaml(inner) => {
                flow.is_serialised = true;
                inner.gather(flow, seen);
            }
            _ => {}
        }
    }

    /// What a test of it depends on. That is not all below a map, whose keys alone count.
    pub fn tested(&self) -> Flow {
        if matches!(self.data, Data::Map(_) | Data::List(_)) { self.flow.clone() } else { Self::made_from([self]).flow }
    }

    pub fn consulting<'t>(mut self, others: impl IntoIterator<Item = &'t Self>) -> Self {
        for other in others {
            self.flow.consulted.extend(other.tested().inputs().cloned());
        }
        self
    }

    pub fn as_scalar(&self) -> Option<Value> {
        match &self.data {
            Data::Scalar(value) => Some(value.clone()),
            Data::Text(text) => Some(text.text.as_str().into()),
            _ => None,
        }
    }

    pub fn as_string(&self) -> Option<String> {
        self.as_scalar()?.as_str().map(str::to_owned)
    }

    pub fn is_truthy(&self) -> Option<bool> {
        match &self.data {
            Data::List(items) => Some(!items.is_empty()),
            Data::Map(entries) => Some(!entries.borrow().is_empty()),
            Data::Reshaped(text) if !text.text.trim().is_empty() => Some(true),
            _ => self.as_scalar().map(|value| value.is_truthy()),
        }
    }

    pub fn part(&self, step: &Step) -> Self {
        let found = match (&self.data, step) {
            (Data::Map(entries), Step::Key(key)) => entries.borrow().get(key).cloned(),
            (Data::List(items), Step::Index(index)) => items.get(*index).cloned(),
            (Data::Scalar(Value::Null), _) => None,
            _ => return Self::made_from([self]),
        };
        let mut part = found.unwrap_or_else(|| {
            let below = |path: &super::ValuePath| path.iter().chain([step]).cloned().collect();
            let values = self.flow.values.iter().map(below).collect();
            Self { flow: Flow { values, ..Flow::default() }, ..Self::scalar(Value::Null) }
        });
        part.flow.consulted.extend(self.flow.consulted.iter().cloned());
        part
    }

    /// The keys and items that `range` goes through. None if we cannot tell.
    pub fn items(&self) -> Option<Vec<(Self, Self)>> {
        match &self.data {
            Data::List(items) => {
                let item = |(index, item): (u64, &Self)| {
                    (Self { flow: item.flow.clone(), ..Self::scalar(index) }, item.clone())
                };
                Some((0..).zip(items.iter()).map(item).collect())
            }
            // The order of the entries is then unknown too.
            Data::Map(entries) if entries.borrow().keys().any(|key| key.starts_with(UNKNOWN_KEY)) => None,
            Data::Map(entries) => {
                let entry = |(key, item): (&String, &Self)| {
                    (Self { flow: item.key_flow(key), ..Self::scalar(key.as_str()) }, item.clone())
                };
                Some(entries.borrow().iter().map(entry).collect())
            }
            Data::Scalar(Value::Null) => Some(Vec::new()),
            _ => None,
        }
    }

    /// Where the key that it stands under came from.
    pub fn key_flow(&self, key: &str) -> Flow {
        if let Some(written) = &self.written {
            return written.flow.clone();
        }
        let own = self.flow.values.iter().filter(|path| matches!(path.last(), Some(Step::Key(last)) if last == key));
        Flow { values: own.cloned().collect(), ..Flow::default() }
    }

    /// A copy that shares no map with it. `change` is applied to each part that is no map or list.
    pub fn copied(&self, depth: usize, change: &mut impl FnMut(&Self) -> Self) -> Self {
        let data = match &self.data {
            Data::Map(_) | Data::List(_) if depth > MAX_DEPTH => return Self { data: Data::Unknown, ..self.clone() },
            Data::Map(entries) => {
                let entries = entries.borrow().clone();
                Self::map(entries.into_iter().map(|(key, entry)| (key, entry.copied(depth + 1, change)))).data
            }
            Data::List(items) => Data::List(items.iter().map(|item| item.copied(depth + 1, change)).collect()),
            _ => return change(self),
        };
        Self { data, ..self.clone() }
    }

    /// The origins of `printed`, which is what an action made of it.
    pub fn printed_as(&self, printed: &str, action: &Origin) -> Text {
        let mut text = Text::default();
        let action = &Origin { flow: self.flow.clone(), ..action.clone() };
        let spans = if let Data::Yaml(_) = self.data { Spans::of(printed) } else { None };
        match (&self.data, spans) {
            (Data::Text(input) | Data::Reshaped(input), _) if !printed.trim().is_empty() => {
                text = input.reshaped(printed, action);
                if !self.flow.consulted.is_empty() {
                    text.push("", action.clone());
                }
            }
            (Data::Yaml(inner), Some(spans)) => {
                inner.lay_out(&spans, printed, action, &mut text);
                text.push(&printed[text.text.len()..], Origin { flow: Flow::default(), ..action.clone() });
            }
            _ => text.push(printed, Origin { flow: Self::made_from([self]).flow, ..action.clone() }),
        }
        text
    }

    /// Gives each key and scalar of the printed YAML the origin of its part.
    fn lay_out(&self, spans: &Spans, printed: &str, action: &Origin, text: &mut Text) {
        let push = |text: &mut Text, end: usize, part: &Self, mut flow: Flow| {
            let mut origin = part.written.as_deref().unwrap_or(action).clone();
            flow.is_serialised |= part.written.is_none();
            (origin.is_literal, origin.flow) = (false, flow);
            text.push(printed.get(text.text.len()..end).unwrap_or(""), origin);
        };
        if spans.children.is_empty() || !matches!(self.data, Data::Map(_) | Data::List(_)) {
            return push(text, spans.value.end, self, Self::made_from([self]).flow);
        }
        for (step, child) in &spans.children {
            let mut part = self.part(step);
            if let (Step::Key(key), Some(span)) = (step, &child.key) {
                push(text, span.end, &part, part.key_flow(key));
            }
            part.flow.consulted.clear();
            part.lay_out(child, printed, action, text);
        }
    }
}

//! The values that could turn one test of a template.

use super::samples::{Kind, Samples, Trust, words};
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::chart::analysis::{Test, Use};

const FILL: u32 = 10;
/// Users turn a feature off less readily than they give it a value.
const SWITCH_OFF: u32 = 14;
pub const BLANK: u32 = 40;

#[derive(Debug, Clone)]
pub struct Candidate {
    pub value: Value,
    pub trust: Trust,
    pub cost: u32,
}

impl Samples<'_> {
    pub fn filled(&self, path: &[String]) -> Candidate {
        let (value, trust) = self.of(path);
        // Where the templates choose between words, a user gives one of those.
        if value == words::name(path)
            && let [first @ Value::String(_), _, ..] = &self.choices(path)[..]
        {
            return self.exactly(path, first.clone());
        }
        Candidate { value, trust, cost: if trust == Trust::Guess { FILL + 2 } else { FILL } }
    }

    /// A value that the chart itself names.
    pub fn exactly(&self, path: &[String], value: Value) -> Candidate {
        Candidate { cost: if value == false { SWITCH_OFF } else { FILL }, value, trust: self.key_trust(path) }
    }

    /// The constants that templates compare the value with, and those that the schema allows.
    pub fn choices(&self, path: &[String]) -> Vec<Value> {
        let compared = self
            .analysis
            .uses(path)
            .iter()
            .filter_map(|how| if let Use::Tested(Test::Equals(value)) = how { Some(value) } else { None });
        let allowed = self.documented.schema(path).map_or(&[][..], |schema| schema["enum"].items());
        let choices = compared
            .filter(|value| value.is_truthy())
            .map(|value| self.retyped(path, value))
            .chain(allowed.iter().filter(|value| value.is_truthy()).cloned());
        itertools::Itertools::unique(choices).collect()
    }

    /// A template often compares a boolean or number as text.
    fn retyped(&self, path: &[String], constant: &Value) -> Value {
        let parsed = serde_json::from_str::<Value>(constant.text()).ok();
        parsed.filter(|parsed| Kind::of(parsed) == Some(self.kind(path))).unwrap_or_else(|| constant.clone())
    }

    /// Some of them may not pass: the solver checks each.
    pub fn candidates(&self, path: &[String], test: &Test, wanted: bool, present: Option<&Value>) -> Vec<Candidate> {
        let made_up = |value: Value| Candidate { value, trust: self.key_trust(path).min(Trust::MadeUp), cost: FILL };
        let number = |number: f64| {
            self.exactly(
                path,
                if self.kind(path) == Kind::Text { (number as i64).to_string().into() } else { (number as i64).into() },
            )
        };
        let text = || scalar_text(&self.of_kind(path, Kind::Text).0);
        let of_kind = |kind: Kind| {
            let (value, trust) = self.of_kind(path, kind);
            // What the chart expects in its second kind of value is rarely written down.
            Candidate { value, trust: if kind == self.kind(path) { trust } else { Trust::Guess }, cost: FILL + 2 }
        };
        match (test, wanted) {
            (Test::Truthy | Test::Present, true) => vec![self.filled(path)],
            (Test::Truthy | Test::Longer(_) | Test::HasItem(_), false) => vec![self.emptied(path, present)],
            (Test::Equals(expected), true) if !expected.is_truthy() && !expected.is_boolean() => {
                vec![Candidate { cost: BLANK, ..made_up(expected.clone()) }]
            }
            (Test::Equals(expected), true) => vec![self.exactly(path, self.retyped(path, expected))],
            (Test::Equals(_), false) if present.is_some_and(Value::is_boolean) => {
                vec![self.exactly(path, (present != Some(&Value::Bool(true))).into())]
            }
            (Test::Equals(expected), false) => {
                let others = self
                    .choices(path)
                    .into_iter()
                    .filter(|choice| choice != expected)
                    .take(2)
                    .map(|choice| self.exactly(path, choice));
                // A word that the template does not know may be one that Kubernetes does not know either.
                let unknown = Candidate { cost: FILL + 4, trust: Trust::Guess, value: words::name(path).into() };
                let filled = Some(self.filled(path)).filter(|_| !expected.is_truthy() || expected.is_number());
                others.chain(filled).chain([unknown]).collect()
            }
            (Test::Above(limit), true) => vec![number(limit.floor() + 1.0)],
            (Test::Above(limit), false) | (Test::AtLeast(limit), true) => vec![number(*limit)],
            (Test::AtLeast(limit), false) => vec![number(limit.ceil() - 1.0)],
            (Test::Longer(length), true) => self.lengthened(path, *length).into_iter().collect(),
            (Test::Present, false) => vec![removed()],
            (Test::Kind(kind), true) => vec![Kind::named(kind).map_or_else(removed, of_kind)],
            (Test::Kind(kind), false) if kind == "invalid" => vec![self.filled(path)],
            (Test::Kind(_), false) => [self.kind(path), Kind::Map, Kind::Text, Kind::List].map(of_kind).into(),
            (Test::Contains(part) | Test::StartsWith(part) | Test::EndsWith(part), true)
                if part.chars().all(char::is_alphanumeric) =>
            {
                vec![self.exactly(path, part.as_str().into())]
            }
            (Test::StartsWith(part), true) => {
                vec![Candidate { trust: Trust::Guess, ..made_up(format!("{part}{}", text()).into()) }]
            }
            (Test::Contains(part) | Test::EndsWith(part), true) => {
                vec![Candidate { trust: Trust::Guess, ..made_up(format!("{}{part}", text()).into()) }]
            }
            (Test::Contains(_) | Test::StartsWith(_) | Test::EndsWith(_), false) => {
                vec![Candidate { trust: Trust::Guess, ..made_up(words::name(path).into()) }]
            }
            (Test::HasItem(item), true) => {
                vec![self.exactly(path, present.map_or(&[][..], Value::items).iter().chain([item]).cloned().collect())]
            }
            (Test::Version(constraint), _) => {
                let prefix = if present.is_some_and(|present| present.text().starts_with('v')) { "v" } else { "" };
                let versions = crate::base::version::near_bounds(constraint)
                    .into_iter()
                    .filter(|version| crate::base::version::satisfies(version, constraint) == Some(wanted));
                versions.take(2).map(|version| made_up(format!("{prefix}{version}").into())).collect()
            }
        }
    }

    fn emptied(&self, path: &[String], present: Option<&Value>) -> Candidate {
        let value = match present {
            Some(Value::Bool(_)) => return self.exactly(path, false.into()),
            Some(Value::Number(_)) => 0.into(),
            Some(Value::String(_)) => "".into(),
            Some(Value::Array(_)) => Value::Array(Vec::new()),
            _ => return removed(),
        };
        Candidate { value, trust: Trust::MadeUp, cost: BLANK }
    }

    fn lengthened(&self, path: &[String], length: usize) -> Option<Candidate> {
        let filled = Some(self.filled(path)).filter(|_| length < 300)?;
        let value = match &filled.value {
            Value::Array(items) => items.iter().cycle().take(length + 1).cloned().collect(),
            Value::String(text) => format!("{text:x<width$}", width = length + 1).into(),
            Value::Object(map) => (0..=length)
                .zip(map.values().cycle())
                .map(|(count, value)| (format!("{}-{count}", words::name(path)), value.clone()))
                .collect(),
            _ => return None,
        };
        Some(Candidate { value, trust: Trust::Guess, ..filled })
    }
}

/// Templates rarely expect a default to be gone.
fn removed() -> Candidate {
    Candidate { value: Value::Null, trust: Trust::Guess, cost: BLANK + FILL }
}

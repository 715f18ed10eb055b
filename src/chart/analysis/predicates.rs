//! The template functions that answer yes or no.

use super::symbol::Symbol;
use super::walk::Walker;
use super::{Condition, Test, Use};
use crate::base::value::Value;

impl Walker<'_> {
    /// None if `name` is not one of them.
    pub(super) fn predicate(&mut self, name: &str, arguments: &[Symbol]) -> Option<Condition> {
        Some(match (name, arguments) {
            ("not" | "empty", [subject]) => self.decide(subject, &Test::Truthy).not(),
            ("all", _) => Condition::all(
                arguments.iter().map(|argument| self.decide(argument, &Test::Truthy)).collect::<Vec<_>>(),
            ),
            ("any", _) => Condition::any(
                arguments.iter().map(|argument| self.decide(argument, &Test::Truthy)).collect::<Vec<_>>(),
            ),
            ("eq" | "deepEqual", [left, others @ ..]) => {
                Condition::any(others.iter().map(|right| self.equals(left, right)).collect::<Vec<_>>())
            }
            ("ne", [left, right]) => self.equals(left, right).not(),
            ("gt", [left, right]) | ("lt", [right, left]) => self.exceeds(left, right),
            ("le", [left, right]) | ("ge", [right, left]) => self.exceeds(left, right).not(),
            ("hasKey", [map, key]) => {
                self.note(map, Use::Map);
                let Some(key) = key.as_str() else { return Some(self.unknown(arguments)) };
                let entry = self.field(map, key);
                self.touch(&entry);
                match entry {
                    Symbol::Constant(Value::Null) => Condition::Is(false),
                    entry => self.decide(&entry, &Test::Present),
                }
            }
            ("kindIs" | "typeIs" | "typeIsLike", [kind, subject]) => self.with_text(kind, subject, Test::of_type),
            ("contains", [part, subject]) => self.with_text(part, subject, |part| Test::Contains(part.to_owned())),
            ("hasPrefix", [part, subject]) => self.with_text(part, subject, |part| Test::StartsWith(part.to_owned())),
            ("hasSuffix", [part, subject]) => self.with_text(part, subject, |part| Test::EndsWith(part.to_owned())),
            ("semverCompare", [constraint, subject]) => {
                self.with_text(constraint, subject, |constraint| Test::Version(constraint.to_owned()))
            }
            ("has" | "mustHas", [item, Symbol::List(known)]) => {
                Condition::any(known.iter().map(|known| self.equals(item, known)).collect::<Vec<_>>())
            }
            ("has" | "mustHas", [Symbol::Constant(item), list]) => {
                self.note(list, Use::List);
                self.read(list);
                self.decide(list, &Test::HasItem(item.clone()))
            }
            ("has" | "mustHas" | "regexMatch" | "mustRegexMatch", _) => self.unknown(arguments),
            _ => return None,
        })
    }

    fn unknown(&mut self, arguments: &[Symbol]) -> Condition {
        arguments.iter().for_each(|argument| self.read(argument));
        Condition::Unknown
    }

    fn with_text(&mut self, text: &Symbol, subject: &Symbol, test: impl Fn(&str) -> Test) -> Condition {
        match text.as_str() {
            Some(text) => self.decide(subject, &test(text)),
            None => self.unknown(&[text.clone(), subject.clone()]),
        }
    }

    fn equals(&mut self, left: &Symbol, right: &Symbol) -> Condition {
        self.unknown(&[left.clone(), right.clone()]);
        match (left, right) {
            (subject, Symbol::Constant(expected)) | (Symbol::Constant(expected), subject) => {
                self.note_float(subject, expected);
                if let (Symbol::TypeName(inner), Some(name)) = (subject, expected.as_str()) {
                    return self.decide(inner, &Test::of_type(name));
                }
                self.decide(subject, &Test::Equals(expected.clone()))
            }
            _ => Condition::Unknown,
        }
    }

    fn exceeds(&mut self, left: &Symbol, right: &Symbol) -> Condition {
        self.unknown(&[left.clone(), right.clone()]);
        let (subject, limit, is_left) = match (left, right) {
            (subject, Symbol::Constant(limit)) => (subject, limit, true),
            (Symbol::Constant(limit), subject) => (subject, limit, false),
            _ => return Condition::Unknown,
        };
        self.note_float(subject, limit);
        match limit.as_f64().or_else(|| limit.as_str()?.parse().ok()) {
            Some(limit) if is_left => self.decide(subject, &Test::Above(limit)),
            Some(limit) => self.decide(subject, &Test::AtLeast(limit)).not(),
            None => Condition::Unknown,
        }
    }

    fn note_float(&mut self, subject: &Symbol, other: &Value) {
        if other.is_f64() && matches!(subject, Symbol::Value(_)) {
            self.note(subject, Use::Float);
        }
    }
}

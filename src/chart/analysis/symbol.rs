//! What the walk knows of the result of an expression.

use std::rc::Rc;

use super::{Condition, Path, Test};
use crate::base::value::Value;

/// Conditional alternatives, or the pieces of a text.
pub type Guarded = Rc<[(Condition, Symbol)]>;

#[derive(Debug, Clone)]
pub enum Symbol {
    /// Shares no map with the values, and whatever it was made from is recorded as read.
    Unknown,
    Constant(Value),
    /// The dot that a template of this scope starts with.
    Context(usize),
    /// A field of that context other than `Values`, such as `Release.Name`.
    BuiltIn(usize, Path),
    Value(Path),
    /// A `deepCopy`, so a write to it does not reach the values.
    Copy(Rc<Symbol>),
    Dict(Rc<[(String, Symbol)]>),
    List(Rc<[Symbol]>),
    /// The first alternative whose condition holds.
    Choice(Guarded),
    /// Maps merged into one, of which the first has priority, or lists joined.
    Merge(Rc<[Symbol]>),
    Boolean(Condition),
    /// The result of `and`, `or` or `default`: when it is true, and what it may be.
    Decided(Condition, Rc<Symbol>),
    Text(Guarded),
    Yaml(Rc<Symbol>),
    Length(Rc<Symbol>),
    /// The name that `typeOf` or `kindOf` gives.
    TypeName(Rc<Symbol>),
}

impl Symbol {
    pub fn text(text: &str) -> Self {
        Self::Constant(text.into())
    }

    pub fn choice(alternatives: impl IntoIterator<Item = (Condition, Symbol)>) -> Self {
        // Even an alternative that we think impossible stays, so that its reads are not lost.
        let mut kept: Vec<_> = alternatives.into_iter().collect();
        if kept.len() == 1 { kept.swap_remove(0).1 } else { Self::Choice(kept.into()) }
    }

    pub fn one_of(symbols: impl IntoIterator<Item = Symbol>) -> Self {
        Self::choice(symbols.into_iter().map(|symbol| (Condition::Unknown, symbol)))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Constant(value) => value.as_str(),
            Self::Text(pieces) => match &pieces[..] {
                [(Condition::Is(true), only)] => only.as_str(),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn parts(&self) -> Vec<&Symbol> {
        match self {
            Self::Copy(inner) | Self::Yaml(inner) | Self::Length(inner) | Self::Decided(_, inner) => vec![inner],
            Self::Dict(entries) => entries.iter().map(|(_, symbol)| symbol).collect(),
            Self::List(items) | Self::Merge(items) => items.iter().collect(),
            Self::Choice(parts) | Self::Text(parts) => parts.iter().map(|(_, symbol)| symbol).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it has more than `limit` parts, counting a shared one each time.
    pub fn is_larger(&self, limit: usize) -> bool {
        let (mut open, mut count) = (vec![self], 0);
        while let Some(symbol) = open.pop().filter(|_| count <= limit) {
            count += 1;
            open.extend(symbol.parts());
        }
        count > limit
    }

    /// The values that it may be, as they are or copied.
    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Value(path) => vec![path],
            Self::Copy(_) | Self::Choice(_) | Self::Merge(_) | Self::Decided(..) => {
                self.parts().into_iter().flat_map(Self::paths).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn holds_context(&self) -> bool {
        matches!(self, Self::Context(_)) || self.parts().into_iter().any(Self::holds_context)
    }

    pub fn is_truthy(&self) -> Condition {
        self.satisfies(&Test::Truthy)
    }

    pub fn satisfies(&self, test: &Test) -> Condition {
        let is_truthy = *test == Test::Truthy;
        match (self, test) {
            (Self::Constant(value), _) => test.holds(Some(value)).map_or(Condition::Unknown, Condition::Is),
            (Self::Value(path), _) => Condition::Value(path.clone(), test.clone()),
            (Self::Boolean(condition) | Self::Decided(condition, _), Test::Truthy) => condition.clone(),
            (Self::Decided(condition, _), Test::Equals(word)) if word == true || word == "true" => condition.clone(),
            (Self::Copy(inner) | Self::Decided(_, inner), _) => inner.satisfies(test),
            (Self::Yaml(inner), Test::Truthy | Test::Equals(_)) => inner.satisfies(test),
            (Self::Boolean(condition), Test::Equals(_)) if test.holds(Some(&Value::Bool(true))) == Some(true) => {
                condition.clone()
            }
            (Self::Boolean(condition), Test::Equals(_)) => condition.not(),
            (Self::TypeName(inner), Test::Equals(Value::String(name))) => inner.satisfies(&Test::of_type(name)),
            (Self::Length(inner), Test::Truthy) => inner.is_truthy(),
            (Self::Length(inner), Test::Above(limit)) => inner.is_longer(*limit),
            (Self::Length(inner), Test::AtLeast(limit)) => inner.is_longer(limit - 1.0),
            (Self::Length(inner), Test::Equals(length)) => {
                let length = length.as_f64().unwrap_or(0.0);
                inner.is_longer(length - 1.0).and(&inner.is_longer(length).not())
            }
            (Self::Dict(entries), Test::Truthy) => Condition::Is(!entries.is_empty()),
            (Self::List(items), Test::Truthy) => Condition::Is(!items.is_empty()),
            (Self::Dict(_), Test::Kind(kind)) => Condition::Is(kind == "map"),
            (Self::Merge(maps), Test::Truthy) => Condition::any(maps.iter().map(Self::is_truthy)),
            (Self::Context(_), Test::Truthy) => Condition::Is(true),
            (Self::BuiltIn(_, path), _) => match (path.iter().map(String::as_str).collect::<Vec<_>>().as_slice(), test)
            {
                (["Release", "IsUpgrade"], Test::Truthy) => Condition::Upgrade,
                (["Release", "IsInstall"], Test::Truthy) => Condition::Upgrade.not(),
                (["Capabilities", "KubeVersion", "Minor"], Test::AtLeast(minor)) => {
                    Condition::Kube(format!(">=1.{minor}"))
                }
                (["Capabilities", "KubeVersion", "Minor"], Test::Above(minor)) => {
                    Condition::Kube(format!(">1.{minor}"))
                }
                (["Capabilities", "KubeVersion", ..], Test::Version(constraint)) => Condition::Kube(constraint.clone()),
                (["Capabilities", "APIVersions"], Test::HasItem(Value::String(version))) => {
                    Condition::HasApi(version.clone())
                }
                _ if is_truthy => Condition::Is(true),
                _ => Condition::Unknown,
            },
            (Self::Choice(alternatives), _) => {
                alternatives.iter().rev().fold(Condition::Is(false), |otherwise, (condition, symbol)| {
                    Condition::any([condition.and(&symbol.satisfies(test)), condition.not().and(&otherwise)])
                })
            }
            (Self::Text(_), Test::Equals(empty)) if empty == "" => self.is_truthy().not(),
            // This takes the pieces one by one, which is right for the helpers that print a single word.
            (Self::Text(pieces), _) => {
                Condition::any(pieces.iter().map(|(guard, piece)| guard.and(&piece.satisfies(test))))
            }
            _ => Condition::Unknown,
        }
    }

    fn is_longer(&self, length: f64) -> Condition {
        match length {
            ..0.0 => Condition::Is(true),
            0.0..1.0 => self.is_truthy(),
            _ => self.satisfies(&Test::Longer(length as usize)),
        }
    }
}

//! What has to hold of the values for a part of a template to run.

use std::sync::Arc;

use super::Path;
use crate::base::value::{Value, ValueExt, scalar_text};

/// A larger condition is given up as unknown, so that shared parts cannot make it explode.
const MAX_SIZE: usize = 600;

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    Is(bool),
    Unknown,
    Value(Path, Test),
    HasApi(String),
    /// The Kubernetes version satisfies this constraint.
    Kube(String),
    Upgrade,
    Not(Arc<Condition>),
    /// With the number of conditions in it.
    All(Arc<[Condition]>, usize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    Truthy,
    Present,
    Equals(Value),
    Above(f64),
    AtLeast(f64),
    Longer(usize),
    /// Go's name for its kind: `string`, `map`, `slice`, `bool`, `float64`, `invalid`.
    Kind(String),
    Contains(String),
    StartsWith(String),
    EndsWith(String),
    HasItem(Value),
    Version(String),
}

impl Test {
    /// `name` is that of a kind, as `kindIs` takes it, or of a type, as `typeIs` does.
    pub fn of_type(name: &str) -> Self {
        let kind = match name {
            _ if name.starts_with("map[") => "map",
            _ if name.starts_with("[]") => "slice",
            "<nil>" => "invalid",
            other => other,
        };
        Self::Kind(kind.to_owned())
    }

    /// None where a template would not get an answer either.
    pub fn holds(&self, value: Option<&Value>) -> Option<bool> {
        let found = value.unwrap_or(&Value::Null);
        let number = || found.as_f64().or_else(|| found.text().parse().ok()).unwrap_or(0.0);
        Some(match self {
            Self::Truthy => found.is_truthy(),
            Self::Present => value.is_some(),
            Self::Equals(expected) => {
                found == expected
                    || (!found.is_null()
                        && scalar_text(found).eq_ignore_ascii_case(&scalar_text(expected))
                        && !found.is_array()
                        && !found.is_object())
            }
            Self::Above(limit) => number() > *limit,
            Self::AtLeast(limit) => number() >= *limit,
            Self::Longer(length) => found.items().len() + found.entries().count() + found.text().len() > *length,
            Self::Kind(kind) => kind_of(found) == kind,
            Self::Contains(part) => found.text().contains(part),
            Self::StartsWith(part) => found.text().starts_with(part),
            Self::EndsWith(part) => found.text().ends_with(part),
            Self::HasItem(item) => found.items().contains(item),
            Self::Version(constraint) => crate::base::version::satisfies(&scalar_text(found), constraint)?,
        })
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "invalid",
        Value::Bool(_) => "bool",
        Value::Number(_) => "float64",
        Value::String(_) => "string",
        Value::Array(_) => "slice",
        Value::Object(_) => "map",
    }
}

impl Condition {
    fn size(&self) -> usize {
        match self {
            Self::All(_, size) => *size,
            Self::Not(inner) => inner.size(),
            _ => 1,
        }
    }

    pub fn not(&self) -> Self {
        match self {
            Self::Is(truth) => Self::Is(!truth),
            Self::Unknown => Self::Unknown,
            Self::Not(inner) => (**inner).clone(),
            other => Self::Not(Arc::new(other.clone())),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut kept, mut size) = (Vec::new(), 0);
        for part in parts {
            match part {
                Self::Is(true) => {}
                Self::Is(false) => return part,
                _ if size + part.size() > MAX_SIZE => kept.push(Self::Unknown),
                _ => {
                    size += part.size();
                    kept.push(part);
                }
            }
        }
        match kept.len() {
            0 | 1 => kept.pop().unwrap_or(Self::Is(true)),
            count => Self::All(kept.into(), size.max(count)),
        }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::all(parts.into_iter().map(|part| part.not())).not()
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::all([self.clone(), other.clone()])
    }

    /// Calls `visit` with each plain condition in it, and whether it is wanted true.
    pub fn for_each_leaf<'a>(&'a self, wanted: bool, visit: &mut impl FnMut(&'a Self, bool)) {
        match self {
            Self::Not(inner) => inner.for_each_leaf(!wanted, visit),
            Self::All(parts, _) => parts.iter().for_each(|part| part.for_each_leaf(wanted, visit)),
            leaf => visit(leaf, wanted),
        }
    }
}

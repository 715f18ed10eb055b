//! A case as a condition on the values, and its text: `when tls.enabled and existingSecret is set`.

use std::fmt;

use itertools::Itertools;

use crate::base::value::{Value, ValueExt, values_path_text};
use crate::render::{Override, Placement};

pub const BASE_NAME: &str = "default";
const AND: &str = " and ";
const IS_SET: &str = " is set";
const UPGRADE: &str = "helm upgrades";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// The value is free: any that is not empty will do.
    IsSet(Vec<String>),
    Exactly(Override),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The name of the declared case that it is, or was derived from.
    pub values: String,
    pub terms: Vec<Term>,
    pub placement: Placement,
}

impl Term {
    pub fn path(&self) -> Option<&[String]> {
        match self {
            Self::IsSet(path) => Some(path),
            Self::Exactly(setting) => setting.path(),
        }
    }

    fn is_met_by(&self, value: &Value) -> bool {
        match self {
            Self::IsSet(_) => value.is_truthy() && !value.is_boolean(),
            Self::Exactly(Override::Value(_, wanted)) => value == wanted,
            Self::Exactly(_) => false,
        }
    }

    fn follows_from(&self, other: &Self) -> bool {
        self == other
            || matches!(other, Self::Exactly(Override::Value(path, value))
                if self.path() == Some(path) && self.is_met_by(value))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let is_key = |text: &str| !text.replace("\\\\", "").replace("\\=", "").replace("\\ ", "").contains(['=', ' ']);
        let with_value = |key: &str, value: &str| format!("{key}={value}").parse::<Override>();
        let setting = match (text.strip_prefix("not "), text.strip_suffix(IS_SET)) {
            _ if text == UPGRADE => Override::Upgrade,
            _ if is_key(text) => with_value(text, "true")?,
            (Some(key), _) if is_key(key) => with_value(key, "false")?,
            (_, Some(key)) if is_key(key) => {
                return Ok(Self::IsSet(with_value(key, "true")?.path().unwrap_or_default().to_vec()));
            }
            _ => text.parse()?,
        };
        Ok(Self::Exactly(setting))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.path().map(|path| values_path_text(path).replace(' ', "\\ ")).unwrap_or_default();
        match self {
            Self::IsSet(_) => write!(f, "{key}{IS_SET}"),
            Self::Exactly(Override::Value(_, Value::Bool(true))) => f.write_str(&key),
            Self::Exactly(Override::Value(_, Value::Bool(false))) => write!(f, "not {key}"),
            Self::Exactly(Override::Value(_, value)) => {
                write!(f, "{key}={}", value.to_string().replace(' ', "\\u0020"))
            }
            Self::Exactly(Override::Integer(_, number)) => write!(f, "{key}=int({number})"),
            Self::Exactly(Override::Upgrade) => f.write_str(UPGRADE),
            Self::Exactly(other) => other.fmt(f),
        }
    }
}

impl Cell {
    /// Whether a block with this condition says something about `case`. A declared case has no terms, so there the
    /// values that it supplies decide.
    pub(super) fn applies_to(&self, case: &Self, supplied: Option<&Value>, base: &Self) -> bool {
        let is_supplied = |term: &Term| {
            let value = supplied.filter(|_| case.values != base.values).zip(term.path());
            value.and_then(|(supplied, path)| supplied.at(path)).is_some_and(|value| term.is_met_by(value))
        };
        (self.values == base.values || self.values == case.values)
            && (self.placement == base.placement || self.placement == case.placement)
            && self.terms.iter().all(|term| case.terms.iter().any(|own| term.follows_from(own)) || is_supplied(term))
    }

    /// A block comes after all those that apply to it.
    pub(super) fn order(&self, base: &Self) -> impl Ord + use<> {
        let exact = self.terms.iter().filter(|term| matches!(term, Term::Exactly(_))).count();
        let is_elsewhere = self.placement != base.placement;
        (self != base, self.values != base.values, self.terms.len(), exact, is_elsewhere, self.text(base))
    }

    pub fn text(&self, base: &Self) -> String {
        let own = |word: &str, own: &String, base: &String| {
            (own != base).then(|| format!("{word} {}", own.replace('%', "%25").replace(' ', "%20")))
        };
        let places = [
            own("namespace", &self.placement.namespace, &base.placement.namespace),
            own("release", &self.placement.release, &base.placement.release),
        ];
        let terms = self.terms.iter().map(Term::to_string);
        let parts =
            own("case", &self.values, &base.values).into_iter().chain(terms).chain(places.into_iter().flatten());
        if self == base { BASE_NAME.to_owned() } else { format!("when {}", { parts }.join(AND)) }
    }

    pub(super) fn parse(text: &str, base: &Self) -> Result<Self, String> {
        let mut cell = base.clone();
        if text == BASE_NAME {
            return Ok(cell);
        }
        let parts =
            text.strip_prefix("when ").ok_or_else(|| format!("expected `default` or `when`, found `{text}`"))?;
        for part in parts.split(AND) {
            let named = part.split_once(' ').filter(|(_, name)| !name.contains(' '));
            let (field, name) = match named {
                Some(("case", name)) => (&mut cell.values, name),
                Some(("namespace", name)) => (&mut cell.placement.namespace, name),
                Some(("release", name)) => (&mut cell.placement.release, name),
                _ => {
                    cell.terms.push(Term::parse(part)?);
                    continue;
                }
            };
            *field = name.replace("%20", " ").replace("%25", "%");
        }
        Ok(cell)
    }
}

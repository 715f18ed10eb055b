//! The fields of the built-in types, over all Kubernetes versions. `scripts/generate-schemas` writes the table.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Minors;
use super::table::{Table, parse};
use crate::base::value::Value;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    Any,
    String,
    /// A string in base64.
    Bytes,
    /// A string in RFC 3339.
    Time,
    Int32,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    OneOf(Vec<&'static str>),
    /// The items, and the fields that tell one item from another.
    List(Box<Shape>, Vec<&'static str>),
    /// A list without repeats.
    Set(Box<Shape>),
    Map(Box<Shape>),
    /// Such as `core.v1.Container`.
    Object(&'static str),
}

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Field {
    pub shape: Shape,
    pub minors: Minors,
}

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Type {
    pub fields: FxHashMap<&'static str, Field>,
    pub required: Vec<&'static str>,
}

/// The server's document marks these as required, but the server defaults them or takes them empty.
const OPTIONAL: [(&str, &str); 13] = [
    ("CSIDriver", "spec"),
    ("CustomResourceDefinitionVersion", "served"),
    ("CustomResourceDefinitionVersion", "storage"),
    ("EndpointSlice", "endpoints"),
    ("HTTPHeader", "value"),
    ("LimitRangeSpec", "limits"),
    ("PodFailurePolicyOnPodConditionsPattern", "status"),
    ("PreferredSchedulingTerm", "preference"),
    ("PriorityClass", "value"),
    ("RoleRef", "apiGroup"),
    ("SleepAction", "seconds"),
    ("Sysctl", "value"),
    ("TokenRequest", "audience"),
];
/// The server refuses an object without these, though its document does not say so.
const REQUIRED: [(&str, &str); 6] = [
    ("Container", "image"),
    ("CronJob", "spec"),
    ("DaemonSet", "spec"),
    ("Deployment", "spec"),
    ("Job", "spec"),
    ("StatefulSet", "spec"),
];

pub(super) static TYPES: LazyLock<Table<Type>> = LazyLock::new(|| {
    Table::new(include_str!("data/types.txt"), |name, json| {
        let (name, mut known): (_, Type) = (short_name(name), parse(json));
        known.required.retain(|key| !OPTIONAL.contains(&(name, key)));
        known.required.extend(REQUIRED.iter().filter(|(owner, _)| *owner == name).map(|(_, key)| key));
        known.required.sort_unstable();
        // A type's first fields are as old as the field that holds it, which may have had another type before.
        let first = known.fields.values().map(|field| field.minors.0).min();
        let oldest = known.fields.values_mut().filter(|field| Some(field.minors.0) == first);
        oldest.for_each(|field| field.minors.0 = Minors::ALL.0);
        known
    })
});

/// `Container` for `core.v1.Container`.
pub(super) fn short_name(name: &str) -> &str {
    &name[name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
}

pub fn is_field_of_some_type(key: &str) -> bool {
    TYPES.values().any(|known| known.fields.contains_key(key))
}

/// Helm turns YAML into JSON on its way to the server, and writes `2.0` and `1e+06` without a fraction.
pub fn is_whole(value: &Value) -> bool {
    value.is_i64() || value.as_f64().is_some_and(|number| number.fract() == 0.0 && number.abs() < i64::MAX as f64)
}

impl Shape {
    /// The type of the object that it is, or is a list of.
    pub fn object_type(&self) -> Option<&'static Type> {
        match self {
            Self::Object(name) => TYPES.get(name),
            Self::List(items, _) => items.object_type(),
            _ => None,
        }
    }

    /// `Container`, if it is one.
    pub fn type_name(&self) -> Option<&'static str> {
        if let Self::Object(name) = self { Some(short_name(name)) } else { None }
    }

    /// It takes a string and nothing else.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::String | Self::Bytes | Self::Time | Self::OneOf(_))
    }
}

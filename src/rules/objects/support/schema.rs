//! The fields of the built-in kinds, and a walk of an object along them. `scripts/generate-fields` writes the table.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::rules::{Fault, Severity, Site};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    Any,
    String,
    Integer,
    Boolean,
    IntOrString,
    Quantity,
    OneOf(Vec<String>),
    /// The items, and the fields that tell one item from another.
    List(Box<Shape>, Vec<String>),
    Map(Box<Shape>),
    Object(String),
}

#[derive(Debug, Deserialize)]
pub struct Type {
    pub fields: FxHashMap<String, Shape>,
    pub required: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Table {
    /// Of Kubernetes.
    pub version: String,
    /// By `apiVersion kind`.
    kinds: FxHashMap<String, Shape>,
    pub types: FxHashMap<String, Type>,
}

pub static TABLE: LazyLock<Table> =
    LazyLock::new(|| serde_json::from_str(include_str!("fields.json")).expect("the generated table is valid"));

impl Shape {
    /// The type of the object that it is, or is a list of.
    pub fn object_type(&self) -> Option<&'static Type> {
        match self {
            Self::Object(name) => TABLE.types.get(name),
            Self::List(items, _) => items.object_type(),
            _ => None,
        }
    }
}

/// A part of an object.
pub struct Node<'n> {
    /// Empty for the item of a list, and for the object itself.
    pub key: &'n str,
    pub value: &'n Value,
    /// None for a field that its type does not have.
    pub shape: Option<&'static Shape>,
    pub parent: Option<&'n Node<'n>>,
}

impl<'n> Node<'n> {
    /// `Container`, if it is one. Empty for anything but a built-in type.
    pub fn type_name(&self) -> &'static str {
        match self.shape {
            Some(Shape::Object(name)) if self.value.is_object() => name.rsplit('.').next().unwrap_or(name),
            _ => "",
        }
    }

    /// The type that has it as a field.
    pub fn owner(&self) -> &'static str {
        self.parent.map_or("", Node::type_name)
    }

    pub fn ancestors(&self) -> impl Iterator<Item = &'n Node<'n>> + use<'n> {
        std::iter::successors(self.parent, |node| node.parent)
    }

    /// The keys that lead to it, which do not move when a list grows.
    pub fn keys(&self) -> String {
        let mut keys: Vec<&str> = self.ancestors().map(|node| node.key).collect();
        keys.reverse();
        keys.push(self.key);
        keys.retain(|key| !key.is_empty());
        keys.join(".")
    }

    /// `containers[app].env[PORT].value`: without the way to the pod spec, and with items by name.
    pub fn shown(&self) -> String {
        let Some(parent) = self.parent else { return "the object".to_owned() };
        let is_top = parent.parent.is_none() || parent.type_name() == "PodSpec";
        match parent.value.items().iter().position(|item| std::ptr::eq(item, self.value)) {
            Some(index) => match self.value["name"].as_str().filter(|name| !name.is_empty()) {
                Some(name) => format!("{}[{name}]", parent.shown()),
                None => format!("{}[{index}]", parent.shown()),
            },
            None if is_top => self.key.to_owned(),
            None => format!("{}.{}", parent.shown(), self.key),
        }
    }

    pub fn fault(&self, object: &Manifest, severity: Severity, message: String) -> Fault {
        Fault::new(severity, Site::field(object, self.value), self.keys(), message)
    }
}

/// Visits every field that the table describes, and each unknown one beside them. Of any other kind, its metadata.
pub fn walk(object: &Manifest, visit: &mut impl FnMut(&Node)) {
    static METADATA: LazyLock<Shape> = LazyLock::new(|| Shape::Object("meta.v1.ObjectMeta".to_owned()));
    let shape = TABLE.kinds.get(format!("{} {}", object.api_version, object.kind).as_str());
    let root = Node { key: "", value: &object.body, shape: shape.or(Some(&Shape::Any)), parent: None };
    descend(&root, visit);
    if shape.is_none() {
        let value = &object.body["metadata"];
        descend(&Node { key: "metadata", value, shape: Some(&METADATA), parent: Some(&root) }, visit);
    }
}

fn descend(node: &Node, visit: &mut impl FnMut(&Node)) {
    visit(node);
    let mut enter = |key: &str, value: &Value, shape| descend(&Node { key, value, shape, parent: Some(node) }, visit);
    match node.shape {
        Some(Shape::List(items, _)) => node.value.items().iter().for_each(|item| enter("", item, Some(items))),
        Some(Shape::Map(values)) => node.value.entries().for_each(|(key, value)| enter(key, value, Some(values))),
        Some(Shape::Object(name)) => {
            let fields = TABLE.types.get(name).map(|known| &known.fields);
            for (key, value) in node.value.entries() {
                enter(key, value, fields.and_then(|fields| fields.get(key.as_str())));
            }
        }
        _ => {}
    }
}

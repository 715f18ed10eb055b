//! A walk of an object along the fields of its built-in type.

use super::types::TYPES;
use super::{BuiltInKind, Minors, Shape};
use crate::base::value::{FieldPath, Step, Value, ValueExt};
use crate::kube::manifest::Manifest;

/// A part of an object.
#[derive(Clone, Copy)]
pub struct Node<'n> {
    /// Empty for the item of a list, and for the object itself.
    pub key: &'n str,
    /// For the item of a list.
    pub index: Option<usize>,
    pub value: &'n Value,
    /// None for a field that its type has in no Kubernetes version.
    pub shape: Option<&'static Shape>,
    /// The versions in which its type has it.
    pub minors: Minors,
    pub parent: Option<&'n Node<'n>>,
    type_name: &'static str,
}

impl<'n> Node<'n> {
    pub fn root(value: &'n Value) -> Self {
        Self { key: "", index: None, value, shape: None, minors: Minors::ALL, parent: None, type_name: "" }
    }

    /// Without a shape. Its value is null if the field is absent.
    pub fn field(&'n self, key: &'n str) -> Self {
        Self { key, parent: Some(self), ..Self::root(&self.value[key]) }
    }

    /// Without shapes.
    pub fn fields(&'n self) -> impl Iterator<Item = Self> {
        self.value.entries().map(move |(key, value)| Self { key, parent: Some(self), ..Self::root(value) })
    }

    /// Without shapes.
    pub fn items(&'n self) -> impl Iterator<Item = Self> {
        let items = self.value.items().iter().enumerate();
        items.map(move |(index, item)| Self { index: Some(index), parent: Some(self), ..Self::root(item) })
    }

    pub(super) fn with_shape(self, shape: &'static Shape) -> Self {
        let type_name = shape.type_name().filter(|_| self.value.is_object()).unwrap_or_default();
        Self { shape: Some(shape), type_name, ..self }
    }

    /// `Container`, if it is one. Empty for anything but a built-in type.
    pub fn type_name(&self) -> &'static str {
        self.type_name
    }

    /// The type that has it as a field.
    pub fn owner(&self) -> &'static str {
        self.parent.map_or("", Node::type_name)
    }

    pub fn ancestors(&self) -> impl Iterator<Item = &'n Node<'n>> + use<'n> {
        std::iter::successors(self.parent, |node| node.parent)
    }

    /// The field of the object that it is in, such as `spec`.
    pub fn top_key(&self) -> &'n str {
        self.ancestors().filter(|outer| outer.parent.is_some()).last().map_or(self.key, |top| top.key)
    }

    /// The server decodes a status that it is sent, and then drops it.
    pub fn is_in_status(&self) -> bool {
        self.top_key() == "status"
    }

    /// From the object's top.
    pub fn path(&self) -> FieldPath {
        let Some(parent) = self.parent else { return Vec::new() };
        let mut path = parent.path();
        path.push(self.index.map_or_else(|| Step::Key(self.key.to_owned()), Step::Index));
        path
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
        match self.index {
            Some(index) => match self.value["name"].as_str().filter(|name| !name.is_empty()) {
                Some(name) => format!("{}[{name}]", parent.shown()),
                None => format!("{}[{index}]", parent.shown()),
            },
            None if is_top => self.key.to_owned(),
            None => format!("{}.{}", parent.shown(), self.key),
        }
    }
}

/// Visits every field of a built-in kind, and each unknown one beside them. Of any other kind, its metadata.
pub fn walk(object: &Manifest, visit: &mut impl FnMut(&Node)) {
    static METADATA: Shape = Shape::Object("meta.v1.ObjectMeta");
    let kind = BuiltInKind::of(object);
    let root = Node::root(&object.body).with_shape(kind.map_or(&Shape::Any, |kind| &kind.shape));
    descend(&root, visit);
    if kind.is_none() {
        descend(&root.field("metadata").with_shape(&METADATA), visit);
    }
}

fn descend(node: &Node, visit: &mut impl FnMut(&Node)) {
    visit(node);
    match node.shape {
        Some(Shape::List(items, _) | Shape::Set(items)) => {
            node.items().for_each(|item| descend(&item.with_shape(items), visit))
        }
        Some(Shape::Map(values)) => node.fields().for_each(|entry| descend(&entry.with_shape(values), visit)),
        // A CRD's schema can have megabytes, and gets one walk of its own.
        Some(Shape::Object(name)) if node.type_name != "JSONSchemaProps" => {
            let Some(known) = TYPES.get(name) else { return };
            for child in node.fields() {
                match known.fields.get(child.key) {
                    Some(field) => descend(&Node { minors: field.minors, ..child.with_shape(&field.shape) }, visit),
                    None => visit(&child),
                }
            }
        }
        _ => {}
    }
}

//! Untyped data, as Helm values and Kubernetes objects are.

pub use serde_json::Value;
use sha2::{Digest, Sha256};

pub type Map = serde_json::Map<String, Value>;

/// One step from a value to a part of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(String),
    Index(usize),
}

pub type FieldPath = Vec<Step>;

/// Writes a path the way Kubernetes does: `spec.containers[0].env`.
pub fn field_path_text(path: &[Step]) -> String {
    let mut text = String::new();
    for step in path {
        match step {
            Step::Key(key) if text.is_empty() => text.push_str(key),
            Step::Key(key) => text.push_str(&format!(".{key}")),
            Step::Index(index) => text.push_str(&format!("[{index}]")),
        }
    }
    text
}

/// Lenient reading: a missing field, or one of another type, reads as empty.
pub trait ValueExt {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn entries(&self) -> impl Iterator<Item = (&String, &Value)>;
    fn at(&self, path: &[impl AsRef<str>]) -> Option<&Value>;
    /// What a Go template's `if` makes of the value.
    fn is_truthy(&self) -> bool;
    /// Calls `visit` with the keys that lead to each scalar, looking through lists.
    fn for_each_scalar<'a>(&'a self, visit: &mut impl FnMut(&[&'a str], &'a Value));
}

impl ValueExt for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or("")
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn at(&self, path: &[impl AsRef<str>]) -> Option<&Value> {
        path.iter().try_fold(self, |value, key| value.get(key.as_ref()))
    }

    fn is_truthy(&self) -> bool {
        match self {
            Value::Null => false,
            Value::Bool(value) => *value,
            Value::Number(number) => number.as_f64() != Some(0.0),
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(map) => !map.is_empty(),
        }
    }

    fn for_each_scalar<'a>(&'a self, visit: &mut impl FnMut(&[&'a str], &'a Value)) {
        fn walk<'a>(value: &'a Value, keys: &mut Vec<&'a str>, visit: &mut impl FnMut(&[&'a str], &'a Value)) {
            match value {
                Value::Array(items) => items.iter().for_each(|item| walk(item, keys, visit)),
                Value::Object(map) => {
                    for (key, child) in map {
                        keys.push(key);
                        walk(child, keys, visit);
                        keys.pop();
                    }
                }
                scalar => visit(keys, scalar),
            }
        }
        walk(self, &mut Vec::new(), visit);
    }
}

/// Merges as Helm merges values files: maps deeply, and everything else by replacement.
pub fn merge_into(base: &mut Value, over: &Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge_into(base.entry(key.as_str()).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over.clone(),
    }
}

/// Puts `value` at `path`, turning whatever is in the way into maps.
pub fn set_at(root: &mut Value, path: &[impl AsRef<str>], value: Value) {
    let mut place = root;
    for key in path {
        if !place.is_object() {
            *place = Value::Object(Map::new());
        }
        place = &mut place[key.as_ref()];
    }
    *place = value;
}

/// SHA-256, in hex, of parts that cannot run into one another.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part.as_ref());
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A string, number or boolean as text, and anything else as empty.
pub fn scalar_text(value: &Value) -> String {
    if value.is_number() || value.is_boolean() { value.to_string() } else { value.text().to_owned() }
}

/// Writes a path as the key of a `--set` flag.
pub fn values_path_text(path: &[impl AsRef<str>]) -> String {
    let mut text = String::new();
    for (position, key) in path.iter().enumerate() {
        if position > 0 {
            text.push('.');
        }
        for c in key.as_ref().chars() {
            if "\\.,=[".contains(c) {
                text.push('\\');
            }
            text.push(c);
        }
    }
    text
}

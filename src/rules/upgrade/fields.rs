//! The fields in which two values differ.

use itertools::Itertools;

use super::shown;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part<'a> {
    Key(&'a str),
    /// The item of a list that has this name.
    Item(&'a str),
}

/// An absent field is null.
#[derive(Debug)]
pub struct FieldChange<'a> {
    pub path: Vec<Part<'a>>,
    pub old: &'a Value,
    pub new: &'a Value,
    /// `old` and `new` are lists of named items, and this change is only about their order.
    pub is_reorder: bool,
}

/// Lists of named items are compared item by item, and other lists as a whole.
pub fn changes<'a>(old: &'a Value, new: &'a Value) -> Vec<FieldChange<'a>> {
    let mut found = Vec::new();
    walk(old, new, &mut Vec::new(), &mut found);
    found
}

fn walk<'a>(old: &'a Value, new: &'a Value, path: &mut Vec<Part<'a>>, found: &mut Vec<FieldChange<'a>>) {
    if old == new {
        return;
    }
    let mut descend = |part, old, new, found: &mut Vec<FieldChange<'a>>| {
        path.push(part);
        walk(old, new, path, found);
        path.pop();
    };
    if old.is_object() && new.is_object() {
        for key in old.entries().map(|(key, _)| key).merge(new.entries().map(|(key, _)| key)).dedup() {
            descend(Part::Key(key), &old[key], &new[key], found);
        }
    } else if let (Some(old_names), Some(new_names)) = (item_names(old), item_names(new)) {
        let item = |list: &'a Value, names: &[&str], name| {
            names.iter().position(|n| *n == name).map_or(&Value::Null, |i| &list[i])
        };
        for name in old_names.iter().chain(&new_names).copied().unique() {
            descend(Part::Item(name), item(old, &old_names, name), item(new, &new_names, name), found);
        }
        let kept_in_old = old_names.iter().filter(|name| new_names.contains(name));
        if kept_in_old.ne(new_names.iter().filter(|name| old_names.contains(name))) {
            found.push(FieldChange { path: path.clone(), old, new, is_reorder: true });
        }
    } else {
        found.push(FieldChange { path: path.clone(), old, new, is_reorder: false });
    }
}

/// None unless it is a list in which each item has a name of its own.
pub fn item_names(list: &Value) -> Option<Vec<&str>> {
    let names = list.as_array()?.iter().map(|item| item["name"].as_str().or(item["metadata"]["name"].as_str()));
    names.collect::<Option<Vec<&str>>>().filter(|names| names.iter().all_unique())
}

impl<'a> FieldChange<'a> {
    /// Such as `spec.containers[manager].env[LEVEL].value`.
    pub fn path_text(&self) -> String {
        let part = |(position, part): (usize, &Part)| match part {
            Part::Key(key) if position == 0 => (*key).to_owned(),
            Part::Key(key) => format!(".{key}"),
            Part::Item(name) => format!("[{name}]"),
        };
        self.path.iter().enumerate().map(part).collect()
    }

    /// The key or item name that is `steps` above the field; 0 is its own.
    pub fn name_above(&self, steps: usize) -> &'a str {
        self.path.iter().rev().nth(steps).map_or("", |(Part::Key(name) | Part::Item(name))| name)
    }

    /// Both sides without any secret. The path starts at the root of `object`, unless it is no Secret.
    pub fn shown(&self, object: &Manifest) -> (Value, Value) {
        let name = if self.name_above(0) == "value" { self.name_above(1) } else { self.name_above(0) };
        let hide = |value: &Value| match self.path.first() {
            Some(Part::Key("data" | "stringData")) if object.kind == "Secret" => shown::without_values(value),
            _ => shown::without_credentials(name, value),
        };
        (hide(self.old), hide(self.new))
    }

    /// A few words on the change.
    pub fn phrase(&self, object: &Manifest) -> String {
        let field = if self.path.is_empty() { "it".to_owned() } else { self.path_text() };
        let (old, new) = self.shown(object);
        match (shown::brief(&old), shown::brief(&new)) {
            _ if self.is_reorder => format!("{field} changes its order"),
            (_, new) if self.old.is_null() => format!("{field} is now set, to {new}"),
            (old, _) if self.new.is_null() => format!("{field} ({old}) is removed"),
            (old, new) if old == new => format!("{field} changes"),
            (old, new) => format!("{field} changes from {old} to {new}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn named_items_are_compared_by_name() {
        let old = json!({"env": [{"name": "A", "value": "1"}, {"name": "B"}], "args": ["x"], "gone": null});
        let new = json!({"env": [{"name": "C"}, {"name": "B"}, {"name": "A", "value": "2"}], "args": ["x", "y"]});
        let paths: Vec<_> = changes(&old, &new).iter().map(|change| (change.path_text(), change.is_reorder)).collect();
        let expected = [("args", false), ("env[A].value", false), ("env[C]", false), ("env", true)];
        assert_eq!(paths, expected.map(|(path, is_reorder)| (path.to_owned(), is_reorder)));
    }
}

//! A case's values as changes to values that helm has merged.

use crate::base::value::{Value, ValueExt};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Setting {
    Value(Value),
    /// Typed as by `--set`.
    Integer(i64),
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Change {
    /// Its parent is a map of the base.
    pub path: Vec<String>,
    pub setting: Setting,
    /// It adds a key to its parent, or removes one.
    pub alters_keys: bool,
}

pub struct Overlay<'a> {
    pub base: &'a Value,
    /// The values paths of the subcharts that are on.
    pub subcharts: &'a [Vec<String>],
    /// The root chart's own values.yaml.
    pub own_defaults: &'a Value,
}

pub fn has_null(value: &Value) -> bool {
    value.is_null() || value.entries().any(|(_, child)| has_null(child))
}

impl Overlay<'_> {
    /// None where only helm knows how `supplied` merges. `integers` are the paths in it that `--set` typed.
    pub fn changes(&self, supplied: &Value, integers: &[Vec<String>]) -> Option<Vec<Change>> {
        let mut changes = Vec::new();
        for path in self.subcharts {
            let own = supplied.at(path);
            if own.is_some_and(|own| !own.is_object() || own.get("global").is_some()) {
                return None;
            }
            if let Some(global) = supplied.get("global") {
                self.merge(&mut [path.as_slice(), &["global".to_owned()]].concat(), global, &mut changes)?;
            }
        }
        self.merge(&mut Vec::new(), supplied, &mut changes)?;
        for path in integers {
            let Some(number) = supplied.at(path).and_then(Value::as_i64) else { continue };
            let shared = self
                .subcharts
                .iter()
                .filter(|_| path[0] == "global")
                .map(|subchart| [subchart.as_slice(), path].concat());
            for path in shared.chain([path.clone()]) {
                changes.push(Change {
                    alters_keys: self.base.at(&path).is_none(),
                    path,
                    setting: Setting::Integer(number),
                });
            }
        }
        Some(changes)
    }

    fn merge(&self, path: &mut Vec<String>, supplied: &Value, changes: &mut Vec<Change>) -> Option<()> {
        let before = self.base.at(path);
        let setting = match (before, supplied) {
            (Some(Value::Object(_)), Value::Object(entries)) => {
                for (key, child) in entries {
                    path.push(key.clone());
                    self.merge(path, child, changes)?;
                    path.pop();
                }
                return Some(());
            }
            (Some(before), Value::Null) if !before.is_null() && self.is_own_default(path) => Setting::Removed,
            _ if has_null(supplied) => return None,
            // Helm has rules of its own for a global that changes between map and scalar.
            (Some(before), _)
                if path.contains(&"global".to_owned())
                    && before.is_object() != supplied.is_object()
                    && !self.subcharts.is_empty() =>
            {
                return None;
            }
            // An integer that helm got through `--set` is equal to a float of the same value only here.
            (Some(before), _) if before == supplied && !before.is_number() => return Some(()),
            _ => Setting::Value(supplied.clone()),
        };
        changes.push(Change {
            path: path.clone(),
            alters_keys: before.is_none() || setting == Setting::Removed,
            setting,
        });
        Some(())
    }

    fn is_own_default(&self, path: &[String]) -> bool {
        let is_shared = self.subcharts.iter().any(|subchart| path.starts_with(subchart) || path[0] == "global");
        !is_shared && self.own_defaults.at(path).is_some_and(|default| !default.is_null())
    }

    /// What undoes any change at or below `path`. None if that takes a reload of all values.
    pub fn restore(&self, path: &[String]) -> Option<Change> {
        let length = (1..path.len()).find(|length| !self.base.at(&path[..*length]).is_some_and(Value::is_object));
        let path = &path[..length.unwrap_or(path.len())];
        if path.is_empty() || self.subcharts.iter().any(|subchart| subchart.starts_with(path)) {
            return None;
        }
        let setting = self.base.at(path).map_or(Setting::Removed, |value| Setting::Value(value.clone()));
        Some(Change { path: path.to_vec(), setting, alters_keys: true })
    }
}

impl Change {
    pub fn apply(&self, values: &mut Value) {
        let Some((key, parent)) = self.path.split_last() else { return };
        let parent = parent.iter().try_fold(values, |value, key| value.get_mut(key));
        let Some(map) = parent.and_then(Value::as_object_mut) else { return };
        match &self.setting {
            Setting::Value(value) => map.insert(key.clone(), value.clone()),
            Setting::Integer(number) => map.insert(key.clone(), (*number).into()),
            Setting::Removed => map.remove(key),
        };
    }

    /// Its value as JSON, if `tpl` would find an action in it.
    pub fn template(&self) -> Option<String> {
        let Setting::Value(value) = &self.setting else { return None };
        Some(value.to_string()).filter(|text| text.contains("{{"))
    }
}

//! What a case's files, flags and overrides add up to.

use crate::base::value::{Map, Step, Value, ValueExt, merge_into, set_at};
use crate::render::{Case, Override, ValuesSource};

/// Helm refuses a larger one too.
const MAX_LIST_INDEX: usize = 65_536;

/// Helm applies files first, then `--set-json`, `--set` and `--set-string`, whatever their order.
pub fn merged<'s>(sources: impl Iterator<Item = &'s ValuesSource>) -> Value {
    let mut values = Value::Object(Map::new());
    let rank = |source: &&ValuesSource| match source {
        ValuesSource::File { .. } | ValuesSource::Inline(_) => 0,
        ValuesSource::SetJson(_) => 1,
        ValuesSource::Set(_) => 2,
        ValuesSource::SetString(_) => 3,
    };
    for source in itertools::Itertools::sorted_by_key(sources, rank) {
        apply(&mut values, source).ok();
    }
    values
}

pub fn supplied(case: &Case) -> Value {
    let mut values = merged(case.values.iter());
    for setting in &case.overrides {
        match setting {
            Override::Value(path, value) => set_at(&mut values, path, value.clone()),
            Override::Integer(path, number) => set_at(&mut values, path, Value::from(*number)),
            _ => {}
        }
    }
    values
}

/// Where `--set` makes integers, which a file would make floats. None if one is inside a list.
pub(super) fn integer_paths(case: &Case) -> Option<Vec<Vec<String>>> {
    let mut paths = Vec::new();
    for source in case.values.iter() {
        let ValuesSource::Set(text) = source else { continue };
        for (path, value) in assignments(text, source).ok()? {
            let key = |step: Step| if let Step::Key(key) = step { Some(key) } else { None };
            let keys: Option<Vec<String>> = path.into_iter().map(key).collect();
            match (&value, keys) {
                (Value::Number(_), Some(keys)) => paths.push(keys),
                (Value::Array(items), _) if items.iter().any(Value::is_number) => return None,
                (Value::Number(_), None) => return None,
                _ => {}
            }
        }
    }
    let overridden = case.overrides.iter().filter(|setting| matches!(setting, Override::Integer(..)));
    paths.extend(overridden.filter_map(|setting| Some(setting.path()?.to_vec())));
    Some(paths)
}

/// Why helm would refuse the flag. The reason quotes no value.
pub fn check_flag(source: &ValuesSource) -> Result<(), String> {
    apply(&mut Value::Object(Map::new()), source)
}

fn apply(values: &mut Value, source: &ValuesSource) -> Result<(), String> {
    match source {
        ValuesSource::File { parsed, .. } => merge_into(values, parsed),
        ValuesSource::Inline(inline) => merge_into(values, inline),
        ValuesSource::SetJson(text) if text.trim_start().starts_with('{') => {
            merge_into(values, &serde_json::from_str(text).map_err(|cause| format!("invalid JSON: {cause}"))?);
        }
        ValuesSource::SetJson(text) | ValuesSource::Set(text) | ValuesSource::SetString(text) => {
            for (path, value) in assignments(text, source)? {
                *place(values, &path) = value;
            }
        }
    }
    Ok(())
}

/// The paths and values in the text of a `--set`, `--set-string` or `--set-json` flag.
pub(super) fn assignments(text: &str, source: &ValuesSource) -> Result<Vec<(Vec<Step>, Value)>, String> {
    let typed = |text: String| match (source, text.to_lowercase().as_str()) {
        (ValuesSource::SetString(_), _) => Value::String(text),
        (_, word @ ("true" | "false")) => Value::Bool(word == "true"),
        (_, "null") => Value::Null,
        (_, digits) => digits
            .parse::<i64>()
            .ok()
            .filter(|_| digits == "0" || !digits.starts_with('0'))
            .map_or(text.into(), Value::from),
    };
    let (mut rest, mut found) = (text, Vec::new());
    while !rest.is_empty() {
        let path = key(&mut rest)?;
        let value = if matches!(source, ValuesSource::SetJson(_)) {
            // Unlike a bare number, a list item may be followed by a comma.
            let end = rest.match_indices(',').map(|(at, _)| at).chain([rest.len()]);
            let read =
                |text: &str| if text.trim().is_empty() { Some(Value::Null) } else { serde_json::from_str(text).ok() };
            let parsed = end.into_iter().find_map(|end| Some((read(&rest[..end])?, end)));
            let (value, end) = parsed
                .ok_or_else(|| format!("the value of {} is not JSON", crate::base::value::field_path_text(&path)))?;
            rest = rest.get(end + 1..).unwrap_or("");
            value
        } else if let Some(list) = rest.strip_prefix('{') {
            rest = list;
            let mut items = Vec::new();
            loop {
                let (item, stop) = until(&mut rest, ",}");
                items.push(typed(item));
                if stop.ok_or("a list has to end with `}`")? == '}' {
                    break;
                }
            }
            rest = rest.strip_prefix(',').unwrap_or(rest);
            Value::Array(items)
        } else {
            typed(until(&mut rest, ",").0)
        };
        found.push((path, value));
    }
    Ok(found)
}

fn key(rest: &mut &str) -> Result<Vec<Step>, String> {
    let mut path = Vec::new();
    loop {
        let (name, stop) = until(rest, "=[,.");
        if !name.is_empty() {
            path.push(Step::Key(name));
        }
        match stop {
            _ if path.len() > 100 => return Err("a key is nested too deeply".to_owned()),
            Some('=') if !path.is_empty() => return Ok(path),
            Some('.') => {}
            Some('[') if !path.is_empty() => {
                let index = until(rest, "]").0.parse().ok().filter(|index| *index <= MAX_LIST_INDEX);
                path.push(Step::Index(index.ok_or(format!("a list index has to be a number up to {MAX_LIST_INDEX}"))?));
            }
            _ => return Err("expected KEY=VALUE; write a comma inside a value as `\\,`".to_owned()),
        }
    }
}

fn until(rest: &mut &str, stops: &str) -> (String, Option<char>) {
    let (mut text, mut chars) = (String::new(), rest.chars());
    let stop = loop {
        match chars.next() {
            Some('\\') => text.extend(chars.next()),
            Some(c) if !stops.contains(c) => text.push(c),
            stop => break stop,
        }
    };
    *rest = chars.as_str();
    (text, stop)
}

fn place<'a>(root: &'a mut Value, path: &[Step]) -> &'a mut Value {
    path.iter().fold(root, |value, step| match step {
        Step::Key(key) => {
            if !value.is_object() {
                *value = Value::Object(Map::new());
            }
            &mut value[key]
        }
        Step::Index(index) => {
            let mut items = if let Value::Array(items) = value.take() { items } else { Vec::new() };
            items.resize(items.len().max(index + 1), Value::Null);
            *value = Value::Array(items);
            &mut value[*index]
        }
    })
}

/// The supplied values over the chart's: a null takes a default away, and subcharts get the globals.
pub fn as_templates_see(chart: &crate::chart::Chart, supplied: &Value) -> Value {
    fn lay_over(base: &mut Value, over: &Value) {
        let Some(map) = base.as_object_mut().filter(|_| over.is_object()) else { return *base = over.clone() };
        for (key, value) in over.entries() {
            match map.get_mut(key) {
                Some(_) if value.is_null() => drop(map.remove(key)),
                Some(own) => lay_over(own, value),
                None => drop(map.insert(key.clone(), value.clone())),
            }
        }
    }
    let mut values = chart.defaults.clone();
    lay_over(&mut values, &if supplied.is_object() { supplied.clone() } else { serde_json::json!({}) });
    if let Some(global) = values.get("global").cloned() {
        for scope in &chart.scopes()[1..] {
            let path = [&scope.values_path[..], &["global".to_owned()]].concat();
            let mut own = values.at(&path).cloned().unwrap_or_default();
            merge_into(&mut own, &global);
            crate::base::value::set_at(&mut values, &path, own);
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn reads_set_flags_as_helm_does() {
        let mut values = json!({});
        apply(&mut values, &ValuesSource::Set(r"a.b=1,a.c\.d=x\,y,l[1].k=TRUE,m={1,z},o=007,n=null".into())).unwrap();
        apply(&mut values, &ValuesSource::SetJson(r#"j={"a":1,"b":2},k=3,e=,q="s",f= "#.into())).unwrap();
        apply(&mut values, &ValuesSource::SetString("s=1".into())).unwrap();
        let expected = json!({"a": {"b": 1, "c.d": "x,y"}, "l": [null, {"k": true}], "m": [1, "z"], "o": "007", "n": null,
            "j": {"a": 1, "b": 2}, "k": 3, "e": null, "f": null, "q": "s", "s": "1"});
        assert_eq!(values, expected);
        for bad in ["a", "a=1,b", "a[x]=1", "a={1", "=1"] {
            assert!(check_flag(&ValuesSource::Set(bad.into())).is_err(), "{bad}");
        }
    }
}

//! Values as a report may show them. A secret is hidden by its place, so a short one is hidden too.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::secrets::{REDACTED, is_credential_name, shown_value};
use crate::base::value::{Value, ValueExt};

/// A whole object.
pub fn object(body: &Value) -> Value {
    let field = |(key, value): (&String, &Value)| {
        let is_secret = body["kind"] == "Secret" && matches!(key.as_str(), "data" | "stringData");
        (key.clone(), if is_secret { without_values(value) } else { without_credentials(key, value) })
    };
    body.entries().map(field).collect()
}

/// Keeps the keys alone.
pub fn without_values(value: &Value) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Object(map) => map.keys().map(|key| (key.clone(), Value::from(REDACTED))).collect(),
        _ => REDACTED.into(),
    }
}

/// `value` is the content of the key, env var or flag `name`.
pub fn without_credentials(name: &str, value: &Value) -> Value {
    match value {
        Value::Object(_) if value["kind"] == "Secret" && value.get("metadata").is_some() => object(value),
        Value::Object(map) => {
            let owner = |key: &'_ str| {
                if key == "value" { value["name"].as_str().unwrap_or(name).to_owned() } else { key.to_owned() }
            };
            map.iter().map(|(key, child)| (key.clone(), without_credentials(&owner(key), child))).collect()
        }
        Value::Array(items) => {
            let flags_before = std::iter::once("").chain(items.iter().map(Value::text));
            let owner = |before| Some(before).filter(|word: &&str| word.starts_with('-') && !word.contains('='));
            let item = |(item, before): (&Value, _)| match owner(before) {
                Some(flag) if !item.text().starts_with('-') => without_credentials(flag, item),
                _ => without_credentials(name, item),
            };
            items.iter().zip(flags_before).map(item).collect()
        }
        Value::String(text) => without_assignments(&shown_value(name, text)).into(),
        Value::Number(_) if is_credential_name(name) => REDACTED.into(),
        other => other.clone(),
    }
}

/// Hides `password: x` and `--token=x` inside a config file or a script.
fn without_assignments(text: &str) -> String {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([\w.-]+)("?[ \t]*[:=][ \t]*)("[^"\n]*"|'[^'\n]*'|[^\s{\[|>][^\s,]*)"#).expect("a valid pattern")
    });
    let hide = |found: &regex::Captures| format!("{}{}{}", &found[1], &found[2], shown_value(&found[1], &found[3]));
    ASSIGNMENT.replace_all(text, hide).into_owned()
}

/// Short enough for a sentence. A long value is left out whole, as half a secret could not be redacted later.
pub fn brief(value: &Value) -> String {
    const LONGEST: usize = 80;
    match (value, value.to_string()) {
        (_, text) if text.len() <= LONGEST => text,
        (Value::Array(items), _) => format!("a list of {}", items.len()),
        (Value::Object(map), _) => format!("a map of {}", map.len()),
        _ => "a long text".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn hides_even_short_secrets_by_their_place() {
        let body = json!({
            "env": [{"name": "DB_PASSWORD", "value": "p1"}, {"name": "LEVEL", "value": "debug"}],
            "args": ["--token", "p2", "--api-key=p3", "--port", "80"],
            "config": "user: me\npassword: p4\n{\"client_secret\": \"p5 x\"}",
            "extra": [{"kind": "Secret", "metadata": {}, "stringData": {"a": "p6"}}],
        });
        let text = object(&body).to_string();
        for number in 1..=6 {
            assert!(!text.contains(&format!("p{number}")), "p{number} is in {text}");
        }
        assert!(text.contains("debug") && text.contains("80") && text.contains("user: me"), "{text}");
    }
}

//! Values that only the cluster knows. Nothing is decrypted or fetched: a placeholder stands for each.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::value::Value;

/// Every placeholder starts with this.
pub const UNKNOWN: &str = "unknown-value";

/// It is valid as a name, a label and a host, where such values mostly go.
pub fn placeholder(name: &str) -> String {
    let name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(40).collect();
    format!("{UNKNOWN}-{}", name.to_lowercase()).trim_end_matches('-').to_owned()
}

pub fn is_in(text: &str) -> bool {
    text.contains(UNKNOWN)
}

pub fn is_encrypted(text: &str) -> bool {
    text.starts_with("ENC[")
}

/// Replaces the references that helmfile would look up in a secret store, such as `ref+vault://path#key`.
pub fn without_references(text: &str) -> Cow<'_, str> {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(secret)?ref\+\w+://(\{\{.*?\}\}|[^\s"'+])*\+?"#).expect("a valid pattern"));
    REFERENCE.replace_all(text, UNKNOWN)
}

/// Puts a placeholder of the same type in place of each SOPS value and reference. Says whether there was any.
pub fn mask(values: &mut Value) -> bool {
    match values {
        Value::Object(map) => {
            map.retain(|key, value| key != "sops" || value.get("mac").is_none());
            map.values_mut().map(mask).filter(|found| *found).count() > 0
        }
        Value::Array(items) => items.iter_mut().map(mask).filter(|found| *found).count() > 0,
        Value::String(text) if is_encrypted(text) => {
            *values = match text.rsplit_once(",type:").map(|(_, kind)| kind) {
                Some("int]" | "float]") => 1.into(),
                Some("bool]") => false.into(),
                _ => UNKNOWN.into(),
            };
            true
        }
        Value::String(text) => match without_references(text) {
            Cow::Borrowed(_) => false,
            Cow::Owned(masked) => {
                *text = masked;
                true
            }
        },
        _ => false,
    }
}

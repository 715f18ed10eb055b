//! One change that a derived case makes to the case it starts from.

use std::fmt;
use std::str::FromStr;

use crate::base::value::{Value, digest, values_path_text};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Override {
    /// A value typed as in a values file, where every number is a float.
    Value(Vec<String>, Value),
    /// A whole number typed as `--set` types it, which templates can tell from a float.
    Integer(Vec<String>, i64),
    ApiVersion(String),
    KubeVersion(String),
    Upgrade,
}

impl Override {
    /// The path of the value that it sets, if it sets one.
    pub fn path(&self) -> Option<&[String]> {
        match self {
            Self::Value(path, _) | Self::Integer(path, _) => Some(path),
            _ => None,
        }
    }

    /// A short stable name. A list or map is named by a digest, as it may be long.
    pub fn label(&self) -> String {
        let Self::Value(path, value) = self else { return self.to_string() };
        let short = || digest([value.to_string()])[..6].to_owned();
        let is_word = |text: &str| {
            (1..=40).contains(&text.len())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
                && serde_json::from_str::<Value>(text).is_err()
        };
        let shown = match value {
            Value::Array(items) if !items.is_empty() => format!("list-{}", short()),
            Value::Object(map) if !map.is_empty() => format!("map-{}", short()),
            Value::String(text) if is_word(text) => text.clone(),
            Value::String(text) if text.len() > 8 => format!("text-{}", short()),
            scalar => scalar.to_string(),
        };
        format!("{}={shown}", values_path_text(path))
    }
}

/// The form that snapshots store; `FromStr` reads it back.
impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(path, value) => write!(f, "{}={value}", values_path_text(path)),
            Self::Integer(path, number) => write!(f, "{}=int({number})", values_path_text(path)),
            Self::ApiVersion(version) => write!(f, "api-version {version}"),
            Self::KubeVersion(version) => write!(f, "kube-version {version}"),
            Self::Upgrade => f.write_str("upgrade"),
        }
    }
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut path = Vec::new();
        let mut key = String::new();
        let mut chars = text.char_indices();
        while let Some((offset, c)) = chars.next() {
            match c {
                '\\' => key.extend(chars.next().map(|(_, escaped)| escaped)),
                '.' => path.push(std::mem::take(&mut key)),
                '=' => {
                    path.push(key);
                    let value = &text[offset + 1..];
                    let integer = value.strip_prefix("int(").and_then(|rest| rest.strip_suffix(')')?.parse().ok());
                    return match integer {
                        Some(number) => Ok(Self::Integer(path, number)),
                        None => serde_json::from_str(value)
                            .map(|value| Self::Value(path, value))
                            .map_err(|cause| format!("the value in `{text}` is not JSON: {cause}")),
                    };
                }
                other => key.push(other),
            }
        }
        match text.split_once(' ') {
            Some(("api-version", version)) => Ok(Self::ApiVersion(version.to_owned())),
            Some(("kube-version", version)) => Ok(Self::KubeVersion(version.to_owned())),
            None if text == "upgrade" => Ok(Self::Upgrade),
            _ => Err(format!("`{text}` is not KEY=JSON, `api-version V`, `kube-version V` or `upgrade`")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn stored_form_round_trips() {
        let path = vec!["a.b".to_owned(), "c=d[0],\\".to_owned()];
        for setting in [
            Override::Value(path.clone(), json!([{"k": "v=1"}])),
            Override::Value(path.clone(), json!("int(3)")),
            Override::Integer(path, -3),
            Override::ApiVersion("a/v1".into()),
            Override::KubeVersion("1.20.0".into()),
            Override::Upgrade,
        ] {
            assert_eq!(setting.to_string().parse(), Ok(setting));
        }
    }

    #[test]
    fn labels_tell_a_string_from_a_boolean() {
        let label = |value| Override::Value(vec!["a".into()], value).label();
        assert_eq!(label(json!(true)), "a=true");
        assert_eq!(label(json!("true")), "a=\"true\"");
        assert_eq!(label(json!("Recreate")), "a=Recreate");
    }
}

//! The severity that the config gives a rule.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::value::{Value, scalar_text};
use crate::rules::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "Value")]
#[schemars(!try_from)]
pub enum Level {
    Error,
    Warning,
    Info,
    Off,
}

impl TryFrom<Value> for Level {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, &'static str> {
        // YAML 1.1 reads an unquoted `off` as false.
        match scalar_text(&value).as_str() {
            "error" => Ok(Self::Error),
            "warning" => Ok(Self::Warning),
            "info" => Ok(Self::Info),
            "off" | "false" => Ok(Self::Off),
            _ => Err("expected error, warning, info or off"),
        }
    }
}

/// None if the rule is off.
pub fn severity_under(levels: &BTreeMap<String, Level>, rule: &str, default: Severity) -> Option<Severity> {
    match levels.get(rule) {
        None => Some(default),
        Some(Level::Error) => Some(Severity::Error),
        Some(Level::Warning) => Some(Severity::Warning),
        Some(Level::Info) => Some(Severity::Info),
        Some(Level::Off) => None,
    }
}

//! The form in which the API server compares a field: what is empty or equal to its default is as good as absent.

use crate::base::value::{Map, Value, ValueExt};

/// Defaults inside pod and claim templates, as JSON, by the field's name.
const DEFAULTS: [(&str, &str); 21] = [
    ("apiVersion", r#""v1""#),
    ("defaultMode", "420"),
    ("dnsPolicy", r#""ClusterFirst""#),
    ("failureThreshold", "3"),
    ("hostIPC", "false"),
    ("hostNetwork", "false"),
    ("hostPID", "false"),
    ("initialDelaySeconds", "0"),
    ("kind", r#""PersistentVolumeClaim""#),
    ("periodSeconds", "10"),
    ("phase", r#""Pending""#),
    ("protocol", r#""TCP""#),
    ("readOnly", "false"),
    ("schedulerName", r#""default-scheduler""#),
    ("scheme", r#""HTTP""#),
    ("successThreshold", "1"),
    ("terminationGracePeriodSeconds", "30"),
    ("terminationMessagePath", r#""/dev/termination-log""#),
    ("terminationMessagePolicy", r#""File""#),
    ("timeoutSeconds", "1"),
    ("volumeMode", r#""Filesystem""#),
];

/// Maps whose keys are the author's own, so that they have no defaults and an empty value counts.
const FREE_MAPS: [&str; 8] =
    ["labels", "annotations", "matchLabels", "nodeSelector", "parameters", "data", "binaryData", "stringData"];

/// `value` is the content of the field `key`. Null stands for absent.
pub fn normalized(key: &str, value: &Value) -> Value {
    let is_default = || DEFAULTS.iter().any(|(name, default)| *name == key && value.to_string().as_str() == *default);
    let unless_empty = |map: Map| if map.is_empty() { Value::Null } else { Value::Object(map) };
    match value {
        Value::Object(map) if FREE_MAPS.contains(&key) => unless_empty(map.clone()),
        Value::Object(map) if matches!(key, "requests" | "limits") => {
            let amount = |value: &Value| quantity(value).map_or_else(|| value.clone(), Value::from);
            unless_empty(map.iter().map(|(name, value)| (name.clone(), amount(value))).collect())
        }
        Value::Object(map) => unless_empty(
            map.iter()
                .filter(|(name, child)| {
                    *name != "imagePullPolicy" || child.text() != pull_policy(value["image"].text())
                })
                .map(|(name, child)| match normalized(name, child) {
                    Value::Null if child.is_object() && counts_when_empty(name, value) => {
                        (name.clone(), Map::new().into())
                    }
                    child => (name.clone(), child),
                })
                .filter(|(_, child)| !child.is_null())
                .collect(),
        ),
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => items.iter().map(|item| normalized("", item)).collect(),
        // An empty storage class means none, and an absent one the cluster's default.
        Value::String(text) if text.is_empty() && !matches!(key, "storageClassName" | "") => Value::Null,
        _ if is_default() => Value::Null,
        scalar => scalar.clone(),
    }
}

/// The server tells these from absent ones. It gives every pod a `securityContext`, but not every container.
fn counts_when_empty(key: &str, parent: &Value) -> bool {
    key == "affinity" || (key == "securityContext" && parent.get("image").is_some())
}

pub fn pull_policy(image: &str) -> &'static str {
    let name = image.rsplit('/').next().unwrap_or(image);
    if name.ends_with(":latest") || !name.contains(':') { "Always" } else { "IfNotPresent" }
}

/// The number that a quantity such as `1Gi` or `500m` stands for.
pub fn quantity(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str() else { return value.as_f64() };
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let (number, suffix) = (digits.parse::<f64>().ok()?, &text[digits.len()..]);
    let power = |letters: &str, letter: &str| Some(letters.find(letter).filter(|_| letter.len() == 1)? as i32 + 1);
    match (suffix, suffix.strip_suffix('i')) {
        ("", _) => Some(number),
        ("m", _) => Some(number / 1000.0),
        (_, Some(letter)) => Some(number * 1024f64.powi(power("KMGTPE", letter)?)),
        (letter, None) => Some(number * 1000f64.powi(power("kMGTPE", letter)?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn quantities_compare_by_amount() {
        assert_eq!(quantity(&json!("1024Mi")), quantity(&json!("1Gi")));
        assert_eq!(quantity(&json!("500m")), quantity(&json!(0.5)));
        assert_eq!(quantity(&json!("1e3")), quantity(&json!("1k")));
        assert_eq!(quantity(&json!("1i")), None);
        assert_eq!(quantity(&json!("big")), None);
    }

    #[test]
    fn a_default_is_as_good_as_absent() {
        let written = json!({"image": "a:1", "imagePullPolicy": "IfNotPresent", "env": [], "resources": {}, "x": null});
        assert_eq!(normalized("", &written), json!({"image": "a:1"}));
        let kept = json!({"image": "a", "imagePullPolicy": "IfNotPresent", "labels": {"protocol": "TCP", "a": ""}});
        assert_eq!(normalized("", &kept), kept);
    }
}

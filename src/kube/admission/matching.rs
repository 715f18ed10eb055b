//! Which requests a policy or a binding applies to.

use serde_json::json;

use crate::base::value::{Value, ValueExt};
use crate::kube::rbac::Resource;

/// The creation of one object.
pub struct Request<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    /// Empty for an object of the whole cluster.
    pub namespace: &'a str,
    pub labels: &'a Value,
}

/// `selector` has `matchLabels` and `matchExpressions`.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let holds = |expression: &Value| {
        let value = labels.get(expression["key"].text());
        let is_listed = value.is_some_and(|value| expression["values"].items().contains(value));
        match expression["operator"].text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "DoesNotExist" => value.is_none(),
            _ => value.is_some(),
        }
    };
    selector["matchLabels"].entries().all(|(key, value)| labels[key] == *value)
        && selector["matchExpressions"].items().iter().all(holds)
}

impl Request<'_> {
    fn group_and_version(&self) -> (&str, &str) {
        self.api_version.split_once('/').unwrap_or(("", self.api_version))
    }

    fn resource(&self) -> String {
        let (group, kind) = (self.group_and_version().0, self.kind.to_lowercase());
        match Resource::all().iter().find(|known| (known.group, known.kind) == (group, self.kind)) {
            Some(known) => known.plural.to_owned(),
            None if kind.ends_with('s') => kind + "es",
            None if kind.ends_with('y') && !kind.ends_with("ay") && !kind.ends_with("ey") => {
                format!("{}ies", &kind[..kind.len() - 1])
            }
            None => kind + "s",
        }
    }

    pub(super) fn as_json(&self) -> Value {
        let (group, version) = self.group_and_version();
        json!({
            "operation": "CREATE", "name": self.name, "namespace": self.namespace, "dryRun": false,
            "kind": {"group": group, "version": version, "kind": self.kind},
            "resource": {"group": group, "version": version, "resource": self.resource()},
            "userInfo": {"username": "", "groups": ["system:authenticated"]},
        })
    }

    /// `resources` is a policy's `matchConstraints`, or a binding's `matchResources`.
    pub(super) fn is_matched_by(&self, resources: &Value, namespace: &Value) -> bool {
        let ((group, version), resource) = (self.group_and_version(), self.resource());
        let is_named = |rule: &Value| {
            let has =
                |key: &str, word: &str| rule[key].items().iter().any(|own| own == word || own == "*" || own == "*/*");
            has("operations", "CREATE")
                && has("apiGroups", group)
                && (has("apiVersions", version) || resources["matchPolicy"] != "Exact")
                && has("resources", &resource)
                && (!rule["resourceNames"].is_truthy() || has("resourceNames", self.name))
                && rule["scope"] != if self.namespace.is_empty() { "Namespaced" } else { "Cluster" }
        };
        let (rules, excluded) = (resources["resourceRules"].items(), resources["excludeResourceRules"].items());
        let namespace_labels = if self.kind == "Namespace" { self.labels } else { &namespace["metadata"]["labels"] };
        (rules.is_empty() || rules.iter().any(is_named))
            && !excluded.iter().any(is_named)
            && selects(&resources["objectSelector"], self.labels)
            && (self.namespace.is_empty() && self.kind != "Namespace"
                || selects(&resources["namespaceSelector"], namespace_labels))
    }
}

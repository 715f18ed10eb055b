//! The smallest roles and bindings that allow some refused requests.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use super::Denial;
use crate::kube::rbac::{Account, GROUP};

/// YAML documents: a role and a binding for each account and scope.
pub fn least_rbac<'d>(denials: impl Iterator<Item = &'d Denial>) -> String {
    let mut by_scope: BTreeMap<(Account, &str), Vec<&Denial>> = BTreeMap::new();
    for (account, denial) in denials.filter_map(|denial| Some((denial.account()?, denial))) {
        by_scope.entry((account, &denial.namespace)).or_default().push(denial);
    }
    by_scope
        .into_iter()
        .map(|((account, namespace), denials)| role_and_binding(account, namespace, &denials))
        .join("---\n")
}

/// Text from the logs is written as JSON, which is also YAML and cannot change the document's shape.
fn role_and_binding(account: Account, namespace: &str, denials: &[&Denial]) -> String {
    let name = json!(format!("{}-{}-missing", account.namespace, account.name));
    let (kind, place) = match namespace {
        "" => ("ClusterRole", String::new()),
        _ => ("Role", format!(", namespace: {}", json!(namespace))),
    };
    let head =
        |suffix: &str| format!("apiVersion: {GROUP}/v1\nkind: {kind}{suffix}\nmetadata: {{name: {name}{place}}}\n");
    let mut verbs: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for denial in denials {
        verbs.entry((&denial.group, &denial.resource, &denial.names)).or_default().push(&denial.verb);
    }
    let mut text = head("") + "rules:\n";
    for ((group, resource, names), verbs) in verbs {
        text += &match resource.starts_with('/') {
            true => format!("  - nonResourceURLs: {}\n", json!([resource])),
            false => format!("  - apiGroups: {}\n    resources: {}\n", json!([group]), json!([resource])),
        };
        if !names.is_empty() {
            text += &format!("    resourceNames: {}\n", json!(names));
        }
        text += &format!("    verbs: {}\n", json!(verbs));
    }
    let subject =
        format!("{{kind: ServiceAccount, name: {}, namespace: {}}}", json!(account.name), json!(account.namespace));
    let role = format!("{{apiGroup: {GROUP}, kind: {kind}, name: {name}}}");
    format!("{text}---\n{}roleRef: {role}\nsubjects:\n  - {subject}\n", head("Binding"))
}

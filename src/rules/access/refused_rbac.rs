use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{GROUP, PolicyRule};
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "refused-rbac",
    severity: Severity::Error,
    since: 1,
    summary: "The API server refuses a role or binding",
    breaks: "`helm install` and `helm upgrade` fail. The server refuses a rule without verbs, groups or resources, URLs \
             in a Role or beside resources, a ClusterRoleBinding to a Role, and a subject of an unknown kind, with the \
             wrong group, with an invalid name or, in a ClusterRoleBinding, without a namespace.",
    example: "kind: ClusterRoleBinding\nsubjects:\n- kind: ServiceAccount\n  name: app  # no namespace",
    fix: "Complete or correct the field that the finding names.",
    check: Check::Object(check),
};

const FIX: &str = "complete or correct that field, and check the indent and the `{{-` round it";

type Refuse<'r> = dyn FnMut(&Value, &str) + 'r;

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    if object.group() != GROUP {
        return;
    }
    let mut refuse = |field: &Value, problem: &str| {
        let message = format!("{} {problem}", object.id());
        let fault = Fault::new(RULE.severity, Site::field(object, field), problem, message);
        faults.push(
            fault.consequence("the API server refuses the object, so the install fails").fix(FIX).claim(Claim::Form),
        );
    };
    let is_cluster_wide = object.kind.starts_with("Cluster");
    let metadata = field_or_parent(&object.body, "metadata");
    if !is_path_segment(&object.name) && !metadata["generateName"].is_truthy() {
        refuse(field_or_parent(metadata, "name"), "has an empty or invalid name");
    }
    match object.kind.as_str() {
        "Role" | "ClusterRole" => check_role(&object.body, is_cluster_wide, &mut refuse),
        "RoleBinding" | "ClusterRoleBinding" => check_binding(&object.body, is_cluster_wide, &mut refuse),
        _ => {}
    }
}

fn is_list_of(value: &Value, is_item: fn(&Value) -> bool) -> bool {
    value.is_null() || value.as_array().is_some_and(|items| items.iter().all(|item| item.is_null() || is_item(item)))
}

/// The field if it is there, else what should have held it.
fn field_or_parent<'a>(parent: &'a Value, key: &str) -> &'a Value {
    parent.get(key).unwrap_or(parent)
}

fn check_role(body: &Value, is_cluster_wide: bool, refuse: &mut Refuse) {
    if !is_list_of(&body["rules"], Value::is_object) {
        return refuse(&body["rules"], "has `rules` that are not a list of maps");
    }
    let aggregation = &body["aggregationRule"];
    if is_cluster_wide && aggregation.is_object() && aggregation["clusterRoleSelectors"].items().is_empty() {
        refuse(aggregation, "has an `aggregationRule` without selectors");
    }
    for rule in PolicyRule::all_in(body) {
        let mut lists = ["verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs"].into_iter();
        let mut lacks = |key| refuse(field_or_parent(rule.body, key), &format!("has a rule without `{key}`"));
        if let Some(key) = lists.find(|key| !is_list_of(&rule.body[key], Value::is_string)) {
            refuse(&rule.body[key], &format!("has a rule whose `{key}` is not a list of strings"));
        } else if rule.verbs().is_empty() {
            lacks("verbs");
        } else if rule.urls().is_empty() {
            if rule.groups().is_empty() {
                lacks("apiGroups");
            } else if rule.resources().is_empty() {
                lacks("resources");
            }
        } else if !is_cluster_wide {
            refuse(&rule.body["nonResourceURLs"], "has `nonResourceURLs`, which only a ClusterRole may have");
        } else if [rule.groups(), rule.resources(), rule.names()].iter().any(|list| !list.is_empty()) {
            refuse(&rule.body["nonResourceURLs"], "has `nonResourceURLs` and resources in one rule");
        }
    }
}

fn check_binding(body: &Value, is_cluster_wide: bool, refuse: &mut Refuse) {
    let role = field_or_parent(body, "roleRef");
    let (kind, name) = (body["roleRef"]["kind"].text(), body["roleRef"]["name"].text());
    if kind == "Role" && is_cluster_wide {
        refuse(&role["kind"], "refers to a Role, but a ClusterRoleBinding can only refer to a ClusterRole");
    } else if !matches!(kind, "Role" | "ClusterRole") {
        refuse(field_or_parent(role, "kind"), "has a `roleRef.kind` that is neither Role nor ClusterRole");
    } else if !matches!(role["apiGroup"].text(), "" | GROUP) {
        refuse(&role["apiGroup"], &format!("has a `roleRef.apiGroup` other than {GROUP}"));
    } else if !is_path_segment(name) {
        refuse(field_or_parent(role, "name"), "has an empty or invalid `roleRef.name`");
    }
    if !is_list_of(&body["subjects"], Value::is_object) {
        return refuse(&body["subjects"], "has `subjects` that are not a list of maps");
    }
    for subject in body["subjects"].items() {
        if let Some((key, problem)) = subject_problem(subject, is_cluster_wide) {
            refuse(field_or_parent(subject, key), problem);
        }
    }
}

fn subject_problem(subject: &Value, is_cluster_wide: bool) -> Option<(&'static str, &'static str)> {
    let (name, group) = (subject["name"].text(), subject["apiGroup"].text());
    match subject["kind"].text() {
        _ if name.is_empty() => Some(("name", "has a subject without a name")),
        "ServiceAccount" if !group.is_empty() => Some(("apiGroup", "has a ServiceAccount subject with an `apiGroup`")),
        "ServiceAccount" if !is_dns_subdomain(name) => {
            Some(("name", "has a ServiceAccount subject with an invalid name"))
        }
        "ServiceAccount" => (is_cluster_wide && subject["namespace"].text().is_empty())
            .then_some(("namespace", "has a ServiceAccount subject without a namespace")),
        "User" | "Group" => (!matches!(group, "" | GROUP))
            .then_some(("apiGroup", "has a User or Group subject whose `apiGroup` is not that of RBAC")),
        _ => Some(("kind", "has a subject whose kind is not ServiceAccount, User or Group")),
    }
}

fn is_path_segment(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}

fn is_dns_subdomain(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

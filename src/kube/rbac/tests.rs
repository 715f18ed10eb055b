use super::*;
use crate::kube::manifest::{Objects, parse_stream};

const APP: Account = Account { namespace: "ns", name: "app" };

fn objects(documents: &[&str]) -> Objects {
    let complete = |document: &&str| format!("---\n{{apiVersion: {GROUP}/v1, {document}}}\n");
    parse_stream(&documents.iter().map(complete).collect::<String>()).unwrap()
}

fn binding(kind: &str, role_kind: &str, role: &str) -> String {
    format!(
        "kind: {kind}, metadata: {{name: b}}, roleRef: {{kind: {role_kind}, name: '{role}'}}, \
         subjects: [{{kind: ServiceAccount, name: app, namespace: ns}}]"
    )
}

fn request<'a>(verb: &'a str, resource: &'a str, name: &'a str, namespace: &'a str) -> Request<'a> {
    Request { verb, group: "", resource, name, namespace }.as_sent()
}

#[test]
fn a_role_grants_only_what_a_real_request_can_use() {
    let objects = objects(&[
        "kind: Role, metadata: {name: r}, rules: [{apiGroups: [''], resources: [nodes, namespaces, '*/log'], \
         verbs: [get]}, {apiGroups: [''], resources: [secrets], resourceNames: [s], verbs: [create]}]",
        &binding("RoleBinding", "Role", "r"),
    ]);
    let rbac = Rbac::new(&objects, "ns");
    let may = |verb, resource, name, ns| rbac.decide(APP, &request(verb, resource, name, ns)).is_allowed();
    assert!(may("get", "pods/log", "p", "ns") && may("get", "namespaces", "ns", "") && may("get", "/version", "", ""));
    assert!(!may("get", "pods/log", "p", "other") && !may("get", "pods", "p", "ns"));
    assert!(!may("get", "nodes", "n", "ns") && !may("get", "namespaces", "other", "ns"));
    assert!(!may("create", "secrets", "s", "ns"));
}

#[test]
fn aggregation_reaches_through_built_in_roles() {
    let objects = objects(&[
        "kind: ClusterRole, metadata: {name: extra, labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}, \
         rules: [{apiGroups: [''], resources: [widgets], verbs: [get]}]",
        &binding("ClusterRoleBinding", "ClusterRole", "admin"),
    ]);
    let rbac = Rbac::new(&objects, "ns");
    let holder = |resource| match rbac.decide(APP, &request("get", resource, "", "x")) {
        Verdict::Allowed(grant) => grant.role.name,
        other => panic!("{other:?}"),
    };
    assert_eq!((holder("widgets"), holder("secrets")), ("extra", "system:aggregate-to-edit"));
}

#[test]
fn an_aggregated_role_keeps_its_own_rules_until_a_member_has_some() {
    let selecting = |label| format!("aggregationRule: {{clusterRoleSelectors: [{{matchLabels: {{{label}: a}}}}]}}");
    let rules = |resource| format!("rules: [{{apiGroups: [''], resources: [{resource}], verbs: [get]}}]");
    let top = format!("kind: ClusterRole, metadata: {{name: top}}, {}, {}", selecting("middle"), rules("pods"));
    let middle = format!("kind: ClusterRole, metadata: {{name: m, labels: {{middle: a}}}}, {}", selecting("low"));
    let low = format!("kind: ClusterRole, metadata: {{name: l, labels: {{low: a}}}}, {}", rules("secrets"));
    let bound = binding("ClusterRoleBinding", "ClusterRole", "top");
    let may_get = |texts: &[&str]| {
        let objects = objects(texts);
        ["pods", "secrets"]
            .map(|what| Rbac::new(&objects, "ns").decide(APP, &request("get", what, "", "x")).is_allowed())
    };
    assert_eq!(may_get(&[&bound, &top, &middle]), [true, false]);
    assert_eq!(may_get(&[&bound, &top, &middle, &low]), [false, true]);
}

#[test]
fn a_role_from_outside_is_unknown_within_the_scope_of_its_binding() {
    let objects = objects(&[&binding("RoleBinding", "ClusterRole", "theirs")]);
    let rbac = Rbac::new(&objects, "ns");
    assert!(matches!(rbac.decide(APP, &request("get", "pods", "", "ns")), Verdict::Unknown(_)));
    assert!(rbac.decide(APP, &request("get", "pods", "", "other")).is_denied());
}

#[test]
fn a_wider_permission_covers_a_narrower_one_but_not_the_reverse() {
    let permission = |namespace, resource: &'static str, name: Option<&'static str>, verb: &'static str| Permission {
        scope: Scope::of(namespace),
        target: Target::Resource { group: "apps".into(), resource: resource.into(), name: name.map(Into::into) },
        verb: verb.into(),
    };
    let narrow = permission("ns", "deployments/scale", Some("web"), "get");
    assert_eq!(narrow.to_string(), "get deployments.apps/scale named web in namespace ns");
    for wide in [
        permission("", "deployments/scale", Some("web"), "get"),
        permission("ns", "*/scale", Some("web"), "get"),
        permission("ns", "deployments/scale", None, "get"),
        permission("ns", "deployments/scale", Some("web"), "*"),
    ] {
        assert!(wide.covers(&narrow) && !narrow.covers(&wide), "{wide}");
    }
    assert!(!permission("", "deployments/*", None, "*").covers(&narrow));
}

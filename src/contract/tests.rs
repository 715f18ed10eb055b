use super::*;
use crate::base::value::Value;
use crate::kube::manifest::parse_stream;
use crate::render::{Case, CaseKind, Placement, Render, RenderedCase};

pub fn case_in(namespace: &str) -> Case {
    Case {
        name: "default".into(),
        kind: CaseKind::Defaults,
        placement: Placement { namespace: namespace.into(), release: "rel".into() },
        values: [].into(),
        overrides: Vec::new(),
        kube_version: String::new(),
        api_versions: Vec::new(),
        asked_kinds: [].into(),
        lookup: Default::default(),
        must_fail: None,
    }
}

/// The contract of the documents in namespace `apps`, for a chart of version 1.2.3.
pub fn contract_of(documents: &[impl AsRef<str>]) -> Contract {
    let stream: String =
        documents.iter().map(|text| format!("---\n# Source: c/templates/a.yaml\n{}\n", text.as_ref())).collect();
    let render = Render { case: case_in("apps"), supplied: Value::Null, result: Ok(parse_stream(&stream).unwrap()) };
    let external = globset::GlobSet::empty();
    Contracts::new(["1.2.3"], &Value::Null).of(&RenderedCase::of(&render, &Value::Null, &external).unwrap())
}

pub fn pod(account: &str, container: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, \
         spec: {{serviceAccountName: {account}, containers: [{{name: main, {container}}}]}}}}"
    )
}

const RBAC: &str = "apiVersion: rbac.authorization.k8s.io/v1";

pub fn role(kind: &str, name: &str, rules: &str) -> String {
    format!("{{{RBAC}, kind: {kind}, metadata: {{name: {name}}}, rules: [{rules}]}}")
}

pub fn binding(kind: &str, role: &str, account: &str) -> String {
    let (role_kind, role) = role.split_once('/').unwrap();
    format!(
        "{{{RBAC}, kind: {kind}, metadata: {{name: {role}}}, roleRef: {{kind: {role_kind}, name: {role}}}, \
         subjects: [{{kind: ServiceAccount, name: {account}, namespace: apps}}]}}"
    )
}

fn lines(entry: &Entry) -> Vec<String> {
    entry.facts.iter().map(Fact::to_string).collect()
}

#[test]
fn a_container_has_its_words_and_variables_with_their_sources() {
    let container = "command: [/app, serve], args: [--level, $(LEVEL), --tag=a, --tag=b, --leader-elect, extra,
        --password=hunter22, '--dsn-url=db/opensesame'],
        envFrom: [{configMapRef: {name: settings}, prefix: C_}],
        env: [{name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: level}}}, {name: V, value: v1.2.3},
              {name: KEY, valueFrom: {secretKeyRef: {name: keys, key: k, optional: true}}}]";
    let contract = contract_of(&[
        &pod("a", container),
        "{kind: ConfigMap, metadata: {name: settings}, data: {level: info}}",
        "{kind: Secret, metadata: {name: keys}, stringData: {k: opensesame}}",
    ]);
    let expected = [
        "command /app serve",
        "args extra",
        "flag --dsn-url=db/<redacted>",
        "flag --leader-elect",
        "flag --level=$(LEVEL)",
        "flag --password=<redacted>",
        "flag --tag=a --tag=b",
        "env-from ConfigMap/settings with prefix C_",
        "env C_level=info (from ConfigMap/settings)",
        "env KEY (from Secret/keys key k, optional)",
        "env LEVEL=info (from ConfigMap/settings key level)",
        "env V={version}",
    ];
    assert_eq!(lines(&contract.objects[1].containers[0]), expected);
}

#[test]
fn access_is_by_holder_and_keeps_outside_roles_by_name() {
    let contract = contract_of(&[
        pod("a", ""),
        role("Role", "own", "{apiGroups: [''], resources: [pods, nodes], verbs: [get]}"),
        role("ClusterRole", "spare", "{apiGroups: [apps], resources: [deployments], verbs: [list]}"),
        binding("RoleBinding", "Role/own", "a"),
        binding("ClusterRoleBinding", "ClusterRole/view", "a"),
    ]);
    let access: Vec<_> =
        contract.access.iter().map(|holder| (holder.id.to_string(), lines(holder).join("; "))).collect();
    let expected = [
        ("ClusterRole/spare", "can list deployments.apps cluster-wide"),
        ("ServiceAccount/a", "role ClusterRole/view cluster-wide; can get pods in apps"),
    ];
    assert_eq!(access, expected.map(|(holder, facts)| (holder.to_owned(), facts.to_owned())));
}

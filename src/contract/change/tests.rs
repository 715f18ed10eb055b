use super::*;
use crate::contract::tests::{binding, contract_of, pod, role};

fn sentences(old: &[String], new: &[String]) -> Vec<String> {
    between(&contract_of(old), &contract_of(new)).iter().map(|change| change.sentence("apps")).collect()
}

fn of_container(old: &str, new: &str) -> Vec<String> {
    let sentences = sentences(&[pod("a", old)], &[pod("a", new)]);
    sentences.iter().map(|sentence| sentence.replace("container \"main\" of Pod/p", "it")).collect()
}

fn leases(verbs: &str) -> String {
    format!("{{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [{verbs}]}}")
}

fn with_rules(rules: &str) -> Vec<String> {
    vec![pod("a", ""), role("Role", "r", rules), binding("RoleBinding", "Role/r", "a")]
}

fn access_changes(old: &[String], new: &[String]) -> Vec<Change> {
    between(&contract_of(old), &contract_of(new)).into_iter().filter(Change::is_access).collect()
}

#[test]
fn tells_a_rename_from_a_removal() {
    assert_eq!(
        of_container(
            "env: [{name: BASE_HREF, value: /}, {name: A, value: x}]",
            "env: [{name: APP_BASE_HREF, value: /}]"
        ),
        ["env BASE_HREF became APP_BASE_HREF in it", "env A was removed from it"]
    );
    assert_eq!(
        of_container("args: [--metrics=true]", "args: [--verbose=true]"),
        ["flag --metrics was removed from it", "flag --verbose was added to it"]
    );
}

#[test]
fn flags_are_compared_as_the_program_reads_them() {
    assert!(of_container("args: [--a=b, --c=d]", "args: [--c, d, --a, b]").is_empty());
    assert_eq!(
        of_container("args: [--a=b]", "args: [--a=$(A)], env: [{name: A, value: b}]"),
        ["env A was added to it"]
    );
    assert_eq!(
        of_container("args: [--leader-elect=false]", "args: [--leader-elect, 'false']"),
        ["flag --leader-elect changed from \"false\" to no value in it", "the argument list `false` was added to it"]
    );
}

#[test]
fn a_value_is_followed_into_a_config_map() {
    let old = [pod("a", "env: [{name: A, value: x}]"), "{kind: ConfigMap, metadata: {name: c}, data: {k: x}}".into()];
    let new = [pod("a", "env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: k}}}]"), old[1].clone()];
    let changes = between(&contract_of(&old), &contract_of(&new));
    assert!(matches!(&changes[..], [Change { kind: Kind::SourceChanged { .. }, .. }]), "{changes:?}");
}

#[test]
fn a_lost_verb_is_one_sentence() {
    assert_eq!(
        sentences(&with_rules(&leases("get, update")), &with_rules(&leases("get"))),
        ["ServiceAccount a lost `update leases` in the release namespace (API group coordination.k8s.io)"]
    );
}

#[test]
fn splitting_renaming_or_widening_loses_nothing() {
    let old = with_rules(&leases("get, update"));
    let split = [
        pod("b", ""),
        role("Role", "x", &leases("get")),
        role("ClusterRole", "z", &leases("update")),
        binding("RoleBinding", "Role/x", "b"),
        binding("RoleBinding", "ClusterRole/z", "b"),
    ];
    assert!(access_changes(&old, &split).is_empty());
    let wide = access_changes(&old, &with_rules(&leases("'*'")));
    assert!(
        matches!(&wide[..], [Change { kind: Kind::PermissionGained(gain), .. }] if gain.concern == Some(Concern::Wildcard))
    );
    let everywhere = [
        pod("a", ""),
        role("ClusterRole", "r", &leases("get, update")),
        binding("ClusterRoleBinding", "ClusterRole/r", "a"),
    ];
    let wide = access_changes(&old, &everywhere);
    assert!(
        matches!(&wide[..], [Change { kind: Kind::PermissionGained(gain), .. }] if gain.concern == Some(Concern::ClusterWide))
    );
}

#[test]
fn an_account_from_outside_loses_what_goes_to_another() {
    let with = |account: &str| [role("Role", "r", &leases("get")), binding("RoleBinding", "Role/r", account)];
    let right = "`get leases` in the release namespace (API group coordination.k8s.io)";
    let expected = [format!("ServiceAccount a lost {right}"), format!("ServiceAccount b gained {right}")];
    assert_eq!(sentences(&with("a"), &with("b")), expected);
}

#[test]
fn a_role_that_nothing_binds_keeps_its_rules_too() {
    let with = |rules: &str| [role("ClusterRole", "r", rules)];
    let lost = "ClusterRole r lost `get leases` cluster-wide (API group coordination.k8s.io)";
    assert_eq!(sentences(&with(&leases("get, list")), &with(&leases("list"))), [lost]);
    assert_eq!(sentences(&with(&leases("get")), &with("")), [lost]);
}

#[test]
fn a_reference_that_follows_a_rename_is_part_of_it() {
    let with = |name: &str| {
        [
            pod("a", &format!("envFrom: [{{secretRef: {{name: {name}}}}}]")),
            format!("{{kind: Secret, metadata: {{name: {name}}}}}"),
        ]
    };
    assert_eq!(sentences(&with("old"), &with("new")), ["Secret/new was renamed from old"]);
}

#[test]
fn applying_one_change_leaves_the_others() {
    let mut old = with_rules(&leases("'*'"));
    old[0] = pod("a", "env: [{name: A, value: x}], args: [--b]");
    let mut new = with_rules(&leases("get"));
    new[0] = pod("a", "env: [{name: A, value: z}]");
    new.push("{kind: Service, metadata: {name: s}}".into());
    let (old, new) = (contract_of(&old), contract_of(&new));
    let changes = between(&old, &new);
    let all: Vec<String> = changes.iter().map(|change| change.sentence("apps")).collect();
    assert_eq!(all.len(), 4);
    for (position, change) in changes.iter().enumerate() {
        let left: Vec<String> = between(&apply(&old, &[change]), &new).iter().map(|c| c.sentence("apps")).collect();
        assert_eq!(left, [&all[..position], &all[position + 1..]].concat());
    }
}

use itertools::Itertools;

use crate::base::value::{Value, ValueExt};
use crate::kube::rbac::{Account, PolicyRule, Request, Resource};
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "cluster-resource-in-role",
    severity: Severity::Warning,
    since: 1,
    summary: "A Role lists a cluster-scoped resource, such as nodes",
    breaks: "Requests for such a resource have no namespace, so a Role never allows them, although `kubectl auth can-i` \
             says that it does. The rule is left alone where a ClusterRoleBinding gives the account the same right.",
    example: "kind: Role\nrules:\n- apiGroups: [\"\"]\n  resources: [nodes]\n  verbs: [list, watch]",
    fix: "Grant it through a ClusterRole and a ClusterRoleBinding, or drop it if the program does without.",
    check: Check::Release(check),
};

const FIX: &str = "grant it through a ClusterRole and a ClusterRoleBinding, or drop it";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let rbac = release.rbac();
    for role in rbac.roles().iter().filter(|role| !role.is_cluster_role()) {
        let accounts = || rbac.accounts_bound_to(*role);
        let lacks = |account: Account, rule: &PolicyRule, group: &str, resource: &str| {
            let name = rule.names().first().map_or("", Value::text);
            let request = |verb| Request { verb, group, resource, name, namespace: "" };
            rule.verbs().iter().all(|verb| rbac.decide(account, &request(verb.text())).is_denied())
        };
        let mut lost = Vec::new();
        for rule in role.rules() {
            for (group, field) in itertools::iproduct!(rule.groups(), rule.resources()) {
                let known = Resource::find(group.text(), field.text());
                if known.is_some_and(|known| !known.is_namespaced && !known.is_namespaces())
                    && accounts().any(|account| lacks(account, &rule, group.text(), field.text()))
                {
                    lost.push(field);
                }
            }
        }
        let (Some(object), Some(first)) = (role.object, lost.first()) else { continue };
        let resources = lost.iter().map(|field| field.text()).unique().join(", ");
        let message = format!("{} cannot grant what is cluster-scoped: {resources}", role.id());
        let fault = Fault::new(RULE.severity, Site::field(object, first), "", message);
        // A chart that has a switch for a ClusterRole leaves it to the user to do without.
        let lack = Lack::of_kinds(&["ClusterRoleBinding"], Weight::Leftover);
        faults.push(fault.consequence("requests for these resources are forbidden").fix(FIX).lacks(lack));
    }
}

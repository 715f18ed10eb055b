//! The rules of a role, once the cluster has merged other ClusterRoles into it.

use super::{PolicyRule, Rbac, Role, built_in};
use crate::base::value::{Value, ValueExt};

impl<'a> Rbac<'a> {
    /// Each rule with the role that holds it.
    pub fn rules_of(&self, role: Role<'a>) -> Vec<(Role<'a>, PolicyRule<'a>)> {
        let own = |role: Role<'a>| role.rules().map(move |rule| (role, rule));
        if !role.is_aggregated() {
            return own(role).collect();
        }
        // The cluster overwrites the rules of an aggregated role as soon as it has others to put there.
        let has_rules = |role: &Role| role.rules().next().is_some();
        let keeps_own = |role: &Role<'a>| has_rules(role) && !self.with_members(*role)[1..].iter().any(has_rules);
        self.with_members(role).into_iter().filter(keeps_own).flat_map(own).collect()
    }

    /// The role, then all that it aggregates at any depth.
    fn with_members(&self, role: Role<'a>) -> Vec<Role<'a>> {
        let (mut reached, mut next) = (vec![role], 0);
        while let Some(&role) = reached.get(next) {
            next += 1;
            for member in self.members_of(role) {
                if reached.iter().all(|known| known.name != member.name) {
                    reached.push(member);
                }
            }
        }
        reached
    }

    /// The ClusterRoles that the role's `aggregationRule` selects.
    fn members_of(&self, role: Role<'a>) -> Vec<Role<'a>> {
        if !role.is_aggregated() {
            return Vec::new();
        }
        let selects = |labels: &Value| role.selectors().iter().any(|selector| selector_matches(selector, labels));
        let rendered = self.roles.iter().copied().filter(|other| other.is_cluster_role() && selects(other.labels));
        rendered.chain(built_in::cluster_roles_labelled(&selects)).filter(|other| other.name != role.name).collect()
    }
}

fn selector_matches(selector: &Value, labels: &Value) -> bool {
    let holds = |expression: &Value| {
        let value = labels.get(expression["key"].text());
        let is_listed = value.is_some_and(|value| expression["values"].items().contains(value));
        match expression["operator"].text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    };
    selector["matchLabels"].entries().all(|(key, value)| labels.get(key) == Some(value))
        && selector["matchExpressions"].items().iter().all(holds)
}

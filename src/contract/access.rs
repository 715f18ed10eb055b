//! The permissions that a render gives, by holder.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::permission::role_text;
use super::versions::Versions;
use super::{Entry, Fact, Id, Topic, permission_text};
use crate::base::value::{Value, ValueExt};
use crate::kube::rbac::{Account, Binding, Permission, PolicyRule, Rbac, Scope};

/// `accounts` are those that pods run as, which a binding may reach through a group alone.
pub fn access(rbac: &Rbac, accounts: &[Id], versions: &Versions) -> Vec<Arc<Entry>> {
    let mut bindings: BTreeMap<Id, Vec<Binding>> = BTreeMap::new();
    let holder = |account: Account| Id::new("ServiceAccount", versions.in_name(account.name), account.namespace);
    for (subject, binding) in rbac.subjects() {
        let id = subject.account().map_or_else(|| Id::new(subject.kind, subject.name, ""), holder);
        bindings.entry(id).or_default().push(*binding);
    }
    let groups: Vec<_> = rbac.subjects().iter().filter(|(subject, _)| subject.kind == "Group").collect();
    let named: Vec<Id> = bindings.keys().filter(|id| id.kind == "ServiceAccount").chain(accounts).cloned().collect();
    for id in named {
        let account = Account { namespace: &id.namespace, name: &id.name };
        let through_groups: Vec<_> = groups.iter().filter(|(group, _)| group.is(account)).map(|(_, b)| *b).collect();
        bindings.entry(id).or_default().extend(through_groups);
    }

    let mut bound = FxHashSet::default();
    let mut holders: BTreeMap<Id, Vec<Fact>> = BTreeMap::new();
    for (id, bindings) in bindings {
        let facts = holders.entry(id).or_default();
        for binding in bindings {
            let scope = Scope::of(binding.namespace);
            let is_own = rbac.role_of(&binding).is_some_and(|role| role.object.is_some());
            if !is_own {
                facts.push(Fact::of(Topic::Role, role_text(&binding.role_id(), &scope)));
            }
            // A built-in role is kept by name, so that a newer table of its rules moves no snapshot.
            for grant in rbac.grants_of(binding) {
                if grant.role.object.is_some() {
                    bound.insert((grant.role.namespace, grant.role.name));
                    facts.extend(allowed(grant.rule, &scope, versions));
                } else if is_own {
                    facts.push(Fact::of(Topic::Role, role_text(&grant.role.id(), &scope)));
                }
            }
        }
    }
    for role in rbac.roles().iter().filter(|role| !bound.contains(&(role.namespace, role.name))) {
        let kind = if role.is_cluster_role() { "ClusterRole" } else { "Role" };
        let scope = Scope::of(role.namespace);
        let facts = holders.entry(Id::new(kind, versions.in_name(role.name), role.namespace)).or_default();
        role.rules().for_each(|rule| facts.extend(allowed(rule, &scope, versions)));
    }
    holders.retain(|_, facts| !facts.is_empty());
    holders.into_iter().map(|(id, facts)| Arc::new(Entry::new(id, facts))).collect()
}

fn allowed(rule: PolicyRule, scope: &Scope, versions: &Versions) -> Vec<Fact> {
    let targets = rule.targets().filter(|target| target.exists_in(scope));
    let fact = |(target, verb): (_, &Value)| {
        let text = permission_text(&Permission { scope: scope.clone(), target, verb: verb.text().into() });
        Fact::of(Topic::Can, if rule.names().is_empty() { text } else { versions.in_name(&text) })
    };
    itertools::iproduct!(targets, rule.verbs()).map(fact).collect()
}

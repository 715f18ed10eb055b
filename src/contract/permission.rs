//! Permissions as the text of a fact, and the question whether some cover another.

use rustc_hash::FxHashMap;

use super::fact::escape;
use super::{Fact, Topic};
use crate::kube::rbac::{Permission, Rbac, Scope, Target};

fn word(text: &str) -> String {
    escape(text, " ,")
}

fn scope_text(scope: &Scope) -> String {
    match scope {
        Scope::Cluster => "cluster-wide".to_owned(),
        Scope::Namespace(namespace) => format!("in {}", word(namespace)),
    }
}

/// Such as `update leases.coordination.k8s.io named lock in apps`, or `get url /metrics cluster-wide`.
pub fn permission_text(permission: &Permission) -> String {
    let target = match &permission.target {
        Target::Url(url) => format!("url {}", word(url)),
        Target::Resource { group, resource, name } => {
            let group = if group.is_empty() { String::new() } else { format!(".{}", word(group)) };
            let name = name.as_ref().map(|name| format!(" named {}", word(name))).unwrap_or_default();
            format!("{}{group}{name}", escape(resource, " ,."))
        }
    };
    format!("{} {target} {}", word(&permission.verb), scope_text(&permission.scope))
}

pub fn role_text(role_id: &str, scope: &Scope) -> String {
    format!("{} {}", word(role_id), scope_text(scope))
}

fn split_scope(text: &str) -> Option<(&str, Scope<'_>)> {
    match text.rsplit_once(' ')? {
        (rest, namespace) if rest.ends_with(" in") => Some((rest.strip_suffix(" in")?, Scope::of(namespace))),
        (rest, "cluster-wide") => Some((rest, Scope::Cluster)),
        _ => None,
    }
}

fn read_permission(text: &str) -> Option<Permission<'_>> {
    let (rest, scope) = split_scope(text)?;
    let (verb, target) = rest.split_once(' ')?;
    let (resource, name) = target.split_once(" named ").map_or((target, None), |(left, name)| (left, Some(name)));
    let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
    let target = match target.strip_prefix("url ").filter(|_| name.is_none()) {
        Some(url) => Target::Url(url.into()),
        None => Target::Resource { group: group.into(), resource: resource.into(), name: name.map(Into::into) },
    };
    Some(Permission { scope, target, verb: verb.into() })
}

fn read_built_in_role(text: &str) -> Option<Vec<Permission<'_>>> {
    let (role_id, scope) = split_scope(text)?;
    let rbac = Rbac::new(&[], "");
    let role = match (role_id.split_once('/')?, &scope) {
        (("ClusterRole", name), _) => rbac.role("", name)?,
        (("Role", name), Scope::Namespace(namespace)) => rbac.role(namespace, name)?,
        _ => return None,
    };
    let mut permissions = Vec::new();
    for (_, rule) in rbac.rules_of(role) {
        for (target, verb) in itertools::iproduct!(rule.targets().filter(|t| t.exists_in(&scope)), rule.verbs()) {
            permissions.push(Permission { scope: scope.clone(), target, verb: verb.as_str()?.into() });
        }
    }
    Some(permissions)
}

impl Fact {
    /// What the fact allows. None if it is about something else, or about a role from outside the chart.
    pub fn permissions(&self) -> Option<Vec<Permission<'_>>> {
        match self.key.topic {
            Topic::Can => read_permission(&self.key.name).map(|permission| vec![permission]),
            Topic::Role => read_built_in_role(&self.key.name),
            _ => None,
        }
    }
}

/// All that the facts are known to allow, in order and each once.
pub fn permissions_in<'a>(facts: impl IntoIterator<Item = &'a Fact>) -> Vec<Permission<'a>> {
    let mut permissions: Vec<_> = facts.into_iter().filter_map(Fact::permissions).flatten().collect();
    permissions.sort();
    permissions.dedup();
    permissions
}

/// Permissions, filed by resource and name so that thousands can be asked about thousands.
pub struct Coverage<'p, 'a>(FxHashMap<(&'p str, Option<&'p str>), Vec<&'p Permission<'a>>>);

const ANY_RESOURCE: &str = "*";

fn shelf<'p>(permission: &'p Permission) -> (&'p str, Option<&'p str>) {
    let (text, name) = match &permission.target {
        Target::Resource { resource, name, .. } => (resource, name.as_deref()),
        Target::Url(url) => (url, None),
    };
    (if text.contains('*') { ANY_RESOURCE } else { text }, name)
}

impl<'p, 'a> Coverage<'p, 'a> {
    pub fn of(permissions: &'p [Permission<'a>]) -> Self {
        let mut shelves: FxHashMap<_, Vec<&Permission>> = FxHashMap::default();
        permissions.iter().for_each(|permission| shelves.entry(shelf(permission)).or_default().push(permission));
        Self(shelves)
    }

    /// Those that may be about the same resource.
    pub fn near(&self, other: &'p Permission) -> impl Iterator<Item = &'p Permission<'a>> {
        let (resource, name) = shelf(other);
        let shelves = [(resource, name), (resource, None), (ANY_RESOURCE, name), (ANY_RESOURCE, None)];
        shelves.into_iter().filter_map(|shelf| self.0.get(&shelf)).flatten().copied()
    }

    pub fn covers(&self, other: &'p Permission) -> bool {
        self.near(other).any(|own| own.covers(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_reads_back_as_the_same_permission() {
        for text in [
            "get pods/log in apps",
            "* *.* cluster-wide",
            "update deployments/scale.apps named in in in",
            "get url /metrics cluster-wide",
            "get url named x cluster-wide",
        ] {
            assert_eq!(permission_text(&read_permission(text).unwrap()), text);
        }
        assert_eq!(read_permission("get pods"), None);
    }

    #[test]
    fn a_built_in_role_stands_for_its_rules() {
        let view = [Fact::of(Topic::Role, "ClusterRole/view in apps")];
        let permissions = permissions_in(&view);
        let allows = |text| Coverage::of(&permissions).covers(&read_permission(text).unwrap());
        assert!(allows("list pods in apps"));
        assert!(!allows("list pods cluster-wide") && !allows("list secrets in apps"));
        assert_eq!(Fact::of(Topic::Role, "ClusterRole/theirs in apps").permissions(), None);
    }
}

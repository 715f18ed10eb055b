//! A change in words.

use itertools::Itertools;

use super::{Access, Change, Kind, latest};
use crate::contract::{Fact, Id, Topic, permissions_in};
use crate::kube::rbac::{Scope, Target};

/// A longer value is left to the diff.
const LONGEST_SHOWN: usize = 80;

impl Change {
    /// `namespace` is that of the release.
    pub fn sentence(&self, namespace: &str) -> String {
        let place = self.place(namespace);
        let (old, new) = self.container.as_ref().unwrap_or(&self.entry).as_ref().left_and_right();
        let (old, new) = (old.map(|old| &old.id), new.map(|new| &new.id));
        let outside = |id: Option<&Id>| match id.filter(|id| !id.namespace.is_empty() && id.namespace != namespace) {
            Some(id) => format!(" in namespace {}", id.namespace),
            None => String::new(),
        };
        let name = |id: Option<&Id>| id.map_or(String::new(), |id| id.name.clone());
        let home = |id: Option<&Id>| namespace_text(id.map_or("", |id| &id.namespace), namespace);
        match &self.kind {
            Kind::Added => format!("{place}{} was added", outside(new)),
            Kind::Removed => format!("{place}{} was removed", outside(old)),
            Kind::Renamed => format!("{place} was renamed from {}", name(old)),
            Kind::Moved => format!("{place} moved from {} to {}", home(old), home(new)),
            Kind::PermissionLost(access) => format!("{place} lost {}", access.text(namespace)),
            Kind::PermissionGained(access) => format!("{place} gained {}", access.text(namespace)),
            Kind::FactAdded(fact) if fact.key.topic == Topic::Role => {
                format!("{place} gained the role {}", fact.key.name)
            }
            Kind::FactRemoved(fact) if fact.key.topic == Topic::Role => {
                format!("{place} lost the role {}", fact.key.name)
            }
            Kind::FactAdded(fact) => format!("{} was added to {place}", short(&statement(fact))),
            Kind::FactRemoved(fact) => format!("{} was removed from {place}", short(&statement(fact))),
            Kind::FactRenamed { old, new } => format!("{} became {} in {place}", subject(old), new.key.name),
            Kind::FactChanged { old, new } if old.key != new.key => {
                format!("{} became {} in {place}", subject(old), new.key.name)
            }
            Kind::SourceChanged { old, new } => {
                let source = new.source.as_deref().unwrap_or("the pod's own template");
                format!("{} has the same value, now from {source}, in {place}", subject(old))
            }
            Kind::FactChanged { old, new } => format!("{} {} in {place}", subject(old), value_change(old, new)),
        }
    }

    /// The container, object or holder that it is about.
    pub fn place(&self, namespace: &str) -> String {
        let id = &latest(&self.entry).id;
        if let Some(container) = &self.container {
            let container = &latest(container).id;
            return format!("{} \"{}\" of {id}", container.kind.replace('-', " "), container.name);
        }
        if !self.is_access() {
            return id.to_string();
        }
        let is_elsewhere = !id.namespace.is_empty() && id.namespace != namespace;
        let name = if is_elsewhere { format!("{}/{}", id.namespace, id.name) } else { id.name.clone() };
        let before = self.entry.as_ref().left().filter(|old| old.id.name != id.name);
        format!("{} {name}{}", id.kind, before.map(|old| format!(" (before: {})", old.id.name)).unwrap_or_default())
    }

    pub fn is_access(&self) -> bool {
        self.fact().is_some_and(|fact| matches!(fact.key.topic, Topic::Can | Topic::Role))
    }

    /// The lines of the contract that differ, each after `-` or `+`. None for a whole object or container.
    pub fn diff(&self) -> Option<String> {
        let text = |facts: &[Fact]| facts.iter().map(|fact| format!("{fact}\n")).collect::<String>();
        let (old, new) = self.facts();
        let (old, new) = (text(old), text(new));
        let diff = similar::TextDiff::from_lines(&old, &new);
        let lines = diff.grouped_ops(1).into_iter().flatten().flat_map(|op| diff.iter_changes(&op).collect_vec());
        Some(lines.map(|line| format!("{}{}", line.tag(), line.value())).collect::<String>()).filter(|d| !d.is_empty())
    }
}

impl Access {
    /// Such as `` `get,update leases` in the release namespace (API group coordination.k8s.io) ``.
    pub fn text(&self, namespace: &str) -> String {
        let permissions = permissions_in(&self.facts);
        let Some(first) = permissions.first() else { return String::new() };
        let verbs = permissions.iter().map(|permission| &permission.verb).join(",");
        let scope = match &first.scope {
            Scope::Cluster => "cluster-wide".to_owned(),
            Scope::Namespace(own) => format!("in {}", namespace_text(own, namespace)),
        };
        match &first.target {
            Target::Url(url) => format!("`{verbs} {url}`"),
            Target::Resource { group, resource, name } => {
                let name = name.as_ref().map(|name| format!(" named {name}")).unwrap_or_default();
                let group = if group.is_empty() { String::new() } else { format!(" (API group {group})") };
                format!("`{verbs} {resource}`{name} {scope}{group}")
            }
        }
    }
}

fn namespace_text(own: &str, release: &str) -> String {
    match own {
        "" => "no namespace".to_owned(),
        _ if own == release => "the release namespace".to_owned(),
        _ => format!("namespace {own}"),
    }
}

fn subject(fact: &Fact) -> String {
    match fact.key.topic {
        Topic::Account => "the ServiceAccount".to_owned(),
        Topic::Uses => format!("the reference to {}", fact.key.name),
        Topic::EnvFrom => format!("envFrom {}", fact.key.name),
        Topic::Aggregates => format!("the label {}", fact.key.name),
        Topic::MountsToken => "automountServiceAccountToken".to_owned(),
        Topic::Args => "the argument list".to_owned(),
        topic if fact.key.name.is_empty() => format!("the {}", topic.word()),
        topic => format!("{} {}", topic.word(), fact.key.name),
    }
}

fn statement(fact: &Fact) -> String {
    match &fact.value {
        Some(value) if fact.key.name.is_empty() => format!("{} `{}`", subject(fact), short(value)),
        _ => subject(fact),
    }
}

fn value_change(old: &Fact, new: &Fact) -> String {
    let (before, after) = (value_text(old), value_text(new));
    if short(&before) == before && short(&after) == after {
        return format!("changed from {before} to {after}");
    }
    // A long value is mostly a list, and what matters is the items that differ.
    let only_in = |own: &Fact, other: &Fact| {
        let items = |fact: &Fact| fact.value.iter().flat_map(|v| v.split([',', ' '])).map(str::to_owned).collect_vec();
        let others: std::collections::BTreeSet<String> = items(other).into_iter().collect();
        items(own).into_iter().filter(|item| !others.contains(item)).join(", ")
    };
    let parts = [("lost", only_in(old, new)), ("gained", only_in(new, old))];
    let text = parts
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(verb, items)| format!("{verb} `{items}`"))
        .join(" and ");
    if text.is_empty() || short(&text) != text || before.contains('\n') { "changed".to_owned() } else { text }
}

fn value_text(fact: &Fact) -> String {
    match (&fact.value, &fact.source) {
        (Some(value), _) => format!("\"{value}\""),
        (None, Some(source)) => source.clone(),
        (None, None) => "no value".to_owned(),
    }
}

fn short(text: &str) -> String {
    let start: String = text.chars().take_while(|c| *c != '\n').take(LONGEST_SHOWN).collect();
    if start.len() == text.len() { start } else { start + "…" }
}

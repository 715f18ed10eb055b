//! The roles and bindings that every cluster has, read from the generated tables as they are needed.

use std::sync::{LazyLock, OnceLock};

use itertools::Itertools;

use super::{Binding, Role, Subject};
use crate::base::value::Value;

struct Json {
    text: &'static str,
    value: OnceLock<Value>,
}

struct StoredRole {
    namespace: &'static str,
    name: &'static str,
    labels: Json,
    body: Json,
}

/// In the order of namespace and name.
static ROLES: LazyLock<Vec<StoredRole>> = LazyLock::new(|| {
    let json = |text| Json { text, value: OnceLock::new() };
    let build = |[namespace, name, labels, body]: [&'static str; 4]| StoredRole {
        namespace,
        name,
        labels: json(labels),
        body: json(body),
    };
    rows(include_str!("tables/roles.txt")).map(build).collect()
});

static SUBJECTS: LazyLock<Vec<(Subject, Binding)>> = LazyLock::new(|| {
    let build = |[namespace, name, role_kind, role_name, kind, subject_namespace, subject]: [&'static str; 7]| {
        let subject = Subject { kind, namespace: subject_namespace, name: subject, field: &Value::Null };
        (subject, Binding { object: None, namespace, name, role_kind, role_name })
    };
    rows(include_str!("tables/bindings.txt")).map(build).collect()
});

impl Json {
    fn get(&self) -> &Value {
        self.value.get_or_init(|| serde_json::from_str(self.text).expect("the generated table holds JSON"))
    }
}

impl StoredRole {
    fn role(&'static self) -> Role<'static> {
        let (labels, body) = (self.labels.get(), self.body.get());
        Role { object: None, namespace: self.namespace, name: self.name, labels, body }
    }
}

pub fn rows<const COLUMNS: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; COLUMNS]> {
    let cells = |line: &'static str| line.splitn(COLUMNS, '|').collect_array().expect("a generated row is complete");
    table.lines().filter(|line| !line.starts_with('#')).map(cells)
}

pub fn role(namespace: &str, name: &str) -> Option<Role<'static>> {
    let index = ROLES.binary_search_by_key(&(namespace, name), |role| (role.namespace, role.name)).ok()?;
    Some(ROLES[index].role())
}

pub fn cluster_roles_labelled<'a>(selects: &impl Fn(&Value) -> bool) -> impl Iterator<Item = Role<'a>> {
    ROLES.iter().filter(|role| role.namespace.is_empty() && selects(role.labels.get())).map(|role| role.role())
}

pub fn subjects() -> &'static [(Subject<'static>, Binding<'static>)] {
    &SUBJECTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_binding_finds_its_role() {
        assert!(subjects().len() > 50);
        for (_, binding) in subjects() {
            let namespace = if binding.role_kind == "Role" { binding.namespace } else { "" };
            let found = role(namespace, binding.role_name).expect(binding.role_name);
            assert!(found.rules().next().is_some(), "{}", binding.role_name);
        }
    }
}

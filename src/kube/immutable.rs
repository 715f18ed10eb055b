//! The fields that the API server does not let an update change. `scripts/derive-immutable-fields` writes the table.

use std::sync::LazyLock;

use itertools::Itertools;

use super::manifest::Manifest;

/// Kind, field, and the JSON of the value that the server gives the field when it is absent.
type Row = (&'static str, &'static str, &'static str);

/// Each takes the place of the table's rows at, above and below it. One change at a time does not show these: they
/// need a valid address or a bound claim, or only a part of them may change.
pub const REFINED: [Row; 5] = [
    ("PersistentVolumeClaim", "spec.dataSource", "null"),
    ("PersistentVolumeClaim", "spec.resources.requests.storage", "null"),
    ("Pod", "spec", "null"),
    ("RoleBinding", "roleRef.kind", r#""Role""#),
    ("Service", "spec.clusterIP", "null"),
];

static IMMUTABLE: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows = include_str!("immutable.txt").lines().skip(1).filter_map(|line| line.splitn(3, ' ').collect_tuple());
    let overlaps = |one: &str, other: &str| one.split('.').zip(other.split('.')).all(|(one, other)| one == other);
    let is_refined = |(kind, field, _): &Row| REFINED.iter().any(|own| own.0 == *kind && overlaps(own.1, field));
    rows.filter(|row| !is_refined(row)).chain(REFINED).collect()
});

/// Each field with the JSON of its default. A custom resource may have the kind of a built-in one, and has none.
pub fn immutable_fields(object: &Manifest) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_built_in = !object.group().contains('.') || object.group().ends_with(".k8s.io");
    let rows = IMMUTABLE.iter().filter(move |(kind, ..)| is_built_in && *kind == object.kind);
    rows.map(|(_, field, default)| (*field, *default))
}

//! Finds out by rendering what a dropped key did, and which new key does the same.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::app::Rendering;
use crate::base::error::Result;
use crate::base::value::{Value, ValueExt};
use crate::explore::FreeValues;
use crate::render::Render;
use crate::rules::upgrade::values::{self, Dropped, Interface, Path};

/// A rewritten chart drops hundreds of keys. The user's own come first.
const MOST_TRIED: usize = 80;

/// The kind of an object and the keys of a field in it.
type Fields = BTreeSet<(String, String)>;

pub fn interface<'a>(side: &'a Rendering) -> Interface<'a> {
    Interface {
        chart: &side.loaded.chart.name,
        defaults: &side.loaded.chart.defaults,
        text: side.loaded.chart.text("values.yaml").unwrap_or_default(),
        reads: Box::new(|path| side.loaded.reads(path)),
    }
}

/// What the user sets. A wrapper chart's values.yaml is theirs too.
pub fn own_values(side: &Rendering, render: &Render) -> Value {
    let chart = &side.loaded.chart;
    let mut own =
        if chart.is_wrapper() && chart.values.is_object() { chart.values.clone() } else { serde_json::json!({}) };
    crate::base::value::merge_into(&mut own, &render.supplied);
    own
}

/// Each side comes with the render of the user's values.
pub fn dropped_keys(old: (&Rendering, &Render), new: (&Rendering, &Render), are_own: bool) -> Result<Vec<Dropped>> {
    let (own, earlier) = (own_values(new.0, new.1), own_values(old.0, old.1));
    let mut dropped = values::dropped(Some(&interface(old.0)), &interface(new.0), &own, &earlier);
    dropped.retain(|key| key.is_own || !are_own);
    let free = FreeValues::new(old.0.loaded.sources(), old.1);
    let probe = |key: &Dropped| {
        let present = earlier.at(&key.path).or(old.0.loaded.chart.defaults.at(&key.path)).unwrap_or(&Value::Null);
        // A block is tried by its switch, or else by its first value.
        let leaves = values::leaves(present).sorted_by_key(|(_, value)| !value.is_boolean()).next();
        let (below, present) = leaves.unwrap_or((Vec::new(), present));
        let values = match present {
            Value::Bool(_) => vec![true.into(), false.into()],
            Value::Number(number) => vec![(number.as_i64().unwrap_or(0) + 7).into()],
            Value::Array(items) if !items.is_empty() => vec![present.clone(), Value::Array(Vec::new())],
            _ => vec![free.of(&[&key.path[..], &below].concat())],
        };
        (below, values)
    };
    let probes = dropped.iter().take(MOST_TRIED).map(probe).collect_vec();
    let tries = |paths: &dyn Fn(&Dropped) -> Vec<Path>| {
        let each = dropped.iter().zip(&probes).flat_map(|(key, (below, values))| {
            paths(key).into_iter().map(move |path| ([&path[..], below].concat(), values.clone()))
        });
        each.collect_vec()
    };
    let before = changed_fields(old, &tries(&|key| vec![key.path.clone()]))?;
    let mut after = changed_fields(new, &tries(&|key| key.guesses.clone()))?.into_iter();
    for (key, before) in dropped.iter_mut().zip(before) {
        let reached = key.guesses.iter().zip(after.by_ref()).collect_vec();
        let is_same = |fields: &Fields| fields.intersection(&before).count() * 2 > fields.len().max(before.len());
        key.successor = reached.into_iter().find(|(_, fields)| is_same(fields)).map(|(path, _)| path.clone());
        key.had_effect = !before.is_empty();
    }
    Ok(dropped)
}

/// For each key, the fields that differ from the base under any of its values.
fn changed_fields((side, base): (&Rendering, &Render), tries: &[(Path, Vec<Value>)]) -> Result<Vec<Fields>> {
    let cases =
        tries.iter().flat_map(|(path, values)| values.iter().map(|value| base.case.with_value(path, value.clone())));
    let mut renders = side.render(&cases.collect_vec())?.into_iter();
    let scalars = |render: &Render, other: &Render| {
        let mut found = BTreeSet::new();
        for object in
            render.objects().iter().filter(|own| !other.objects().iter().any(|same| std::sync::Arc::ptr_eq(own, same)))
        {
            object.body.for_each_scalar(&mut |keys, value| {
                found.insert((object.kind.clone(), keys.join("."), value.to_string()));
            });
        }
        found
    };
    let changed = |render: Render| -> Fields {
        let (before, now) = (scalars(base, &render), scalars(&render, base));
        let differing = before.symmetric_difference(&now).filter(|_| render.result.is_ok() && base.result.is_ok());
        differing
            .filter(|(_, keys, _)| !keys.contains("checksum"))
            .map(|(kind, keys, _)| (kind.clone(), keys.clone()))
            .collect()
    };
    Ok(tries.iter().map(|(_, values)| renders.by_ref().take(values.len()).flat_map(changed).collect()).collect())
}

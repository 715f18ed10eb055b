//! The facts about single fields: those that an upgrade cannot change, and those that the config tracks.

use std::sync::Arc;

use itertools::Itertools;

use super::{Fact, Topic};
use crate::base::pattern::matcher;
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::kube::defaulting::normalized;
use crate::kube::immutable::immutable_fields;
use crate::kube::manifest::Manifest;

/// What a contract holds beyond the facts of format 1.
#[derive(Debug, Clone, Default)]
pub struct Detail {
    pub tracked: Vec<Tracked>,
    /// The texts of the chart. A run of hex digits that stands in one is a constant, and no checksum.
    pub chart_texts: Vec<Arc<[u8]>>,
}

#[derive(Debug, Clone)]
pub struct Tracked {
    objects: globset::GlobSet,
    path: String,
}

impl Tracked {
    /// `objects` is `Kind/name`, where `*` matches any text. `path` looks through lists.
    pub fn new(objects: &str, path: &str) -> Self {
        Self { objects: matcher([&objects.to_owned()]), path: path.to_owned() }
    }
}

/// `show` takes the versions and secrets out of a field's text.
pub fn facts(object: &Manifest, tracked: &[Tracked], show: impl Fn(&str) -> String) -> Vec<Fact> {
    // A hook is made anew each time, and the facts of containers stand for the pod of a Job or Pod.
    let immutable = immutable_fields(object)
        .filter(|(field, _)| object.hook.is_none() && !["spec", "spec.template"].contains(field));
    let immutable = immutable.filter_map(|(field, default)| {
        let value = normalized(field.rsplit('.').next()?, values_at(&object.body, field).first()?);
        let is_default = serde_json::from_str::<Value>(default).is_ok_and(|default| default == value);
        (!is_default && !value.is_null()).then(|| (field, text_of(&value)))
    });
    let tracked = tracked.iter().filter(|own| own.objects.is_match(object.id())).map(|own| own.path.as_str());
    let aggregation = (object.kind == "ClusterRole").then_some("aggregationRule.clusterRoleSelectors");
    let others = tracked.chain(aggregation).filter_map(|field| {
        let values = values_at(&object.body, field);
        let is_secret = object.kind == "Secret" && (field.starts_with("data") || field.starts_with("stringData"));
        (!values.is_empty() && !is_secret).then(|| (field, values.into_iter().map(text_of).join("; ")))
    });
    let fact = |(field, text): (&str, String)| Fact::setting(Topic::Field, field, Some(show(&text)), None);
    immutable.chain(others).map(fact).collect()
}

/// A key may hold dots itself, as that of an annotation does.
pub fn values_at<'v>(value: &'v Value, path: &str) -> Vec<&'v Value> {
    match value {
        Value::Null => Vec::new(),
        _ if path.is_empty() => vec![value],
        Value::Array(items) => items.iter().flat_map(|item| values_at(item, path)).collect(),
        _ => {
            let below = |(key, child): (&String, &'v Value)| {
                let rest = path.strip_prefix(key.as_str())?;
                Some(values_at(child, rest.strip_prefix('.').or(rest.is_empty().then_some(""))?))
            };
            value.entries().filter_map(below).flatten().collect()
        }
    }
}

fn text_of(value: &Value) -> String {
    let mut parts = Vec::new();
    value.for_each_scalar(&mut |keys, scalar| {
        let keys = keys.iter().filter(|key| **key != "matchLabels").join(".");
        parts.push(if keys.is_empty() { scalar_text(scalar) } else { format!("{keys}={}", scalar_text(scalar)) });
    });
    parts.join(" ")
}

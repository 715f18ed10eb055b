//! What a chart tells its users about its values: in values.yaml, its comments, the schema and the README.

use std::collections::{BTreeMap, BTreeSet};

use super::{Analysis, ITEM, comments};
use crate::base::value::{Value, ValueExt};
use crate::chart::Chart;

/// A longer chain of references is a loop.
const MAX_REFERENCES: usize = 20;

#[derive(Debug, Default)]
pub struct Documented {
    /// From comments, each with its line in its chart's values.yaml.
    pub examples: BTreeMap<Vec<String>, (Value, usize)>,
    /// The keys that the first column of a README's tables has.
    pub in_readme: BTreeSet<Vec<String>>,
    /// With the values path of their charts, innermost first.
    schemas: Vec<(Vec<String>, Value)>,
}

/// Like `ValueExt::at`, with `ITEM` for the first item.
pub fn descend<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| match key.as_str() {
        ITEM => value.items().first().or_else(|| Some(value.entries().next()?.1)),
        key => value.get(key),
    })
}

impl Documented {
    pub fn of(chart: &Chart, analysis: &Analysis) -> Self {
        let mut documented = Self::default();
        for scope in chart.scopes().iter().rev() {
            let full = |path: &[String]| [&scope.values_path, path].concat();
            let is_named = |path: &[String]| {
                analysis.values.contains_key(&full(path)[..]) || !analysis.children(&full(path)).is_empty()
            };
            for example in
                comments::examples(&scope.chart.text("values.yaml").unwrap_or_default(), &scope.chart.values, &is_named)
            {
                let known = documented.examples.entry(full(&example.path)).or_insert((Value::Null, example.line));
                if !known.0.is_truthy() {
                    known.0 = example.value;
                }
            }
            let readme = scope.chart.text("README.md").unwrap_or_default();
            documented.in_readme.extend(readme.lines().filter_map(key_in_row).map(|path| full(&path)));
            documented.schemas.extend(scope.chart.schema.clone().map(|schema| (scope.values_path.clone(), schema)));
        }
        documented
    }

    /// It may be empty, which still says that the key exists.
    pub fn example(&self, path: &[String]) -> Option<&Value> {
        (1..=path.len()).rev().find_map(|length| descend(&self.examples.get(&path[..length])?.0, &path[length..]))
    }

    /// Where the schema gives a choice, its first alternative.
    pub fn schema(&self, path: &[String]) -> Option<&Value> {
        self.schemas.iter().find_map(|(prefix, root)| {
            path.strip_prefix(&prefix[..])?.iter().try_fold(resolve(root, root), |schema, key| {
                let child = match key.as_str() {
                    ITEM => schema.get("items").or_else(|| schema.get("additionalProperties")),
                    key => schema["properties"].get(key),
                };
                Some(resolve(root, child.filter(|child| child.is_object())?))
            })
        })
    }
}

fn key_in_row(line: &str) -> Option<Vec<String>> {
    let (cell, _) = line.trim_start_matches(['|', ' ']).split_once('|')?;
    let key = cell.trim().trim_matches('`');
    let is_key = key.starts_with(char::is_lowercase) && key.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    is_key.then(|| key.split('.').map(str::to_owned).collect())
}

fn resolve<'a>(root: &'a Value, mut schema: &'a Value) -> &'a Value {
    for _ in 0..MAX_REFERENCES {
        let referred = schema["$ref"].text().strip_prefix('#').and_then(|pointer| root.pointer(pointer));
        let choices = ["oneOf", "anyOf", "allOf"].iter().flat_map(|keyword| schema[keyword].items());
        let is_described = ["properties", "type", "enum"].iter().any(|keyword| schema.get(keyword).is_some());
        match referred.or_else(|| choices.into_iter().find(|choice| choice["type"] != "null")) {
            Some(next) if !is_described => schema = next,
            _ => break,
        }
    }
    schema
}

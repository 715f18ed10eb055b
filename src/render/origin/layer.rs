//! Who set a value: the chart, the user or exploration.

use std::path::Path;

use itertools::Itertools;

use super::value_at;
use crate::base::value::{Step, Value};
use crate::base::yaml;
use crate::chart::Chart;
use crate::render::{Case, Override, ValuesSource, supplied};

#[derive(Debug, Clone, PartialEq)]
pub enum Layer<'a> {
    /// A values.yaml, named as helm names templates, with the line.
    Default(String, Option<usize>),
    File(&'a Path),
    /// A flag, or the config.
    Inline,
    Exploration(&'a Override),
    Unset,
}

/// It may be null, which is still written down.
fn has(values: &Value, path: &[Step]) -> bool {
    match path.split_last() {
        Some((Step::Key(key), parent)) => value_at(values, parent).get(key).is_some(),
        _ => !value_at(values, path).is_null(),
    }
}

impl Override {
    /// It sets the value at the path, or a part of it, or what that is a part of.
    pub fn touches(&self, path: &[Step]) -> bool {
        let is_same = |(key, step): (&String, &Step)| matches!(step, Step::Key(own) if own == key);
        self.path().is_some_and(|own| own.iter().zip(path).all(is_same))
    }
}

impl<'a> Layer<'a> {
    /// The one that wins.
    pub fn of(path: &[Step], case: &'a Case, chart: &Chart) -> Self {
        if let Some(setting) = case.overrides.iter().find(|setting| setting.touches(path)) {
            return Self::Exploration(setting);
        }
        let is_flag = |source: &&ValuesSource| !matches!(source, ValuesSource::File { .. } | ValuesSource::Inline(_));
        for source in case.values.iter().sorted_by_key(is_flag).rev() {
            let alone = || supplied(&Case { values: [source.clone()].into(), overrides: Vec::new(), ..case.clone() });
            match source {
                ValuesSource::File { path: file, parsed } if has(parsed, path) => return Self::File(file),
                ValuesSource::File { .. } => {}
                _ if has(&alone(), path) => return Self::Inline,
                _ => {}
            }
        }
        let in_scope = chart.scopes().into_iter().find_map(|scope| {
            let prefix = scope.values_path.iter().cloned().map(Step::Key).collect_vec();
            let own = path.strip_prefix(&prefix[..]).filter(|own| has(&scope.chart.values, own))?;
            let line = scope.chart.text("values.yaml").and_then(|text| yaml::line_of(&text, own));
            Some(Self::Default(format!("{}/values.yaml", scope.prefix), line))
        });
        in_scope.unwrap_or(Self::Unset)
    }
}

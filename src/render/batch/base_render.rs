//! Asks helm for a chart's merged values, which a session then changes case by case.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;

use super::session::{ActiveScope, BaseRender};
use super::units;
use crate::base::value::{ValueExt, values_path_text};
use crate::chart::Scope;
use crate::chart::analysis::Sources;
use crate::render::{Case, Helm, Override, arguments, subcharts, supplied};

/// The case whose values a batch starts from to render `case`: it has the same subcharts on, and with
/// `keeps_values` the same files and flags.
pub fn start_of(case: &Case, scopes: &[Scope], keeps_values: bool) -> Case {
    let values = if keeps_values { case.values.clone() } else { Arc::default() };
    let bare = Case { values, overrides: Vec::new(), ..case.clone() };
    let (all, kept) = (supplied(case), supplied(&bare));
    if subcharts::enabled(scopes, &all) == subcharts::enabled(scopes, &kept) {
        return bare;
    }
    let changed = |path: Vec<String>| {
        let before = kept.at(&path).or_else(|| scopes[0].chart.defaults.at(&path));
        let value = all.at(&path).filter(|value| Some(*value) != before)?.clone();
        Some(Override::Value(path, value))
    };
    Case { overrides: subcharts::switch_paths(scopes).filter_map(changed).collect(), ..bare }
}

pub fn probe(helm: &Helm, printer: &Path, start: &Case, scopes: &[Scope], sources: &Sources) -> Option<BaseRender> {
    let output = helm.run(arguments::template(start, printer, false)).ok().filter(|output| output.status.success())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let encoded = text.lines().find_map(|line| line.strip_prefix("# chartgate-values:"))?;
    let values_json = String::from_utf8(STANDARD.decode(encoded.trim()).ok()?).ok()?;

    let supplied = supplied(start);
    let enabled = subcharts::enabled(scopes, &supplied);
    let switch = |path: Vec<String>| {
        let is_on = supplied.at(&path).or_else(|| scopes[0].chart.defaults.at(&path))?.as_bool()?;
        Some(format!("--set={}={is_on}", values_path_text(&path)))
    };
    let active = enabled.iter().positions(|is_on| *is_on).collect_vec();
    let active_scope = |index: &usize| ActiveScope {
        index: *index,
        name: scopes[*index].values_path.last().cloned().unwrap_or_default(),
        parent: active.iter().position(|other| Some(*other) == scopes[*index].parent).unwrap_or(0),
    };
    Some(BaseRender {
        values: serde_json::from_str(&values_json).ok()?,
        values_json,
        kube_version: start.kube_version.clone(),
        switches: subcharts::switch_paths(scopes).filter_map(switch).collect(),
        scopes: active.iter().map(active_scope).collect(),
        subcharts: active[1..].iter().map(|index| scopes[*index].values_path.clone()).collect(),
        own_defaults: Arc::new(scopes[0].chart.values.clone()),
        units: units::of(&sources.library, sources.analysis(), &enabled, supplied.to_string().contains("{{")),
        enabled,
    })
}

//! Asks helm for a chart's merged values, which a session then changes case by case.

use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;

use super::overlay::{Overlay, has_null};
use super::store::Store;
use super::units::{self, Unit};
use crate::base::error::Result;
use crate::base::value::{Map, Value, ValueExt, digest, values_path_text};
use crate::chart::analysis::Sources;
use crate::chart::{Chart, Scope, switches};
use crate::render::{Case, Helm, Override, arguments, supplied};

/// Values that helm merged, and the subcharts that are on with them.
pub struct BaseRender {
    pub values: Value,
    pub values_json: String,
    /// For each scope of the chart.
    pub enabled: Vec<bool>,
    /// The `--set` flags that give `enabled`.
    pub switches: Vec<String>,
    pub scopes: Vec<ActiveScope>,
    pub subcharts: Vec<Vec<String>>,
    pub own_defaults: Arc<Value>,
    pub units: Vec<Unit>,
}

pub struct ActiveScope {
    /// Among all scopes of the chart.
    pub index: usize,
    /// Empty for the root.
    pub name: String,
    /// Among the active scopes.
    pub parent: usize,
}

impl BaseRender {
    pub fn overlay(&self) -> Overlay<'_> {
        Overlay { base: &self.values, subcharts: &self.subcharts, own_defaults: &self.own_defaults }
    }
}

/// The case whose values a batch starts from to render `case`: it has the same subcharts on, and with
/// `keeps_values` the same files and flags.
pub fn start_of(case: &Case, scopes: &[Scope], keeps_values: bool) -> Case {
    let values = if keeps_values { case.values.clone() } else { Arc::default() };
    let bare = Case { values, overrides: Vec::new(), ..case.clone() };
    let (all, kept) = (supplied(case), supplied(&bare));
    let changed = |switch: switches::Switch| {
        let is_changed = switch.value(&all) != switch.value(&kept);
        let path = switch.paths.into_iter().find(|path| is_changed && all.at(path).is_some())?;
        all.at(&path).cloned().map(|value| Override::Value(path, value))
    };
    let are_same_on = switches::enabled(scopes, &all) == switches::enabled(scopes, &kept);
    let switched = switches::all(scopes).filter(|_| !are_same_on).filter_map(changed).unique().collect_vec();
    // In Helm 4, a null that a parent sets for a subchart counts only once the user sets something for that subchart.
    let has_parents_null = |scope: &Scope| {
        let above = std::iter::successors(scope.parent, |parent| scopes[*parent].parent).map(|parent| &scopes[parent]);
        above.filter_map(|parent| parent.chart.values.at(&scope.values_path[parent.values_path.len()..])).any(has_null)
    };
    // Only then does it keep the nulls inside the maps of that subchart's own values, and of those below it.
    let has_own_null = |scope: &Scope| {
        let below =
            scopes.iter().filter(|own| scope.parent.is_some() && own.values_path.starts_with(&scope.values_path));
        below.flat_map(|own| own.chart.values.entries()).any(|(_, value)| value.is_object() && has_null(value))
    };
    let is_touched = |path: &[String]| all.at(path).is_some_and(Value::is_object) && kept.at(path).is_none();
    let touched = scopes
        .iter()
        .filter(|scope| is_touched(&scope.values_path) && (has_parents_null(scope) || has_own_null(scope)));
    let touched = touched.map(|scope| Override::Value(scope.values_path.clone(), Map::new().into()));
    Case { overrides: touched.chain(switched).collect(), ..bare }
}

/// A copy of the chart that prints its merged values and the subcharts that are on, and nothing else.
pub struct Printer {
    helm: Helm,
    store: Store,
    folder: PathBuf,
    /// Of its files, and of helm.
    digest: String,
}

impl Printer {
    pub fn write(helm: &Helm, store: &Store, chart: &Chart, folder: PathBuf) -> Result<Self> {
        let is_kept = |path: &str| matches!(path, "Chart.yaml" | "requirements.yaml" | "values.yaml");
        chart.write_to(&folder, &|copied: &Chart| {
            let mut files = copied.files.clone();
            files.retain(|path, _| is_kept(path));
            if std::ptr::eq(copied, chart) {
                files.insert("templates/values.yaml".to_owned(), include_str!("printer.tpl").as_bytes().into());
            }
            files
        })?;
        let scopes = chart.scopes();
        let files = scopes.iter().flat_map(|scope| scope.chart.files.iter().map(|file| (&scope.prefix, file)));
        let kept = files.filter(|(_, (path, _))| is_kept(path));
        let parts = kept.flat_map(|(prefix, (path, bytes))| [prefix.as_bytes(), path.as_bytes(), bytes]);
        let digest = digest(parts.chain([helm.identity.as_bytes()]));
        Ok(Self { helm: helm.clone(), store: store.clone(), folder, digest })
    }

    fn print(&self, start: &Case) -> Arc<Option<String>> {
        let ask = || {
            let output = self.helm.run(arguments::template(start, &self.folder)).ok()?;
            output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
        };
        self.store.merge(&self.digest, &format!("{:?}", (&start.values, &start.overrides, &start.kube_version)), ask)
    }
}

/// None if helm refuses the values, or has other subcharts on than we expect.
pub fn probe(printer: &Printer, start: &Case, scopes: &[Scope], sources: &Sources) -> Option<BaseRender> {
    let printed = printer.print(start);
    let text = printed.as_deref()?;
    let encoded = text.lines().find_map(|line| line.strip_prefix("# chartgate-values:"))?;
    let values_json = String::from_utf8(STANDARD.decode(encoded.trim()).ok()?).ok()?;

    let supplied = supplied(start);
    let enabled = switches::enabled(scopes, &supplied);
    let switch = |switch: switches::Switch| {
        let is_on = if switch.is_tag { supplied.at(&switch.paths[0])?.as_bool()? } else { switch.value(&supplied)? };
        Some(format!("--set={}={is_on}", values_path_text(switch.paths.last()?)))
    };
    let active = enabled.iter().positions(|is_on| *is_on).collect_vec();
    let count = text.lines().find_map(|line| line.strip_prefix("# chartgate-subcharts:"))?;
    if count.trim().parse() != Ok(active.len() - 1) {
        return None;
    }
    let values: Value = serde_json::from_str(&values_json).ok()?;
    let active_scope = |index: &usize| ActiveScope {
        index: *index,
        name: scopes[*index].values_path.last().cloned().unwrap_or_default(),
        parent: active.iter().position(|other| Some(*other) == scopes[*index].parent).unwrap_or(0),
    };
    Some(BaseRender {
        switches: switches::all(scopes).filter_map(switch).collect(),
        scopes: active.iter().map(active_scope).collect(),
        subcharts: active[1..].iter().map(|index| scopes[*index].values_path.clone()).collect(),
        own_defaults: Arc::new(scopes[0].chart.values.clone()),
        units: units::of(sources, &enabled, &values),
        values,
        values_json,
        enabled,
    })
}

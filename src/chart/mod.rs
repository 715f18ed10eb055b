//! A chart in memory, as helm would load it.

pub mod analysis;
mod archive;
mod asked_apis;
mod dependency;
mod folder;
mod ignore;
mod load;
mod plain;
mod schema;
pub mod source;
mod stale;
pub mod switches;
pub mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{InFile, Result};
use crate::base::value::{Map, Value, digest, merge_into, set_at};
pub use archive::unpack;
pub use dependency::Dependency;
pub use load::{Loader, metadata_at};
pub use plain::PLAIN_NAME;

/// Paths inside a chart, with `/` between folders, and their contents.
pub type Files = BTreeMap<String, Arc<[u8]>>;

const MAX_CHART_BYTES: u64 = 200 << 20;
const MAX_CHART_FILES: usize = 50_000;

#[derive(Debug, Clone, Default)]
pub struct Chart {
    pub name: String,
    pub version: String,
    pub app_version: Option<String>,
    /// What Chart.yaml demands of Kubernetes. Empty if nothing.
    pub kube_version: String,
    pub is_library: bool,
    /// Where reports say that it is. A packed chart's files are shown below its archive.
    pub shown: String,
    /// It came from an archive, so it is somebody else's work.
    pub is_packed: bool,
    /// Its own values.yaml.
    pub values: Value,
    /// `values`, over those of its subcharts under their names.
    pub defaults: Value,
    pub schema: Option<Value>,
    pub dependencies: Vec<Dependency>,
    /// Its own files: those of `charts/` are in `subcharts`.
    pub files: Files,
    pub subcharts: Vec<Chart>,
    /// Where helm finds exactly this chart. None if we added a dependency, or left out `.git` or a remote reference.
    pub location: Option<PathBuf>,
    pub notes: Vec<String>,
    /// Set where it is no chart, and stands for these objects.
    pub plain_objects: Option<crate::kube::manifest::Objects>,
}

/// A chart at one place in the tree of subcharts. With aliases, a chart can be at several.
#[derive(Debug, Clone)]
pub struct Scope<'a> {
    pub chart: &'a Chart,
    /// How helm starts the names of its templates: `parent/charts/alias`.
    pub prefix: String,
    /// Where its values are in those of the root.
    pub values_path: Vec<String>,
    pub dependency: Option<&'a Dependency>,
    /// An index into the list of scopes.
    pub parent: Option<usize>,
}

impl Chart {
    /// The root first, and each parent before its subcharts, whether or not their conditions hold.
    pub fn scopes(&self) -> Vec<Scope<'_>> {
        let root =
            Scope { chart: self, prefix: self.name.clone(), values_path: Vec::new(), dependency: None, parent: None };
        let mut scopes = vec![root];
        let mut next = 0;
        while let Some(parent) = scopes.get(next).cloned() {
            scopes.extend(parent.chart.children().into_iter().map(|(name, chart, dependency)| Scope {
                chart,
                prefix: format!("{}/charts/{name}", parent.prefix),
                values_path: [parent.values_path.as_slice(), &[name.to_owned()]].concat(),
                dependency,
                parent: Some(next),
            }));
            next += 1;
        }
        scopes
    }

    /// A subchart that no dependency accepts still renders, under its own name.
    fn children(&self) -> Vec<(&str, &Chart, Option<&Dependency>)> {
        let mut children = Vec::new();
        for dependency in &self.dependencies {
            let chart = self.subcharts.iter().find(|chart| dependency.accepts(chart));
            children.extend(chart.map(|chart| (dependency.local_name(), chart, Some(dependency))));
        }
        for chart in &self.subcharts {
            if !self.dependencies.iter().any(|dependency| dependency.accepts(chart)) {
                let namesake = self.dependencies.iter().find(|dependency| dependency.local_name() == chart.name);
                children.push((chart.name.as_str(), chart, namesake));
            }
        }
        children
    }

    fn merged_defaults(&self) -> Value {
        let mut defaults = Value::Object(Map::new());
        for (name, chart, _) in self.children() {
            set_at(&mut defaults, &[name], chart.defaults.clone());
        }
        let mut own = self.values.clone();
        if let Value::Object(own) = &mut own {
            own.retain(|key, value| !(value.is_null() && defaults.get(key).is_some()));
        }
        merge_into(&mut defaults, &own);
        defaults
    }

    pub fn text(&self, file: &str) -> Option<std::borrow::Cow<'_, str>> {
        self.files.get(file).map(|bytes| String::from_utf8_lossy(bytes))
    }

    /// Those of a template's `.Files` whose paths begin with `start`.
    pub fn readable_files<'a>(&'a self, start: &'a str) -> impl Iterator<Item = (&'a String, &'a Arc<[u8]>)> {
        let matching = self.files.range(start.to_owned()..).take_while(move |(path, _)| path.starts_with(start));
        matching.filter(|(path, _)| {
            !path.starts_with("templates/")
                && !["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json"].contains(&path.as_str())
        })
    }

    /// The chart and the path in it of a file that helm calls `parent/charts/alias/templates/x.yaml`.
    pub fn resolve<'n>(&self, template: &'n str) -> Option<(&Chart, &'n str)> {
        let (mut chart, mut rest) = (self, template.split_once('/')?.1);
        while let Some((name, below)) = rest.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
            (chart, rest) = (chart.children().into_iter().find(|child| child.0 == name)?.1, below);
        }
        Some((chart, rest))
    }

    pub fn shown_file(&self, file: &str) -> String {
        if let Some(own) = file.strip_prefix(plain::PLAIN_PREFIX) {
            return own.to_owned();
        }
        if self.shown == "." { file.to_owned() } else { format!("{}/{file}", self.shown) }
    }

    /// It only pins other charts, so its values.yaml is the settings of whoever deploys it.
    pub fn is_wrapper(&self) -> bool {
        let has_pods = |(name, text): (&String, &Arc<[u8]>)| {
            name.starts_with("templates/") && String::from_utf8_lossy(text).contains("containers:")
        };
        !self.subcharts.iter().all(|subchart| subchart.is_library) && !self.files.iter().any(has_pods)
    }

    /// Every chart and app version in the tree.
    pub fn versions(&self) -> Vec<String> {
        let own = [self.version.clone()].into_iter().chain(self.app_version.clone());
        own.chain(self.subcharts.iter().flat_map(Chart::versions)).collect()
    }

    /// Changes with any file of the chart or its subcharts, and with where they are shown.
    pub fn digest(&self) -> String {
        let below: Vec<String> = self.subcharts.iter().map(Chart::digest).collect();
        let files = self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        digest(files.chain(below.iter().chain(&self.notes).chain([&self.shown]).map(String::as_bytes)))
    }

    /// The rules of its `.helmignore`.
    pub fn ignore(&self) -> Option<ignore::Ignore> {
        ignore::Ignore::parse(&self.text(".helmignore")?, "").ok()
    }

    /// Writes a copy for helm. `edit` gives each chart's files.
    pub fn write_to(&self, folder: &Path, edit: &dyn Fn(&Chart) -> Files) -> Result<()> {
        let mut files = self.flattened(edit);
        if self.is_ignore_in_the_way(&files) {
            files.remove(".helmignore");
        }
        for (name, bytes) in files {
            let path = folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(folder)).in_file(&path)?;
            std::fs::write(&path, bytes).in_file(&path)?;
        }
        Ok(())
    }

    /// Templates can read .helmignore, but it must not hide what a copy has added or has taken from archives.
    pub fn is_ignore_in_the_way(&self, files: &Files) -> bool {
        let is_harmless = |ignore: ignore::Ignore| !files.keys().any(|path| ignore.hides_file(path));
        files.contains_key(".helmignore") && !self.ignore().is_some_and(is_harmless)
    }

    pub fn flattened(&self, edit: &dyn Fn(&Chart) -> Files) -> Files {
        let mut files = edit(self);
        for (index, chart) in self.subcharts.iter().enumerate() {
            let below = chart.flattened(edit).into_iter();
            files.extend(below.map(|(path, bytes)| (format!("charts/c{index:04}/{path}"), bytes)));
        }
        files
    }
}

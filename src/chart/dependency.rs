//! An entry of `dependencies` in Chart.yaml.

use super::Chart;
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::base::version;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dependency {
    pub name: String,
    pub version: String,
    pub repository: String,
    pub alias: Option<String>,
    /// Values paths, from the parent. The first that holds a boolean decides.
    pub conditions: Vec<Vec<String>>,
    pub tags: Vec<String>,
    pub imports_values: bool,
}

impl Dependency {
    pub fn list(metadata: &Value) -> Vec<Self> {
        let entries = metadata["dependencies"].items().iter().filter(|entry| entry.is_object());
        entries
            .map(|entry| Self {
                name: scalar_text(&entry["name"]),
                version: scalar_text(&entry["version"]),
                repository: entry["repository"].text().to_owned(),
                alias: Some(scalar_text(&entry["alias"])).filter(|alias| !alias.is_empty()),
                conditions: (entry["condition"].text().trim().split(',').filter(|path| !path.is_empty()))
                    .map(|path| path.split('.').map(str::to_owned).collect())
                    .collect(),
                tags: entry["tags"].items().iter().map(scalar_text).collect(),
                imports_values: !entry["import-values"].items().is_empty(),
            })
            .collect()
    }

    pub fn local_name(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.name)
    }

    /// The folder of a `file://` dependency, from the chart's.
    pub fn local_path(&self) -> Option<&str> {
        self.repository.strip_prefix("file://")
    }

    pub fn accepts(&self, chart: &Chart) -> bool {
        chart.name == self.name && version::satisfies(&chart.version, &self.version) == Some(true)
    }
}

//! Takes chart folders and exclusions from chart-testing's config.

use std::path::{Path, PathBuf};

use super::files::{Folder, read_text};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::value::{Value, ValueExt};

const NAMES: [&str; 5] = ["ct.yaml", "ct.yml", ".ct.yaml", "ct-lint.yaml", "ct-lint.yml"];

/// `ct` itself looks only in the first two folders, but most projects pass it a file below one of the others.
const FOLDERS: [(&str, usize); 6] =
    [(".", 1), (".ct", 1), (".github", 2), (".ci", 1), (".circleci", 1), ("scripts", 1)];

/// By its name alone, so that it may have been deleted.
pub fn is_chart_testing_config(file: &Path) -> bool {
    NAMES.iter().any(|name| file.ends_with(name))
}

fn file_in(root: &Path) -> Option<String> {
    FOLDERS.iter().find_map(|(folder, depth)| {
        let entries = walkdir::WalkDir::new(root.join(folder)).max_depth(*depth).sort_by_file_name().into_iter();
        let mut files = entries.filter_entry(|entry| entry.file_name() != "workflows").flatten();
        let file = files.find(|entry| is_chart_testing_config(entry.path()) && entry.path().is_file())?;
        Some(paths::slashed(file.path().strip_prefix(root).ok()?))
    })
}

#[derive(Debug, Clone)]
pub struct ChartTesting {
    pub file: PathBuf,
    pub paths: Vec<String>,
    pub excluded: Vec<String>,
}

impl ChartTesting {
    pub(super) fn find(config: &Folder) -> Result<Option<Self>> {
        let Some(place) = file_in(config.root) else { return Ok(None) };
        let file = config.resolve(&place)?;
        let document = crate::base::yaml::parse_first(&read_text(&file)?).map_err(|error| error.in_file(&place))?;
        let list = |key: &str| -> Vec<String> {
            let value = &document.value[key];
            let entries = value.items().iter().chain([value]).flat_map(|entry: &Value| entry.text().split(','));
            entries.map(|entry| entry.trim().to_owned()).filter(|entry| !entry.is_empty()).collect()
        };
        let named = [list("chart-dirs"), list("charts")].concat();
        let folders = if named.is_empty() { vec!["charts".to_owned()] } else { named };
        // In a repository that is one chart, `charts` holds its subcharts.
        let is_subcharts = |folder: &String| folder == "charts" && config.root.join("Chart.yaml").exists();
        let paths: Vec<String> =
            folders.into_iter().filter(|folder| config.root.join(folder).exists() && !is_subcharts(folder)).collect();
        Ok(Some(Self { file, paths, excluded: list("excluded-charts") }))
    }
}

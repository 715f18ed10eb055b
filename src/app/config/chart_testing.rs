//! Takes chart folders and exclusions from chart-testing's config.

use std::path::Path;

use super::Config;
use super::load::read_text;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::value::{Value, ValueExt};

const NAMES: [&str; 5] = ["ct.yaml", "ct.yml", ".ct.yaml", "ct-lint.yaml", "ct-lint.yml"];

/// `ct` itself looks only in the first two folders, but most projects pass it a file below one of the others.
const FOLDERS: [(&str, usize); 6] =
    [(".", 1), (".ct", 1), (".github", 2), (".ci", 1), (".circleci", 1), ("scripts", 1)];

fn find(root: &Path) -> Option<String> {
    FOLDERS.iter().find_map(|(folder, depth)| {
        let entries = walkdir::WalkDir::new(root.join(folder)).max_depth(*depth).sort_by_file_name().into_iter();
        let mut files = entries.filter_entry(|entry| entry.file_name() != "workflows").flatten();
        let file = files.find(|entry| NAMES.iter().any(|name| entry.file_name() == *name) && entry.path().is_file())?;
        Some(paths::slashed(file.path().strip_prefix(root).ok()?))
    })
}

/// The config's own `paths` come first.
pub fn apply(config: &mut Config) -> Result<()> {
    let Some(place) = find(&config.root) else { return Ok(()) };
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
    if config.settings.paths.is_empty() {
        config.settings.paths = paths.clone();
    }
    config.settings.exclude.extend(list("excluded-charts"));
    config.chart_testing = Some(ChartTesting { file, paths });
    Ok(())
}

#[derive(Debug, Clone)]
pub struct ChartTesting {
    pub file: std::path::PathBuf,
    pub paths: Vec<String>,
}

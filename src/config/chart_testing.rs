//! Takes chart folders and exclusions from chart-testing's config.

use super::Config;
use super::load::read_text;
use crate::error::Result;
use crate::model::{Value, ValueExt};

const PLACES: [&str; 9] = [
    "ct.yaml",
    "ct.yml",
    ".ct/ct.yaml",
    ".ct.yaml",
    ".github/ct.yaml",
    ".github/linters/ct.yaml",
    ".github/configs/ct.yaml",
    ".github/configs/ct-lint.yaml",
    ".github/ct-lint.yaml",
];

/// The config's own `paths` come first.
pub fn apply(config: &mut Config) -> Result<()> {
    let Some(place) = PLACES.iter().find(|place| config.root.join(place).is_file()) else { return Ok(()) };
    let document =
        crate::yaml::parse_first(&read_text(&config.resolve(place)?)?).map_err(|error| error.in_file(place))?;
    let list = |key: &str| -> Vec<String> {
        let value = &document.value[key];
        let entries = value.items().iter().chain([value]).flat_map(|entry: &Value| entry.text().split(','));
        entries.map(|entry| entry.trim().to_owned()).filter(|entry| !entry.is_empty()).collect()
    };
    if config.settings.paths.is_empty() {
        let named = [list("chart-dirs"), list("charts")].concat();
        let folders = if named.is_empty() { vec!["charts".to_owned()] } else { named };
        config.settings.paths = folders.into_iter().filter(|folder| config.root.join(folder).exists()).collect();
    }
    config.settings.exclude.extend(list("excluded-charts"));
    Ok(())
}

//! Finds the charts below the given paths.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Context;
use crate::app::config::Config;
use crate::base::error::{Error, InFile, Result};
use crate::base::paths;
use crate::base::value::{digest, scalar_text};
use crate::chart::{PLAIN_NAME, metadata_at};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// A chart's folder or archive; absolute.
    pub path: PathBuf,
    pub shown: String,
    pub name: String,
    /// Unique in the repository and safe as a file name: the chart's name, or its path where names repeat.
    pub key: String,
    /// Symlinks may not lead out of this folder.
    pub boundary: PathBuf,
}

impl Target {
    /// A chart that is not one of the config's, such as a fetched version.
    pub fn alone(path: &Path, shown: &str) -> Result<Self> {
        let path = dunce::canonicalize(path).in_file(shown)?;
        let name = name_at(&path);
        Ok(Self {
            boundary: paths::repository_of(&path).unwrap_or_else(|| path.clone()),
            shown: shown.to_owned(),
            key: file_safe(&name),
            name,
            path,
        })
    }

    /// From the config's folder.
    pub(super) fn path_in(&self, config: &Config) -> String {
        paths::slashed(self.path.strip_prefix(&config.root).unwrap_or(&self.path))
    }
}

/// A chart whose Chart.yaml is broken goes by its folder, until opening it reports the cause.
fn name_at(path: &Path) -> String {
    let folder = || path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    metadata_at(path, "").map_or_else(|_| folder(), |metadata| scalar_text(&metadata["name"]))
}

fn file_safe(name: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let safe: String = name.replace('/', "--").chars().filter(|c| is_safe(*c)).take(60).collect();
    let safe = safe.trim_start_matches(['.', '-']);
    if safe == name.replace('/', "--") { safe.to_owned() } else { format!("{safe}_{}", &digest([name])[..8]) }
}

/// A chart's own subfolders, hidden folders and symlinks are not searched.
fn charts_below(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        let folder = path.parent().filter(|_| path.ends_with("Chart.yaml"));
        return Ok(vec![folder.unwrap_or(path).to_owned()]);
    }
    let mut found = Vec::new();
    let mut entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let is_build_output = || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || (entry.file_type().is_dir() && !name.starts_with('.') && !is_build_output())
    });
    while let Some(entry) = entries.next() {
        let entry = entry.in_file(paths::shown(path))?;
        if entry.path().join("Chart.yaml").symlink_metadata().is_ok() {
            found.push(entry.into_path());
            entries.skip_current_dir();
        }
    }
    Ok(found)
}

impl Context {
    /// The charts below `paths`, or without any, the config's. Finding none is an error.
    pub fn targets(&self, paths: &[PathBuf]) -> Result<Vec<Target>> {
        if let Some(first) = self.options.manifests.first() {
            let [name, key] = [PLAIN_NAME; 2].map(str::to_owned);
            let shown = first.to_string_lossy().into_owned();
            return Ok(vec![Target { path: first.clone(), shown, name, key, boundary: PathBuf::new() }]);
        }
        let config = &self.config;
        let configured = || -> Result<Vec<PathBuf>> {
            if config.settings.paths.is_empty() {
                Ok(vec![config.root.clone()])
            } else {
                config.settings.paths.iter().map(|path| config.resolve(path)).collect()
            }
        };
        let given = paths.iter().map(|path| dunce::canonicalize(path).in_file(path));
        let roots: Vec<PathBuf> = if paths.is_empty() { configured()? } else { given.try_collect()? };
        let mut targets = self.below(&roots, !paths.is_empty())?;
        if targets.is_empty() {
            let searched = roots.iter().map(|root| paths::shown(root)).join(", ");
            return Err(Error::in_file(
                searched,
                "no chart found: expected a folder with Chart.yaml, a .tgz, or a folder with charts below it",
            ));
        }
        // A chart's key must not depend on which of its namesakes this run happens to include.
        let others =
            if paths.is_empty() || config.file.is_none() { Vec::new() } else { self.below(&configured()?, false)? };
        let everyone = targets.iter().chain(&others).unique_by(|target| &target.path);
        let counts = everyone.map(|target| target.key.to_lowercase()).counts();
        for target in targets.iter_mut().filter(|target| counts[&target.key.to_lowercase()] > 1) {
            target.key = file_safe(&target.path_in(config));
        }
        Ok(targets)
    }

    fn below(&self, roots: &[PathBuf], keeps_named: bool) -> Result<Vec<Target>> {
        let mut targets = Vec::new();
        for root in roots {
            let has_config = self.config.file.is_some() && root.starts_with(&self.config.root);
            let boundary =
                paths::repository_of(root).unwrap_or_else(|| if has_config { &self.config.root } else { root }.clone());
            for path in charts_below(root)? {
                let name = name_at(&path);
                let target = Target {
                    shown: paths::shown(&path),
                    key: file_safe(&name),
                    name,
                    boundary: boundary.clone(),
                    path,
                };
                let is_excluded =
                    |pattern: &String| Config::names_chart(pattern, &target.name, &target.path_in(&self.config));
                if (keeps_named && target.path == *root) || !self.config.settings.exclude.iter().any(is_excluded) {
                    targets.push(target);
                }
            }
        }
        targets.sort_by(|a, b| a.shown.cmp(&b.shown));
        targets.dedup_by(|a, b| a.path == b.path);
        Ok(targets)
    }
}

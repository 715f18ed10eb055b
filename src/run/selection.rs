//! Narrows a run to the changed charts, and to one shard.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::{Context, Target};
use crate::chart::{Dependency, metadata_at};
use crate::config::BASELINE_FILE;
use crate::error::Result;
use crate::model::scalar_text;
use crate::source::git;

/// The chart's folder, what its symlinks lead to, and the same for its `file://` dependencies.
fn collect_inputs(chart: &Path, inputs: &mut Vec<PathBuf>) {
    let Some(chart) = dunce::canonicalize(chart).ok().filter(|chart| !inputs.contains(chart)) else { return };
    inputs.push(chart.clone());
    let links = walkdir::WalkDir::new(&chart).into_iter().flatten().filter(|entry| entry.path_is_symlink());
    inputs.extend(links.filter_map(|link| dunce::canonicalize(link.path()).ok()));
    for dependency in Dependency::list(&metadata_at(&chart, "").unwrap_or_default()) {
        if let Some(folder) =
            dependency.local_path().map(|path| chart.join(path)).filter(|folder| folder.join("Chart.yaml").exists())
        {
            collect_inputs(&folder, inputs);
        }
    }
}

impl Context {
    /// The charts that a change since `--since` can affect.
    pub fn changed(&self, targets: &[Target]) -> Result<Vec<Target>> {
        let Some(git_ref) = &self.options.since else { return Ok(targets.to_vec()) };
        let config = &self.config;
        let folder = targets.first().map_or(&config.root, |target| &target.boundary);
        let changed = git::changed_files(folder, git_ref)?;
        let snapshots = config.snapshots_folder()?;
        let is_affected = |target: &&Target| {
            let mut inputs = Vec::new();
            collect_inputs(&target.path, &mut inputs);
            inputs.extend(config.file.iter().filter_map(|file| dunce::canonicalize(file).ok()));
            inputs.extend([config.root.join(BASELINE_FILE), snapshots.join(format!("{}.yaml", target.key))]);
            let name = scalar_text(&metadata_at(&target.path, "").unwrap_or_default()["name"]);
            let settings = config.settings_of(&name, &target.path_in(config));
            inputs.extend(settings.named_files().filter_map(|file| config.resolve(file).ok()));
            changed.iter().any(|file| inputs.iter().any(|input| file.starts_with(input)))
        };
        Ok(targets.iter().filter(is_affected).cloned().collect())
    }
}

/// Cases and the cost of each both grow with the number of template actions.
fn weight(target: &Target) -> usize {
    let files = walkdir::WalkDir::new(&target.path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let count = |file: walkdir::DirEntry| match file.path().extension() {
        Some(extension) if extension == "tgz" => file.metadata().map_or(0, |file| file.len() as usize / 50),
        _ if file.path().iter().any(|part| part == "templates") => {
            std::fs::read_to_string(file.path()).map_or(0, |text| text.matches("{{").count())
        }
        _ => 0,
    };
    100 + files.map(count).sum::<usize>()
}

/// Deals the charts out, heaviest first, each to the shard that has least so far. `index` counts from 1.
pub fn shard(targets: Vec<Target>, index: usize, count: usize) -> Vec<Target> {
    let mut weighted: Vec<(usize, Target)> = targets.into_iter().map(|target| (weight(&target), target)).collect();
    weighted.sort_by_key(|(weight, _)| Reverse(*weight));
    let mut loads = vec![0; count.min(weighted.len())];
    let mut mine = Vec::new();
    for (weight, target) in weighted {
        let lightest = (0..loads.len()).min_by_key(|shard| loads[*shard]).unwrap_or(0);
        loads[lightest] += weight;
        mine.extend((lightest + 1 == index).then_some(target));
    }
    mine
}

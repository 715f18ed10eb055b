//! Narrows a run to the changed charts, and to one shard.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::{Context, Target};
use crate::app::config::{BASELINE_FILE, CONFIG_FILE};
use crate::base::error::Result;
use crate::chart::source::git;
use crate::chart::{Dependency, metadata_at};
use crate::contract::snapshot::store;
use crate::render::ValuesSource;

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
        let folder = targets.first().map_or(&self.config.root, |target| &target.boundary);
        let changed = git::changed_files(folder, git_ref)?;
        let has_changed =
            |inputs: Vec<PathBuf>| changed.iter().any(|file| inputs.iter().any(|input| file.starts_with(input)));
        let affects_all = has_changed(self.shared_inputs());
        Ok(targets.iter().filter(|target| affects_all || has_changed(self.inputs_of(target))).cloned().collect())
    }

    pub(super) fn has_snapshot(&self, target: &Target) -> bool {
        self.config.snapshots_folder().is_ok_and(|folder| store::file_of(&folder, &target.key).exists())
    }

    /// Whether the baseline records that the chart could not be checked, and nobody has taken it up since.
    pub(super) fn is_left_unchecked(&self, target: &Target) -> bool {
        let path = target.path_in(&self.config);
        self.config.baseline.unchecked.iter().any(|chart| chart.path == path) && !self.has_snapshot(target)
    }

    /// The files that have a say in every chart's result.
    pub fn shared_inputs(&self) -> Vec<PathBuf> {
        let config = &self.config;
        let file = config.file.as_ref().and_then(|file| dunce::canonicalize(file).ok());
        let mut inputs = vec![file.unwrap_or_else(|| config.root.join(CONFIG_FILE)), config.root.join(BASELINE_FILE)];
        inputs.extend(config.chart_testing.iter().map(|ct| ct.file.clone()));
        inputs.extend(self.options.values.iter().filter_map(|source| match source {
            ValuesSource::File { path, .. } => Some(path.clone()),
            _ => None,
        }));
        inputs
    }

    /// The other files and folders that have a say in this chart's result.
    pub fn inputs_of(&self, target: &Target) -> Vec<PathBuf> {
        let config = &self.config;
        let mut inputs = Vec::new();
        collect_inputs(&target.path, &mut inputs);
        inputs.extend(config.snapshots_folder().map(|folder| store::file_of(&folder, &target.key)));
        let mut settings = config.settings_of(&target.name, &target.path_in(config));
        self.options.apply_to(&mut settings);
        let named = settings.named_files().chain(&settings.post_renderer);
        inputs.extend(named.filter_map(|file| config.resolve(file).ok()));
        inputs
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

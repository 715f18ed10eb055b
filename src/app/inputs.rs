//! The files that have a say in a chart's result.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use super::surroundings::Surroundings;
use super::{Context, Target};
use crate::app::config::{CONFIG_FILE, Settings};
use crate::chart::{Dependency, metadata_at};
use crate::contract::snapshot::store;
use crate::render::ValuesSource;
use crate::rules::policy::BASELINE_FILE;

/// Where Linux gives up on a chain of symlinks.
const MOST_LINKS: usize = 40;

/// Absolute paths of files, folders and symlinks. One that does not exist is there too, as it may have been deleted.
#[derive(Default)]
struct Inputs(Vec<PathBuf>);

impl Inputs {
    /// Adds the place that `path` leads to, and each symlink on the way. Gives that place if it is new.
    fn add(&mut self, path: &Path) -> Option<PathBuf> {
        let place = self.follow(path, &mut { MOST_LINKS });
        if self.0.contains(&place) {
            return None;
        }
        self.0.push(place.clone());
        Some(place)
    }

    fn follow(&mut self, path: &Path, links_left: &mut usize) -> PathBuf {
        let mut place = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                place.pop();
                continue;
            }
            place.push(part);
            if let Some(target) = place.read_link().ok().filter(|_| *links_left > 0) {
                *links_left -= 1;
                self.0.push(place.clone());
                place = self.follow(&place.with_file_name(target), links_left);
            }
        }
        place
    }

    /// With all that the symlinks below it lead to.
    fn add_tree(&mut self, path: &Path) {
        let Some(place) = self.add(path) else { return };
        let links = walkdir::WalkDir::new(place).min_depth(1).into_iter().flatten();
        links.filter(walkdir::DirEntry::path_is_symlink).for_each(|link| self.add_tree(link.path()));
    }

    /// With its `file://` dependencies.
    fn add_chart(&mut self, chart: &Path, visited: &mut Vec<PathBuf>) {
        self.add_tree(chart);
        let Some(chart) = dunce::canonicalize(chart).ok().filter(|chart| !visited.contains(chart)) else { return };
        visited.push(chart.clone());
        for dependency in Dependency::list(&metadata_at(&chart, "").unwrap_or_default()) {
            if let Some(path) = dependency.local_path() {
                self.add_chart(&chart.join(path), visited);
            }
        }
    }
}

impl Context {
    /// The files that have a say in every chart's result.
    pub fn shared_inputs(&self) -> Vec<PathBuf> {
        let config = &self.config;
        let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
        let file = config.file.as_ref().map_or_else(|| config.root.join(CONFIG_FILE), |file| here.join(file));
        let values = self.options.values.iter().filter_map(|source| match source {
            ValuesSource::File { path, .. } => Some(path.clone()),
            _ => None,
        });
        let chart_testing = config.chart_testing.iter().map(|ct| ct.file.clone());
        let mut inputs = Inputs::default();
        for file in [file, config.root.join(BASELINE_FILE)].into_iter().chain(chart_testing).chain(values) {
            inputs.add(&file);
        }
        inputs.0
    }

    /// The other files and folders that have a say in this chart's result.
    pub fn inputs_of(&self, target: &Target) -> Vec<PathBuf> {
        let mut inputs = Inputs::default();
        inputs.add_chart(&target.path, &mut Vec::new());
        if let Ok(folder) = self.config.snapshots_folder() {
            inputs.add(&store::file_of(&folder, &target.key));
        }
        let settings = self.settings_of(target);
        let surroundings = Surroundings::of(self, target, &settings);
        // Their folders count, as a file that has gone from one may have had a say. The root would be everything.
        let found = surroundings.iter().flat_map(Surroundings::files).filter_map(|file| file.parent());
        inputs.0.extend(found.filter(|folder| !folder.join(".git").exists()).dedup().map(Path::to_owned));
        inputs.0.extend(
            surroundings
                .iter()
                .flat_map(Surroundings::files)
                .filter(|file| file.with_file_name(".git").exists())
                .cloned(),
        );
        let programs = settings.post_renderer.iter().filter(|word| self.config.resolve(word).is_ok());
        settings.named_files().chain(programs).for_each(|name| inputs.add_tree(&self.config.root.join(name)));
        inputs.0
    }

    pub(super) fn settings_of(&self, target: &Target) -> Settings {
        let mut settings = self.config.settings_of(&target.name, &target.path_in(&self.config));
        self.options.apply_to(&mut settings);
        settings
    }
}

//! Narrows a run to the changed charts, and to one shard.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Context, Target, shards};
use crate::app::config::is_chart_testing_config;
use crate::base::error::Result;
use crate::base::value::scalar_text;
use crate::base::{paths, yaml};
use crate::chart::metadata_at;
use crate::chart::source::git::Repository;
use crate::contract::snapshot::store;
use crate::report::Shard;
use crate::rules::policy::{BASELINE_FILE, severity_under};
use crate::rules::source::unused_suppression;

pub struct Selection {
    pub charts: Vec<Target>,
    /// `--since` left out a chart that renders, so the run cannot tell what no chart has or uses.
    pub is_narrowed: bool,
    pub shard: Option<Shard>,
    pub notes: Vec<String>,
}

/// What differs in one repository from where the present branch left a git ref.
struct Changes {
    files: Vec<PathBuf>,
    /// The names, before and after, in each Chart.yaml among `files`; in lower case.
    chart_names: Vec<String>,
}

impl Changes {
    fn of(folder: &Path, git_ref: &str) -> Result<Self> {
        let repository = Repository::around(folder)?;
        let base = repository.merge_base(git_ref)?;
        let files = repository.changed_since(&base)?;
        let mut chart_names = Vec::new();
        for file in files.iter().filter(|file| file.ends_with("Chart.yaml")) {
            let versions = repository.content_at(&base, file).into_iter().chain(std::fs::read(file).ok());
            let metadata = versions.filter_map(|bytes| yaml::read_values(&bytes, false).ok());
            chart_names.extend(metadata.map(|metadata| scalar_text(&metadata["name"]).to_lowercase()));
        }
        Ok(Self { files, chart_names })
    }

    /// Git names a submodule, and not the files in it.
    fn reach(&self, inputs: &[PathBuf]) -> bool {
        self.files.iter().any(|file| inputs.iter().any(|input| file.starts_with(input) || input.starts_with(file)))
    }

    /// A chart above it used to hide it, or a namesake has come or gone, which renames its snapshot.
    fn move_chart(&self, target: &Target) -> bool {
        let hides_charts = |file: &&PathBuf| file.ends_with("Chart.yaml") || file.ends_with("CACHEDIR.TAG");
        self.chart_names.contains(&target.name.to_lowercase())
            || self
                .files
                .iter()
                .filter(hides_charts)
                .filter_map(|file| file.parent())
                .any(|folder| target.path.starts_with(folder))
    }
}

impl Context {
    /// The charts that `command` has to take, under `--since`, `--shard` and the baseline.
    pub fn select(&self, command: &str, targets: &[Target]) -> Result<Selection> {
        let (mut charts, mut notes) = (self.changed(targets)?, Vec::new());
        if let Some(git_ref) = &self.options.since {
            let (taken, all) = (charts.len(), targets.len());
            notes.push(format!("{taken} of {all} charts changed since {git_ref}, or depend on a change"));
        }
        let is_narrowed = self.options.since.is_some()
            && (charts.is_empty() || targets.iter().any(|target| !charts.contains(target) && !is_library(target)));
        // A chart that is asked for alone is always tried.
        for target in charts.extract_if(.., |target| targets.len() > 1 && self.is_left_unchecked(target)) {
            let chart = &target.shown;
            notes.push(format!(
                "{chart}: not checked, as {BASELINE_FILE} records; `chartgate init {chart}` takes it up"
            ));
        }
        let Some((index, count)) = self.shard else { return Ok(Selection { charts, is_narrowed, shard: None, notes }) };
        let (charts, shard) = shards::deal(self, command, charts, index, count);
        Ok(Selection { charts, is_narrowed, shard: Some(Shard { is_since: is_narrowed, ..shard }), notes })
    }

    /// The charts that a change since `--since` can affect.
    pub fn changed(&self, targets: &[Target]) -> Result<Vec<Target>> {
        let Some(git_ref) = &self.options.since else { return Ok(targets.to_vec()) };
        // The ref is one of the config's repository, also for a chart in a submodule of it.
        let own = paths::repository_of(&self.config.root);
        let repository_of = |target: &Target| {
            own.clone().filter(|own| target.path.starts_with(own)).unwrap_or_else(|| target.boundary.clone())
        };
        let all: Vec<Changes> =
            targets.iter().map(repository_of).unique().map(|folder| Changes::of(&folder, git_ref)).try_collect()?;
        let is_affected = |target: &&Target| {
            // Nothing says which files a post-renderer reads.
            let reads_anything = !self.settings_of(target).post_renderer.is_empty();
            let inputs = self.inputs_of(target);
            all.iter().any(|changes| {
                changes.reach(&inputs) || changes.move_chart(target) || (reads_anything && !changes.files.is_empty())
            })
        };
        let affected = targets.iter().filter(is_affected).cloned().collect_vec();
        let has_chart_changed = !affected.is_empty() || all.iter().any(|changes| !changes.chart_names.is_empty());
        let takes_all = all.iter().any(|changes| self.affects_all(changes, targets))
            || (has_chart_changed && (targets.len() == 1 || self.fails_on_unused_suppression()));
        Ok(if takes_all { targets.to_vec() } else { affected })
    }

    fn affects_all(&self, changes: &Changes, targets: &[Target]) -> bool {
        // A flag or `paths` may lead through it, and only where they end is known here.
        let is_outer_link =
            |file: &PathBuf| file.is_symlink() && targets.iter().all(|target| !file.starts_with(&target.path));
        changes.reach(&self.shared_inputs())
            || changes.files.iter().any(|file| is_chart_testing_config(file) || is_outer_link(file))
    }

    /// Only a run of all charts can tell that a suppression is unused.
    fn fails_on_unused_suppression(&self) -> bool {
        let (settings, rule) = (&self.config.settings, &unused_suppression::RULE);
        let severity = severity_under(&settings.severity, rule.id, rule.severity);
        severity.is_some_and(|severity| self.options.fail_on.includes(severity))
            && [settings].into_iter().chain(settings.charts.values()).any(|section| !section.suppress.is_empty())
    }

    pub(super) fn has_snapshot(&self, target: &Target) -> bool {
        self.config.snapshots_folder().is_ok_and(|folder| store::file_of(&folder, &target.key).exists())
    }

    /// Whether the baseline records that the chart could not be checked, and nobody has taken it up since.
    pub(super) fn is_left_unchecked(&self, target: &Target) -> bool {
        let path = target.path_in(&self.config);
        self.config.baseline.unchecked.iter().any(|chart| chart.path == path) && !self.has_snapshot(target)
    }
}

fn is_library(target: &Target) -> bool {
    metadata_at(&target.path, "").is_ok_and(|metadata| metadata["type"] == "library")
}

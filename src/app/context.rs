//! What all the charts of a run share.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::ProgressBar;

use crate::app::config::{Config, Settings};
use crate::base::cache::Cache;
use crate::render::{Helm, ValuesSource};
use crate::report::FailOn;

#[derive(Debug, Clone)]
pub struct Context {
    pub helm: Helm,
    pub config: Config,
    pub options: Options,
    pub cache: Cache,
    pub jobs: usize,
    /// Part I of N.
    pub shard: Option<(usize, usize)>,
    pub progress: ProgressBar,
    pub folders: super::surroundings::Folders,
}

/// The flags that decide a result. An empty one leaves it to the config.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub namespaces: Vec<String>,
    pub release: Option<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub values: Vec<ValuesSource>,
    pub post_renderer: Vec<String>,
    pub crds: Vec<PathBuf>,
    pub program: Option<PathBuf>,
    pub no_program: bool,
    pub explore: bool,
    pub budget: Option<usize>,
    pub batch: bool,
    pub allow_outside: bool,
    pub fail_on: FailOn,
    /// Some report shows edits. Confirming them takes further renders.
    pub proposes_fixes: bool,
    pub since: Option<String>,
    /// Files and folders of plain objects to judge in place of a chart.
    pub manifests: Vec<PathBuf>,
}

impl Options {
    pub(super) fn apply_to(&self, settings: &mut Settings) {
        if !self.namespaces.is_empty() {
            settings.namespaces = self.namespaces.clone();
        }
        if let Some(release) = &self.release {
            settings.releases = vec![release.clone()];
        }
        if !self.post_renderer.is_empty() {
            settings.post_renderer = self.post_renderer.clone();
        }
        settings.kube_version = self.kube_version.clone().or(settings.kube_version.take());
        settings.api_versions.extend(self.api_versions.iter().cloned());
        settings.explore = Some(self.explore && settings.explore.unwrap_or(true));
        settings.budget = self.budget.or(settings.budget);
    }

    /// The same on every machine that runs the same command.
    pub(super) fn portable_digest(&self) -> String {
        let values = self.values.iter().map(|source| match source {
            ValuesSource::File { parsed, .. } => ValuesSource::Inline((**parsed).clone()),
            other => other.clone(),
        });
        let portable = Self {
            values: values.collect(),
            batch: true,
            proposes_fixes: false,
            crds: Vec::new(),
            program: None,
            ..self.clone()
        };
        crate::base::value::digest([format!("{portable:?} {} {}", self.crds.len(), self.program.is_some())])
    }

    /// The matrix is the config's own, so a finding that does not show is really gone.
    pub(super) fn keeps_matrix(&self) -> bool {
        self.explore
            && self.budget.is_none()
            && self.values.is_empty()
            && self.namespaces.is_empty()
            && self.release.is_none()
    }
}

impl Context {
    pub(super) fn start_progress(&self, charts: usize) {
        self.progress.set_length(charts as u64);
        if !self.progress.is_hidden() {
            self.progress.enable_steady_tick(Duration::from_millis(100));
        }
    }
}

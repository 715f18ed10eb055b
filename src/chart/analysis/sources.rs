//! A chart with all that is read from its source.

use std::sync::{Arc, OnceLock};

use super::{Analysis, Documented, descend};
use crate::base::value::{Step, ValueExt};
use crate::base::yaml;
use crate::chart::template::Library;
use crate::chart::{Chart, Scope};

/// Cheap to clone. Each part is made at its first use.
#[derive(Clone)]
pub struct Sources {
    pub chart: Arc<Chart>,
    pub library: Arc<Library>,
    analysis: Arc<OnceLock<Analysis>>,
    documented: Arc<OnceLock<Documented>>,
    /// For each scope: its files are the maintainer's own, and nowhere else in the repository.
    pub own_scopes: Arc<[bool]>,
}

impl Sources {
    pub fn of(chart: Arc<Chart>) -> Self {
        let mut own_scopes: Vec<bool> = Vec::new();
        for Scope { chart: part, dependency, parent, .. } in chart.scopes() {
            let is_inside = part.is_packed == chart.is_packed && part.shown.starts_with(&chart.shown_file("charts/"));
            let is_fetched = dependency
                .is_some_and(|dependency| !dependency.repository.is_empty() && dependency.local_path().is_none());
            own_scopes.push(parent.is_none_or(|parent| own_scopes[parent] && is_inside && !is_fetched));
        }
        let library = Arc::new(Library::of(&chart));
        Self { chart, library, analysis: Arc::default(), documented: Arc::default(), own_scopes: own_scopes.into() }
    }

    pub fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| Analysis::of(&self.chart, &self.library))
    }

    /// values.yaml, its comments, the schema or the README have this key.
    pub fn documents(&self, path: &[String]) -> bool {
        descend(&self.chart.defaults, path).is_some()
            || self.documented().example(path).is_some()
            || self.documented().schema(path).is_some()
            || self.documented().in_readme.contains(path)
    }

    /// The comments above a key of the chart's own values.yaml, and the one after it.
    pub fn comment_at(&self, path: &[String]) -> String {
        let text = self.chart.text("values.yaml").unwrap_or_default();
        let steps: Vec<Step> = path.iter().cloned().map(Step::Key).collect();
        let Some(line) = self.chart.values.at(path).and_then(|_| yaml::line_of(&text, &steps)) else {
            return String::new();
        };
        let lines: Vec<&str> = text.lines().take(line).map(str::trim).collect();
        let Some((own, above)) = lines.split_last() else { return String::new() };
        let above = above.iter().rev().take_while(|line| line.starts_with('#')).copied();
        own.split_once(" #").map(|(_, comment)| comment).into_iter().chain(above).collect::<Vec<_>>().join("\n")
    }

    pub fn documented(&self) -> &Documented {
        self.documented.get_or_init(|| Documented::of(&self.chart, self.analysis()))
    }

    /// `template` is its name in helm's output.
    pub fn is_own_template(&self, template: &str) -> bool {
        self.library.lookup(template).is_some_and(|(file, _)| self.is_own_file(file))
    }

    pub fn is_own_file(&self, file: usize) -> bool {
        self.own_scopes[self.library.files[file].scope]
    }
}

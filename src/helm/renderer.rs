//! Renders the cases of one chart.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::documents::{self, Documents};
use super::{Helm, failure, plain, post_render, stabilise, subcharts, supplied};
use crate::chart::{Chart, Files, Scope};
use crate::error::Result;
use crate::manifest::Objects;
use crate::model::{Case, Failure, FailureKind};
use crate::release::Render;
use crate::template::Library;

type Rendered = Result<Objects, Failure>;

pub struct Renderer {
    helm: Helm,
    chart: Arc<Chart>,
    library: Arc<Library>,
    post_renderer: Vec<String>,
    documents: Documents,
    /// The chart as it is, and with its random functions pinned. They are the same folder if it has none.
    untouched: PathBuf,
    pinned: PathBuf,
    _copies: TempDir,
    /// The objects of each scope's `crds/`.
    crds: OnceLock<Vec<Rendered>>,
    plain_renders: Mutex<FxHashMap<(PathBuf, Case), Rendered>>,
}

impl Renderer {
    pub fn new(helm: &Helm, chart: Arc<Chart>, library: Arc<Library>, post_renderer: Vec<String>) -> Result<Self> {
        let copies = crate::process::temp_dir()?;
        let untouched = chart.location.clone().unwrap_or_else(|| copies.path().join("untouched"));
        if chart.location.is_none() {
            chart.write_to(&untouched, &|chart| chart.files.clone())?;
        }
        let pinned =
            write_pinned(&chart, &library, &copies.path().join("pinned"))?.unwrap_or_else(|| untouched.clone());
        let (documents, crds, plain_renders) = Default::default();
        Ok(Self {
            helm: helm.clone(),
            chart,
            library,
            post_renderer,
            documents,
            untouched,
            pinned,
            _copies: copies,
            crds,
            plain_renders,
        })
    }

    /// The same cases always give the same renders.
    pub fn render(&self, cases: &[Case]) -> Vec<Render> {
        let scopes = self.chart.scopes();
        cases
            .par_iter()
            .with_max_len(1)
            .map(|case| self.complete(&scopes, case, self.plain(&self.pinned, case)))
            .collect()
    }

    /// Renders the chart as it is, with the command that `reproduce` prints.
    pub fn render_untouched(&self, case: &Case) -> Render {
        self.complete(&self.chart.scopes(), case, self.plain(&self.untouched, case))
    }

    /// The text that helm could not parse, and the line in it.
    pub fn invalid_document(&self, case: &Case, template: &str) -> Option<(String, usize)> {
        plain::invalid_document(&self.helm, &self.untouched, case, template)
    }

    pub fn has_random_output(&self) -> bool {
        self.pinned != self.untouched
    }

    fn plain(&self, chart: &Path, case: &Case) -> Rendered {
        let known = || self.plain_renders.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (chart.to_owned(), case.clone());
        if let Some(rendered) = known().get(&key) {
            return rendered.clone();
        }
        let rendered = plain::render(&self.helm, chart, case, &self.documents);
        known().insert(key, rendered.clone());
        rendered
    }

    /// Adds `crds/`, and applies the post-renderer.
    fn complete(&self, scopes: &[Scope], case: &Case, rendered: Rendered) -> Render {
        let supplied = supplied(case);
        let result = rendered.and_then(|mut objects| {
            let crds = self.crds.get_or_init(|| scopes.iter().map(|scope| self.read_crds(scope)).collect());
            for (crds, _) in
                crds.iter().zip(subcharts::enabled(scopes, &supplied)).filter(|(_, is_enabled)| *is_enabled)
            {
                objects.extend(crds.clone()?);
            }
            documents::sort(&mut objects);
            post_render::apply(&self.post_renderer, objects, &self.documents, self.helm.timeout)
        });
        Render { case: case.clone(), supplied, result }
    }

    fn read_crds(&self, scope: &Scope) -> Rendered {
        let is_crd = |path: &str| {
            path.starts_with("crds/") && [".yaml", ".yml", ".json"].iter().any(|end| path.to_lowercase().ends_with(end))
        };
        let mut objects = Vec::new();
        for (path, bytes) in scope.chart.files.iter().filter(|(path, _)| is_crd(path)) {
            let name = format!("{}/{path}", scope.prefix);
            let parsed = crate::yaml::decode(bytes).and_then(|text| self.documents.parse_all(&name, &text));
            objects.extend(
                parsed.map_err(|cause| failure::new(FailureKind::InvalidYaml, &cause.message, Some(&name), None))?,
            );
        }
        Ok(objects)
    }
}

/// None if the chart has nothing to pin.
fn write_pinned(chart: &Chart, library: &Library, folder: &Path) -> Result<Option<PathBuf>> {
    let scopes = chart.scopes();
    let edited = library.files.iter().filter(|file| file.parses).filter_map(|file| {
        let edits = Some(stabilise::edits(&file.template)).filter(|edits| !edits.is_empty())?;
        Some((file, stabilise::apply(&file.text, edits)))
    });
    let edited: Vec<_> = edited.collect();
    if edited.is_empty() {
        return Ok(None);
    }
    chart.write_to(folder, &|copied: &Chart| {
        let mut files: Files = copied.files.clone();
        for (file, text) in edited.iter().filter(|(file, _)| std::ptr::eq(scopes[file.scope].chart, copied)) {
            files.insert(file.path.clone(), text.as_bytes().into());
            files.insert(stabilise::HELPERS_FILE.to_owned(), stabilise::HELPERS.as_bytes().into());
        }
        files
    })?;
    Ok(Some(folder.to_owned()))
}

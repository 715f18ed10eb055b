//! Renders the cases of one chart.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;
use tempfile::TempDir;

use super::batch::{Answer, Batch, Need, Store};
use super::plain::{PlainRenders, Rendered};
use super::spot_check::SpotChecks;
use super::{Helm, documents, failure, lookup, post_render, stabilise, supplied};
use crate::base::error::Result;
use crate::chart::analysis::Sources;
use crate::chart::template::{Library, SourceFile};
use crate::chart::{Chart, Files, Scope, switches};
use crate::kube::manifest::Manifest;
use crate::render::{Case, FailureKind, Render};

type Edits<'a> = &'a dyn Fn(usize, &SourceFile) -> Vec<stabilise::Edit>;

/// Up to this many declared cases are cheaper to render one by one.
const FEW_CASES: usize = 6;

pub struct Renderer {
    helm: Helm,
    sources: Sources,
    post_renderer: Option<post_render::PostRender>,
    plain: Arc<PlainRenders>,
    spot_checks: SpotChecks,
    store: Store,
    pins: stabilise::Pins,
    /// The chart as it is, and with its random functions pinned. They are the same folder if it has none.
    untouched: PathBuf,
    pinned: PathBuf,
    /// The chart as it is, except that random text is sure to have a capital.
    drawn: PathBuf,
    copies: TempDir,
    /// Made at its first use, and None then if the chart cannot be batched.
    batch: Mutex<Option<Option<Batch>>>,
    /// The objects that the batch gives are used. Its branches are used in any case.
    trusts_batch: AtomicBool,
    /// The objects of each scope's `crds/`.
    crds: OnceLock<Vec<Rendered>>,
}

impl Renderer {
    pub fn new(
        helm: &Helm,
        sources: &Sources,
        store: &Store,
        post_renderer: Option<post_render::PostRender>,
        may_batch: bool,
    ) -> Result<Self> {
        let Sources { chart, library, .. } = sources;
        let copies = crate::base::process::temp_dir()?;
        let untouched = chart.location.clone().unwrap_or_else(|| copies.path().join("untouched"));
        if chart.location.is_none() {
            chart.write_to(&untouched, &|chart| chart.files.clone())?;
        }
        let copy = |name: &str, edits: Edits| {
            write_edited(chart, library, (edits, stabilise::HELPERS), &copies.path().join(name))
                .map(|copy| copy.unwrap_or_else(|| untouched.clone()))
        };
        let pins = stabilise::pins(library);
        let pinned = copy("pinned", &|index, _| pins[index].clone())?;
        let drawn = copy("drawn", &|_, file| stabilise::edits_for_a_capital(file))?;
        let plain = Arc::new(PlainRenders::new(helm));
        Ok(Self {
            helm: helm.clone(),
            sources: sources.clone(),
            post_renderer,
            spot_checks: SpotChecks::new(&plain, &pinned),
            plain,
            store: store.clone(),
            pins,
            untouched,
            pinned,
            drawn,
            copies,
            batch: Mutex::default(),
            trusts_batch: AtomicBool::new(may_batch),
            crds: OnceLock::new(),
        })
    }

    /// The same cases always give the same renders.
    pub fn render(&self, cases: &[Case]) -> Result<Vec<Render>> {
        let pays = cases.len() > FEW_CASES || (!cases.is_empty() && self.batch().is_some());
        let answers =
            if pays && self.trusts_batch() { self.ask_batch(cases, Need::Objects)? } else { vec![None; cases.len()] };
        let results = self.usable(cases, answers);
        self.finish_spot_checks();
        Ok(self.settle(cases, results))
    }

    /// For cases that are likely to be asked for in many later calls. One helm process can serve them all.
    pub fn render_ahead(&self, cases: &[Case]) -> Result<()> {
        if cases.is_empty() { Ok(()) } else { self.ask_batch(cases, Need::Later).map(drop) }
    }

    /// Also gives the branches that each case reaches, but for those that `stop_watching` was given. The renders are in
    /// doubt until `finish_spot_checks` has been called.
    pub fn trace(&self, cases: &[Case]) -> Result<Vec<(Render, Vec<usize>)>> {
        let mut answers = self.ask_batch(cases, Need::Branches)?;
        let reached = answers
            .iter_mut()
            .map(|answer| answer.as_mut().map(|answer| std::mem::take(&mut answer.reached)).unwrap_or_default());
        let reached: Vec<_> = reached.collect();
        Ok(self.settle(cases, self.usable(cases, answers)).into_iter().zip(reached).collect())
    }

    pub fn stop_watching(&self, branches: impl IntoIterator<Item = usize>) {
        if let Some(Some(batch)) = &mut *self.batch() {
            batch.stop_watching(branches);
        }
    }

    /// Undoes `stop_watching`.
    pub fn watch_all(&self) {
        *self.batch() = None;
    }

    /// It ends for good when a plain render differs from the batch's, which puts earlier renders in doubt.
    pub fn trusts_batch(&self) -> bool {
        self.trusts_batch.load(Ordering::Relaxed)
    }

    pub fn finish_spot_checks(&self) {
        let Some(difference) = self.spot_checks.finish() else { return };
        self.trusts_batch.store(false, Ordering::Relaxed);
        if self.helm.verbose {
            crate::base::log::line(&format!("{}: not batching, as {difference}", self.sources.chart.shown));
        }
    }

    fn batch(&self) -> MutexGuard<'_, Option<Option<Batch>>> {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask_batch(&self, cases: &[Case], need: Need) -> Result<Vec<Option<Answer>>> {
        let mut batch = self.batch();
        if batch.is_none() {
            *batch = Some(Batch::new(&self.helm, &self.sources, &self.store, self.pins.clone(), self.copies.path())?);
        }
        match &mut *batch {
            Some(Some(batch)) => batch.answer(cases, need, &self.plain.documents),
            _ => Ok(vec![None; cases.len()]),
        }
    }

    /// The batch's answers that can stand for plain renders. It starts the spot checks of those.
    fn usable(&self, cases: &[Case], answers: Vec<Option<Answer>>) -> Vec<Option<Rendered>> {
        // The user is told why a declared case fails in helm's own words.
        let stands = |case: &Case, answer: &Answer| {
            self.trusts_batch() && answer.is_exact && (case.is_derived() || answer.result.is_ok())
        };
        let results = cases
            .iter()
            .zip(answers)
            .map(|(case, answer)| answer.filter(|answer| stands(case, answer)).map(|answer| answer.result));
        let results: Vec<Option<Rendered>> = results.collect();
        self.spot_checks.start(cases, &results);
        results
    }

    /// Renders the cases without a result one by one.
    fn settle(&self, cases: &[Case], results: Vec<Option<Rendered>>) -> Vec<Render> {
        let scopes = self.sources.chart.scopes();
        let finish = |(case, result): (&Case, Option<Rendered>)| {
            let result = result.filter(|_| self.trusts_batch()).unwrap_or_else(|| self.plain(&self.pinned, case));
            self.complete(&scopes, case, result)
        };
        cases.par_iter().zip(results).with_max_len(1).map(finish).collect()
    }

    /// Renders the chart as it is, with the command that `reproduce` prints.
    pub fn render_untouched(&self, case: &Case) -> Render {
        self.complete(&self.sources.chart.scopes(), case, self.plain(&self.drawn, case))
    }

    /// The render with its pinned random text in lower case, as snapshots hold it.
    pub fn as_stored<'r>(&self, render: &'r Render) -> Cow<'r, Render> {
        let Some(objects) = render.result.as_ref().ok().filter(|_| self.drawn != self.untouched) else {
            return Cow::Borrowed(render);
        };
        let lowered = |object: &Arc<Manifest>| {
            let text = stabilise::without_pinned_capitals(&object.document).filter(|_| !object.is_in_crds_folder())?;
            self.plain.documents.parse(&object.template, &text).ok()?.into_iter().find(|twin| twin.root == object.root)
        };
        let objects = objects.iter().map(|object| lowered(object).unwrap_or_else(|| object.clone())).collect();
        Cow::Owned(Render { result: Ok(objects), ..render.clone() })
    }

    pub fn has_random_output(&self) -> bool {
        self.pinned != self.untouched
    }

    fn plain(&self, chart: &Path, case: &Case) -> Rendered {
        let with_lookup = || self.with_lookup(case).unwrap_or_else(|error| Err(failure::aborted(error.to_string())));
        if case.lookup.is_empty() { self.plain.of(chart, case) } else { self.plain.or_else(chart, case, with_lookup) }
    }

    fn with_lookup(&self, case: &Case) -> Result<Rendered> {
        let (Sources { chart, library, .. }, folder) = (&self.sources, crate::base::process::temp_dir()?);
        let edits = |index: usize, file: &SourceFile| [self.pins[index].clone(), lookup::edits(file)].concat();
        let helpers = [stabilise::HELPERS, &lookup::helper(case)].concat();
        let copy = write_edited(chart, library, (&edits, &helpers), &folder.path().join("chart"))?;
        Ok(self.plain.again(copy.as_ref().unwrap_or(&self.untouched), case))
    }

    /// Adds `crds/`, and applies the post-renderer.
    fn complete(&self, scopes: &[Scope], case: &Case, rendered: Rendered) -> Render {
        let supplied = supplied(case);
        let result = rendered.and_then(|mut objects| {
            let crds = self.crds.get_or_init(|| scopes.iter().map(|scope| self.read_crds(scope)).collect());
            for (crds, _) in crds.iter().zip(switches::enabled(scopes, &supplied)).filter(|(_, is_enabled)| *is_enabled)
            {
                objects.extend(crds.clone()?);
            }
            documents::sort(&mut objects);
            post_render::apply(self.post_renderer.as_ref(), objects, &self.plain.documents)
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
            let parsed = crate::base::yaml::decode(bytes).and_then(|text| self.plain.documents.parse_all(&name, &text));
            objects.extend(
                parsed.map_err(|cause| failure::new(FailureKind::InvalidYaml, &cause.message, Some(&name), None))?,
            );
        }
        Ok(objects)
    }
}

/// `helpers` defines what the edits call. None if there is nothing to edit.
fn write_edited(
    chart: &Chart,
    library: &Library,
    (edits, helpers): (Edits, &str),
    folder: &Path,
) -> Result<Option<PathBuf>> {
    let scopes = chart.scopes();
    let edited = library.files.iter().enumerate().filter(|(_, file)| file.parses).filter_map(|(index, file)| {
        let edits = Some(edits(index, file)).filter(|edits| !edits.is_empty())?;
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
            files.insert(stabilise::HELPERS_FILE.to_owned(), helpers.as_bytes().into());
        }
        files
    })?;
    Ok(Some(folder.to_owned()))
}

//! Renders the cases of one loaded chart, and keeps what the report has to say about those renders.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::LoadedChart;
use super::last_run::LastRun;
use super::secrets::Secrets;
use crate::base::error::{Error, InFile, Result};
use crate::kube::manifest::Manifest;
use crate::kube::schema::{BuiltInKind, DefinitionSource};
use crate::render::origin::Origins;
use crate::render::{Case, FailureKind, PostRender, Render, Renderer, Tracer, post_render_program, supplied};
use crate::report::Outcome;

pub struct Rendering<'a> {
    pub loaded: &'a LoadedChart<'a>,
    pub secrets: Secrets,
    pub(super) last_run: LastRun,
    /// In place of the config's post-renderer.
    post_render: Option<PostRender>,
    renderer: OnceLock<Result<Renderer>>,
    tracer: Mutex<Option<Tracer>>,
    observed: Mutex<Observed>,
}

#[derive(Default)]
struct Observed {
    notes: BTreeSet<String>,
    errors: BTreeSet<String>,
    /// Equal objects share one allocation until the run ends, so the addresses count the distinct objects.
    objects: FxHashSet<usize>,
    had_aborted_case: bool,
    /// Those whose templates ran.
    cases: Vec<Case>,
    /// An object of each, by API version and kind.
    custom_kinds: BTreeMap<(String, String), Arc<Manifest>>,
}

impl<'a> Rendering<'a> {
    pub fn of(loaded: &'a LoadedChart) -> Self {
        let observed = Observed { notes: loaded.notes.clone(), ..Observed::default() };
        Self {
            loaded,
            secrets: Secrets::of(&loaded.chart),
            last_run: LastRun::default(),
            post_render: None,
            renderer: OnceLock::new(),
            tracer: Mutex::default(),
            observed: Mutex::new(observed),
        }
    }

    pub fn with_post_render(self, post_render: Option<PostRender>) -> Self {
        Self { post_render, ..self }
    }

    pub(super) fn after(self, last_run: LastRun) -> Self {
        Self { last_run, ..self }
    }

    pub(super) fn as_last_run(&self) -> LastRun {
        let tracer = self.tracer.lock().unwrap_or_else(PoisonError::into_inner);
        let traced = tracer.iter().flat_map(Tracer::cases).cloned().collect();
        LastRun { rendered: std::mem::take(&mut self.observed().cases), traced }
    }

    /// Traces cases while `work` runs, which is likely to ask for their origins.
    pub(super) fn tracing_ahead<T>(&self, cases: &[Case], work: impl FnOnce() -> T) -> T {
        // An error comes again when the origins are asked for.
        let trace = || {
            let origins = self.origins(&cases.iter().collect_vec()).unwrap_or_default();
            origins.par_iter().flatten().for_each(|own| own.replay_all());
        };
        std::thread::scope(|scope| {
            if !cases.is_empty() {
                drop(std::thread::Builder::new().stack_size(super::STACK_BYTES).spawn_scoped(scope, trace));
            }
            work()
        })
    }

    pub fn render(&self, cases: &[Case]) -> Result<Vec<Render>> {
        let renders = match &self.loaded.chart.plain_objects {
            _ if cases.is_empty() => Vec::new(),
            Some(objects) => {
                let render =
                    |case: &Case| Render { case: case.clone(), supplied: supplied(case), result: Ok(objects.clone()) };
                cases.iter().map(render).collect()
            }
            None => self.renderer()?.render(cases)?,
        };
        self.observe(&renders)?;
        Ok(renders)
    }

    /// None where helm gave no trace. Ask for many cases at once: each call that has a new one starts helm.
    pub fn origins(&self, cases: &[&Case]) -> Result<Vec<Option<Arc<Origins>>>> {
        let mut tracer = self.tracer.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *tracer {
            _ if cases.is_empty() || self.loaded.chart.plain_objects.is_some() => Ok(vec![None; cases.len()]),
            Some(tracer) => tracer.origins(cases),
            None => tracer
                .insert(Tracer::new(&self.loaded.context.helm, self.loaded.sources(), &self.loaded.store)?)
                .origins(cases),
        }
    }

    /// For a caller that has no way to return it. The run then ends with exit 2.
    pub(super) fn note_error<T: Default>(&self, error: &Error) -> T {
        self.observed().errors.insert(error.to_string());
        T::default()
    }

    pub fn origins_of(&self, case: &Case) -> Option<Arc<Origins>> {
        self.origins(&[case]).ok()?.pop()?
    }

    /// Adds what was passed over, and what helm gave no answer for.
    pub fn record(&self, outcome: &mut Outcome) {
        let observed = self.observed();
        outcome.objects += observed.objects.len();
        outcome.notes.extend(observed.notes.iter().map(|note| self.secrets.redact(note)));
        let unknown =
            observed.custom_kinds.values().filter(|object| self.loaded.definitions.find(object, []).is_none());
        let unknown = unknown.map(|object| format!("{}.{}", object.kind, object.group())).unique().join(", ");
        if !unknown.is_empty() && outcome.is_of_lint_rules() {
            let note = format!(
                "{}: no schema for {unknown}, so only the metadata is checked; --crds gives one",
                self.loaded.chart.shown
            );
            outcome.notes.push(self.secrets.redact(&note));
        }
        outcome.errors.extend(observed.errors.iter().map(|error| self.secrets.redact(error)));
    }

    /// Helm answered for every case, so another run would give the same result.
    pub(super) fn is_repeatable(&self) -> bool {
        !self.observed().had_aborted_case
    }

    pub(super) fn renderer(&self) -> Result<&Renderer> {
        let LoadedChart { context, settings, .. } = self.loaded;
        let start = || {
            let mut post_renderer = settings.post_renderer.clone();
            for word in post_renderer.iter_mut().filter(|word| word.contains('/')) {
                let path = context.config.root.join(&word);
                if path.exists() {
                    *word = path.to_string_lossy().into_owned();
                }
            }
            let post_renderer = self.post_render.clone().or_else(|| post_render_program(post_renderer, &context.helm));
            Renderer::new(
                &context.helm,
                self.loaded.sources(),
                &self.loaded.store,
                post_renderer,
                context.options.batch,
            )
        };
        self.renderer.get_or_init(start).as_ref().map_err(Error::clone)
    }

    fn observed(&self) -> MutexGuard<'_, Observed> {
        self.observed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn define_kinds(&self, objects: &[&Arc<Manifest>], observed: &mut Observed) -> Result<()> {
        let LoadedChart { definitions, surroundings, .. } = self.loaded;
        definitions.add_crds(objects.iter().copied(), DefinitionSource::Chart);
        for object in objects.iter().filter(|object| !BuiltInKind::owns_group(object.group())) {
            let is_new = observed
                .custom_kinds
                .insert((object.api_version.clone(), object.kind.clone()), (*object).clone())
                .is_none();
            if is_new && definitions.find(object, []).is_none_or(|known| known.source != DefinitionSource::Chart) {
                surroundings.define(object, definitions)?;
            }
        }
        Ok(())
    }

    pub(super) fn observe(&self, renders: &[Render]) -> Result<()> {
        let (observed, chart) = (&mut *self.observed(), &self.loaded.chart.shown);
        for render in renders {
            self.secrets.learn_values(render, self.loaded.sources());
            if self.loaded.store.is_on() && !render.result.as_ref().is_err_and(|own| own.kind == FailureKind::Schema) {
                observed.cases.push(render.case.clone());
            }
            match &render.result {
                Ok(objects) => {
                    crate::contract::check_size(objects).in_file(chart)?;
                    let new = objects.iter().filter(|object| observed.objects.insert(Arc::as_ptr(object) as usize));
                    let new: Vec<_> = new.collect();
                    new.iter().for_each(|object| self.secrets.learn_object(object));
                    self.define_kinds(&new, observed)?;
                }
                Err(failure) if failure.kind == FailureKind::Aborted => {
                    observed.had_aborted_case = true;
                    let texts = if render.case.is_derived() { &mut observed.notes } else { &mut observed.errors };
                    texts.insert(format!("{chart}: case {}: {}", render.case.name, failure.message));
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}

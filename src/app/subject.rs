//! One chart, ready to be rendered and judged.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use super::{Context, Target};
use crate::app::config::{self, Settings};
use crate::base::error::{Error, InFile, Result};
use crate::base::secrets::Redactor;
use crate::base::value::digest;
use crate::chart::analysis::Sources;
use crate::chart::{Chart, Loader};
use crate::kube::release::Release;
use crate::render::{Case, FailureKind, Render, Renderer, ValuesSource};
use crate::report::Outcome;
use crate::rules::policy::Policy;
use crate::rules::{Declared, Finding};

pub struct Subject<'a> {
    pub context: &'a Context,
    pub target: Target,
    pub chart: Arc<Chart>,
    pub declared: Declared,
    pub(super) settings: Settings,
    pub(super) versions: Vec<String>,
    cases: Vec<Case>,
    sources: OnceLock<Sources>,
    renderer: OnceLock<Result<Renderer>>,
    seen: Mutex<Seen>,
}

/// What the renders so far have shown.
#[derive(Default)]
pub(super) struct Seen {
    pub redactor: Redactor,
    pub notes: BTreeSet<String>,
    errors: BTreeSet<String>,
    /// The renderer keeps every object alive, so an address stands for it.
    objects: FxHashSet<usize>,
    had_aborted_case: bool,
}

impl<'a> Subject<'a> {
    pub fn open(context: &'a Context, target: &Target) -> Result<Self> {
        let (config, options) = (&context.config, &context.options);
        let repository = crate::base::paths::repository_of(&target.path).filter(|_| !options.allow_outside);
        let loader = Loader {
            boundary: Some(target.boundary.as_path()).filter(|_| !options.allow_outside),
            repository: repository.as_deref(),
            merges_documents: context.helm.major >= 4,
            download: &|dependencies| context.helm.download(dependencies),
        };
        let chart = loader.load(&target.path, &target.shown)?;
        let mut settings = config.settings_of(&chart.name, &target.path_in(config));
        options.apply_to(&mut settings);
        let mut seen = Seen { notes: chart.notes.iter().cloned().collect(), ..Seen::default() };
        seen.redactor.learn_values(&chart.defaults);
        let inputs = super::declared::Inputs {
            settings: &settings,
            ci_values: &ci_values(context, target, &chart, &mut seen.notes)?,
            flags: &options.values,
            read_file: &|file| config::read_values_file(&config.resolve(file)?, context.helm.major),
        };
        Ok(Self {
            context,
            target: target.clone(),
            cases: super::declared::declared_cases(&inputs)?,
            declared: Declared { external: config::matcher(&settings.external), needs: settings.needs.clone() },
            versions: chart.versions(),
            chart: Arc::new(chart),
            settings,
            sources: OnceLock::new(),
            renderer: OnceLock::new(),
            seen: Mutex::new(seen),
        })
    }

    /// Each set of values in each placement. The first is the chart's defaults.
    pub fn declared_cases(&self) -> Result<Vec<Case>> {
        Ok(self.cases.clone())
    }

    pub fn render(&self, cases: &[Case]) -> Result<Vec<Render>> {
        let renders = self.renderer()?.render(cases)?;
        self.observe(&renders)?;
        Ok(renders)
    }

    /// None if the case did not render.
    pub fn release<'r>(&'r self, render: &'r Render) -> Option<Release<'r>> {
        Some(Release::of(render, &self.chart.defaults, &self.declared)?.with_versions(&self.versions))
    }

    /// Removes the Secret data and credentials of every render so far.
    pub fn redact(&self, text: &str) -> String {
        self.seen().redactor.redact(text)
    }

    /// Whether some template may read the value at this path.
    pub fn reads(&self, path: &[String]) -> bool {
        self.sources().analysis().reads(path)
    }

    /// Adds the findings to the outcome, with the config's severities, suppressions and baseline.
    pub fn conclude(&self, findings: Vec<Finding>, outcome: &mut Outcome) {
        let policy = Policy { settings: &self.settings, baseline: &self.context.config.baseline, chart: &self.chart };
        policy.apply(findings, self.context.options.keeps_matrix(), outcome);
    }

    /// Adds what was passed over, and what helm gave no answer for.
    pub fn account(&self, outcome: &mut Outcome) {
        let seen = self.seen();
        outcome.objects += seen.objects.len();
        outcome.notes.extend(seen.notes.iter().map(|note| seen.redactor.redact(note)));
        outcome.errors.extend(seen.errors.iter().map(|error| seen.redactor.redact(error)));
    }

    /// Stands for everything that decides this chart's result. None if a program of the user's has a say.
    pub(super) fn digest(&self) -> Option<String> {
        let Context { helm, config, options, .. } = self.context;
        let values = self.cases.iter().map(|case| &case.values);
        let values: Vec<_> = itertools::Itertools::dedup(values).collect();
        let inputs = format!(
            "{:?}",
            (&self.settings, options, values, &config.file, &config.baseline, &self.target.key, &self.seen().notes)
        );
        self.settings.post_renderer.is_empty().then(|| digest([&helm.version, &self.chart.digest(), &inputs]))
    }

    pub(super) fn is_repeatable(&self) -> bool {
        !self.seen().had_aborted_case
    }

    pub(super) fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| Sources::of(self.chart.clone()))
    }

    pub(super) fn renderer(&self) -> Result<&Renderer> {
        let start = || {
            let mut post_renderer = self.settings.post_renderer.clone();
            for word in post_renderer.iter_mut().filter(|word| word.contains('/')) {
                let path = self.context.config.root.join(&word);
                if path.exists() {
                    *word = path.to_string_lossy().into_owned();
                }
            }
            Renderer::new(&self.context.helm, self.sources(), post_renderer, self.context.options.batch)
        };
        self.renderer.get_or_init(start).as_ref().map_err(Error::clone)
    }

    pub(super) fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn observe(&self, renders: &[Render]) -> Result<()> {
        let seen = &mut *self.seen();
        for render in renders {
            if !render.case.is_derived() {
                seen.redactor.learn_values(&render.supplied);
                for file in self.sources().library.files.iter().filter(|_| render.result.is_err()) {
                    seen.redactor.learn_unrendered(&render.supplied, &file.text);
                }
            }
            match &render.result {
                Ok(objects) => {
                    crate::contract::check_size(objects).in_file(&self.chart.shown)?;
                    let new = objects.iter().filter(|object| seen.objects.insert(Arc::as_ptr(object) as usize));
                    new.for_each(|object| seen.redactor.learn_object(object));
                }
                Err(failure) if failure.kind == FailureKind::Aborted => {
                    seen.had_aborted_case = true;
                    let texts = if render.case.is_derived() { &mut seen.notes } else { &mut seen.errors };
                    texts.insert(format!("{}: case {}: {}", self.chart.shown, render.case.name, failure.message));
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}

/// They are read from the folder, since .helmignore often hides them.
fn ci_values(
    context: &Context,
    target: &Target,
    chart: &Chart,
    notes: &mut BTreeSet<String>,
) -> Result<Vec<(String, ValuesSource)>> {
    let on_disk = std::fs::read_dir(target.path.join("ci"))
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.path().is_dir());
    let on_disk = on_disk.map(|entry| format!("ci/{}", entry.file_name().to_string_lossy()));
    let packed = chart.files.keys().filter(|file| file.strip_prefix("ci/").is_some_and(|name| !name.contains('/')));
    let mut found = Vec::new();
    for file in on_disk.chain(packed.cloned()).collect::<BTreeSet<String>>() {
        let shown = chart.shown_file(&file);
        let Some(name) = file.strip_suffix("-values.yaml") else {
            if file.ends_with(".yaml") || file.ends_with(".yml") {
                notes.insert(format!("{shown}: not a case, as its name does not end in -values.yaml"));
            }
            continue;
        };
        let source = if let Some(bytes) = chart.files.get(&file).filter(|_| chart.is_packed) {
            ValuesSource::Inline(
                crate::base::yaml::read_values(bytes, context.helm.major >= 4)
                    .map_err(|error| error.in_file(&shown))?,
            )
        } else {
            let path = dunce::canonicalize(target.path.join(&file)).in_file(&shown)?;
            if !context.options.allow_outside && !crate::base::paths::is_inside(&path, &target.boundary) {
                return Err(Error::in_file(
                    shown,
                    "this symlink leads out of the repository; pass --allow-outside to follow it",
                ));
            }
            config::read_values_file(&path, context.helm.major)?
        };
        found.push((name.to_owned(), source));
    }
    Ok(found)
}

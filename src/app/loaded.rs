//! A chart as it was read, with its settings and declared cases.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::surroundings::Surroundings;
use super::{Context, Target};
use crate::app::config::{self, Settings};
use crate::base::error::{Error, InFile, Result};
use crate::chart::analysis::Sources;
use crate::chart::{Chart, Loader};
use crate::contract::{Contracts, Detail, Tracked};
use crate::kube::schema::{BuiltInKind, Definitions};
use crate::render::{Case, Render, RenderedCase, Renderer, Store, ValuesSource, notes};
use crate::report::Outcome;
use crate::rules::policy::Policy;
use crate::rules::{Declared, Finding};

pub struct LoadedChart<'a> {
    pub context: &'a Context,
    pub target: Target,
    pub chart: Arc<Chart>,
    pub declared: Declared,
    pub settings: Settings,
    pub versions: Vec<String>,
    /// Each set of values in each placement. The first is the chart's defaults.
    pub cases: Vec<Case>,
    /// What loading passed over.
    pub notes: BTreeSet<String>,
    pub surroundings: Surroundings,
    /// The `group/version` and `group/version/Kind` that templates ask for.
    pub asked_apis: BTreeSet<String>,
    /// Grows as cases are rendered.
    pub definitions: Definitions,
    /// Trial copies of the chart share it.
    pub(super) store: Store,
    sources: OnceLock<Sources>,
    /// Renders the chart with its NOTES.txt as one more object.
    notes_renderer: OnceLock<Option<Renderer>>,
    pub(super) lines: super::place::LineIndex,
}

impl<'a> LoadedChart<'a> {
    pub fn open(context: &'a Context, target: &Target) -> Result<Self> {
        let (config, options) = (&context.config, &context.options);
        let repository = crate::base::paths::repository_of(&target.path).filter(|_| !options.allow_outside);
        let loader = Loader {
            boundary: Some(target.boundary.as_path()).filter(|_| !options.allow_outside),
            repository: repository.as_deref(),
            merges_documents: context.helm.major >= 4,
            download: &|dependencies| context.helm.download(dependencies),
        };
        let is_plain = !options.manifests.is_empty();
        let chart = if is_plain {
            Chart::of_manifests(&options.manifests)?
        } else {
            loader.load(&target.path, &target.shown)?
        };
        let mut settings = config.settings_of(&chart.name, &target.path_in(config));
        options.apply_to(&mut settings);
        if is_plain {
            settings = settings.for_plain_objects(options.namespaces.first());
        }
        let mut notes: BTreeSet<String> = chart.notes.iter().cloned().collect();
        let unbound = settings.admission.iter().filter(|policy| policy.lacks_parameters());
        notes.extend(unbound.map(|own| {
            format!("{}: the policy {} was not run, as `policies` lacks its parameters", own.file, own.name)
        }));
        let asked_apis = chart.asked_apis();
        let inputs = super::declared::Inputs {
            settings: &settings,
            ci_values: &ci_values(context, target, &chart, &mut notes)?,
            flags: &options.values,
            asked_kinds: asked_apis.iter().filter(|name| BuiltInKind::asked_for(name).is_some()).cloned().collect(),
            read_file: &|file| config::read_values_file(&config.resolve(file)?, context.helm.major),
        };
        Ok(Self {
            context,
            target: target.clone(),
            cases: super::declared::declared_cases(&inputs)?,
            declared: Declared {
                external: config::matcher(&settings.external),
                needs: settings.needs.clone(),
                policies: settings.admission.clone(),
            },
            versions: chart.versions(),
            surroundings: Surroundings::of(context, target, &settings)?,
            asked_apis,
            definitions: Definitions::default(),
            chart: Arc::new(chart),
            settings,
            store: if context.cache.is_on() || options.proposes_fixes {
                Store::new(&context.cache)
            } else {
                Store::default()
            },
            sources: OnceLock::new(),
            notes_renderer: OnceLock::new(),
            lines: Default::default(),
            notes,
        })
    }

    pub fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| Sources::of(self.chart.clone()))
    }

    /// The same settings and cases, for a chart whose templates differ.
    pub fn with_chart(&self, chart: Chart) -> Self {
        Self {
            context: self.context,
            target: self.target.clone(),
            chart: Arc::new(chart),
            declared: self.declared.clone(),
            settings: self.settings.clone(),
            versions: self.versions.clone(),
            cases: self.cases.clone(),
            notes: self.notes.clone(),
            surroundings: self.surroundings.clone(),
            asked_apis: self.asked_apis.clone(),
            definitions: Definitions::default(),
            store: self.store.clone(),
            sources: OnceLock::new(),
            notes_renderer: OnceLock::new(),
            lines: Default::default(),
        }
    }

    /// What NOTES.txt prints in each case.
    pub fn notes_of(&self, cases: &[Case]) -> Vec<String> {
        let start = || {
            let sources = Sources::of(Arc::new(notes::as_object(&self.chart)?));
            Renderer::new(&self.context.helm, &sources, &self.store, None, self.context.options.batch).ok()
        };
        let renders = self.notes_renderer.get_or_init(start).as_ref().and_then(|renderer| renderer.render(cases).ok());
        renders.iter().flatten().map(notes::text).collect()
    }

    /// Whether some template may read the value at this path.
    pub fn reads(&self, path: &[String]) -> bool {
        self.sources().analysis().reads(path)
    }

    /// None if the case did not render.
    pub fn release<'r>(&'r self, render: &'r Render) -> Option<RenderedCase<'r>> {
        let rendered = RenderedCase::of(render, &self.chart.defaults, &self.declared.external)?;
        let release = rendered.release.with_definitions(&self.definitions);
        Some(RenderedCase { release, versions: &self.versions, ..rendered })
    }

    /// Reduces renders to what a snapshot of this format holds.
    pub fn contracts(&self, format: u64) -> Contracts {
        let contracts = Contracts::new(self.versions.iter().map(String::as_str), &self.chart.defaults);
        if format == 1 {
            return contracts;
        }
        let tracked = self
            .settings
            .track
            .iter()
            .flat_map(|(objects, paths)| paths.all().iter().map(|path| Tracked::new(objects, path)));
        let files = self.chart.scopes().into_iter().flat_map(|scope| &scope.chart.files);
        let texts = files.filter(|(name, _)| name.starts_with("templates/") || *name == "values.yaml");
        let chart_texts = texts.map(|(_, text)| text.clone()).collect();
        contracts.with_detail(Detail { tracked: tracked.collect(), chart_texts })
    }

    /// Adds the findings to the outcome, with the config's severities, suppressions and baseline.
    pub fn conclude(&self, findings: Vec<Finding>, outcome: &mut Outcome) {
        let policy = Policy {
            levels: &self.settings.severity,
            suppressions: &self.settings.suppress,
            baseline: &self.context.config.baseline,
            rule_set: self.settings.rule_set,
            chart: &self.chart,
            is_whole_lint: self.context.options.keeps_matrix() && outcome.is_of_lint_rules(),
        };
        let verdicts = policy.apply(findings);
        outcome.findings.extend(verdicts.open);
        outcome.suppressed.extend(verdicts.suppressed);
        outcome.notes.extend(verdicts.notes);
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

//! Renders the cases that start from the same merged values, each unit once for each distinct input.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::base_render::BaseRender;
use super::dependencies::Dependencies;
use super::driver::{Driver, Job, Need, Output};
use super::input::Input;
use super::log::Record;
use super::overlay::Change;
use super::schema::Schemas;
use super::units::Unit;
use crate::base::memo::Memo;
use crate::base::value::{Value, digest};
use crate::kube::manifest::Objects;
use crate::render::origin::Trace;
use crate::render::{Failure, FailureKind, Placement};

/// Starting another helm pays only for about this many runs of a template.
const RUNS_PER_PROCESS: std::ops::Range<usize> = 100..2000;

#[derive(Debug, Clone)]
pub struct Answer {
    pub result: Result<Objects, Failure>,
    /// The watched branches that ran before helm would have stopped.
    pub reached: Vec<usize>,
    /// The merged values and each template's trace, from a batch that is made for origins.
    pub traced: Option<(Value, Vec<Arc<Trace>>)>,
    /// The result is that of a plain render. If not, only the branches count.
    pub is_exact: bool,
}

/// A unit, and the numbers of all that its output depends on.
type Key = (usize, Vec<u32>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Factor {
    Change(Change),
    Release((Placement, bool)),
    Capabilities(String, Vec<String>),
}

pub struct Session {
    pub base_render: BaseRender,
    /// Each with its number and the units that depend on it.
    factors: FxHashMap<Factor, (u32, Vec<usize>)>,
    /// By their numbers: the digest of each, and whether it brings a template as a value.
    digests: Vec<(String, bool)>,
    /// By unit, and by whether it gets such a value.
    dependencies: Memo<(usize, bool), Dependencies>,
    /// None where the driver gave no usable answer.
    outputs: FxHashMap<Key, Option<Vec<Output>>>,
}

impl Session {
    pub fn new(base_render: BaseRender) -> Self {
        Self {
            base_render,
            factors: FxHashMap::default(),
            digests: Vec::new(),
            dependencies: Memo::default(),
            outputs: FxHashMap::default(),
        }
    }

    /// None for an input that needs a plain render.
    pub fn answer(&mut self, inputs: &[Input], driver: &Driver, schemas: &Schemas) -> Vec<Option<Answer>> {
        if driver.need == Need::Later {
            self.run_ahead(inputs, driver);
            return vec![None; inputs.len()];
        }
        let mut answers = self.schema_refusals(inputs, schemas);
        let mut open = answers.iter().positions(Option::is_none).collect_vec();
        if driver.store.is_on() {
            let keys = open.iter().flat_map(|position| self.keys(&inputs[*position])).unique().collect_vec();
            let new = keys.into_par_iter().filter(|key| !self.outputs.contains_key(key));
            let stored: Vec<_> = new.filter_map(|key| Some((key.clone(), Some(self.stored(&key, driver)?)))).collect();
            self.outputs.extend(stored);
        }
        while !open.is_empty() {
            let (mut jobs, mut planned) = (Vec::new(), FxHashSet::default());
            open.retain(|position| {
                let keys = self.keys(&inputs[*position]);
                let missing = self.missing(&keys);
                if missing.is_empty() {
                    answers[*position] = self.assemble(&keys, &inputs[*position]);
                    return false;
                }
                let own = missing.into_iter().filter(|key| planned.insert((*key).clone())).cloned().collect_vec();
                jobs.extend((!own.is_empty()).then_some((&inputs[*position], own)));
                true
            });
            self.run_all(jobs, driver);
        }
        answers
    }

    fn run_ahead(&mut self, inputs: &[Input], driver: &Driver) {
        let (mut jobs, mut seen) = (Vec::new(), FxHashSet::default());
        for input in inputs {
            let mut keys = self.keys(input);
            keys.retain(|key| {
                let is_stored = |(code, inputs, _): (String, String, _)| driver.store.has(&code, &inputs);
                !self.outputs.contains_key(key) && seen.insert(key.clone()) && !is_stored(self.address(key, driver))
            });
            jobs.extend((!keys.is_empty()).then_some((input, keys)));
        }
        self.run_all(jobs, driver);
    }

    fn run_all(&mut self, jobs: Vec<(&Input, Vec<Key>)>, driver: &Driver) {
        let by_version = jobs.into_iter().into_group_map_by(|(input, _)| &input.context.kube_version);
        let processes = by_version.into_values().flat_map(|jobs| split(jobs, &self.base_render.units)).collect_vec();
        let done: Vec<_> = processes.into_par_iter().with_max_len(1).map(|jobs| self.run(jobs, driver)).collect();
        self.outputs.extend(done.into_iter().flatten());
    }

    fn schema_refusals(&self, inputs: &[Input], schemas: &Schemas) -> Vec<Option<Answer>> {
        if schemas.is_empty() {
            return vec![None; inputs.len()];
        }
        let refusal = |values: &mut Value, input: &Input| {
            input.changes.iter().for_each(|change| change.apply(values));
            let refusal = schemas.refusal(values, &self.base_render.enabled);
            for change in &input.changes {
                match self.base_render.overlay().restore(&change.path) {
                    Some(undo) => undo.apply(values),
                    None => *values = self.base_render.values.clone(),
                }
            }
            refusal.map(|failure| Answer { result: Err(failure), reached: Vec::new(), traced: None, is_exact: true })
        };
        inputs.par_iter().with_min_len(50).map_init(|| self.base_render.values.clone(), refusal).collect()
    }

    fn keys(&mut self, input: &Input) -> Vec<Key> {
        let units = &self.base_render.units;
        let mut keys = (0..units.len()).map(|unit| (unit, Vec::new())).collect_vec();
        let context = [
            Factor::Release(input.context.release.clone()),
            Factor::Capabilities(input.context.kube_version.clone(), input.context.api_versions.clone()),
        ];
        let factors = context.into_iter().chain(input.changes.iter().cloned().map(Factor::Change));
        let mut numbers = Vec::new();
        for factor in factors {
            let next = self.factors.len() as u32;
            let (number, dependents) = self.factors.entry(factor).or_insert_with_key(|factor| {
                let depends = |unit: &Unit| match factor {
                    Factor::Change(change) => unit.depends_on(change),
                    Factor::Release(_) => unit.footprint.reads_release,
                    Factor::Capabilities(..) => unit.footprint.reads_capabilities,
                };
                let brings_template = matches!(factor, Factor::Change(change) if change.template().is_some());
                self.digests.push((digest([format!("{factor:?}")]), brings_template));
                (next, units.iter().positions(depends).collect())
            });
            dependents.iter().for_each(|unit| keys[*unit].1.push(*number));
            numbers.push(*number);
        }
        // A value that is a template can read anything.
        for change in input.changes.iter().filter(|change| change.template().is_some()) {
            for unit in units.iter().positions(|unit| unit.footprint.runs_values && unit.depends_on(change)) {
                keys[unit].1 = numbers.clone();
            }
        }
        keys
    }

    /// Units after one that is known to stop helm are not needed.
    fn missing<'k>(&self, keys: &'k [Key]) -> Vec<&'k Key> {
        let (mut missing, mut stop) = (Vec::new(), usize::MAX);
        for key in keys {
            match self.outputs.get(key) {
                _ if self.base_render.units[key.0].files[0] > stop => break,
                None => missing.push(key),
                Some(None) => return Vec::new(),
                Some(Some(outputs)) => {
                    stop = outputs
                        .iter()
                        .filter(|output| output.stops_helm())
                        .fold(stop, |stop, output| stop.min(output.file))
                }
            }
        }
        missing
    }

    fn assemble(&self, keys: &[Key], input: &Input) -> Option<Answer> {
        let units: Vec<&Vec<Output>> =
            keys.iter().filter_map(|key| self.outputs.get(key)).map(Option::as_ref).collect::<Option<_>>()?;
        let outputs = units.into_iter().flatten().sorted_by_key(|output| output.file);
        let outputs = outputs.take_while_inclusive(|output| !output.stops_helm()).collect_vec();
        let reached = outputs.iter().flat_map(|output| &output.reached).copied().collect();
        // Helm runs every template before it parses any output, and parses in the order of their names.
        let failures = outputs.iter().filter_map(|output| output.result.as_ref().err());
        let result = match failures.min_by_key(|failure| (failure.kind == FailureKind::InvalidYaml, &failure.template))
        {
            Some(failure) => Err(failure.clone()),
            None => Ok(outputs.iter().flat_map(|output| output.result.iter().flatten()).cloned().collect()),
        };
        // The driver adds API versions only where a template file asks `Has`.
        let lists_apis = || {
            self.base_render.units.iter().any(|unit| unit.footprint.lists_apis)
                || input.changes.iter().filter_map(Change::template).any(|text| text.contains("APIVersions"))
        };
        let traces = outputs.iter().filter_map(|output| output.trace.clone()).collect_vec();
        let traced = (!traces.is_empty()).then(|| {
            let mut values = self.base_render.values.clone();
            input.changes.iter().for_each(|change| change.apply(&mut values));
            (values, traces)
        });
        Some(Answer { result, reached, traced, is_exact: input.context.api_versions.is_empty() || !lists_apis() })
    }

    fn run(&self, jobs: Vec<(&Input, Vec<Key>)>, driver: &Driver) -> Vec<(Key, Option<Vec<Output>>)> {
        let planned =
            jobs.iter().map(|(input, keys)| Job { input, units: keys.iter().map(|key| key.0).collect() }).collect_vec();
        let records = driver.run(&self.base_render, &planned);
        let runs = jobs.into_iter().zip(records).flat_map(|((_, keys), records)| keys.into_iter().zip(records));
        let finish = |(key, records): (Key, Option<Vec<Record>>)| {
            if let Some(records) = records.as_ref().filter(|_| driver.store.is_on()) {
                let (code, inputs, watched) = self.address(&key, driver);
                driver.store.put(&code, &inputs, &(watched, records));
            }
            let outputs = records.map(|records| self.outputs_of(&key, records, driver));
            (key, outputs)
        };
        runs.map(finish).collect()
    }

    fn stored(&self, key: &Key, driver: &Driver) -> Option<Vec<Output>> {
        let (code, inputs, watched) = self.address(key, driver);
        let (logged, records): (Vec<usize>, Vec<Record>) = driver.store.get(&code, &inputs)?;
        let has_branches =
            driver.need != Need::Branches || watched.iter().all(|branch| logged.binary_search(branch).is_ok());
        has_branches.then(|| self.outputs_of(key, records, driver))
    }

    /// Where the store has this run, and the positions of the watched branches among those that it may reach.
    fn address(&self, (unit, factors): &Key, driver: &Driver) -> (String, String, Vec<usize>) {
        let (own, factors) =
            (&self.base_render.units[*unit], factors.iter().map(|number| &self.digests[*number as usize]));
        let reads_anything = own.footprint.runs_values && factors.clone().any(|(_, brings_template)| *brings_template);
        let make = || Dependencies::of(own, reads_anything, &self.base_render, driver);
        let Dependencies { code, values, branches } = &*self.dependencies.get((*unit, reads_anything), make);
        let inputs = digest([values].into_iter().chain(factors.map(|(digest, _)| digest)));
        (code.clone(), inputs, branches.iter().positions(|branch| driver.watched[*branch]).collect())
    }

    fn outputs_of(&self, key: &Key, records: Vec<Record>, driver: &Driver) -> Vec<Output> {
        let files = &self.base_render.units[key.0].files;
        files.iter().zip(records).map(|(file, record)| driver.output(*file, record)).collect()
    }
}

/// Deals the jobs out to as many processes as pay.
fn split<T>(jobs: Vec<(T, Vec<Key>)>, units: &[Unit]) -> Vec<Vec<(T, Vec<Key>)>> {
    let runs_of = |keys: &[Key]| -> usize { keys.iter().map(|key| units[key.0].files.len()).sum() };
    let runs: usize = jobs.iter().map(|(_, keys)| runs_of(keys)).sum();
    let wanted =
        (runs / RUNS_PER_PROCESS.start).min(rayon::current_num_threads()).max(runs.div_ceil(RUNS_PER_PROCESS.end));
    let mut parts = (0..wanted).map(|_| (0, Vec::new())).collect_vec();
    for job in jobs {
        if let Some((size, part)) = parts.iter_mut().min_by_key(|(size, _)| *size) {
            *size += runs_of(&job.1);
            part.push(job);
        }
    }
    parts.into_iter().map(|(_, part)| part).filter(|part| !part.is_empty()).collect()
}

//! Renders many cases in one helm process, and sees which branches they reach.
//!
//! Helm merges the values once. A driver template then changes them in place for each case, and includes only
//! the templates that read what changed. It runs under `helm lint`, where `fail` and `required` log and go on,
//! and where the log holds all that was rendered before a crash.

mod base_render;
mod copy;
mod dependencies;
mod driver;
mod input;
mod log;
mod overlay;
mod plan;
mod schema;
mod session;
mod store;
mod units;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Helm;
use super::documents::{self, Documents};
use super::origin::instrument;
use super::stabilise::Pins;
use crate::base::error::Result;
use crate::base::{log::line, version};
use crate::chart::Scope;
use crate::chart::analysis::Sources;
use crate::render::{Case, Override, ValuesSource};
use base_render::Printer;
use driver::Driver;
pub use driver::Need;
use input::Input;
use schema::Schemas;
pub use session::Answer;
use session::Session;
pub use store::Store;

/// What tells one session from another: values, switches of subcharts, and Kubernetes version.
type SessionKey = (Arc<[ValuesSource]>, Vec<Override>, String);

pub struct Batch {
    helm: Helm,
    sources: Sources,
    schemas: Schemas,
    store: Store,
    pins: Pins,
    /// The answers can stand for plain renders. If not, only their branches count.
    is_exact: bool,
    printer: Printer,
    driven: PathBuf,
    watched: Vec<bool>,
    logs_origins: bool,
    is_written: bool,
    /// None where helm gave no values.
    sessions: FxHashMap<SessionKey, Option<Session>>,
}

impl Batch {
    /// None if the driver cannot run at all. It keeps its copies in `folder`.
    pub fn new(helm: &Helm, sources: &Sources, store: &Store, pins: Pins, folder: &Path) -> Result<Option<Self>> {
        let Sources { chart, library, .. } = sources;
        if !library.parses() || helm.too_old_to_batch().is_some() {
            return Ok(None);
        }
        let schemas = Schemas::of(&chart.scopes());
        let obstacle =
            copy::obstacle(sources).or(schemas.is_none().then(|| "only helm can read the schema".to_owned()));
        if let Some(obstacle) = obstacle.as_ref().filter(|_| helm.verbose) {
            line(&format!("{}: rendering case by case, as {obstacle}", chart.shown));
        }
        Ok(Some(Self {
            helm: helm.clone(),
            sources: sources.clone(),
            schemas: schemas.unwrap_or_default(),
            store: store.clone(),
            pins,
            is_exact: obstacle.is_none(),
            printer: Printer::write(helm, store, chart, folder.join("printer"))?,
            driven: folder.join("driven"),
            watched: vec![true; library.branch_count],
            logs_origins: false,
            is_written: false,
            sessions: FxHashMap::default(),
        }))
    }

    /// Its answers will hold traces. Only cases that have been rendered are traced, so no schema is checked.
    pub fn for_origins(self) -> Self {
        Self { logs_origins: true, schemas: Schemas::default(), ..self }
    }

    /// Logging a branch costs time, so it ends when one has been seen.
    pub fn stop_watching(&mut self, branches: impl IntoIterator<Item = usize>) {
        for branch in branches {
            self.is_written &= !std::mem::replace(&mut self.watched[branch], false);
        }
    }

    fn is_exact(&self, case: &Case) -> bool {
        // The base render has passed with the case's own version.
        let version = case.effective_kube_version();
        // `helm lint` does not check what Chart.yaml demands.
        let constraint = &self.sources.chart.kube_version;
        let is_allowed = || constraint.is_empty() || version::satisfies(version, constraint) == Some(true);
        self.is_exact && case.lookup.is_empty() && (version == case.kube_version || is_allowed())
    }

    /// None for a case that needs a plain render.
    pub fn answer(&mut self, cases: &[Case], need: Need, documents: &Documents) -> Result<Vec<Option<Answer>>> {
        if !std::mem::replace(&mut self.is_written, true) {
            let Sources { chart, library, .. } = &self.sources;
            let logging = |index: usize| match self.logs_origins {
                true => instrument::edits(&library.files[index], index),
                false => copy::branch_logging(&library.files[index], index, &self.watched),
            };
            copy::write_driven(chart, library, &self.pins, &logging, &self.driven)?;
        }
        let mut answers = vec![None; cases.len()];
        let unmerged = self.answer_from(cases, (0..cases.len()).collect(), false, &mut answers, (documents, need));
        // What we cannot merge of the user's values, helm merges into a base render of their own.
        let with_values = unmerged.into_iter().filter(|position| !cases[*position].values.is_empty());
        self.answer_from(cases, with_values.collect(), true, &mut answers, (documents, need));
        Ok(answers)
    }

    /// Gives the positions of the cases whose values it could not merge.
    fn answer_from(
        &mut self,
        cases: &[Case],
        positions: Vec<usize>,
        keeps_values: bool,
        answers: &mut [Option<Answer>],
        (documents, need): (&Documents, Need),
    ) -> Vec<usize> {
        let scopes = self.sources.chart.scopes();
        let key = |position: &usize| -> SessionKey {
            let start = base_render::start_of(&cases[*position], &scopes, keeps_values);
            (start.values, start.overrides, start.kube_version)
        };
        let groups = positions.into_iter().into_group_map_by(key);
        let groups =
            groups.into_iter().map(|(key, positions)| (self.sessions.remove(&key), key, positions)).collect_vec();
        let driver = Driver {
            helm: &self.helm,
            chart: &self.driven,
            sources: &self.sources,
            documents,
            store: &self.store,
            pins: &self.pins,
            logs_origins: self.logs_origins,
            watched: &self.watched,
            need,
        };
        let run = |(session, key, positions): (Option<Option<Session>>, SessionKey, Vec<usize>)| {
            let mut session = session.unwrap_or_else(|| self.open(&cases[positions[0]], &scopes, keeps_values));
            let Some(open) = &mut session else { return ((key, session), Vec::new(), Vec::new()) };
            let inputs = positions.iter().map(|position| {
                Input::of(&cases[*position], &open.base_render.overlay(), keeps_values)
                    .map(|input| (*position, input))
                    .ok_or(*position)
            });
            let (merged, unmerged): (Vec<_>, Vec<_>) = inputs.partition_result();
            let (positions, inputs): (Vec<_>, Vec<_>) = merged.into_iter().unzip();
            let answered = positions.into_iter().zip(open.answer(&inputs, &driver, &self.schemas)).collect_vec();
            ((key, session), answered, unmerged)
        };
        let done: Vec<_> = groups.into_par_iter().with_max_len(1).map(run).collect();
        let mut all_unmerged = Vec::new();
        for ((key, session), answered, unmerged) in done {
            self.sessions.insert(key, session);
            all_unmerged.extend(unmerged);
            for (position, mut answer) in answered {
                if let Some(answer) = &mut answer {
                    answer.result.iter_mut().for_each(documents::sort);
                    answer.is_exact &= self.is_exact(&cases[position]);
                }
                answers[position] = answer;
            }
        }
        all_unmerged.sort();
        all_unmerged
    }

    fn open(&self, case: &Case, scopes: &[Scope], keeps_values: bool) -> Option<Session> {
        let start = base_render::start_of(case, scopes, keeps_values);
        base_render::probe(&self.printer, &start, scopes, &self.sources).map(Session::new)
    }
}

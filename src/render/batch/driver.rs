//! Runs units of templates in `helm lint`, and starts it again after each crash.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::base_render::BaseRender;
use super::input::Input;
use super::log::{self, Record};
use super::plan::Plan;
use super::store::Store;
use crate::chart::analysis::Sources;
use crate::kube::manifest::Objects;
use crate::render::documents::Documents;
use crate::render::origin::Trace;
use crate::render::stabilise::Edit;
use crate::render::{Failure, FailureKind, Helm, failure};

pub struct Driver<'a> {
    pub helm: &'a Helm,
    /// The copy that `write_driven` made.
    pub chart: &'a Path,
    pub sources: &'a Sources,
    pub documents: &'a Documents,
    pub store: &'a Store,
    pub pins: &'a [Vec<Edit>],
    pub logs_origins: bool,
    /// The branches that the copy logs.
    pub watched: &'a [bool],
    pub need: Need,
}

/// What the caller wants of each case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// No answer yet. What the store lacks is run now, so that later calls need not start helm.
    Later,
    /// The answer may lack branches that the case reached.
    Objects,
    Branches,
}

pub struct Job<'a> {
    pub input: &'a Input,
    pub units: Vec<usize>,
}

/// What one template gave.
pub struct Output {
    pub file: usize,
    pub reached: Vec<usize>,
    pub trace: Option<Arc<Trace>>,
    pub result: Result<Objects, Failure>,
}

impl Output {
    pub fn stops_helm(&self) -> bool {
        self.result.as_ref().is_err_and(|failure| failure.kind != FailureKind::InvalidYaml)
    }
}

/// The records of a job's units: None for one without a usable answer. It ends early after a crash.
type JobRecords = Vec<Option<Vec<Record>>>;

impl Driver<'_> {
    /// The jobs have the same Kubernetes version.
    pub fn run(&self, base_render: &BaseRender, jobs: &[Job]) -> Vec<JobRecords> {
        let mut done = Vec::new();
        while done.len() < jobs.len() {
            let rest = &jobs[done.len()..];
            let unanswered = || rest.iter().map(|job| job.units.iter().map(|_| None).collect()).collect();
            done.extend(self.run_until_crash(base_render, rest).unwrap_or_else(unanswered));
        }
        done
    }

    fn run_until_crash(&self, base_render: &BaseRender, jobs: &[Job]) -> Option<Vec<JobRecords>> {
        let folder = crate::base::process::temp_dir().ok()?;
        let plan = folder.path().join("plan.json");
        std::fs::write(&plan, self.plan(base_render, jobs)).ok()?;
        let plan = plan.to_str()?.replace('\\', "\\\\").replace(',', "\\,");
        let flags = [
            "lint".to_owned(),
            format!("--kube-version={}", jobs.first()?.input.context.kube_version),
            format!("--set-file=chartgatePlan={plan}"),
        ];
        let words = flags.into_iter().chain(base_render.switches.iter().cloned()).map(OsString::from);
        let output = self.helm.run(words.chain([self.chart.into()]).collect()).ok()?;

        let log = log::read(&String::from_utf8_lossy(&output.stderr));
        let crash = log::crash(&String::from_utf8_lossy(&output.stdout));
        let (mut finished, mut unfinished) = (log.finished.into_iter(), Some(log.unfinished));
        let mut done: Vec<JobRecords> = Vec::new();
        for job in jobs {
            done.push(Vec::new());
            for unit in &job.units {
                let mut records = Vec::new();
                for _ in &base_render.units[*unit].files {
                    match finished.next() {
                        Some(record) => records.push(record),
                        None => {
                            let Some(record) = unfinished.take() else { break };
                            records.push(Record { crash: Some(crash.clone()?), ..record });
                        }
                    }
                }
                done.last_mut()?.push(Some(records));
                if unfinished.is_none() {
                    return Some(done);
                }
            }
        }
        (log.is_intact && finished.next().is_none()).then_some(done)
    }

    fn plan(&self, base_render: &BaseRender, jobs: &[Job]) -> String {
        let mut plan = Plan::default();
        for Job { input, units } in jobs {
            let mut is_applied = false;
            for (position, unit) in units.iter().map(|unit| &base_render.units[*unit]).enumerate() {
                plan.enter(&input.context);
                if !std::mem::replace(&mut is_applied, true) {
                    input.changes.iter().for_each(|change| plan.change(change));
                }
                for file in unit.files.iter().map(|file| &self.sources.library.files[*file]) {
                    plan.run(file, base_render.scopes.iter().position(|scope| scope.index == file.scope).unwrap_or(0));
                }
                if unit.footprint.changes_context {
                    plan.restore_contexts();
                }
                if position + 1 == units.len() || !unit.footprint.writes.is_empty() {
                    let changed = input
                        .changes
                        .iter()
                        .map(|change| &change.path[..])
                        .chain(unit.footprint.writes.iter().map(|path| &path[..]));
                    match changed.map(|path| base_render.overlay().restore(path)).collect::<Option<Vec<_>>>() {
                        Some(undo) => undo
                            .iter()
                            .unique()
                            .sorted_by_key(|undo| undo.path.len())
                            .for_each(|undo| plan.change(undo)),
                        None => plan.reload_values(),
                    }
                    is_applied = false;
                }
            }
        }
        plan.into_json(base_render, &self.sources.library)
    }

    pub fn output(&self, file: usize, record: Record) -> Output {
        let files = &self.sources.library.files;
        let source = &files[file];
        let failed = |kind, message: &str| failure::new(kind, message, Some(&source.name), None);
        let result = match (&record.refusal, record.crash) {
            (Some(message), _) => Err(failed(FailureKind::Refused, message)),
            (None, Some(crash)) => Err(crash),
            (None, None) if source.is_notes() || self.logs_origins => Ok(Vec::new()),
            (None, None) => self
                .documents
                .parse_all(&source.name, record.printed.as_deref().unwrap_or(""))
                .map_err(|cause| failed(FailureKind::InvalidYaml, &cause.message)),
        };
        let trace = (!record.events.is_empty()).then(|| Arc::new(Trace::new(file, record.events)));
        let reached = record.reached.iter().filter_map(|(file, number)| Some(files.get(*file)?.first_branch + number));
        Output {
            file,
            trace,
            reached: reached.filter(|branch| self.watched.get(*branch) == Some(&true)).collect(),
            result,
        }
    }
}

//! Asks helm for the origins of cases, and keeps them.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::batch::{Answer, Batch, Need, Store};
use super::documents::Documents;
use super::origin::Origins;
use super::{Case, Helm, ValuesSource, stabilise, supplied};
use crate::base::error::Result;
use crate::chart::analysis::Sources;

pub struct Tracer {
    sources: Sources,
    batch: Option<Batch>,
    documents: Documents,
    known: FxHashMap<Case, Option<Arc<Origins>>>,
    _copies: TempDir,
}

impl Tracer {
    pub fn new(helm: &Helm, sources: &Sources, store: &Store) -> Result<Self> {
        let copies = crate::base::process::temp_dir()?;
        let batch =
            Batch::new(helm, sources, store, stabilise::pins(&sources.library), copies.path())?.map(Batch::for_origins);
        Ok(Self {
            sources: sources.clone(),
            batch,
            documents: Documents::default(),
            known: FxHashMap::default(),
            _copies: copies,
        })
    }

    /// None where helm gave no trace. One call for many cases costs little more than one for a single case.
    pub fn origins(&mut self, cases: &[&Case]) -> Result<Vec<Option<Arc<Origins>>>> {
        let new = cases.iter().filter(|case| !self.known.contains_key(case)).map(|case| (*case).clone()).unique();
        let new = new.collect_vec();
        let mut answers = self.ask(&new)?;
        // A null among the overrides is for helm to merge, so those go in as values of the case.
        let unmerged = answers.iter().positions(Option::is_none).filter(|position| new[*position].is_derived());
        let unmerged = unmerged.collect_vec();
        let as_values = |case: &Case| Case {
            values: [ValuesSource::Inline(supplied(case))].into(),
            overrides: case.overrides.iter().filter(|setting| setting.path().is_none()).cloned().collect(),
            ..case.clone()
        };
        let again = self.ask(&unmerged.iter().map(|position| as_values(&new[*position])).collect_vec())?;
        unmerged.into_iter().zip(again).for_each(|(position, answer)| answers[position] = answer);
        for (case, answer) in new.into_iter().zip(answers) {
            let traced = answer.and_then(|answer| answer.traced);
            self.known
                .insert(case, traced.map(|(values, traces)| Arc::new(Origins::new(&self.sources, values, traces))));
        }
        Ok(cases.iter().map(|case| self.known[*case].clone()).collect())
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.known.keys()
    }

    fn ask(&mut self, cases: &[Case]) -> Result<Vec<Option<Answer>>> {
        match self.batch.as_mut().filter(|_| !cases.is_empty()) {
            Some(batch) => batch.answer(cases, Need::Objects, &self.documents),
            None => Ok(vec![None; cases.len()]),
        }
    }
}

//! Which of a batch's answers are held against plain renders, and how.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;

use super::plain::{PlainRenders, Rendered};
use crate::base::value::digest;
use crate::kube::manifest::Objects;
use crate::render::Case;

/// One derived case in this many is checked, and one at least from `FEWEST` up.
const ONE_IN: usize = 300;
const FEWEST: usize = 25;

/// The answers that have yet to be held against plain renders.
pub struct SpotChecks {
    plain: Arc<PlainRenders>,
    chart: PathBuf,
    open: Mutex<Vec<(Case, Rendered)>>,
}

impl SpotChecks {
    pub fn new(plain: &Arc<PlainRenders>, chart: &Path) -> Self {
        Self { plain: plain.clone(), chart: chart.to_owned(), open: Mutex::default() }
    }

    fn open(&self) -> MutexGuard<'_, Vec<(Case, Rendered)>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a sample and starts its plain renders. They leave one thread of the pool to the next batch.
    pub fn start(&self, cases: &[Case], batched: &[Option<Rendered>]) {
        let chosen =
            sample(cases, batched).into_iter().filter_map(|at| Some((cases[at].clone(), batched[at].clone()?)));
        let (chosen, threads) = (chosen.collect_vec(), (rayon::current_num_threads() - 1).max(1));
        for part in chosen.chunks(chosen.len().div_ceil(threads).max(1)) {
            let (plain, chart, part) = (Arc::downgrade(&self.plain), self.chart.clone(), part.to_vec());
            rayon::spawn(move || {
                part.iter().for_each(|(case, _)| drop(plain.upgrade().map(|own| own.of(&chart, case))))
            });
        }
        self.open().extend(chosen);
    }

    /// Waits for all that were started, and gives the first difference.
    pub fn finish(&self) -> Option<String> {
        let open = std::mem::take(&mut *self.open());
        // From the end, since the first ones may be under way.
        open.iter()
            .rev()
            .collect_vec()
            .par_iter()
            .with_max_len(1)
            .for_each(|(case, _)| drop(self.plain.of(&self.chart, case)));
        open.iter().find_map(|(case, batched)| {
            difference(batched, &self.plain.of(&self.chart, case), || self.plain.again(&self.chart, case))
        })
    }
}

/// The first case of each set of declared values, so that helm itself reads every file, and a few derived ones.
fn sample(cases: &[Case], batched: &[Option<Rendered>]) -> Vec<usize> {
    let answered = (0..cases.len()).filter(|position| batched[*position].is_some());
    let (derived, declared): (Vec<usize>, Vec<usize>) = answered.partition(|position| cases[*position].is_derived());
    let count = if derived.len() < FEWEST { 0 } else { derived.len().div_ceil(ONE_IN) };
    let shuffled =
        derived.into_iter().filter(|_| count > 0).sorted_by_cached_key(|position| digest([&cases[*position].name]));
    declared.into_iter().unique_by(|position| &cases[*position].values).chain(shuffled.take(count)).collect()
}

/// It names no value, as one may be a secret. `again` repeats the plain render, since a value that is run as a
/// template can draw random text that no copy pins.
fn difference(batched: &Rendered, plain: &Rendered, again: impl FnOnce() -> Rendered) -> Option<String> {
    match (batched, plain) {
        (Ok(batched), Ok(plain)) => {
            // Equal documents are parsed once, so they are the same objects.
            let is_same = |others: &Objects, position: usize| {
                plain.get(position).zip(others.get(position)).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
            };
            let again = LazyCell::new(|| again().unwrap_or_default());
            let is_random = |position: usize| again.len() == plain.len() && !is_same(&again, position);
            let position = (0..batched.len().max(plain.len())).find(|position| {
                !is_same(batched, *position) && (batched.len() != plain.len() || !is_random(*position))
            })?;
            Some(format!("{} renders differently", batched.get(position).or(plain.get(position))?.template))
        }
        (Err(batched), Err(plain)) if batched.kind == plain.kind => None,
        _ => Some("a case fails in only one of a batch and a plain render, or differently".to_owned()),
    }
}

//! Which of a batch's answers are held against plain renders, and how.

use std::cell::LazyCell;
use std::sync::Arc;

use itertools::Itertools;

use crate::base::value::digest;
use crate::kube::manifest::Objects;
use crate::render::{Case, Failure};

/// One derived case in this many is checked, and one at least from `FEWEST` up.
const ONE_IN: usize = 300;
const FEWEST: usize = 25;

/// The first case of each set of declared values, so that helm itself reads every file, and a few derived ones.
pub fn sample(cases: &[Case], batched: &[Option<Result<Objects, Failure>>]) -> Vec<usize> {
    let answered = (0..cases.len()).filter(|position| batched[*position].is_some());
    let (derived, declared): (Vec<usize>, Vec<usize>) = answered.partition(|position| cases[*position].is_derived());
    let count = if derived.len() < FEWEST { 0 } else { derived.len().div_ceil(ONE_IN) };
    let shuffled =
        derived.into_iter().filter(|_| count > 0).sorted_by_cached_key(|position| digest([&cases[*position].name]));
    declared.into_iter().unique_by(|position| &cases[*position].values).chain(shuffled.take(count)).collect()
}

/// It names no value, as one may be a secret. `again` repeats the plain render, since a value that is run as a
/// template can draw random text that no copy pins.
pub fn difference(
    batched: &Result<Objects, Failure>,
    plain: &Result<Objects, Failure>,
    again: impl FnOnce() -> Result<Objects, Failure>,
) -> Option<String> {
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

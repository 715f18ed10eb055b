//! Which of a batch's answers are held against plain renders, and how.

use std::sync::Arc;

use itertools::Itertools;

use crate::manifest::Objects;
use crate::model::{Case, Failure, digest};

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

/// It names no value, as one may be a secret.
pub fn difference(batched: &Result<Objects, Failure>, plain: &Result<Objects, Failure>) -> Option<String> {
    match (batched, plain) {
        (Ok(batched), Ok(plain)) => {
            // Equal documents are parsed once, so they are the same objects.
            let mut pairs = batched.iter().zip_longest(plain);
            let differing = pairs.find(|pair| !pair.as_ref().both().is_some_and(|(a, b)| Arc::ptr_eq(a, b)))?;
            Some(format!("{} renders differently", differing.into_left().template))
        }
        (Err(batched), Err(plain)) if batched.kind == plain.kind => None,
        _ => Some("a case fails in only one of a batch and a plain render, or differently".to_owned()),
    }
}

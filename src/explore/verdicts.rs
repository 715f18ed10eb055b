//! Remembers whether conditions hold before any override. A draft changes few values, so most of that stays true.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::draft::Draft;
use crate::chart::analysis::{Condition, ITEM};

#[derive(Clone, Copy)]
pub struct Verdict {
    /// None if we cannot tell.
    pub truth: Option<bool>,
    /// How many conditions it takes to tell.
    pub cost: usize,
}

/// A set of top-level keys, as bits that several keys may share. The first bit stands for all that is not a value.
#[derive(Clone, Copy, Default)]
pub struct Sections(u128);

impl Sections {
    const BUILT_INS: u128 = 1;

    fn bit(path: &[String]) -> u128 {
        path.first().filter(|key| *key != ITEM).map_or(u128::MAX, |key| 2 << (FxBuildHasher.hash_one(key) % 127))
    }

    pub fn of_draft(draft: &Draft) -> Self {
        let others = if draft.others.is_empty() { 0 } else { Self::BUILT_INS };
        Self(draft.values.keys().fold(others, |bits, path| bits | Self::bit(path)))
    }

    fn of_condition(condition: &Condition, place_of: impl Fn(&[String]) -> &[String]) -> Self {
        let mut bits = 0;
        condition.for_each_leaf(true, &mut |leaf, _| match leaf {
            Condition::Value(path, _) => bits |= Self::bit(place_of(path)),
            Condition::Is(_) | Condition::Unknown => {}
            _ => bits |= Self::BUILT_INS,
        });
        Self(bits)
    }
}

struct Known {
    /// Held, so that no other condition gets its address.
    _condition: Condition,
    reads: Sections,
    verdict: Option<Verdict>,
}

/// By the address of the parts that copies of a condition share.
#[derive(Default)]
pub struct Verdicts(RefCell<FxHashMap<usize, Known>>);

impl Verdicts {
    /// None for a plain condition, and for one that reads a changed section. `place_of` says where a value is set.
    pub fn unless_changed(
        &self,
        condition: &Condition,
        changed: Sections,
        place_of: impl Fn(&[String]) -> &[String],
        work_out: impl FnOnce() -> Verdict,
    ) -> Option<Verdict> {
        let address = match condition {
            Condition::All(parts, _) => parts.as_ptr() as usize,
            Condition::Not(inner) => Arc::as_ptr(inner) as usize,
            _ => return None,
        };
        let new = || Known {
            _condition: condition.clone(),
            reads: Sections::of_condition(condition, place_of),
            verdict: None,
        };
        let known = match self.0.borrow_mut().entry(address).or_insert_with(new) {
            Known { reads, .. } if reads.0 & changed.0 != 0 => return None,
            known => known.verdict,
        };
        known.or_else(|| {
            let verdict = work_out();
            self.0.borrow_mut().get_mut(&address).map(|known| *known.verdict.insert(verdict))
        })
    }
}

//! The contracts of all the cases of a chart, with each fact stored once.
//!
//! A snapshot is a base case and variants of it. A variant holds only what its case has that the base and the smaller
//! variants which apply to it do not already give, so two switches that ignore each other need no variant together.

mod build;
mod heading;
mod placeholders;
mod read;
mod replay;
mod scalar;
pub mod store;
mod write;

use crate::contract::{Fact, Id};
use crate::render::{Override, Placement};
pub use build::Recorded;
pub use read::{Unreadable, is_snapshot};

/// Raise it when an older chartgate would misread what this one writes.
const FORMAT: u64 = 1;
/// The value of `kind`, which marks a file as ours.
const KIND: &str = "chartgate snapshot";
const BASE_NAME: &str = "base";

/// A position in `Snapshot::variants`. Where several apply to a case, the later one wins.
type VariantId = usize;
/// Applies to every case.
const BASE: VariantId = 0;

#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub origin: Origin,
    variants: Vec<Variant>,
    objects: Vec<Slot>,
    access: Vec<Slot>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origin {
    pub chart: String,
    /// The chart's path from the project's root, if it lies below it.
    pub path: Option<String>,
    pub helm_major: u32,
}

/// What it takes to render a case again.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The name of the declared case that it is, or was derived from.
    pub values: String,
    pub overrides: Vec<Override>,
    pub placement: Placement,
}

/// It applies to each case that has its overrides, and its values and placement unless those are the base's.
#[derive(Debug, Clone, PartialEq)]
struct Variant {
    name: String,
    cell: Cell,
    /// The values files of a declared case, for the reader.
    files: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Condition {
    when: Vec<VariantId>,
    except: Vec<VariantId>,
}

/// One entry through all the cases, under whatever names it has in them. Its texts have placeholders.
#[derive(Debug, Clone, PartialEq)]
struct Slot {
    id: Id,
    presence: Condition,
    lines: Vec<Line>,
    containers: Vec<Slot>,
}

/// Where it holds, it replaces any fact with the same key.
#[derive(Debug, Clone, PartialEq)]
struct Line {
    fact: Fact,
    condition: Condition,
}

impl Condition {
    fn when(variant: VariantId) -> Self {
        Self { when: vec![variant], except: Vec::new() }
    }

    /// The last of these variants that it names, and whether it holds there.
    fn verdict(&self, applying: &[VariantId]) -> Option<(VariantId, bool)> {
        applying.iter().rev().find_map(|variant| {
            let holds = self.when.binary_search(variant).is_ok();
            (holds || self.except.binary_search(variant).is_ok()).then_some((*variant, holds))
        })
    }

    fn holds(&self, applying: &[VariantId]) -> bool {
        self.verdict(applying).is_some_and(|(_, holds)| holds)
    }
}

impl Cell {
    /// The name of its case.
    pub fn case_name(&self) -> String {
        let labels: Vec<String> = self.overrides.iter().map(Override::label).collect();
        if labels.is_empty() { self.values.clone() } else { labels.join(" + ") }
    }

    /// A variant comes after all those that apply to it.
    fn order(&self, base: &Cell) -> impl Ord + use<> {
        let (own_values, own_placement) = (self.values != base.values, self.placement != base.placement);
        let overrides: Vec<String> = self.overrides.iter().map(Override::to_string).collect();
        (
            self != base,
            overrides.len(),
            own_values,
            own_placement,
            self.values.clone(),
            overrides,
            self.placement.clone(),
        )
    }
}

impl Snapshot {
    /// The base, each declared case, and the other cases that have something of their own.
    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.variants.iter().map(|variant| &variant.cell)
    }
}

#[cfg(test)]
mod tests;

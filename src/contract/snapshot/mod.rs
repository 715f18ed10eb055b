//! A chart's contract as a function of its values, with each fact stored once.
//!
//! A snapshot is a base and blocks. A block has a condition, and holds only what the base and the smaller blocks do not
//! already give where it holds, so two switches that ignore each other need no block together.

mod build;
mod cell;
mod full_name;
mod heading;
mod lists;
mod permission_lines;
mod placeholders;
mod read;
mod replay;
mod scalar;
pub mod store;
mod write;

use std::collections::BTreeMap;

use crate::contract::{Fact, Id};
pub use build::Recorded;
pub use cell::{Cell, Term};
pub use read::{Unreadable, is_snapshot};

/// Raise it when an older chartgate would misread what this one writes.
pub const FORMAT: u64 = 2;
/// The value of `kind`, which marks a file as ours.
const KIND: &str = "chartgate snapshot";

/// A position in `Snapshot::blocks`. Where several apply to a case, the later one wins.
type BlockId = usize;
/// Applies to every case.
const BASE: BlockId = 0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    pub format: u64,
    pub origin: Origin,
    /// The default of each value that a fact follows, by its key.
    defaults: BTreeMap<String, String>,
    blocks: Vec<Block>,
    objects: Vec<Slot>,
    access: Vec<Slot>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origin {
    pub chart: String,
    /// The chart's path from the project's root, if it lies below it.
    pub path: Option<String>,
    pub helm_major: u32,
    /// The keys without which the defaults do not render.
    pub required: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
struct Block {
    cell: Cell,
    /// Texts that it replaces in all that the other blocks say, as a name override does.
    renames: Vec<(String, String)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Condition {
    when: Vec<BlockId>,
    except: Vec<BlockId>,
}

/// One entry through all the cases, under whatever names it has in them. Its texts have placeholders.
#[derive(Debug, Clone, PartialEq)]
struct Slot {
    id: Id,
    presence: Condition,
    lines: Vec<Line>,
    containers: Vec<Slot>,
}

/// Where it holds, it replaces any fact with the same key. What a slot first holds has the condition of the base.
#[derive(Debug, Clone, PartialEq)]
struct Line {
    fact: Fact,
    condition: Condition,
}

impl Condition {
    fn when(block: BlockId) -> Self {
        Self { when: vec![block], except: Vec::new() }
    }

    /// The last of these blocks that it names, and whether it holds there.
    fn verdict(&self, applying: &[BlockId]) -> Option<(BlockId, bool)> {
        applying.iter().rev().find_map(|block| {
            let holds = self.when.binary_search(block).is_ok();
            (holds || self.except.binary_search(block).is_ok()).then_some((*block, holds))
        })
    }

    fn holds(&self, applying: &[BlockId]) -> bool {
        self.verdict(applying).is_some_and(|(_, holds)| holds)
    }
}

impl Slot {
    fn new(id: Id, first: BlockId) -> Self {
        Self { id, presence: Condition::when(first), lines: Vec::new(), containers: Vec::new() }
    }

    /// Says that the fact holds in a block, or that no fact with its key does.
    fn state(&mut self, fact: Fact, block: BlockId, holds: bool) {
        let position = self.lines.iter().position(|line| line.fact == fact).unwrap_or_else(|| {
            self.lines.push(Line { fact, condition: Condition::default() });
            self.lines.len() - 1
        });
        let Condition { when, except } = &mut self.lines[position].condition;
        let blocks = if holds { when } else { except };
        blocks.insert(blocks.partition_point(|other| *other < block), block);
    }
}

impl Snapshot {
    /// The base first, then the condition of each block.
    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.blocks.iter().map(|block| &block.cell)
    }

    pub fn base(&self) -> &Cell {
        &self.blocks[BASE].cell
    }
}

#[cfg(test)]
mod tests;

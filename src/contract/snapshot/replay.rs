//! Gives the contract that a snapshot predicts for a case.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lists::Lists;
use super::placeholders::{fill, keys_in, replace_words};
use super::{BASE, Block, BlockId, Cell, Slot, Snapshot, Term};
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::contract::{Contract, Entry, Fact, Id, Key, Topic, sort_entries};
use crate::render::{Override, Placement};

/// The blocks of a snapshot as one case sees them.
pub(super) struct View<'v> {
    pub format: u64,
    pub blocks: &'v [Block],
    /// In order.
    pub applying: Vec<BlockId>,
    /// Those of `applying` that have renames.
    pub renaming: Vec<BlockId>,
    pub cell: &'v Cell,
    pub supplied: &'v Value,
    /// None leaves the keys of values in the facts.
    pub defaults: Option<&'v BTreeMap<String, String>>,
}

impl<'v> View<'v> {
    pub fn new(format: u64, blocks: &'v [Block], cell: &'v Cell, supplied: &'v Value) -> Self {
        let applies = |id: &BlockId| {
            let (own, base) = (&blocks[*id].cell, &blocks[BASE].cell);
            let has_terms = || own.terms.iter().all(|term| cell.terms.contains(term));
            *id == BASE || (own.applies_to(cell, Some(supplied), base) && (format > 1 || has_terms()))
        };
        let applying: Vec<BlockId> = (0..blocks.len()).filter(applies).collect();
        let renaming = applying.iter().copied().filter(|id| !blocks[*id].renames.is_empty()).collect();
        Self { format, blocks, applying, renaming, cell, supplied, defaults: None }
    }

    pub fn supplied_text(&self, key: &str) -> Option<String> {
        self.supplied.at(&key.split('.').collect::<Vec<_>>()).map(scalar_text)
    }

    /// The text that `block` states, as this case has it.
    fn text(&self, text: &str, block: BlockId) -> String {
        let (stating, base) = (&self.blocks[block].cell, &self.blocks[BASE].cell);
        let mut text = text.to_owned();
        for id in &self.renaming {
            // A block that was recorded under the rename has taken it into account.
            let is_known = stating.values != base.values || self.blocks[*id].cell.applies_to(stating, None, base);
            if !is_known {
                text = replace_words(&text, &self.blocks[*id].renames);
            }
        }
        let value = |key: &str| self.defaults.and_then(|known| self.supplied_text(key).or(known.get(key).cloned()));
        fill(&text, self.format, &self.cell.placement, value)
    }

    /// The lists and maps that the case sets, and that a condition names.
    pub fn lists(&self) -> Lists {
        let terms = self.applying.iter().flat_map(|id| &self.blocks[*id].cell.terms).chain(&self.cell.terms);
        // The words of an exact list are those that a template tests for, and it may print them by itself.
        let is_word_list = |term: &&Term| matches!(term, Term::Exactly(Override::Value(_, Value::Array(items))) if items.iter().all(Value::is_string));
        let terms = terms.filter(|term| !is_word_list(term));
        let paths: BTreeSet<&[String]> = terms.filter_map(|term| term.path()).filter(|_| self.format > 1).collect();
        let mut lists = Lists::default();
        paths.into_iter().for_each(|path| lists.add(path, self.supplied.at(path).unwrap_or(&Value::Null)));
        lists
    }
}

/// What decides the entry of one slot.
#[derive(Default, Clone)]
struct Inputs {
    blocks: BTreeSet<BlockId>,
    keys: BTreeSet<String>,
}

impl Inputs {
    fn add(&mut self, slot: &Slot) {
        let conditions = slot.lines.iter().map(|line| &line.condition).chain([&slot.presence]);
        self.blocks.extend(conditions.flat_map(|condition| condition.when.iter().chain(&condition.except)));
        self.keys.extend(slot.keys());
        slot.containers.iter().for_each(|container| self.add(container));
    }
}

/// A slot's position, the placement, the blocks that matter, and what the case supplies of the values that matter.
type Situation = (usize, Placement, Vec<BlockId>, Vec<Option<String>>);

/// The entries of one list of slots, each worked out once for all the cases that agree on it.
#[derive(Default)]
pub(super) struct Entries {
    inputs: FxHashMap<usize, Inputs>,
    known: FxHashMap<Situation, Arc<Entry>>,
}

impl Entries {
    pub fn forget(&mut self, slot: usize) {
        self.inputs.remove(&slot);
        self.known.retain(|(position, ..), _| *position != slot);
    }

    pub fn present(&mut self, slots: &[Slot], view: &View) -> Vec<(usize, Arc<Entry>)> {
        let renames = view.renaming.iter().flat_map(|id| &view.blocks[*id].renames);
        let renaming: Vec<_> = renames.flat_map(|(_, to)| keys_in(to)).map(|key| view.supplied_text(key)).collect();
        let mut entries = Vec::new();
        for (position, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.presence.holds(&view.applying)) {
            let inputs = self.inputs.entry(position).or_insert_with(|| {
                let mut inputs = Inputs::default();
                inputs.add(slot);
                inputs
            });
            let matters = |id: &&BlockId| inputs.blocks.contains(id) || !view.blocks[**id].renames.is_empty();
            let blocks = view.applying.iter().filter(matters).copied().collect();
            let values = inputs.keys.iter().map(|key| view.supplied_text(key)).chain(renaming.iter().cloned());
            let situation = (position, view.cell.placement.clone(), blocks, values.collect());
            entries.push((position, self.known.entry(situation).or_insert_with(|| slot.entry(view)).clone()));
        }
        entries
    }
}

impl Slot {
    /// The keys of the values that its own texts follow.
    pub(super) fn keys(&self) -> Vec<String> {
        let texts = self.lines.iter().map(|line| line.fact.to_string());
        let texts = texts.chain([self.id.name.clone(), self.id.namespace.clone()]);
        texts.flat_map(|text| keys_in(&text).map(str::to_owned).collect::<Vec<_>>()).collect()
    }

    /// The facts that hold, by their keys.
    pub(super) fn facts(&self, view: &View) -> BTreeMap<Key, Fact> {
        let verdicts = self.lines.iter().filter_map(|line| Some((line.condition.verdict(&view.applying)?, &line.fact)));
        let mut facts = BTreeMap::new();
        for ((block, holds), fact) in itertools::sorted(verdicts) {
            let fact = fact.map_text(|text| view.text(text, block));
            if holds {
                facts.insert(fact.key.clone(), fact)
            } else {
                facts.remove(&fact.key)
            };
        }
        facts
    }

    pub(super) fn own_id(&self, view: &View) -> Id {
        Id::new(&self.id.kind, view.text(&self.id.name, BASE), &view.text(&self.id.namespace, BASE))
    }

    pub(super) fn present_containers(&self, view: &View) -> Vec<(usize, Arc<Entry>)> {
        let present = self.containers.iter().enumerate().filter(|(_, slot)| slot.presence.holds(&view.applying));
        present.map(|(position, slot)| (position, slot.entry(view))).collect()
    }

    fn entry(&self, view: &View) -> Arc<Entry> {
        let mut entry = Entry::new(self.own_id(view), Vec::new());
        for fact in self.facts(view).into_values() {
            match fact.key.topic {
                Topic::Template => entry.template = fact.value.unwrap_or_default(),
                Topic::Name => entry.id.name = fact.value.unwrap_or_default(),
                Topic::Namespace => entry.id.namespace = fact.value.unwrap_or_default(),
                _ => entry.facts.push(fact),
            }
        }
        entry.containers = sorted(self.present_containers(view));
        Arc::new(entry)
    }
}

pub(super) fn sorted(present: Vec<(usize, Arc<Entry>)>) -> Vec<Arc<Entry>> {
    let mut entries: Vec<_> = present.into_iter().map(|(_, entry)| entry).collect();
    sort_entries(&mut entries);
    entries
}

pub struct Replay<'s> {
    snapshot: &'s Snapshot,
    objects: Entries,
    access: Entries,
}

impl Snapshot {
    pub fn contracts(&self) -> Replay<'_> {
        Replay { snapshot: self, objects: Entries::default(), access: Entries::default() }
    }

    /// The objects of a case, with the keys of the values that their facts follow left in.
    pub fn with_keys(&self, cell: &Cell, supplied: &Value) -> Vec<Arc<Entry>> {
        let view = View::new(self.format, &self.blocks, cell, supplied);
        let filled = View { defaults: Some(&self.defaults), ..View::new(self.format, &self.blocks, cell, supplied) };
        let entry = |slot: &Slot| {
            let (own, filled) = (slot.entry(&view), slot.entry(&filled));
            (0, Arc::new(Entry { id: filled.id.clone(), ..Entry::clone(&own) }))
        };
        sorted(self.objects.iter().filter(|slot| slot.presence.holds(&view.applying)).map(entry).collect())
    }
}

impl Replay<'_> {
    /// `supplied` holds the values that the case sets.
    pub fn of(&mut self, cell: &Cell, supplied: &Value) -> Contract {
        let Snapshot { format, blocks, defaults, objects, access, .. } = self.snapshot;
        let view = View { defaults: Some(defaults), ..View::new(*format, blocks, cell, supplied) };
        Contract {
            objects: sorted(self.objects.present(objects, &view)),
            access: sorted(self.access.present(access, &view)),
        }
    }

    /// The actual contract of a case, with what its lists bring said as the snapshot says it.
    pub fn comparable(&self, cell: &Cell, supplied: &Value, actual: &Contract, predicted: &Contract) -> Contract {
        let Snapshot { format, blocks, defaults, objects, access, .. } = self.snapshot;
        let mut view = View { defaults: Some(defaults), ..View::new(*format, blocks, cell, supplied) };
        let lists = view.lists();
        // The case's own block was recorded against what the others predict.
        let own = view.applying.pop_if(|id| *id != BASE && blocks[*id].cell == *cell);
        let passed = |slots: &[Slot], actual: &[Arc<Entry>], predicted: &[Arc<Entry>]| match own {
            Some(_) => lists.passed_through(actual, &sorted(Entries::default().present(slots, &view))),
            None => lists.passed_through(actual, predicted),
        };
        Contract {
            objects: passed(objects, &actual.objects, &predicted.objects),
            access: passed(access, &actual.access, &predicted.access),
        }
    }
}

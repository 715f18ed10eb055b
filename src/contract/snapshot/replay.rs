//! Gives back the contract that a snapshot holds for a case.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::placeholders::fill;
use super::{BASE, Cell, Slot, Snapshot, Variant, VariantId};
use crate::contract::{Contract, Entry, Fact, Id, Key, Topic, sort_entries};
use crate::render::{Override, Placement};

/// Finds the variants that apply to a case without trying each of thousands.
#[derive(Default)]
pub(super) struct VariantIndex {
    without_overrides: Vec<VariantId>,
    by_last_override: FxHashMap<Override, Vec<VariantId>>,
}

impl VariantIndex {
    pub fn add(&mut self, id: VariantId, cell: &Cell) {
        match cell.overrides.last().filter(|_| id != BASE) {
            Some(setting) => self.by_last_override.entry(setting.clone()).or_default().push(id),
            None => self.without_overrides.push(id),
        }
    }

    /// In order.
    pub fn applying(&self, variants: &[Variant], cell: &Cell) -> Vec<VariantId> {
        let applies = |&id: &VariantId| {
            let (own, base) = (&variants[id].cell, &variants[BASE].cell);
            id == BASE
                || (own.values == base.values || own.values == cell.values)
                    && (own.placement == base.placement || own.placement == cell.placement)
                    && own.overrides.iter().all(|setting| cell.overrides.contains(setting))
        };
        let overridden = cell.overrides.iter().filter_map(|setting| self.by_last_override.get(setting)).flatten();
        let mut applying: Vec<_> = self.without_overrides.iter().chain(overridden).copied().filter(applies).collect();
        applying.sort_unstable();
        applying
    }
}

/// The entries of one list of slots, each worked out once for all the cases that agree on it.
#[derive(Default)]
pub(super) struct Entries {
    /// For each slot, the variants that it names, in order.
    named: Vec<Vec<VariantId>>,
    known: FxHashMap<Placement, ByVariants>,
}

type ByVariants = FxHashMap<(usize, Vec<VariantId>), Arc<Entry>>;

impl Entries {
    fn of(slots: &[Slot]) -> Self {
        fn collect(slot: &Slot, named: &mut Vec<VariantId>) {
            let conditions = slot.lines.iter().map(|line| &line.condition).chain([&slot.presence]);
            named.extend(conditions.flat_map(|condition| condition.when.iter().chain(&condition.except)));
            slot.containers.iter().for_each(|container| collect(container, named));
        }
        let named = |slot| {
            let mut named = Vec::new();
            collect(slot, &mut named);
            named.sort_unstable();
            named.dedup();
            named
        };
        Self { named: slots.iter().map(named).collect(), known: FxHashMap::default() }
    }

    /// The newest variant has changed the slot.
    pub fn note(&mut self, slot: usize, variant: VariantId) {
        self.named.resize(self.named.len().max(slot + 1), Vec::new());
        self.named[slot].push(variant);
    }

    pub fn present(
        &mut self,
        slots: &[Slot],
        applying: &[VariantId],
        placement: &Placement,
    ) -> Vec<(usize, Arc<Entry>)> {
        let known = self.known.entry(placement.clone()).or_default();
        let mut entries = Vec::new();
        for (position, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.presence.holds(applying)) {
            let matters =
                |variant: &&VariantId| **variant != BASE && self.named[position].binary_search(variant).is_ok();
            let key = (position, applying.iter().filter(matters).copied().collect());
            entries.push((position, known.entry(key).or_insert_with(|| slot.entry(applying, placement)).clone()));
        }
        entries
    }
}

impl Slot {
    /// The facts that hold, each with the position of its line.
    pub(super) fn facts(&self, applying: &[VariantId], placement: &Placement) -> BTreeMap<Key, (Fact, usize)> {
        let verdict = |(position, line): (usize, &super::Line)| Some((line.condition.verdict(applying)?, position));
        let mut verdicts: Vec<_> = self.lines.iter().enumerate().filter_map(verdict).collect();
        verdicts.sort_unstable();
        let mut facts = BTreeMap::new();
        for ((_, holds), position) in verdicts {
            let fact = self.lines[position].fact.map_text(|text| fill(text, placement));
            if holds {
                facts.insert(fact.key.clone(), (fact, position))
            } else {
                facts.remove(&fact.key)
            };
        }
        facts
    }

    pub(super) fn own_id(&self, placement: &Placement) -> Id {
        Id::new(&self.id.kind, fill(&self.id.name, placement), &fill(&self.id.namespace, placement))
    }

    pub(super) fn present_containers(&self, applying: &[VariantId], placement: &Placement) -> Vec<(usize, Arc<Entry>)> {
        let present = self.containers.iter().enumerate().filter(|(_, slot)| slot.presence.holds(applying));
        present.map(|(position, slot)| (position, slot.entry(applying, placement))).collect()
    }

    fn entry(&self, applying: &[VariantId], placement: &Placement) -> Arc<Entry> {
        let mut entry = Entry::new(self.own_id(placement), Vec::new());
        for (fact, _) in self.facts(applying, placement).into_values() {
            match fact.key.topic {
                Topic::Template => entry.template = fact.value.unwrap_or_default(),
                Topic::Name => entry.id.name = fact.value.unwrap_or_default(),
                Topic::Namespace => entry.id.namespace = fact.value.unwrap_or_default(),
                _ => entry.facts.push(fact),
            }
        }
        entry.containers = sorted(self.present_containers(applying, placement));
        Arc::new(entry)
    }
}

fn sorted(present: Vec<(usize, Arc<Entry>)>) -> Vec<Arc<Entry>> {
    let mut entries: Vec<_> = present.into_iter().map(|(_, entry)| entry).collect();
    sort_entries(&mut entries);
    entries
}

pub struct Replay<'s> {
    snapshot: &'s Snapshot,
    index: VariantIndex,
    objects: Entries,
    access: Entries,
}

impl Snapshot {
    pub fn contracts(&self) -> Replay<'_> {
        let mut index = VariantIndex::default();
        self.cells().enumerate().for_each(|(id, cell)| index.add(id, cell));
        Replay { snapshot: self, index, objects: Entries::of(&self.objects), access: Entries::of(&self.access) }
    }
}

impl Replay<'_> {
    /// For a cell that is not stored, it is what the stored ones imply: in a new namespace, the same with that name.
    pub fn of(&mut self, cell: &Cell) -> Contract {
        let applying = self.index.applying(&self.snapshot.variants, cell);
        Contract {
            objects: sorted(self.objects.present(&self.snapshot.objects, &applying, &cell.placement)),
            access: sorted(self.access.present(&self.snapshot.access, &applying, &cell.placement)),
        }
    }
}

//! Makes a snapshot from the contracts of a chart's cases.

use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashSet;

use super::placeholders::Placeholders;
use super::replay::{Entries, VariantIndex};
use super::{BASE, BASE_NAME, Cell, Condition, Line, Origin, Slot, Snapshot, Variant, VariantId, heading};
use crate::contract::{Contract, Entry, Fact, Id, Topic, pair};
use crate::render::{DEFAULT_CASE, OTHER_NAMESPACE, Placement};

pub struct Recorded {
    pub cell: Cell,
    /// The values files of a declared case.
    pub files: Vec<String>,
    pub contract: Contract,
}

impl Snapshot {
    /// None without a case. Among equals, the first of `cases` becomes the base.
    pub fn of(origin: Origin, mut cases: Vec<Recorded>) -> Option<Self> {
        // No chart has our own namespace in its text, so there every mention of it is a placeholder.
        let rank = |cell: &&Cell| {
            (cell.overrides.len(), cell.values != DEFAULT_CASE, cell.placement.namespace != OTHER_NAMESPACE)
        };
        let base = cases.iter().map(|case| &case.cell).min_by_key(rank)?.clone();
        cases.sort_by_cached_key(|case| case.cell.order(&base));
        cases.dedup_by(|a, b| a.cell == b.cell);
        let declared = cases.iter().filter(|case| case.cell.overrides.is_empty());
        let placeholders =
            Placeholders::new(&base.placement, declared.map(|case| (&case.cell.placement, &case.contract)));

        let mut snapshot = Self { origin, variants: Vec::new(), objects: Vec::new(), access: Vec::new() };
        let mut index = VariantIndex::default();
        let (mut objects, mut access) = (Entries::default(), Entries::default());
        let (mut names, mut stored_values) = (FxHashSet::default(), FxHashSet::default());
        for Recorded { cell, files, contract } in &cases {
            let variant = snapshot.variants.len();
            let applying = if variant == BASE { vec![BASE] } else { index.applying(&snapshot.variants, cell) };
            let recorder =
                Recorder { variant, applying: &applying, placement: &cell.placement, placeholders: &placeholders };
            let differs = recorder.record_all(&mut snapshot.objects, &mut objects, &contract.objects)
                | recorder.record_all(&mut snapshot.access, &mut access, &contract.access);
            let is_declared = cell.overrides.is_empty() && stored_values.insert(&cell.values);
            if differs || is_declared || variant == BASE {
                let mut name = variant_name(cell, &base);
                while !names.insert(name.clone()) {
                    name.push_str(" again");
                }
                let files = if is_declared { files.clone() } else { Vec::new() };
                snapshot.variants.push(Variant { name, cell: cell.clone(), files });
                index.add(variant, cell);
            }
        }
        Some(snapshot)
    }
}

fn variant_name(cell: &Cell, base: &Cell) -> String {
    let Placement { namespace, release } = &cell.placement;
    let parts = [
        (cell == base).then(|| BASE_NAME.to_owned()),
        (cell.values != base.values).then(|| cell.values.clone()),
        (cell != base && !cell.overrides.is_empty()).then(|| cell.case_name()),
        (*release != base.placement.release).then(|| format!("release {release}")),
        (*namespace != base.placement.namespace).then(|| format!("namespace {namespace}")),
    ];
    parts.into_iter().flatten().join(" + ")
}

/// Writes into the slots what one case has that the variants before it do not give.
struct Recorder<'r> {
    variant: VariantId,
    applying: &'r [VariantId],
    placement: &'r Placement,
    placeholders: &'r Placeholders<'r>,
}

impl Recorder<'_> {
    fn record_all(&self, slots: &mut Vec<Slot>, entries: &mut Entries, actual: &[Arc<Entry>]) -> bool {
        let expected = entries.present(slots, self.applying, self.placement);
        let changed = self.record(slots, expected, actual);
        changed.iter().for_each(|&slot| entries.note(slot, self.variant));
        !changed.is_empty()
    }

    /// Gives the positions of the slots that it changed.
    fn record(
        &self,
        slots: &mut Vec<Slot>,
        mut expected: Vec<(usize, Arc<Entry>)>,
        actual: &[Arc<Entry>],
    ) -> Vec<usize> {
        expected.sort_by(|(_, a), (_, b)| a.order().cmp(&b.order()));
        let (positions, expected): (Vec<usize>, Vec<Arc<Entry>>) = expected.into_iter().unzip();
        let pairing = pair(&expected, actual);
        let mut changed = Vec::new();
        for &(before, after) in pairing.pairs.iter().filter(|(before, after)| expected[*before] != actual[*after]) {
            self.amend(&mut slots[positions[before]], &actual[after]);
            changed.push(positions[before]);
        }
        for &gone in &pairing.only_old {
            slots[positions[gone]].presence.except.push(self.variant);
            changed.push(positions[gone]);
        }
        if pairing.only_new.is_empty() {
            return changed;
        }
        let absent = (0..slots.len()).filter(|&position| !slots[position].presence.holds(self.applying));
        let mut absent = absent.rev().into_group_map_by(|&position| slots[position].own_id(self.placement));
        for entry in pairing.only_new.iter().map(|&position| &actual[position]) {
            match absent.get_mut(&entry.id).and_then(Vec::pop) {
                Some(position) => {
                    slots[position].presence.when.push(self.variant);
                    self.amend(&mut slots[position], entry);
                    changed.push(position);
                }
                None => {
                    changed.push(slots.len());
                    slots.push(self.slot(entry, self.variant));
                }
            }
        }
        changed
    }

    /// What a slot first holds needs no condition of its own.
    fn slot(&self, entry: &Entry, presence: VariantId) -> Slot {
        let name = self.placeholders.hide(&entry.id.name, self.placement);
        let id = Id::new(&entry.id.kind, name, &self.placeholders.hide_namespace(&entry.id.namespace, self.placement));
        // The heading cannot hold every name; lines make up for what it loses.
        let id = heading::read(&heading::write(&id)).unwrap_or(id);
        let containers = entry.containers.iter().map(|container| self.slot(container, BASE)).collect();
        let mut slot = Slot { id, presence: Condition::when(presence), lines: Vec::new(), containers };
        let line = |fact: Fact| Line { fact: self.hide(&fact), condition: Condition::when(BASE) };
        slot.lines = self.facts_of(entry, &slot).map(line).collect();
        slot
    }

    fn amend(&self, slot: &mut Slot, entry: &Entry) {
        let held = slot.facts(self.applying, self.placement);
        let wanted: Vec<Fact> = self.facts_of(entry, slot).collect();
        for sides in held.into_values().merge_join_by(wanted, |(held, _), wanted| held.key.cmp(&wanted.key)) {
            match sides {
                EitherOrBoth::Both((held, _), wanted) if held == wanted => {}
                EitherOrBoth::Left((_, position)) => slot.lines[position].condition.except.push(self.variant),
                EitherOrBoth::Both(_, wanted) | EitherOrBoth::Right(wanted) => {
                    let fact = self.hide(&wanted);
                    match slot.lines.iter_mut().find(|line| line.fact == fact) {
                        Some(line) => line.condition.when.push(self.variant),
                        None => slot.lines.push(Line { fact, condition: Condition::when(self.variant) }),
                    }
                }
            }
        }
        let expected = slot.present_containers(self.applying, self.placement);
        self.record(&mut slot.containers, expected, &entry.containers);
    }

    /// The entry's facts, after those for the fields that the slot's heading does not give. In the order of their keys.
    fn facts_of(&self, entry: &Entry, slot: &Slot) -> impl Iterator<Item = Fact> {
        let own = slot.own_id(self.placement);
        let fields = [
            (Topic::Template, &entry.template, String::new()),
            (Topic::Name, &entry.id.name, own.name),
            (Topic::Namespace, &entry.id.namespace, own.namespace),
        ];
        let stated = fields.into_iter().filter(|(_, actual, implied)| *actual != implied);
        stated.map(|(topic, actual, _)| Fact::of(topic, actual)).chain(entry.facts.iter().cloned())
    }

    fn hide(&self, fact: &Fact) -> Fact {
        match (fact.key.topic, &fact.value) {
            (Topic::Namespace, Some(name)) => {
                Fact::of(Topic::Namespace, self.placeholders.hide_namespace(name, self.placement))
            }
            _ => fact.map_text(|text| self.placeholders.hide(text, self.placement)),
        }
    }
}

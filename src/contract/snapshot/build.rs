//! Makes a snapshot from the contracts of a chart's cases.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};

use super::placeholders::{Placeholders, escape, fill, of_key, replace_words};
use super::replay::{Entries, View, sorted};
use super::{BASE, Block, BlockId, Cell, FORMAT, Origin, Slot, Snapshot, Term, heading};
use crate::base::value::Value;
use crate::contract::followed::{Followed, Traced};
use crate::contract::{Contract, Entry, Fact, Id, Topic, pair};
use crate::render::origin::Origins;
use crate::render::{DEFAULT_CASE, OTHER_NAMESPACE};

pub struct Recorded<'a> {
    pub cell: &'a Cell,
    pub supplied: &'a Value,
    pub contract: &'a Contract,
    /// Without them, a fact follows only the values that the cell sets.
    pub origins: Option<Arc<Origins>>,
}

impl Snapshot {
    /// None without a case. Among equals, the first of `cases` becomes the base.
    pub fn of(origin: Origin, cases: &[Recorded]) -> Option<Self> {
        // No chart has our own namespace in its text, so there every mention of it is a placeholder.
        let rank = |cell: &&Cell| (cell.values != DEFAULT_CASE, cell.placement.namespace != OTHER_NAMESPACE);
        let declared = cases.iter().filter(|case| case.cell.terms.is_empty());
        let base = declared.clone().map(|case| case.cell).min_by_key(rank)?;
        let placeholders =
            Placeholders::new(&base.placement, declared.map(|case| (&case.cell.placement, case.contract)));
        let mut snapshot = Self { format: FORMAT, origin, ..Self::default() };
        let mut entries = Default::default();
        for case in cases.iter().unique_by(|case| case.cell).sorted_by_cached_key(|case| case.cell.order(base)) {
            snapshot.blocks.push(Block { cell: case.cell.clone(), renames: Vec::new() });
            if !snapshot.record(case, &placeholders, &mut entries) && case.cell != base {
                snapshot.blocks.pop();
            }
        }
        Some(snapshot)
    }

    /// Fills the newest block with what the others do not predict, and says whether there is any.
    fn record(&mut self, case: &Recorded, placeholders: &Placeholders, entries: &mut [Entries; 2]) -> bool {
        let block = self.blocks.len() - 1;
        let traced = case.origins.as_deref().map(|origins| Traced { objects: &case.contract.objects, origins });
        let learnt = RefCell::default();
        let mut differs = false;
        // The first round only looks for a rename, which changes what the second one expects.
        for is_first in [true, false] {
            let view =
                View { defaults: Some(&self.defaults), ..View::new(FORMAT, &self.blocks, case.cell, case.supplied) };
            let recorder = Recorder { block, view, placeholders, traced: traced.as_ref(), learnt: &learnt };
            if is_first {
                let expected = sorted(entries[0].present(&self.objects, &recorder.view));
                let actual = recorder.view.lists().passed_through(&case.contract.objects, &expected);
                let renames = recorder.renames(&expected, &actual);
                differs = !renames.is_empty();
                self.blocks[block].renames = renames;
                continue;
            }
            let (lists, Contract { objects, access }) = (recorder.view.lists(), case.contract);
            for ((slots, actual), entries) in
                [(&mut self.objects, objects), (&mut self.access, access)].into_iter().zip(&mut *entries)
            {
                let expected = entries.present(slots, &recorder.view);
                let actual = lists.passed_through(actual, &sorted(expected.clone()));
                for changed in recorder.record(slots, expected, &actual, None) {
                    entries.forget(changed);
                    differs = true;
                }
            }
        }
        let learnt = learnt.into_inner();
        if !learnt.is_empty() {
            *entries = Default::default();
        }
        self.defaults.extend(learnt);
        differs
    }
}

/// Writes into the slots what one case has that the blocks before it do not give.
struct Recorder<'r> {
    block: BlockId,
    view: View<'r>,
    placeholders: &'r Placeholders<'r>,
    traced: Option<&'r Traced<'r>>,
    /// The defaults that this block is the first to follow.
    learnt: &'r RefCell<BTreeMap<String, String>>,
}

impl Recorder<'_> {
    /// The start of a name, and the namespace, that most of the objects which have it exchange for another.
    fn renames(&self, expected: &[Arc<Entry>], actual: &[Arc<Entry>]) -> Vec<(String, String)> {
        if self.view.cell.terms.is_empty() || expected == actual {
            return Vec::new();
        }
        let pairs = pair(expected, actual).pairs.into_iter().map(|(old, new)| (&expected[old].id, &actual[new].id));
        let names = pairs.clone().map(|(old, new)| without_common_end(&old.name, &new.name)).collect_vec();
        let namespaces = pairs.map(|(old, new)| (old.namespace.as_str(), new.namespace.as_str())).collect_vec();
        let commonest = |changes: Vec<(&str, &str)>, of: fn(&Id) -> &str, is_namespace: bool| {
            let counts = changes.into_iter().filter(|(old, new)| old != new).counts();
            let ((old, new), count) = counts.into_iter().max_by_key(|(change, count)| (*count, *change))?;
            let having = expected.iter().filter(|entry| of(&entry.id).starts_with(old)).count();
            let rename = (self.hide(old, is_namespace, &[]), self.hide(new, false, &self.set_values()));
            (count > 1
                && count * 2 > having
                && !old.is_empty()
                && !rename.0.contains(' ')
                && !rename.1.contains([' ', '=']))
            .then_some(rename)
        };
        [commonest(names, |id| &id.name, false), commonest(namespaces, |id| &id.namespace, true)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Gives the positions of the slots that it changed. `owner` is the object, if these are its containers.
    fn record(
        &self,
        slots: &mut Vec<Slot>,
        mut expected: Vec<(usize, Arc<Entry>)>,
        actual: &[Arc<Entry>],
        owner: Option<&Entry>,
    ) -> Vec<usize> {
        expected.sort_by(|(_, a), (_, b)| a.order().cmp(&b.order()));
        let (positions, expected): (Vec<usize>, Vec<Arc<Entry>>) = expected.into_iter().unzip();
        let pairing = pair(&expected, actual);
        let mut changed = Vec::new();
        for &(before, after) in pairing.pairs.iter().filter(|(before, after)| expected[*before] != actual[*after]) {
            self.amend(&mut slots[positions[before]], owner.unwrap_or(&actual[after]), &actual[after]);
            changed.push(positions[before]);
        }
        for &gone in &pairing.only_old {
            slots[positions[gone]].presence.except.push(self.block);
            changed.push(positions[gone]);
        }
        if pairing.only_new.is_empty() {
            return changed;
        }
        let absent =
            (0..slots.len()).filter(|at| !changed.contains(at) && !slots[*at].presence.holds(&self.view.applying));
        let mut absent = absent.rev().into_group_map_by(|&position| slots[position].own_id(&self.view));
        for entry in pairing.only_new.iter().map(|&position| &*actual[position]) {
            let owner = owner.unwrap_or(entry);
            let position = absent.get_mut(&entry.id).and_then(Vec::pop).unwrap_or_else(|| {
                slots.push(self.slot(owner, entry, self.block));
                slots.len() - 1
            });
            if slots[position].presence.when.last() != Some(&self.block) {
                slots[position].presence.when.push(self.block);
            }
            self.amend(&mut slots[position], owner, entry);
            changed.push(position);
        }
        changed
    }

    fn slot(&self, owner: &Entry, entry: &Entry, first: BlockId) -> Slot {
        let hidden = |topic, text: &str| self.hidden(owner, entry, &Fact::of(topic, text)).value.unwrap_or_default();
        let id = Id::new(
            &entry.id.kind,
            hidden(Topic::Name, &entry.id.name),
            &hidden(Topic::Namespace, &entry.id.namespace),
        );
        // The heading cannot hold every name; lines make up for what it loses.
        let mut slot = Slot::new(heading::read(&heading::write(&id), FORMAT).unwrap_or(id), first);
        slot.containers = entry.containers.iter().map(|container| self.slot(owner, container, BASE)).collect();
        entry.facts.iter().for_each(|fact| slot.state(self.hidden(owner, entry, fact), BASE, true));
        slot
    }

    fn amend(&self, slot: &mut Slot, owner: &Entry, entry: &Entry) {
        let mut defaults = self.learnt.borrow().clone();
        defaults.extend(self.view.defaults.cloned().unwrap_or_default());
        let view = View {
            defaults: Some(&defaults),
            applying: self.view.applying.clone(),
            renaming: self.view.renaming.clone(),
            ..self.view
        };
        let own = slot.own_id(&view);
        let held = slot.facts(&view).into_values();
        let fields = [(Topic::Name, &entry.id.name, own.name), (Topic::Namespace, &entry.id.namespace, own.namespace)];
        let stated = fields.into_iter().filter(|(_, actual, implied)| *actual != implied);
        let wanted = stated.map(|(topic, actual, _)| Fact::of(topic, actual)).chain(entry.facts.iter().cloned());
        for sides in held.merge_join_by(wanted, |held, wanted| held.key.cmp(&wanted.key)) {
            match sides {
                EitherOrBoth::Both(held, wanted) if held == wanted => {}
                EitherOrBoth::Left(held) => {
                    let gone = Fact {
                        value: held.value.filter(|_| held.key.name.is_empty()).map(|_| String::new()),
                        source: None,
                        ..held
                    };
                    slot.state(gone.map_text(|text| self.hide(text, false, &self.set_values())), self.block, false);
                }
                EitherOrBoth::Both(_, wanted) | EitherOrBoth::Right(wanted) => {
                    slot.state(self.hidden(owner, entry, &wanted), self.block, true);
                }
            }
        }
        let expected = slot.present_containers(&view);
        let inner = Recorder { view, ..*self };
        inner.record(&mut slot.containers, expected, &entry.containers, Some(owner));
    }

    /// The free values of the cell. They are made up, so that any mention of one is that value.
    fn set_values(&self) -> Vec<Followed> {
        let free = self.view.cell.terms.iter().filter(|term| matches!(term, Term::IsSet(_)));
        let keys = free.filter_map(|term| Some(term.path()?.join(".")));
        keys.filter_map(|key| self.view.supplied_text(&key).filter(|text| text.len() > 3).map(|text| (key, text)))
            .collect()
    }

    fn hidden(&self, owner: &Entry, entry: &Entry, fact: &Fact) -> Fact {
        let mut followed = self.traced.map(|traced| traced.followed_by(owner, entry, fact)).unwrap_or_default();
        followed.extend(self.set_values());
        let mut hidden = fact.map_text(|text| self.hide(text, fact.key.topic == Topic::Namespace, &followed));
        // What flows into the value of a flag is not in its name by chance.
        if fact.value.is_some() && !fact.key.name.is_empty() {
            hidden.key.name = self.hide(&fact.key.name, false, &self.set_values());
        }
        hidden
    }

    fn hide(&self, text: &str, is_namespace: bool, followed: &[Followed]) -> String {
        let placement = &self.view.cell.placement;
        let known = |key: &str| {
            let default = || self.view.defaults?.get(key).cloned().or(self.learnt.borrow().get(key).cloned());
            self.view.supplied_text(key).or_else(default)
        };
        let followed = followed.iter().filter(|(key, own)| known(key).is_none_or(|known| known == *own)).collect_vec();
        let value = |key: &str| followed.iter().find(|(own, _)| own == key).map(|(_, text)| text.clone());
        let names = self.placeholders.names_in(text, is_namespace, placement);
        let keys = followed.iter().map(|(key, text)| (text.clone(), of_key(key)));
        let tries = [keys.chain(names.clone()).collect(), names].map(|words| replace_words(&escape(text), &words));
        // A release called `namespace` would eat its neighbour, and not every key can stand in braces.
        let hidden = tries.into_iter().find(|hidden| fill(hidden, FORMAT, placement, value) == text);
        let hidden = hidden.unwrap_or_else(|| escape(text));
        for (key, text) in followed.iter().filter(|(key, _)| hidden.contains(&of_key(key))) {
            if known(key).is_none() {
                self.learnt.borrow_mut().insert(key.clone(), text.clone());
            }
        }
        hidden
    }
}

/// Cuts off the words that both names end in.
fn without_common_end<'n>(mut old: &'n str, mut new: &'n str) -> (&'n str, &'n str) {
    while let Some(((before, _), (after, _))) =
        old.rsplit_once('-').zip(new.rsplit_once('-')).filter(|(a, b)| a.1 == b.1)
    {
        (old, new) = (before, after);
    }
    (old, new)
}

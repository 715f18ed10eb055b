//! A snapshot as text, in the newest format.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::permission_lines::{self, NONE_INHERITED, is_permission};
use super::placeholders::keys_in;
use super::scalar::{inline, item, list};
use super::{BASE, Block, BlockId, FORMAT, KIND, Line, Slot, Snapshot, full_name, heading};
use crate::contract::Fact;

pub const ACCESS: &str = "access of ";
pub const NEW: &str = "new ";
pub const GONE: &str = "no ";
pub const HERE: &str = "here ";
pub const RENAME: &str = "rename ";
pub const VALUE: &str = "value ";
/// Tells apart the slots that have the same heading.
pub const NUMBER: &str = " ~";

impl Snapshot {
    /// `sections` are the top-level keys of values.yaml in their order. Each gets a line of its own, so that git merges
    /// two changes here whenever it merges them there.
    pub fn text(&self, sections: &[String]) -> String {
        let (origin, base) = (&self.origin, self.base());
        let mut text = "# Written by `chartgate update`. Review its changes; do not edit it.\n".to_owned();
        text +=
            &format!("kind: {KIND}\nformat: {FORMAT}\nhelm: {}\nchart: {}\n", origin.helm_major, inline(&origin.chart));
        text.extend(origin.path.iter().map(|path| format!("path: {}\n", inline(path))));
        let [case, release, namespace] =
            [&base.values, &base.placement.release, &base.placement.namespace].map(|own| inline(own));
        text += &format!("base: {{case: {case}, release: {release}, namespace: {namespace}}}\n");
        if !origin.required.is_empty() {
            text += &format!("required: {}\n", list(origin.required.iter().map(String::as_str)));
        }
        let (name, contract) = full_name::shorten(&origin.chart, self.contract_text(sections));
        format!("{text}{name}\ncontract:\n{contract}\nend: true\n")
    }

    fn contract_text(&self, sections: &[String]) -> String {
        let mut text = self.block_text(BASE);
        // A block stands with the last of its keys in values.yaml, after the defaults of that section.
        let section = |key: &str| sections.iter().position(|own| own == key).unwrap_or(sections.len());
        let keys = self.followed_keys();
        let values = self.defaults.iter().filter(|(key, _)| keys.contains(*key)).map(|(key, value)| {
            let line = item("", &format!("{VALUE}{key}={value}"), None);
            (section(key.split('.').next().unwrap_or(key)), 0, line)
        });
        let blocks = (1..self.blocks.len()).map(|id| {
            let terms = &self.blocks[id].cell.terms;
            let last = terms.iter().filter_map(|term| Some(section(term.path()?.first()?))).max();
            (last.unwrap_or(sections.len()), 1 + terms.len(), self.block_text(id))
        });
        let titles =
            sections.iter().map(|key| format!("# {}\n", inline(key))).chain(["# (other conditions)\n".to_owned()]);
        let mut items = values.chain(blocks).sorted().peekable();
        for (position, title) in titles.enumerate() {
            text += &title;
            text.extend(items.peeking_take_while(|(own, ..)| *own == position).map(|(.., item)| item));
        }
        text
    }

    fn followed_keys(&self) -> BTreeSet<String> {
        let slots = self.objects.iter().chain(&self.access).flat_map(|slot| slot.containers.iter().chain([slot]));
        let renames = self.blocks.iter().flat_map(|block| &block.renames).flat_map(|(_, to)| keys_in(to));
        slots.flat_map(Slot::keys).chain(renames.map(str::to_owned)).collect()
    }

    fn block_text(&self, id: BlockId) -> String {
        let block = &self.blocks[id];
        let mut body: String =
            block.renames.iter().map(|(old, new)| item("  ", &format!("{RENAME}{old} to {new}"), None)).collect();
        body += &slots_text(&self.access, ACCESS, "  ", &self.blocks, id, false);
        body += &slots_text(&self.objects, "", "  ", &self.blocks, id, false);
        item("", &block.cell.text(self.base()), Some(if body.is_empty() { " []" } else { "" })) + &body
    }
}

/// `is_in_new` says that the block brings the object whose containers these are.
fn slots_text(slots: &[Slot], prefix: &str, indent: &str, blocks: &[Block], block: BlockId, is_in_new: bool) -> String {
    let is_container = indent.len() > 2;
    let (inner, mut text, mut counts) = (format!("{indent}  "), String::new(), BTreeMap::new());
    for slot in slots.iter().sorted_by_key(|slot| &slot.id) {
        let mut heading = format!("{prefix}{}", heading::write(&slot.id));
        let count = counts.entry(heading.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 || heading.contains(NUMBER) {
            heading += &format!("{NUMBER}{count}");
        }
        let first = slot.presence.when.first().copied();
        let is_first = if first == Some(BASE) && is_container { is_in_new } else { first == Some(block) };
        let mut body: String =
            lines(slot, blocks, block, is_first).iter().map(|line| item(&inner, line, None)).collect();
        body += &slots_text(&slot.containers, "", &inner, blocks, block, is_first);
        let is_added = block != BASE && slot.presence.when.contains(&block);
        if slot.presence.except.contains(&block) {
            text += &item(indent, &format!("{GONE}{heading}"), None);
        } else if is_first || is_added || !body.is_empty() {
            let heading = if is_added { format!("{NEW}{heading}") } else { heading };
            text += &(item(indent, &heading, (!body.is_empty()).then_some("")) + &body);
        }
    }
    text
}

/// In the block that brings a slot, what holds there alone comes after `here`.
fn lines(slot: &Slot, blocks: &[Block], block: BlockId, is_first: bool) -> Vec<String> {
    let cleared = slot.cleared_scopes(blocks, block);
    let is_cleared = |fact: &Fact| cleared.values().any(|facts| facts.contains(fact));
    let prefixed = slot.lines.iter().flat_map(|Line { fact, condition }| {
        let prefixes = [
            (is_first && condition.when.contains(&BASE)).then_some(""),
            (block != BASE && condition.when.contains(&block)).then_some(if is_first { HERE } else { "" }),
            (condition.except.contains(&block) && !is_cleared(fact)).then_some(GONE),
        ];
        prefixes.into_iter().flatten().map(move |prefix| (prefix, fact))
    });
    let (permissions, mut others): (Vec<_>, Vec<_>) = prefixed.partition(|(_, fact)| is_permission(fact));
    let mut lines = cleared.keys().map(|scope| format!("{NONE_INHERITED}{scope}")).collect_vec();
    for prefix in [GONE, "", HERE] {
        let facts = permissions.iter().filter(|(own, _)| *own == prefix).map(|(_, fact)| *fact);
        lines.extend(permission_lines::write(facts).into_iter().map(|line| format!("{prefix}{line}")));
    }
    others.sort_by_key(|(prefix, fact)| (&fact.key, *prefix, *fact));
    lines.extend(others.into_iter().map(|(prefix, fact)| match prefix {
        GONE if fact.key.name.is_empty() => format!("{GONE}{}", fact.key.topic.word()),
        _ => format!("{prefix}{fact}"),
    }));
    lines
}

//! Many permissions in few lines: `can get,list configmaps,pods in {namespace}`.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::lists::MARK_END;
use super::{BASE, Block, BlockId, Cell, Line, Slot};
use crate::contract::{Fact, Topic};

/// With a scope after it, this takes away all that the blocks before give there. So it outlasts a change to those.
pub const NONE_INHERITED: &str = "no inherited permission ";
/// Fewer permissions than this are clearer by name.
const FEWEST_UNNAMED: usize = 8;

/// The verb, the resource, and the name and scope. None for any other fact.
fn parts(fact: &Fact) -> Option<(&str, &str, &str)> {
    let is_permission = fact.key.topic == Topic::Can && fact.permissions().is_some();
    fact.key.name.splitn(3, ' ').collect_tuple().filter(|_| is_permission)
}

pub fn is_permission(fact: &Fact) -> bool {
    parts(fact).is_some()
}

fn scope(fact: &Fact) -> Option<&str> {
    let text = &fact.key.name;
    let (rest, last) = text.rsplit_once(' ').filter(|_| is_permission(fact))?;
    Some(rest.strip_suffix(" in").map_or(last, |before| &text[before.len() + 1..]))
}

/// The resources of one API group that have the same verbs are one line.
pub fn write<'f>(facts: impl Iterator<Item = &'f Fact>) -> Vec<String> {
    let mut verbs: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for (verb, resource, rest) in facts.filter_map(parts) {
        verbs.entry((resource, rest)).or_default().push(verb);
    }
    let mut lines: BTreeMap<(&str, String, &str), Vec<&str>> = BTreeMap::new();
    for ((resource, rest), verbs) in verbs {
        let group = resource.split_once('.').map_or("", |(_, group)| group);
        let stands_alone = resource.contains(MARK_END) || !rest.starts_with("in ") && rest.contains(' ');
        let key = (if stands_alone { resource } else { group }, verbs.iter().sorted().join(","), rest);
        lines.entry(key).or_default().push(resource);
    }
    lines.into_iter().map(|((_, verbs, rest), all)| format!("can {verbs} {} {rest}", all.join(","))).collect()
}

/// A line of permissions holds a fact for each of its verbs and resources.
pub fn read(text: &str) -> Result<Vec<Fact>, String> {
    let fact: Fact = text.parse()?;
    if fact.key.topic != Topic::Can || (text.contains(MARK_END) && fact.permissions().is_none()) {
        return Ok(vec![fact]);
    }
    let (verbs, resources, rest) =
        parts(&fact).ok_or("expected `can VERBS RESOURCES`, then `in NAMESPACE` or `cluster-wide`")?;
    let resources = resources.split(|letter| letter == ',' && !resources.contains(MARK_END));
    let all = verbs.split(',').cartesian_product(resources);
    Ok(all.map(|(verb, resource)| Fact::of(Topic::Can, format!("{verb} {resource} {rest}"))).collect())
}

/// Those of the `earlier` blocks that hold wherever `cell` does.
fn parents(earlier: &[Block], cell: &Cell) -> Vec<BlockId> {
    let applies = |block: &Block| block.cell.applies_to(cell, None, &earlier[BASE].cell);
    earlier.iter().positions(applies).collect()
}

impl Slot {
    /// The permissions in one scope that a block with this condition starts from.
    pub(super) fn inherited(&self, earlier: &[Block], cell: &Cell, own_scope: &str) -> Vec<Fact> {
        let parents = parents(earlier, cell);
        let is_inherited = |line: &&Line| line.condition.holds(&parents) && scope(&line.fact) == Some(own_scope);
        self.lines.iter().filter(is_inherited).map(|line| line.fact.clone()).collect()
    }

    /// The scopes in which a block takes away just what it inherits, each with those permissions.
    pub(super) fn cleared_scopes(&self, blocks: &[Block], block: BlockId) -> BTreeMap<&str, Vec<Fact>> {
        let mut removed: BTreeMap<&str, Vec<Fact>> = BTreeMap::new();
        for Line { fact, .. } in self.lines.iter().filter(|line| line.condition.except.contains(&block)) {
            scope(fact).into_iter().for_each(|scope| removed.entry(scope).or_default().push(fact.clone()));
        }
        removed.retain(|scope, facts| {
            facts.len() >= FEWEST_UNNAMED && *facts == self.inherited(&blocks[..block], &blocks[block].cell, scope)
        });
        removed
    }
}

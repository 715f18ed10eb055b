//! Format 2: a list of blocks, each of which says what changes under its condition.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Reader;
use crate::base::value::{Step, Value};
use crate::contract::snapshot::permission_lines::{self, NONE_INHERITED};
use crate::contract::snapshot::write::{ACCESS, GONE, HERE, NEW, NUMBER, RENAME, VALUE};
use crate::contract::snapshot::{BASE, Block, BlockId, Cell, Slot, Snapshot, heading};
use crate::contract::{CONTAINER, INIT_CONTAINER};
use crate::render::Placement;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Base {
    case: String,
    release: String,
    namespace: String,
}

/// The position of each slot, by the headings that lead to it.
type Positions = BTreeMap<String, usize>;

/// Where the items of one list belong.
#[derive(Clone, Copy)]
struct Place<'p> {
    /// The blocks before this one.
    earlier: &'p [Block],
    cell: &'p Cell,
    /// The heading of the object, if the items are its containers.
    owner: &'p str,
    /// The block brings that object, or is the base.
    is_in_new: bool,
}

impl Reader {
    pub(super) fn format_2(&mut self, root: &Value, mut snapshot: Snapshot) -> Result<Snapshot, String> {
        let Base { case, release, namespace } = self.field(root, "base")?;
        let base = Cell { values: case, terms: Vec::new(), placement: Placement { namespace, release } };
        let mut blocks = Vec::new();
        self.path.clear();
        self.each("contract", &root["contract"], |reader, text, items| {
            match text.strip_prefix(VALUE).and_then(|rest| rest.split_once('=')) {
                Some((key, value)) => drop(snapshot.defaults.insert(key.to_owned(), value.to_owned())),
                None => blocks.push((Cell::parse(text, &base)?, reader.path.clone(), text, items)),
            }
            Ok(())
        })?;
        blocks.sort_by_cached_key(|(cell, ..)| cell.order(&base));
        if blocks.first().is_none_or(|(cell, ..)| *cell != base) {
            self.path = vec![Step::Key("contract".to_owned())];
            return Err("`contract` has no `default`".to_owned());
        }
        let mut positions = Positions::new();
        for (block, (cell, path, text, items)) in blocks.into_iter().enumerate() {
            self.path = path;
            if snapshot.blocks.last().is_some_and(|last| last.cell == cell) {
                return Err(format!("`{text}` is there twice"));
            }
            let mut renames = Vec::new();
            self.each(text, items, |reader, text, items| {
                if let Some((old, new)) = text.strip_prefix(RENAME).and_then(|rest| rest.split_once(" to ")) {
                    renames.push((old.to_owned(), new.to_owned()));
                    return Ok(());
                }
                let slots =
                    if without_mark(text).starts_with(ACCESS) { &mut snapshot.access } else { &mut snapshot.objects };
                reader.amend(
                    slots,
                    &mut positions,
                    Place { earlier: &snapshot.blocks, cell: &cell, owner: "", is_in_new: block == BASE },
                    text,
                    items,
                )
            })?;
            snapshot.blocks.push(Block { cell, renames });
        }
        Ok(snapshot)
    }

    fn amend(
        &mut self,
        slots: &mut Vec<Slot>,
        positions: &mut Positions,
        place: Place,
        text: &str,
        items: &Value,
    ) -> Result<(), String> {
        let (Place { earlier, cell, owner, is_in_new }, name) = (place, without_mark(text));
        let block: BlockId = earlier.len();
        let (key, is_added) = (format!("{owner}\n{name}"), text.starts_with(NEW));
        let is_first = !positions.contains_key(&key);
        if is_first {
            let bare = name.rsplit_once(NUMBER).map_or(name, |(bare, _)| bare);
            let id = heading::read(bare.strip_prefix(ACCESS).unwrap_or(bare), 2)
                .ok_or_else(|| format!("expected `Kind/name` or `container name`, found `{text}`"))?;
            if !is_added && !is_in_new {
                return Err(format!("no block before this one has `{name}`"));
            }
            positions.insert(key.clone(), slots.len());
            slots.push(Slot::new(id, if is_added { block } else { BASE }));
        }
        let slot = &mut slots[positions[&key]];
        if text.starts_with(GONE) {
            slot.presence.except.push(block);
        } else if is_added && !is_first {
            slot.presence.when.push(block);
        }
        if items.is_null() {
            return Ok(());
        }
        self.each(text, items, |reader, text, items| {
            let word = without_mark(text).split(' ').next();
            if owner.is_empty() && matches!(word, Some(CONTAINER | INIT_CONTAINER)) {
                let place = Place { owner: name, is_in_new: is_first, ..place };
                return reader.amend(&mut slot.containers, positions, place, text, items);
            }
            if let Some(scope) = text.strip_prefix(NONE_INHERITED).filter(|_| items.is_null()) {
                slot.inherited(earlier, cell, scope).into_iter().for_each(|fact| slot.state(fact, block, false));
                return Ok(());
            }
            let (line, block, holds) = match (text.strip_prefix(GONE), text.strip_prefix(HERE)) {
                _ if !items.is_null() => return Err(format!("expected a fact, found the heading `{text}`")),
                (Some(line), _) => (line, block, false),
                (_, Some(line)) => (line, block, true),
                _ => (text, if is_first { BASE } else { block }, true),
            };
            permission_lines::read(line)?.into_iter().for_each(|fact| slot.state(fact, block, holds));
            Ok(())
        })
    }
}

fn without_mark(heading: &str) -> &str {
    heading.strip_prefix(NEW).or(heading.strip_prefix(GONE)).unwrap_or(heading)
}

//! Format 1: a list of objects, whose lines name the stored cases in which they hold.

use serde::Deserialize;

use super::{Reader, typed};
use crate::base::value::Value;
use crate::contract::snapshot::permission_lines;
use crate::contract::snapshot::{BASE, Block, BlockId, Cell, Condition, Line, Slot, Snapshot, Term, heading};
use crate::render::{Override, Placement};

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
struct Definition {
    values: Option<String>,
    #[serde(rename = "files")]
    _files: Vec<String>,
    release: Option<String>,
    namespace: Option<String>,
    set: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
struct Clauses {
    when: Option<Vec<String>>,
    except: Vec<String>,
}

/// The overrides of a case whose name spells them out, as in `rbac.create=false + mode=fast`.
fn overrides_named(name: &str) -> Result<Vec<Override>, String> {
    let setting = |label: &str| {
        label.parse().or_else(|error| match label.rsplit_once('=') {
            Some((path, word)) => format!("{path}={}", Value::from(word)).parse(),
            None => Err(error),
        })
    };
    name.split(" + ").map(setting).collect()
}

impl Reader {
    pub(super) fn format_1(&mut self, root: &Value, empty: Snapshot) -> Result<Snapshot, String> {
        let blocks = self.cases(&root["cases"])?;
        let mut slots = |key: &str| {
            let mut slots = Vec::new();
            self.each(key, &root[key], |reader, text, items| reader.slot(text, items).map(|slot| slots.push(slot)))?;
            Ok::<_, String>(slots)
        };
        Ok(Snapshot { blocks, objects: slots("objects")?, access: slots("permissions")?, ..empty })
    }

    fn cases(&mut self, cases: &Value) -> Result<Vec<Block>, String> {
        let mut blocks: Vec<Block> = Vec::new();
        self.each("cases", cases, |reader, name, definition| {
            let (definition, overrides) = if definition.is_null() {
                (Definition::default(), overrides_named(name)?)
            } else {
                let definition: Definition = typed(definition)?;
                let overrides = definition.set.iter().map(|setting| setting.parse()).collect::<Result<_, _>>()?;
                (definition, overrides)
            };
            let base = blocks.first().map(|base| &base.cell);
            let or_base = |own: Option<String>, field: fn(&Cell) -> &String| {
                own.or(base.map(field).cloned()).ok_or("the first case needs `values`, `release` and `namespace`")
            };
            let placement = Placement {
                namespace: or_base(definition.namespace, |base| &base.placement.namespace)?,
                release: or_base(definition.release, |base| &base.placement.release)?,
            };
            let terms = overrides.into_iter().map(Term::Exactly).collect();
            let cell = Cell { values: or_base(definition.values, |base| &base.values)?, terms, placement };
            if reader.cases.insert(name.to_owned(), blocks.len()).is_some() {
                return Err(format!("the case `{name}` is there twice"));
            }
            blocks.push(Block { cell, renames: Vec::new() });
            Ok(())
        })?;
        if blocks.is_empty() { Err("`cases` is empty".to_owned()) } else { Ok(blocks) }
    }

    fn slot(&mut self, text: &str, items: &Value) -> Result<Slot, String> {
        let id = heading::read(text, 1)
            .ok_or_else(|| format!("expected `Kind/name` or `container name`, found `{text}`"))?;
        let mut slot = Slot::new(id, BASE);
        self.each(text, items, |reader, text, value| {
            match (text, value) {
                ("when", _) => slot.presence.when = reader.ids(&typed::<Vec<String>>(value)?)?,
                ("except", _) => slot.presence.except = reader.ids(&typed::<Vec<String>>(value)?)?,
                (_, Value::Array(_)) => slot.containers.push(reader.slot(text, value)?),
                _ => {
                    let clauses: Clauses = typed::<Option<Clauses>>(value)?.unwrap_or_default();
                    let when = clauses.when.map_or(Ok(vec![BASE]), |names| reader.ids(&names))?;
                    let condition = Condition { when, except: reader.ids(&clauses.except)? };
                    slot.lines.extend(
                        permission_lines::read(text)?
                            .into_iter()
                            .map(|fact| Line { fact, condition: condition.clone() }),
                    );
                }
            }
            Ok(())
        })?;
        Ok(slot)
    }

    fn ids(&self, names: &[String]) -> Result<Vec<BlockId>, String> {
        let id = |name: &String| self.cases.get(name).copied().ok_or_else(|| format!("`cases` has no `{name}`"));
        let mut ids = names.iter().map(id).collect::<Result<Vec<_>, _>>()?;
        ids.sort_unstable();
        Ok(ids)
    }
}

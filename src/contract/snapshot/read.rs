//! Text to a snapshot. Whatever is wrong with it is an error with a line, never a difference or a pass.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{BASE, Cell, Condition, FORMAT, KIND, Line, Origin, Slot, Snapshot, Variant, VariantId, heading};
use crate::base::value::{FieldPath, Step, Value, ValueExt};
use crate::base::yaml::{self, YamlError};
use crate::contract::{Fact, Topic};
use crate::render::{Override, Placement};

const WRITE_AGAIN: &str = "restore the file, or write it again with `chartgate update`";

#[derive(Debug)]
pub enum Unreadable {
    /// It does not say that it is a snapshot, so it is not ours to replace.
    Foreign,
    NewerFormat(YamlError),
    Damaged(YamlError),
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
struct Definition {
    values: Option<String>,
    files: Vec<String>,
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

/// Line by line, so that a file which no longer parses is still known as ours.
pub fn header_field<'t>(text: &'t str, key: &str) -> Option<(usize, &'t str)> {
    text.lines().enumerate().find_map(|(index, line)| {
        let (own, value) = line.split_once(':')?;
        let value = value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'']);
        (own.trim_matches(['"', '\'']) == key).then_some((index + 1, value))
    })
}

pub fn is_snapshot(text: &str) -> bool {
    header_field(text, "kind").is_some_and(|(_, kind)| kind == KIND)
}

impl Snapshot {
    pub fn parse(bytes: &[u8]) -> Result<Self, Unreadable> {
        let damaged = |error: YamlError| {
            Unreadable::Damaged(YamlError { message: format!("{}; {WRITE_AGAIN}", error.message), ..error })
        };
        let lossy = yaml::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned());
        if lossy.lines().all(|line| line.trim().is_empty() || line.starts_with("# Written by")) {
            return Err(damaged(YamlError { line: Some(1), message: "the snapshot is empty".to_owned() }));
        }
        if !is_snapshot(&lossy) {
            return Err(Unreadable::Foreign);
        }
        let format =
            header_field(&lossy, "format").and_then(|(line, format)| Some((line, format.parse::<u64>().ok()?)));
        if let Some((line, format)) = format.filter(|(_, format)| *format > FORMAT) {
            let message = format!(
                "the snapshot has format {format}, and this chartgate reads up to {FORMAT}; install a newer one"
            );
            return Err(Unreadable::NewerFormat(YamlError { line: Some(line), message }));
        }
        yaml::decode(bytes).and_then(|text| read(&text)).map_err(damaged)
    }
}

fn read(text: &str) -> Result<Snapshot, YamlError> {
    let is_marker = |line: &str| ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|mark| line.starts_with(mark));
    if let Some(index) = text.lines().position(is_marker) {
        return Err(YamlError { line: Some(index + 1), message: "the snapshot has merge conflict markers".to_owned() });
    }
    if header_field(text, "end").is_none_or(|(_, end)| !end.eq_ignore_ascii_case("true")) {
        return Err(YamlError { line: Some(text.lines().count()), message: "the snapshot is cut short".to_owned() });
    }
    let root: Value = yaml::from_str(text)?;
    let mut reader = Reader { path: Vec::new(), variants: FxHashMap::default() };
    reader.snapshot(&root).map_err(|message| YamlError { line: yaml::line_of(text, &reader.path), message })
}

/// The overrides of a case whose name spells them out, as in `rbac.create=false + mode=fast`.
pub fn overrides_named(name: &str) -> Result<Vec<Override>, String> {
    let setting = |label: &str| {
        label.parse().or_else(|error| match label.rsplit_once('=') {
            Some((path, word)) => format!("{path}={}", Value::from(word)).parse(),
            None => Err(error),
        })
    };
    name.split(" + ").map(setting).collect()
}

struct Reader {
    /// Where it is reading; after an error, where that is.
    path: FieldPath,
    variants: FxHashMap<String, VariantId>,
}

/// An item of a list is a text alone, or a text with something after its colon.
fn split_item(item: &Value) -> Result<(&str, &Value), String> {
    let mut entries = item.entries();
    match (item, entries.next(), entries.next()) {
        (Value::String(text), _, _) => Ok((text, &Value::Null)),
        (_, Some((text, value)), None) => Ok((text, value)),
        _ => Err("expected a text, or a map with one key".to_owned()),
    }
}

fn typed<'v, T: Deserialize<'v>>(value: &'v Value) -> Result<T, String> {
    T::deserialize(value).map_err(|cause| cause.to_string())
}

impl Reader {
    fn field<'v, T: Deserialize<'v>>(&mut self, root: &'v Value, key: &str) -> Result<T, String> {
        self.path = vec![Step::Key(key.to_owned())];
        typed(&root[key]).map_err(|cause| format!("`{key}`: {cause}"))
    }

    fn each<'v>(
        &mut self,
        key: &str,
        list: &'v Value,
        mut visit: impl FnMut(&mut Self, &'v str, &'v Value) -> Result<(), String>,
    ) -> Result<(), String> {
        self.path.push(Step::Key(key.to_owned()));
        for (index, item) in list.as_array().ok_or_else(|| format!("`{key}` has to be a list"))?.iter().enumerate() {
            self.path.push(Step::Index(index));
            let (text, value) = split_item(item)?;
            visit(self, text, value)?;
            self.path.pop();
        }
        self.path.pop();
        Ok(())
    }

    fn snapshot(&mut self, root: &Value) -> Result<Snapshot, String> {
        const KEYS: [&str; 9] = ["kind", "format", "helm", "chart", "path", "permissions", "objects", "cases", "end"];
        if let Some((key, _)) = root.entries().find(|(key, _)| !KEYS.contains(&key.as_str())) {
            self.path = vec![Step::Key(key.clone())];
            return Err(format!("unknown key `{key}`"));
        }
        if self.field::<u64>(root, "format")? != FORMAT {
            return Err("there is no such format".to_owned());
        }
        let (chart, path) = (self.field(root, "chart")?, self.field(root, "path")?);
        let origin = Origin { chart, path, helm_major: self.field(root, "helm")? };
        self.path.clear();
        let variants = self.variants(&root["cases"])?;
        let mut slots = |key: &str| {
            let mut slots = Vec::new();
            self.each(key, &root[key], |reader, text, items| reader.slot(text, items).map(|slot| slots.push(slot)))?;
            Ok::<_, String>(slots)
        };
        Ok(Snapshot { origin, variants, objects: slots("objects")?, access: slots("permissions")? })
    }

    fn variants(&mut self, cases: &Value) -> Result<Vec<Variant>, String> {
        let mut variants: Vec<Variant> = Vec::new();
        self.each("cases", cases, |reader, name, definition| {
            let (definition, overrides) = if definition.is_null() {
                (Definition::default(), overrides_named(name)?)
            } else {
                let definition: Definition = typed(definition)?;
                let overrides = definition.set.iter().map(|setting| setting.parse()).collect::<Result<_, _>>()?;
                (definition, overrides)
            };
            let base = variants.first().map(|base| &base.cell);
            let or_base = |own: Option<String>, field: fn(&Cell) -> &String| {
                own.or(base.map(field).cloned()).ok_or("the first case needs `values`, `release` and `namespace`")
            };
            let placement = Placement {
                namespace: or_base(definition.namespace, |base| &base.placement.namespace)?,
                release: or_base(definition.release, |base| &base.placement.release)?,
            };
            let cell = Cell { values: or_base(definition.values, |base| &base.values)?, overrides, placement };
            if reader.variants.insert(name.to_owned(), variants.len()).is_some() {
                return Err(format!("the case `{name}` is there twice"));
            }
            variants.push(Variant { name: name.to_owned(), cell, files: definition.files });
            Ok(())
        })?;
        if variants.is_empty() { Err("`cases` is empty".to_owned()) } else { Ok(variants) }
    }

    fn slot(&mut self, text: &str, items: &Value) -> Result<Slot, String> {
        let id =
            heading::read(text).ok_or_else(|| format!("expected `Kind/name` or `container name`, found `{text}`"))?;
        let mut slot = Slot { id, presence: Condition::when(BASE), lines: Vec::new(), containers: Vec::new() };
        self.each(text, items, |reader, text, value| {
            match (text, value) {
                ("when", _) => slot.presence.when = reader.ids(&typed::<Vec<String>>(value)?)?,
                ("except", _) => slot.presence.except = reader.ids(&typed::<Vec<String>>(value)?)?,
                (_, Value::Array(_)) => slot.containers.push(reader.slot(text, value)?),
                _ => {
                    let clauses: Clauses = typed::<Option<Clauses>>(value)?.unwrap_or_default();
                    let when = clauses.when.map_or(Ok(vec![BASE]), |names| reader.ids(&names))?;
                    let condition = Condition { when, except: reader.ids(&clauses.except)? };
                    slot.lines.extend(facts(text)?.into_iter().map(|fact| Line { fact, condition: condition.clone() }));
                }
            }
            Ok(())
        })?;
        Ok(slot)
    }

    fn ids(&self, names: &[String]) -> Result<Vec<VariantId>, String> {
        let id = |name: &String| self.variants.get(name).copied().ok_or_else(|| format!("`cases` has no `{name}`"));
        let mut ids = names.iter().map(id).collect::<Result<Vec<_>, _>>()?;
        ids.sort_unstable();
        Ok(ids)
    }
}

/// A line of permissions holds a fact for each of its verbs.
fn facts(text: &str) -> Result<Vec<Fact>, String> {
    let fact: Fact = text.parse()?;
    if fact.key.topic != Topic::Can {
        return Ok(vec![fact]);
    }
    let parts = fact.key.name.split_once(' ').filter(|_| fact.permissions().is_some());
    let (verbs, target) = parts.ok_or("expected `can VERBS RESOURCE`, then `in NAMESPACE` or `cluster-wide`")?;
    Ok(verbs.split(',').map(|verb| Fact::of(Topic::Can, format!("{verb} {target}"))).collect())
}

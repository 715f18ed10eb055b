//! Text to a snapshot. Whatever is wrong with it is an error with a line, never a difference or a pass.

mod format_1;
mod format_2;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{BlockId, FORMAT, KIND, Origin, Snapshot, full_name};
use crate::base::value::{FieldPath, Step, Value, ValueExt};
use crate::base::yaml::{self, YamlError};

const WRITE_AGAIN: &str = "restore the file, or write it again with `chartgate update`";

#[derive(Debug)]
pub enum Unreadable {
    /// It does not say that it is a snapshot, so it is not ours to replace.
    Foreign,
    NewerFormat(YamlError),
    Damaged(YamlError),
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
    let spelt_out = header_field(text, "name").map(|(line, name)| {
        let message = "`name` has to be `{release}-` and the chart's name".to_owned();
        full_name::spell_out(text, name).ok_or(YamlError { line: Some(line), message })
    });
    let spelt_out = spelt_out.transpose()?;
    let text = spelt_out.as_deref().unwrap_or(text);
    let root: Value = yaml::from_str(text)?;
    let mut reader = Reader { path: Vec::new(), cases: FxHashMap::default() };
    reader.snapshot(&root).map_err(|message| YamlError { line: yaml::line_of(text, &reader.path), message })
}

struct Reader {
    /// Where it is reading; after an error, where that is.
    path: FieldPath,
    /// The cases of format 1, by name.
    cases: FxHashMap<String, BlockId>,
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
        let format: u64 = self.field(root, "format")?;
        let own_keys: &[&str] = match format {
            1 => &["permissions", "objects", "cases"],
            2 => &["base", "required", "name", "contract"],
            _ => return Err("there is no such format".to_owned()),
        };
        let is_known =
            |key: &str| own_keys.contains(&key) || ["kind", "format", "helm", "chart", "path", "end"].contains(&key);
        if let Some((key, _)) = root.entries().find(|(key, _)| !is_known(key)) {
            self.path = vec![Step::Key(key.clone())];
            return Err(format!("unknown key `{key}`"));
        }
        let origin = Origin {
            chart: self.field(root, "chart")?,
            path: self.field(root, "path")?,
            helm_major: self.field(root, "helm")?,
            required: self.field::<Option<_>>(root, "required")?.unwrap_or_default(),
        };
        self.path.clear();
        let empty = Snapshot { format, origin, ..Snapshot::default() };
        if format == 1 { self.format_1(root, empty) } else { self.format_2(root, empty) }
    }
}

//! Finds the keys and examples that a values.yaml has in comments.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::value::{Value, ValueExt};

/// Words that start a remark, and look like a key.
const REMARKS: [&str; 14] = [
    "ref",
    "refs",
    "see",
    "note",
    "example",
    "examples",
    "e.g",
    "e.g.",
    "eg",
    "default",
    "todo",
    "warning",
    "deprecated",
    "@schema",
];

#[derive(Debug, PartialEq)]
pub struct Example {
    pub path: Vec<String>,
    pub value: Value,
    pub line: usize,
}

/// A comment's line without its `#`.
struct Comment<'a> {
    line: usize,
    /// Where the text would start with the `#` and one space taken out.
    column: usize,
    text: &'a str,
}

fn key_of(text: &str) -> Option<&str> {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^["']?([\w][\w./-]*)["']?:(\s|$)"#).expect("a valid pattern"));
    Some(KEY.captures(text)?.get(1)?.as_str())
}

/// `is_read` says whether templates name a path, which tells a key that is commented out from an example.
pub fn examples(text: &str, values: &Value, is_read: &dyn Fn(&[String]) -> bool) -> Vec<Example> {
    let (mut found, mut open, mut run) = (Vec::new(), Vec::<(usize, String)>::new(), Vec::new());
    let mut follows_key = false;
    for (number, line) in (1..).zip(text.lines().chain(["", "end:"])) {
        let content = line.trim_start();
        let column = line.len() - content.len();
        if content.starts_with('#') {
            let remark = content.trim_start_matches('#');
            let text = remark.trim_start();
            run.push(Comment { line: number, column: column + (remark.len() - text.len()).saturating_sub(1), text });
            continue;
        }
        let key = key_of(content);
        let mut next = open.iter().take_while(|(open, _)| *open < column).cloned().collect::<Vec<_>>();
        next.extend(key.map(|key| (column, key.to_owned())));
        let keys = |open: &[(usize, String)]| open.iter().map(|(_, key)| key.clone()).collect::<Vec<_>>();
        for (first, value) in chunks(&std::mem::take(&mut run)) {
            let (last, next) = (keys(&open), keys(&next));
            let parent = keys(&open[..open.partition_point(|(column, _)| *column < first.0)]);
            let is_sibling = |key: &String| {
                [&last, &next].iter().any(|path| path.last() == Some(key))
                    || is_read(&[&last[..last.len().saturating_sub(1)], std::slice::from_ref(key)].concat())
            };
            let is_child = |key: &String| is_read(&[&last[..], std::slice::from_ref(key)].concat());
            let fits_last = match (values.at(&last).filter(|last| !last.is_truthy()), &value) {
                (Some(Value::Array(_) | Value::Null), Value::Array(_)) => true,
                (Some(Value::Object(_)), Value::Object(map)) => !map.keys().any(is_sibling) || map.keys().all(is_child),
                (Some(Value::Null), Value::Object(map)) => parent == last && !map.keys().any(is_sibling),
                _ => false,
            };
            if std::mem::take(&mut follows_key) && fits_last {
                found.push(Example { path: last, value, line: first.1 });
                continue;
            }
            for (key, value) in value.entries() {
                let named = [&next, &last].into_iter().find(|path| path.last() == Some(key));
                let path = named.cloned().unwrap_or_else(|| [&parent[..], std::slice::from_ref(key)].concat());
                found.push(Example { path, value: value.clone(), line: first.1 });
            }
        }
        follows_key = key.is_some();
        if key.is_some() {
            open = next;
        }
    }
    found
}

/// The pieces of a comment that are YAML, each with its column and line.
fn chunks(run: &[Comment]) -> Vec<((usize, usize), Value)> {
    let is_item = |text: &str| text.starts_with("- ");
    let is_key = |text: &str| key_of(text).is_some_and(|key| !REMARKS.contains(&key.to_lowercase().as_str()));
    let (mut found, mut rest) = (Vec::new(), run);
    while let Some(start) = rest.iter().position(|comment| is_item(comment.text) || is_key(comment.text)) {
        let first = &rest[start];
        let belongs = |comment: &&Comment| {
            comment.column > first.column
                || (comment.column == first.column
                    && (is_item(comment.text) || (is_key(comment.text) && !is_item(first.text))))
        };
        let length = rest[start..].iter().take_while(belongs).count();
        let lines = rest[start..start + length]
            .iter()
            .map(|comment| format!("{}{}\n", " ".repeat(comment.column - first.column), comment.text));
        let parsed = crate::base::yaml::parse_first(&lines.collect::<String>()).ok();
        found.extend(parsed.map(|document| ((first.column, first.line), document.value)));
        rest = &rest[start + length..];
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn finds_examples_in_the_ways_that_people_write_them() {
        let text = "a: []\n# - x: 1\n#   y0: 2\n\nb: {}\n  # k: v\n\n## Example:\n## c:\n##   - one\nc: []\nd:\n  e: {}\n  # ref: https://x\n  # size: 100\n";
        let values = crate::base::yaml::read_values(text.as_bytes(), true).unwrap();
        let found = examples(text, &values, &|path| path == ["d", "size"]);
        let found: Vec<_> = found.into_iter().map(|example| (example.path.join("."), example.value)).collect();
        let expected = [
            ("a", json!([{"x": 1, "y0": 2}])),
            ("b", json!({"k": "v"})),
            ("c", json!(["one"])),
            ("d.size", json!(100)),
        ];
        assert_eq!(found, expected.map(|(path, value)| (path.to_owned(), value)));
    }
}

//! Secrets in the text of a template or values file, which has to be judged even if it does not render.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::{is_credential, is_credential_name, is_in_collection, may_be_secret};
use super::{pattern, shown_value, text};

/// What the lines above a line say about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Context {
    Plain,
    /// A key or an item whose value is a secret.
    SecretValue,
    /// A line of a block scalar that is a secret.
    SecretText,
}

/// A file whose lines can be shown one by one, after a single pass over it.
pub struct SourceText {
    text: String,
    lines: Vec<(Range<usize>, Context)>,
}

impl SourceText {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let range = |line: &str| {
            let start = line.as_ptr() as usize - text.as_ptr() as usize;
            start..start + line.len()
        };
        let lines = text.lines().map(range).zip(contexts(&text)).collect();
        Self { text, lines }
    }

    /// The line, from 1, without a credential that is written out in it.
    pub fn shown_line(&self, number: usize) -> Option<String> {
        let (range, context) = self.lines.get(number.checked_sub(1)?)?;
        Some(shown(&self.text[range.clone()], *context))
    }
}

/// The lines of the text, without a credential that is written out in them.
pub fn shown_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().zip(contexts(text)).map(|(line, context)| shown(line, context))
}

/// The fields that the template prints into a Secret, such as `Values`, `a`, `b` for `{{ .Values.a.b | b64enc }}`.
pub(super) fn fields_in_secrets(template: &str) -> Vec<Vec<&str>> {
    static FIELDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"((?:\.[0-9A-Za-z_]+)+)[ |)}]"));
    let lines = template.lines().zip(contexts(template));
    let printing = lines.filter(|(line, context)| *context != Context::Plain && !line.contains(" if "));
    let chains = printing.flat_map(|(line, _)| FIELDS.captures_iter(line)).filter_map(|found| found.get(1));
    chains.map(|chain| chain.as_str().split('.').skip(1).collect()).collect()
}

/// The column at which the line's own text starts, after any `- `, and its key and value if it has them.
fn parts(line: &str) -> (usize, Option<(&str, &str)>) {
    let rest = line.trim_start_matches([' ', '-']);
    let pair = rest.split_once(": ").or_else(|| Some((rest.trim_end().strip_suffix(':')?, "")));
    (line.len() - rest.len(), pair.map(|(key, value)| (key.trim_matches(['"', '\'']), value.trim())))
}

/// Templates are not YAML, so this goes by indentation.
fn contexts(text: &str) -> Vec<Context> {
    let lines: Vec<&str> = text.lines().collect();
    let mut open: Vec<(usize, &str)> = Vec::new();
    // The column of the `data` of a Secret, and of the key of a block scalar with whether that is a secret.
    let (mut data, mut block): (Option<usize>, Option<(usize, bool)>) = (None, None);
    let mut contexts = Vec::with_capacity(lines.len());
    for (number, line) in lines.iter().enumerate() {
        let (column, pair) = parts(line);
        let indent = line.len() - line.trim_start().len();
        if line.starts_with("---") && !line.starts_with("-----") {
            (data, block) = (None, None);
            open.clear();
        }
        let is_structure = !line.trim().is_empty() && !line.trim_start().starts_with("{{") || pair.is_some();
        block = block.filter(|(key, _)| !is_structure || indent > *key);
        if block.is_some_and(|(_, is_secret)| is_secret) {
            contexts.push(Context::SecretText);
            continue;
        }
        if !is_structure || line.trim_start().starts_with('#') {
            contexts.push(if data.is_some() && !is_structure { Context::SecretValue } else { Context::Plain });
            continue;
        }
        data = data.filter(|key| column > *key);
        open.truncate(open.partition_point(|(key, _)| *key < column));
        let (key, value) = pair.unwrap_or(("", ""));
        let is_beside =
            |test: &dyn Fn(&str, &str) -> bool| siblings(&lines, number).any(|(key, value)| test(key, value));
        if matches!(key, "data" | "stringData") && is_beside(&|key, value| (key, value) == ("kind", "Secret")) {
            data = Some(column);
        }
        open.extend(pair.map(|_| (column, key)));
        let keys: Vec<&str> = open.iter().map(|(_, key)| *key).collect();
        let is_secret = data.is_some()
            || is_in_collection(&keys) && !is_credential_name(key)
            || key == "value" && is_beside(&|key, name| key == "name" && is_credential_name(name));
        if value.starts_with(['|', '>']) || pair.is_none() && line[column..].starts_with(['|', '>']) {
            block = Some((if pair.is_some() { column } else { indent }, is_secret || is_credential_name(key)));
        }
        contexts.push(if is_secret { Context::SecretValue } else { Context::Plain });
    }
    contexts
}

/// The other keys of the map that has this line's key, with their values.
fn siblings<'t>(lines: &[&'t str], number: usize) -> impl Iterator<Item = (&'t str, &'t str)> {
    let column = parts(lines[number]).0;
    let is_text = |line: &&&str| !line.trim().is_empty() && !line.trim_start().starts_with(['{', '#']);
    let continues = move |line: &&&str| line.len() - line.trim_start().len() >= column && !line.starts_with("---");
    let first = (0..=number).rev().find(|index| is_text(&&lines[*index]) && !continues(&&lines[*index]));
    let below = lines[number + 1..].iter().filter(is_text).take_while(continues);
    let all = lines[first.unwrap_or(0)..number].iter().chain(below).map(|line| parts(line));
    let pairs = all.filter(move |(other, _)| *other == column).filter_map(|(_, pair)| pair);
    pairs.map(|(key, value)| (key, value.split(" #").next().unwrap_or("").trim_matches(['"', '\''])))
}

fn shown(line: &str, context: Context) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"name"?: *["']?([0-9A-Za-z_.-]+)"#));
    let hides = |&(colon, _): &(usize, &str)| {
        let key = line[..colon].rsplit([' ', '{', ',']).next().unwrap_or("").trim_matches(['"', '\'']);
        let value = line[colon + 1..].trim_matches([' ', '"', '\'']);
        let name = || NAME.captures_iter(&line[..colon]).last().or_else(|| NAME.captures(&line[colon..]));
        context == Context::SecretValue
            || is_credential(key, value)
            || key == "value" && name().is_some_and(|name| is_credential_name(&name[1]))
    };
    let start = match (context, line.match_indices(": ").find(hides)) {
        (Context::SecretText, _) => line.len() - line.trim_start().len(),
        (_, Some((colon, _))) => colon + ": ".len(),
        (Context::SecretValue, None) if parts(line).1.is_none() => parts(line).0,
        _ => return shown_value("", line),
    };
    let value = line[start..].trim_matches(['"', '\'', ' ']);
    let is_empty =
        context != Context::SecretText && ["|", "|-", "|+", ">", ">-", "{}", "[]", "null", "~"].contains(&value);
    if is_empty || !may_be_secret(value) {
        line.to_owned()
    } else if value.contains("{{") {
        shown_value("", &text::hide(line, literals(line, start)))
    } else {
        text::hide(line, std::iter::once(start..line.len()).collect())
    }
}

/// The texts that the line's actions print or fall back on, as in `{{ .Values.a | default "text" }}`.
fn literals(line: &str, start: usize) -> Vec<Range<usize>> {
    static LITERAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?:\{\{-? *\(?|(?:default|b64enc|quote) +)(?:"((?:[^"\\]|\\.)+)"|`([^`]+)`)"#));
    let found = LITERAL.captures_iter(&line[start..]).filter_map(|found| found.get(1).or(found.get(2)));
    found.map(|literal| start + literal.start()..start + literal.end()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_judged_by_the_lines_around_it() {
        let text = "\
kind: Secret
data:
  a: XX
  b: {{ .Values.db.word | default \"XX\" | b64enc }}
  c: |
    XX
{{- if .Values.more }}
    XX
{{- end }}
type: Opaque
---
kind: Pod
data:
  a: 1
env:
- name: PASSWORD
  value: XX
- value: me
  name: USER
- value: XX
  name: TOKEN
- {name: TOKEN, value: XX
tokens:
- XX
apiKeys:
  ci: XX
privateKey: |
  XX
maxTokens: 4096
extra:
  - stringData:
      a: XX
    kind: Secret
  - data:
      a: 1";
        let shown: Vec<String> = shown_lines(text).collect();
        assert_eq!(shown.join("\n"), text.replace("XX", super::super::REDACTED));
        assert_eq!(fields_in_secrets(text), [["Values", "db", "word"]]);
    }
}

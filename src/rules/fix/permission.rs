//! Adds verbs or a rule to a role, written as the role's own rules are.

use std::iter::successors;

use itertools::Itertools;

use super::line::Line;
use super::{Proposal, Site, Source};
use crate::base::value::{Step, Value, ValueExt};
use crate::base::yaml;

/// `role` is any field of the role.
pub(super) fn grant(source: Source, role: &Site, group: &str, resource: &str, verbs: &[String]) -> Vec<Proposal> {
    let Site::Field { document, .. } = role else { return Vec::new() };
    let line_of = |steps: Vec<Step>| {
        let mut site = role.clone();
        if let Site::Field { path, part, .. } = &mut site {
            (*path, *part) = ([vec![Step::Key("rules".to_owned())], steps].concat(), None);
        }
        source.line_of(&site)
    };
    let body = yaml::parse_first(document).map(|document| document.value).unwrap_or_default();
    // In a rule with more resources or with names, the verbs would grant more or less than is asked for.
    let is_only_for_it = |rule: &Value| {
        rule["apiGroups"].items() == [group]
            && rule["resources"].items() == [resource]
            && !rule["resourceNames"].is_truthy()
    };
    let edit =
        match body["rules"].items().iter().position(is_only_for_it) {
            Some(index) => line_of(vec![Step::Index(index), Step::Key("verbs".to_owned())])
                .and_then(|line| more_verbs(line, verbs)),
            None => line_of(Vec::new())
                .and_then(|line| new_rule(line, [&[group.to_owned()], &[resource.to_owned()], verbs])),
        };
    let target = if group.is_empty() { resource.to_owned() } else { format!("{resource}.{group}") };
    vec![Proposal {
        grants: true,
        ..Proposal::new(format!("allow {} {target}", verbs.join(",")), edit.into_iter().collect())
    }]
}

fn spelt(word: &str, is_quoted: bool) -> String {
    if is_quoted || !word.starts_with(char::is_alphabetic) { format!("\"{word}\"") } else { word.to_owned() }
}

fn more_verbs(line: Line, verbs: &[String]) -> Option<super::TextEdit> {
    if let Some(list) = line.value().and_then(|value| value.strip_suffix(']')).map(str::trim_end) {
        let added = verbs.iter().map(|verb| format!(", {}", spelt(verb, list.contains('"'))));
        return Some(line.replace(&list[list.len()..], added.collect::<String>()));
    }
    let indent = line.next()?.indent();
    let is_verb = |item: &Line| item.indent() == indent && item.key_indent() > indent && !item.text.contains(':');
    let last = successors(line.next(), |item| item.next()).take_while(is_verb).last()?;
    let added =
        verbs.iter().map(|verb| format!("{}{}", &last.text[..last.key_indent()], spelt(verb, last.text.contains('"'))));
    Some(last.insert_below(&added.collect_vec()))
}

/// It goes first, where no condition of another rule can hold it.
fn new_rule(rules: Line, lists: [&[String]; 3]) -> Option<super::TextEdit> {
    let below = || successors(rules.next(), |line| line.next());
    let first = below()
        .find(|line| line.key_indent() > line.indent() && line.text.contains(':'))
        .filter(|_| rules.text.trim_end().ends_with("rules:"));
    let (dash, model) = (&first?.text[..first?.key_indent()], below().find(|line| line.has_key("verbs"))?);
    let mut lines = Vec::new();
    for (position, (key, words)) in ["apiGroups", "resources", "verbs"].into_iter().zip(lists).enumerate() {
        let start = if position == 0 { dash.to_owned() } else { " ".repeat(dash.len()) };
        match model.value() {
            Some(list) => lines.push(format!(
                "{start}{key}: [{}]",
                words.iter().map(|word| spelt(word, list.contains('"'))).join(", ")
            )),
            None => {
                let item = model.next()?;
                lines.push(format!("{start}{key}:"));
                lines.extend(words.iter().map(|word| {
                    format!("{}{}", &item.text[..item.key_indent()], spelt(word, item.text.contains('"')))
                }));
            }
        }
    }
    Some(rules.insert_below(&lines))
}

//! Edits within the value of one line.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::line::Line;
use super::{Proposal, Site, Source, TextEdit};
use crate::chart::analysis::Sources;

static ACTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{-?\s*(.*?)\s*-?\}\}").expect("a valid pattern"));
static QUOTE_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s*\|\s*s?quote\b|\bs?quote ").expect("a valid pattern"));
static DEFAULT_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s*\|\s*default [^|}]*[^|}\s-]").expect("a valid pattern"));

fn whole_words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let is_inner = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = move |(at, _): &(usize, &str)| {
        !(word.starts_with(is_inner) && text[..*at].ends_with(is_inner)
            || text[at + word.len()..].starts_with(is_inner))
    };
    text.match_indices(word).filter(is_whole).map(|(_, found)| found)
}

/// A path that a template misreads is wrong wherever it stands. Any other text is changed at the site alone.
pub(super) fn respell(source: Source, site: &Site, line: Line, old: &str, new: &str) -> Vec<Proposal> {
    let files = source.sources.library.files.iter().enumerate().filter(|(file, _)| source.sources.is_own_file(*file));
    let everywhere = files.flat_map(|(file, own)| {
        whole_words(&own.text, old).map(move |found| Line::at(file, &own.text, 0).replace(found, new))
    });
    let edits = match site {
        Site::Source { .. } => everywhere.collect(),
        _ => whole_words(line.text, old).map(|found| line.replace(found, new)).collect(),
    };
    vec![Proposal::new(format!("write {new} for {old}"), edits)]
}

/// Inside `with` or `range`, the chart's own context is `$`.
fn from_root(expression: &str) -> String {
    static DOT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([\s({])\.(?:([A-Z])|([\s)}]))").expect("a valid pattern"));
    let rooted = |found: &regex::Captures| match found.get(2) {
        Some(field) => format!("{}$.{}", &found[1], field.as_str()),
        None => format!("{}${}", &found[1], &found[3]),
    };
    DOT.replace_all(expression, rooted).into_owned()
}

pub(super) fn write(line: Line, key: &str, expression: &str) -> Vec<Proposal> {
    let is_item = line.key_indent() > line.indent() && !line.text.contains(": ");
    let edit = |expression: &str| match line.value() {
        Some(value) if line.has_key(key) || is_item => Some(line.replace(value, expression)),
        // The line opens the map that lacks the key.
        None if line.text.ends_with(':') => {
            let is_entry = |below: &Line| below.text.trim_start().starts_with(char::is_alphabetic);
            let first = std::iter::successors(line.next(), |below| below.next()).find(is_entry)?;
            let entry = format!("{}{key}: {expression}", " ".repeat(first.indent()));
            let above = if first.has_key("name") { first } else { line };
            (first.indent() > line.key_indent()).then(|| above.insert_below(&[entry]))
        }
        _ => None,
    };
    let proposal =
        |expression: String| Some(Proposal::new(format!("write {key}: {expression}"), vec![edit(&expression)?]));
    [expression.to_owned(), from_root(expression)].into_iter().filter_map(proposal).collect()
}

pub(super) fn follow<'a>(line: Line, key: &str, models: impl Iterator<Item = Line<'a>>) -> Vec<Proposal> {
    let expressions =
        models.filter_map(Line::value).filter(|value| !value.starts_with(['{', '[']) || value.starts_with("{{"));
    // A literal in place of an action would leave its value without effect.
    let keeps_values = |expression: &&str| expression.contains("{{") || !line.has_key(key) || !line.text.contains("{{");
    expressions.filter(keeps_values).flat_map(|expression| write(line, key, expression)).collect()
}

/// As most of the chart's objects write their namespace.
pub(super) fn release_namespace(sources: &Sources, line: Line) -> Vec<Proposal> {
    let own = sources.library.files.iter().filter(|file| file.scope == sources.library.files[line.file].scope);
    let written = own.flat_map(|file| file.text.lines()).filter_map(|text| text.strip_prefix("  namespace: {{"));
    let counts = written.map(|rest| format!("{{{{{}", rest.trim_end())).counts();
    let usual = counts
        .into_iter()
        .filter(|(text, _)| text.to_lowercase().contains("namespace"))
        .max_by_key(|(text, count)| (*count, text.clone()));
    let expression = usual.map_or("{{ .Release.Namespace }}".to_owned(), |(text, _)| text);
    if line.has_key("namespace") {
        return write(line, "namespace", &expression);
    }
    let bare = QUOTE_CALL.replace(&expression, "").into_owned();
    let fixed = ["kube-system", "default"].into_iter().filter_map(|word| whole_words(line.text, word).last());
    let tries = fixed.cartesian_product([bare.clone(), from_root(&bare)]);
    tries
        .map(|(found, text)| Proposal::new(format!("write {text} for {found}"), vec![line.replace(found, text)]))
        .collect()
}

pub(super) fn quote(line: Line) -> Vec<Proposal> {
    let Some(value) = line.value().or_else(|| Some(line.text.split_once("}}: ")?.1.trim())) else { return Vec::new() };
    let edit =
        match ACTION.captures(value).filter(|action| action[0].len() == value.len()).and_then(|action| action.get(1)) {
            Some(pipeline) => line.replace(&value[pipeline.end()..pipeline.end()], " | quote"),
            None => line.replace(value, format!("\"{value}\"")),
        };
    vec![Proposal::new("quote the value", vec![edit])]
}

fn inside_quotes(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

pub(super) fn unquote(line: Line) -> Vec<Proposal> {
    let without_yaml_quotes = |text| inside_quotes(text).unwrap_or(text);
    let Some((_, value)) = line.value().and_then(|value| without_yaml_quotes(value).split_once('=')) else {
        return Vec::new();
    };
    let bare = inside_quotes(value);
    let edit =
        bare.map(|bare| line.replace(value, bare)).or_else(|| Some(line.replace(QUOTE_CALL.find(value)?.as_str(), "")));
    vec![Proposal::new("remove the inner quotes", edit.into_iter().collect())]
}

pub(super) fn drop_default(line: Line) -> Vec<Proposal> {
    let edit = DEFAULT_CALL.find(line.text).map(|call| line.replace(call.as_str(), ""));
    vec![Proposal::new("remove the `default`, which takes false and 0 for no value", edit.into_iter().collect())]
}

pub(super) fn join_next(line: Line) -> Vec<Proposal> {
    let joined = || {
        let next = line.next().filter(|next| next.indent() == line.indent())?;
        let (flag, value) = (line.value()?, next.value()?);
        let bare = |text| QUOTE_CALL.replace(str::trim_matches(text, ['"', '\'']), "");
        let edit = line.replace(flag, format!("{}={}", bare(flag), bare(value)));
        Some(Proposal::new(
            "join the flag and its value",
            vec![TextEdit { range: edit.range.start..next.end(), ..edit }],
        ))
    };
    joined().into_iter().collect()
}

/// A number from a file is a float, and one from `--set` an integer.
pub(super) fn convert_number(line: Line) -> Vec<Proposal> {
    static COMPARISON: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:eq|ne|lt|le|gt|ge) +([$.][\w.]+) +\d+(\.\d+)?").expect("a valid pattern"));
    // The next comparison in the file would stop the render in the same way.
    let lines = std::iter::successors(Some(line), |own| own.next());
    let converted = |found: regex::Captures| {
        let function = if found.get(2).is_some() { "float64" } else { "int" };
        let number = found.get(1)?.as_str();
        line.text.contains(number).then(|| line.replace(number, format!("({function} {number})")))
    };
    let edits = lines.flat_map(|own| COMPARISON.captures_iter(own.text)).filter_map(converted);
    vec![Proposal::new("convert the number before comparing it", edits.collect())]
}

pub(super) fn range_key(line: Line) -> Vec<Proposal> {
    static RANGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"range +(\$\w+) *, *(\$\w+)").expect("a valid pattern"));
    let range = std::iter::successors(line.previous(), |own| own.previous()).find_map(|own| RANGE.captures(own.text));
    let proposal = range.map(|found| {
        let edits = whole_words(line.text, &found[2]).map(|value| line.replace(value, &found[1]));
        Proposal::new(format!("write {} for {}", &found[1], &found[2]), edits.collect())
    });
    proposal.into_iter().collect()
}

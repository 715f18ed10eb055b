//! Pins the template functions whose results vary from run to run, in our own copy of the chart.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::chart::template::{Library, Node, Pipeline, SourceFile, Term};

pub const HELPERS_FILE: &str = "templates/_chartgate_pinned.tpl";
pub const HELPERS: &str = include_str!("stabilise.tpl");

/// How pinned text starts, with and without its capital. Shorter text has no capital.
const CAPITALS: [(&str, &str); 2] = [("R4nd", "r4nd"), ("Rxnd", "rxnd")];

/// A piece of a template's text and what takes its place. No edit adds or removes a line.
pub type Edit = (Range<usize>, String);

/// What takes the place of a function's name, and what follows its arguments.
/// `coalesce` takes any further arguments and gives its first.
fn replacement(function: &str, has_capital: bool, offset: usize) -> Option<(String, String)> {
    let plain = |text: &str| Some((text.to_owned(), String::new()));
    let through = |helper: &str| Some(("list".to_owned(), format!(r#" | include "chartgate.{helper}""#)));
    match function {
        "randAlphaNum" | "randAscii" if has_capital => plain(r#"include "chartgate.Text""#),
        "randAlphaNum" | "randAscii" => plain(r#"include "chartgate.text""#),
        "randAlpha" if has_capital => plain(r#"include "chartgate.Letters""#),
        "randAlpha" => plain(r#"include "chartgate.letters""#),
        "randNumeric" => plain(r#"include "chartgate.digits""#),
        "randBytes" => plain(r#"include "chartgate.bytes""#),
        "randInt" => plain("min"),
        "shuffle" => plain("toString"),
        "uuidv4" => plain(r#"(print "00000000-0000-4000-8000-000000000000")"#),
        "now" => plain(r#"(toDate "2006-01-02T15:04:05Z07:00" "2020-02-02T12:00:00Z")"#),
        "ago" => plain(r#"coalesce "0s""#),
        "htpasswd" | "bcrypt" => plain(r#"coalesce "r4nd0m-generated""#),
        "genPrivateKey" => plain(r#"coalesce "r4nd0m-generated\n""#),
        "genCA"
        | "genCAWithKey"
        | "genSelfSignedCert"
        | "genSelfSignedCertWithKey"
        | "genSignedCert"
        | "genSignedCertWithKey" => {
            plain(r#"coalesce (dict "Cert" "-----BEGIN r4nd0m\ncertificate\n" "Key" "-----BEGIN r4nd0m\nkey\n")"#)
        }
        "encryptAES" => through("encrypt"),
        "decryptAES" => through("decrypt"),
        "keys" => Some(("keys".to_owned(), " | sortAlpha".to_owned())),
        // A helper can only print, so it leaves the list in a map of ours.
        "values" => Some((
            format!(r#"set ($chartgate{offset} := dict) "of""#),
            format!(r#" | include "chartgate.values" | get $chartgate{offset} | values | first"#),
        )),
        _ => None,
    }
}

/// The edits for each file of a library.
pub type Pins = Arc<[Vec<Edit>]>;

pub fn pins(library: &Library) -> Pins {
    let scrambled = LazyCell::new(|| scrambled_operands(library));
    let of_file = |(index, file)| edits(file, &|start| scrambled.contains(&(index, start)));
    library.files.iter().enumerate().map(of_file).collect()
}

fn edits(file: &SourceFile, is_scrambled: &dyn Fn(usize) -> bool) -> Vec<Edit> {
    let mut edits = Vec::new();
    file.template.for_each_command(&mut |command| {
        for operand in command {
            let (Some(name), start) = (operand.function(), operand.span.start) else { continue };
            let has_capital = draws_capitals(name) && !is_scrambled(start);
            let Some((head, tail)) = replacement(name, has_capital, start) else { continue };
            let end = command.last().map_or(start, |last| last.span.end);
            edits.push((start..start + name.len(), head));
            edits.extend((!tail.is_empty()).then_some((end..end, tail)));
        }
    });
    edits
}

fn draws_capitals(function: &str) -> bool {
    matches!(function, "randAlphaNum" | "randAscii" | "randAlpha")
}

/// Leaves the functions random, but makes sure of a capital. Without one, a finding would come and go by chance.
pub fn edits_for_a_capital(file: &SourceFile) -> Vec<Edit> {
    let mut edits = Vec::new();
    file.template.for_each_command(&mut |command| {
        if let (Some(last), true) = (command.last(), command[0].function().is_some_and(draws_capitals)) {
            edits.push((last.span.end..last.span.end, r#" | include "chartgate.capital""#.to_owned()));
        }
    });
    edits
}

/// Snapshots store pinned text in lower case. None if there is no capital to remove.
pub fn without_pinned_capitals(text: &str) -> Option<String> {
    let has_one = CAPITALS.iter().any(|(capital, _)| text.contains(capital));
    has_one.then(|| CAPITALS.iter().fold(text.to_owned(), |text, (capital, small)| text.replace(capital, small)))
}

/// After one of these, `without_pinned_capitals` could no longer find the capital.
fn scrambles(function: &str, first_argument: Option<&Term>) -> bool {
    match function {
        "trunc" => !matches!(first_argument, Some(Term::Literal(length)) if length.as_i64() >= Some(8)),
        "b64enc" | "b32enc" | "substr" | "derivePassword" | "title" | "untitle" => true,
        _ => ["sum", "case"].iter().any(|end| function.ends_with(end)) || function.contains("egex"),
    }
}

/// The operands whose text may reach a function that scrambles it, through variables and includes. Each is a file and
/// an offset.
fn scrambled_operands(library: &Library) -> BTreeSet<(usize, usize)> {
    let mut open: Vec<(usize, &str, &Pipeline)> = Vec::new();
    for (index, file) in library.files.iter().enumerate() {
        let defines = file.template.defines.iter().map(|(name, nodes)| (name, nodes));
        for (name, nodes) in defines.chain([(&file.name, &file.template.nodes)]) {
            for_each_action(nodes, &mut |action| open.push((index, name, action)));
        }
    }
    let (mut variables, mut included, mut operands) = (BTreeSet::new(), BTreeSet::<&str>::new(), BTreeSet::new());
    loop {
        let is_scrambled = |(_, body, action): &mut (usize, &str, &Pipeline)| {
            let mut is = action.variables.iter().any(|variable| variables.contains(&(*body, variable)))
                || included.contains(body)
                || body.match_indices('/').any(|(start, _)| included.contains(&body[start..]));
            action.for_each_command(&mut |command| {
                is |= command[0].function().is_some_and(|name| scrambles(name, command.get(1).map(|it| &it.term)))
            });
            is
        };
        let found: Vec<_> = open.extract_if(.., is_scrambled).collect();
        if found.is_empty() {
            return operands;
        }
        for (file, body, action) in found {
            action.for_each_command(&mut |command| {
                for operand in command {
                    operands.insert((file, operand.span.start));
                    included.extend(
                        operand.string().filter(|name| name.starts_with('/') || library.lookup(name).is_some()),
                    );
                    if let Term::Variable(variable) = &operand.term {
                        variables.insert((body, variable));
                    }
                }
            });
        }
    }
}

fn for_each_action<'a>(nodes: &'a [Node], visit: &mut impl FnMut(&'a Pipeline)) {
    for node in nodes {
        match node {
            Node::Text(_) | Node::Jump(_) => {}
            Node::Action(pipeline) => visit(pipeline),
            Node::Block(block) => {
                visit(&block.pipeline);
                for_each_action(&block.body.nodes, visit);
                for_each_action(&block.otherwise.nodes, visit);
            }
        }
    }
}

pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut result, mut at) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        result.extend([&text[at..span.start], &replacement]);
        at = span.end;
    }
    result + &text[at..]
}

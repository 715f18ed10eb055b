//! What Helm's template functions make of symbols.

use std::rc::Rc;

use super::built_ins::is_built_in;
use super::symbol::Symbol;
use super::walk::Walker;
use super::{Condition, ITEM, Path, Refusal, Test, Use};
use crate::base::value::Value;
use crate::chart::template::{Command, Operand, Term};

/// Their result is their last argument as text, for all that a condition could ask of it.
const REWORDING: [&str; 20] = [
    "toString",
    "quote",
    "squote",
    "lower",
    "upper",
    "title",
    "trim",
    "trimAll",
    "trimPrefix",
    "trimSuffix",
    "trunc",
    "replace",
    "b64enc",
    "b64dec",
    "nospace",
    "semver",
    "regexFind",
    "kebabcase",
    "snakecase",
    "camelcase",
];
const ARITHMETIC: [&str; 10] = ["add", "add1", "sub", "mul", "div", "mod", "max", "min", "until", "untilStep"];

fn always(symbol: Symbol) -> Symbol {
    Symbol::Text([(Condition::Is(true), symbol)].into())
}

impl Walker<'_> {
    pub(super) fn call(&mut self, name: &str, operands: &[Operand], piped: Option<Symbol>) -> Symbol {
        if matches!(name, "and" | "or" | "coalesce") {
            return self.first_that(name != "and", operands, piped);
        }
        let mut arguments: Vec<Symbol> = operands.iter().map(|operand| self.operand(operand)).collect();
        arguments.extend(piped);
        if let Some(condition) = self.predicate(name, &arguments) {
            return Symbol::Boolean(condition);
        }
        if !matches!(name, "tpl" | "fail" | "required") {
            arguments.iter().for_each(|argument| self.note_braces(argument));
        }
        let lower = name.strip_prefix("must").map(|rest| {
            rest.chars().take(1).flat_map(char::to_lowercase).chain(rest.chars().skip(1)).collect::<String>()
        });
        let name = lower.as_deref().unwrap_or(name);
        if let Some(result) = self.change_map(name, &arguments) {
            if let Some(Operand { term: Term::Variable(variable), fields, .. }) =
                operands.first().filter(|_| name != "unset")
                && fields.is_empty()
            {
                self.reassign(variable, result.clone());
            }
            return result;
        }
        self.select(name, &arguments).or_else(|| self.convert(name, &arguments)).unwrap_or_else(|| {
            let how = if ARITHMETIC.contains(&name) { Use::Number } else { Use::Printed };
            arguments.iter().for_each(|argument| self.consume(argument, how.clone()));
            Symbol::Unknown
        })
    }

    pub(super) fn call_method(&mut self, command: &Command, piped: Option<Symbol>) -> Symbol {
        let symbols: Vec<Symbol> = command.iter().map(|operand| self.operand(operand)).chain(piped).collect();
        symbols[1..].iter().for_each(|argument| self.consume(argument, Use::Printed));
        let fields: Vec<&str> = command[0].fields.iter().map(String::as_str).collect();
        match (fields.as_slice(), &symbols[0], symbols.last().and_then(Symbol::as_str)) {
            ([.., "APIVersions", "Has"], _, Some(version)) => Symbol::Boolean(Condition::HasApi(version.to_owned())),
            (_, Symbol::BuiltIn(scope, path), _) if path[0] == "Files" => self.read_files(*scope, path, symbols.last()),
            // A method of `.Values`, such as `PathValue`.
            (_, Symbol::Value(path), _) => {
                self.read(&Symbol::Value(path[..path.len().saturating_sub(1)].into()));
                Symbol::Unknown
            }
            _ => Symbol::Unknown,
        }
    }

    /// `or` gives its first true argument, and `and` its first false one.
    fn first_that(&mut self, is_or: bool, operands: &[Operand], piped: Option<Symbol>) -> Symbol {
        let symbols: Vec<Symbol> = operands.iter().map(|operand| self.operand(operand)).chain(piped).collect();
        let tests: Vec<Condition> = symbols.iter().map(|symbol| self.decide(symbol, &Test::Truthy)).collect();
        if !is_or || symbols.iter().any(|symbol| matches!(symbol, Symbol::Boolean(_))) {
            let condition = if is_or { Condition::any(tests) } else { Condition::all(tests) };
            let rest = Symbol::one_of(
                symbols.into_iter().filter(|symbol| !symbol.paths().is_empty() || matches!(symbol, Symbol::Context(_))),
            );
            return Symbol::Decided(condition, Rc::new(rest));
        }
        Symbol::Decided(Condition::any(tests.clone()), Rc::new(Symbol::choice(tests.into_iter().zip(symbols))))
    }

    /// The functions that pick from their arguments, or put them together.
    fn select(&mut self, name: &str, arguments: &[Symbol]) -> Option<Symbol> {
        Some(match (name, arguments) {
            ("default", [fallback, value]) => {
                self.note(value, Use::Optional);
                let is_set = value.is_truthy();
                let choice = Symbol::choice([(is_set.clone(), value.clone()), (Condition::Is(true), fallback.clone())]);
                Symbol::Decided(Condition::any([is_set, fallback.is_truthy()]), Rc::new(choice))
            }
            ("ternary", [yes, no, test]) => {
                self.note(test, Use::Tested(Test::Equals(true.into())));
                Symbol::choice([(self.decide(test, &Test::Truthy), yes.clone()), (Condition::Is(true), no.clone())])
            }
            ("required", [message, value]) => {
                self.refuse(&value.is_truthy().not(), message);
                value.clone()
            }
            ("fail", [message]) => {
                self.refuse(&Condition::Is(true), message);
                Symbol::text("")
            }
            ("index" | "get", [map, keys @ ..]) => self.look_up(map, keys),
            ("dig", [keys @ .., fallback, map]) => {
                let found = self.look_up(map, keys);
                self.note(&found, Use::Optional);
                Symbol::choice([(found.satisfies(&Test::Present), found), (Condition::Is(true), fallback.clone())])
            }
            ("pluck", [key, maps @ ..]) => {
                Symbol::List(maps.iter().map(|map| self.look_up(map, std::slice::from_ref(key))).collect())
            }
            ("dict", _) => {
                Symbol::Dict(arguments.chunks_exact(2).map(|pair| (self.key(&pair[0]), pair[1].clone())).collect())
            }
            ("list" | "tuple", _) => Symbol::List(arguments.into()),
            ("append" | "prepend" | "push", [list, item]) => {
                self.note(list, Use::List);
                Symbol::Merge([list.clone(), Symbol::List([item.clone()].into())].into())
            }
            ("concat", _) => {
                arguments.iter().for_each(|list| self.note(list, Use::List));
                Symbol::Merge(arguments.into())
            }
            ("first", [Symbol::List(items)]) if !items.is_empty() => items[0].clone(),
            ("first" | "last", [list]) => {
                self.note(list, Use::List);
                self.look_up(list, &[Symbol::Unknown])
            }
            ("values", [map]) => Symbol::List([self.look_up(map, &[Symbol::Unknown])].into()),
            (
                "omit" | "pick" | "uniq" | "compact" | "sortAlpha" | "rest" | "initial" | "reverse" | "without"
                | "slice",
                [subject, others @ ..],
            ) => {
                others.iter().for_each(|other| self.read(other));
                if !matches!(name, "omit" | "pick") {
                    self.consume(subject, Use::List);
                }
                // This hides a literal list from the functions that go by position.
                Symbol::Merge([subject.clone()].into())
            }
            ("deepCopy", [subject]) => Symbol::Copy(Rc::new(subject.clone())),
            _ => return None,
        })
    }

    /// The functions that give text or a number.
    fn convert(&mut self, name: &str, arguments: &[Symbol]) -> Option<Symbol> {
        let (last, others) = arguments.split_last()?;
        let result = match name {
            "include" | "template" | "block" => {
                return Some(self.include(&arguments[0], arguments.get(1).unwrap_or(&Symbol::Unknown)));
            }
            "tpl" => return Some(self.tpl(&arguments[0], last)),
            "toYaml" | "toYamlPretty" | "toJson" | "toRawJson" | "toPrettyJson" | "toToml" => {
                let (keys, is_direct) = self.outline.above(self.indent);
                self.consume(last, Use::Serialised { keys, is_direct });
                Symbol::Yaml(Rc::new(last.clone()))
            }
            "fromYaml" | "fromJson" | "fromYamlArray" | "fromJsonArray" => {
                self.note_lines(last);
                serialised(last).map_or(Symbol::Unknown, |inner| Symbol::Copy(Rc::new(inner)))
            }
            "indent" | "nindent" => {
                self.note_lines(last);
                always(last.clone())
            }
            "int" | "int64" | "float64" | "atoi" => {
                self.consume(last, Use::Number);
                if matches!(last, Symbol::Constant(_)) { last.clone() } else { always(last.clone()) }
            }
            "len" | "keys" => {
                self.consume(last, if name == "keys" { Use::Map } else { Use::Tested(Test::Truthy) });
                if name == "keys" { always(last.clone()) } else { Symbol::Length(Rc::new(last.clone())) }
            }
            "typeOf" | "kindOf" if matches!(last, Symbol::Value(_)) => {
                self.touch(last);
                Symbol::TypeName(Rc::new(last.clone()))
            }
            "join" => {
                self.consume(last, Use::List);
                always(last.clone())
            }
            "print" | "printf" => {
                arguments.iter().for_each(|argument| self.consume(argument, Use::Printed));
                formatted(name, arguments)
            }
            "lookup" => {
                self.read(last);
                Symbol::Constant(Value::Null)
            }
            _ if REWORDING.contains(&name) => {
                self.consume(last, Use::Printed);
                let is_kept = |text: &str| match name {
                    "lower" => text == text.to_lowercase(),
                    _ => matches!(name, "toString" | "quote" | "squote" | "trim" | "semver"),
                };
                let is_constant = matches!(last, Symbol::Constant(_)) && !others.is_empty();
                if is_constant || last.as_str().is_some_and(|text| !is_kept(text)) {
                    always(Symbol::one_of([last.clone(), Symbol::Unknown]))
                } else {
                    always(last.clone())
                }
            }
            _ => return None,
        };
        others.iter().for_each(|other| self.read(other));
        Some(result)
    }

    fn note_lines(&mut self, text: &Symbol) {
        self.consume(text, Use::Lines);
        if let Symbol::Text(pieces) = text
            && let [(_, only)] = &pieces[..]
        {
            self.note_lines(only);
        }
    }

    fn key(&mut self, key: &Symbol) -> String {
        self.consume(key, Use::Printed);
        key.as_str().unwrap_or(ITEM).to_owned()
    }

    fn look_up(&mut self, map: &Symbol, keys: &[Symbol]) -> Symbol {
        let found = keys.iter().fold(map.clone(), |symbol, key| match (&symbol, key) {
            (Symbol::List(items), Symbol::Constant(Value::Number(index))) => {
                index.as_u64().and_then(|index| items.get(index as usize)).cloned().unwrap_or(Symbol::Unknown)
            }
            _ => {
                let key = self.key(key);
                self.field(&symbol, &key)
            }
        });
        self.touch(&found);
        found
    }

    fn refuse(&mut self, when: &Condition, message: &Symbol) {
        self.read(message);
        let start = message.as_str().or_else(|| message.parts().first()?.as_str()).unwrap_or("");
        let refusal =
            Refusal { when: self.guard.and(when), message: start.split_whitespace().collect::<Vec<_>>().join(" ") };
        let is_known = self.analysis.refusals.iter().filter(|known| known.message == refusal.message).count() >= 8;
        if !is_known && refusal.when != Condition::Is(false) {
            self.analysis.refusals.push(refusal);
        }
    }

    /// The functions that change their first argument, which may be a map of the values.
    fn change_map(&mut self, name: &str, arguments: &[Symbol]) -> Option<Symbol> {
        let (target, sources) = arguments.split_first()?;
        let result = match (name, sources) {
            ("set", [key, value]) => {
                Symbol::Merge([Symbol::Dict([(self.key(key), value.clone())].into()), target.clone()].into())
            }
            ("unset", [_]) => target.clone(),
            ("merge", _) => Symbol::Merge(arguments.into()),
            ("mergeOverwrite", _) => Symbol::Merge(arguments.iter().rev().cloned().collect()),
            _ => return None,
        };
        let is_merge = name.starts_with("merge");
        // A merge shares the inner maps of each source, so a later source is merged into those of an earlier one.
        let shared = if is_merge { sources.split_last().map_or(sources, |(_, earlier)| earlier) } else { &[] };
        for written in shared.iter().chain([target]) {
            self.write(written, is_merge, sources.first().and_then(Symbol::as_str).filter(|_| !is_merge));
        }
        // Whoever else holds the map sees the change, out of our sight.
        for source in sources.iter().filter(|source| !source.holds_context()) {
            self.read(source);
        }
        if is_merge {
            arguments.iter().for_each(|map| self.note(map, Use::Map));
        }
        Some(result)
    }

    fn write(&mut self, target: &Symbol, is_deep: bool, key: Option<&str>) {
        match target {
            Symbol::Value(path) => {
                let path: Path = path
                    .iter()
                    .map(String::as_str)
                    .chain(key)
                    .take_while(|key| *key != ITEM)
                    .map(str::to_owned)
                    .collect();
                self.footprint.whole.insert(path.clone());
                self.footprint.writes.insert(path);
            }
            Symbol::Context(_) | Symbol::BuiltIn(..) => {
                self.footprint.changes_context = true;
                self.footprint.changes_built_ins |= is_deep
                    || matches!(target, Symbol::BuiltIn(_, path) if is_built_in(&path[0]))
                    || key.is_none_or(is_built_in);
                if is_deep || key.is_none_or(|key| key == "Values") {
                    self.give_up();
                    self.footprint.writes.insert(Path::default());
                }
            }
            Symbol::Choice(_) | Symbol::Decided(..) | Symbol::Merge(_) => {
                target.parts().into_iter().for_each(|part| self.write(part, is_deep, key))
            }
            Symbol::Dict(_) if is_deep => target
                .parts()
                .into_iter()
                .filter(|part| !part.holds_context())
                .for_each(|part| self.write(part, true, None)),
            _ => {}
        }
    }
}

/// What a text was made from, as far as `toYaml` has printed all of it or the value of one of its top keys.
fn serialised(text: &Symbol) -> Option<Symbol> {
    match text {
        Symbol::Yaml(inner) => Some((**inner).clone()),
        Symbol::Text(pieces) if !pieces.is_empty() => {
            let before = [None].into_iter().chain(pieces.iter().map(|(_, piece)| piece.as_str()));
            Some(Symbol::choice(pieces.iter().zip(before).map(|((guard, piece), before)| {
                let inner = serialised(piece).unwrap_or(Symbol::Unknown);
                let line = before.and_then(|text| text.trim_end().rsplit('\n').next());
                let whole = match line.and_then(|line| line.strip_suffix(':')) {
                    None => inner,
                    Some(key) if key.starts_with([' ', '-']) => Symbol::Unknown,
                    Some(key) => Symbol::Dict([(key.to_owned(), inner)].into()),
                };
                (guard.clone(), whole)
            })))
        }
        _ => None,
    }
}

fn formatted(function: &str, arguments: &[Symbol]) -> Symbol {
    let mut pieces: Vec<Symbol> = arguments.to_vec();
    if let (Some(format), "printf") = (arguments[0].as_str(), function) {
        let mut rest = arguments[1..].iter();
        let mut literals = format.split('%');
        pieces = vec![Symbol::text(literals.next().unwrap_or(""))];
        for literal in literals {
            let after_verb = literal.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |parts| parts.1);
            // `%T` prints the name of the type.
            let printed = rest.next().filter(|_| !literal.starts_with('T'));
            pieces.extend([printed.cloned().unwrap_or(Symbol::Unknown), Symbol::text(after_verb)]);
        }
    }
    pieces.retain(|piece| piece.as_str() != Some(""));
    match pieces.iter().map(Symbol::as_str).collect::<Option<String>>() {
        Some(text) => Symbol::text(&text),
        None => Symbol::Text(pieces.into_iter().map(|piece| (Condition::Is(true), piece)).collect()),
    }
}

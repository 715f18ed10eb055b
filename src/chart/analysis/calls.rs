//! Follows `include` into helpers, and `tpl` into the values, files and literals that it may run.

use std::collections::{BTreeSet, HashSet};

use super::built_ins::start_of_paths;
use super::symbol::Symbol;
use super::walk::{Frame, Walker};
use super::{Condition, ITEM, Use};
use crate::base::value::{Value, ValueExt};
use crate::chart::template::Template;

/// What one template has to do with `tpl`.
#[derive(Default)]
pub struct Texts {
    /// Those that have run with the context of a scope.
    run: HashSet<(usize, String)>,
    /// Whole templates in string literals, which a text of unknown origin may be.
    literals: BTreeSet<String>,
    /// It puts template text together from pieces.
    has_pieces: bool,
    runs_unknown: bool,
}

impl Walker<'_> {
    pub(super) fn include(&mut self, name: &Symbol, dot: &Symbol) -> Symbol {
        let library = self.library;
        self.read(name);
        let names: Vec<&str> = match name.as_str() {
            Some(name) => vec![name],
            None => {
                self.steps += library.names().count() / 10;
                itertools::sorted(library.names().filter(|known| may_spell(name, known))).collect()
            }
        };
        if names.len() > 30 {
            self.give_up();
            return Symbol::Unknown;
        }
        let mut outputs = Vec::new();
        for (name, (file, nodes)) in names.into_iter().filter_map(|name| Some((name, library.lookup(name)?))) {
            if self.calls.iter().filter(|call| *call == name).count() >= 2 {
                // Deeper calls can only go further into what this one was given.
                dot.parts()
                    .into_iter()
                    .chain(Some(dot).filter(|dot| dot.parts().is_empty()))
                    .filter(|part| !part.holds_context())
                    .for_each(|part| self.read(part));
                continue;
            }
            if !self.footprint.includes.contains(name) {
                self.footprint.includes.insert(name.to_owned());
            }
            self.calls.push(name.to_owned());
            outputs.push(self.run(Frame::new(Some(file), dot.clone()), nodes));
            self.calls.pop();
        }
        if outputs.len() == 1 { outputs.swap_remove(0) } else { Symbol::Unknown }
    }

    /// Runs each template among the default values and files that `text` may come from.
    pub(super) fn tpl(&mut self, text: &Symbol, dot: &Symbol) -> Symbol {
        // `tpl` takes only a string, so it reads nothing below a value.
        if matches!(text, Symbol::Value(_)) {
            self.touch(text)
        } else {
            self.read(text)
        }
        self.note(text, Use::Template);
        self.footprint.runs_values = true;
        let defaults = &self.scopes[0].chart.defaults;
        let (mut texts, mut open) = (Vec::new(), vec![text]);
        while let Some(symbol) = open.pop() {
            let values = match symbol {
                Symbol::Value(path) => {
                    defaults.at(&path[..path.iter().position(|key| key == ITEM).unwrap_or(path.len())])
                }
                Symbol::Constant(value) => Some(value),
                Symbol::Unknown => Some(defaults),
                _ => None,
            };
            values.into_iter().for_each(|values| collect_templates(values, &mut texts));
            match symbol {
                Symbol::BuiltIn(scope, path) if path[0] == "Files" => {
                    texts.extend(self.files_with_templates(*scope, start_of_paths(path).unwrap_or("")));
                }
                Symbol::Unknown => {
                    self.texts.runs_unknown = true;
                    let files = self.footprint.files.iter();
                    texts.extend(files.flat_map(|(scope, start)| self.files_with_templates(*scope, start)));
                }
                _ => {}
            }
            open.extend(symbol.parts());
        }
        texts.into_iter().for_each(|text| self.run_text(text, dot));
        Symbol::Text([(Condition::Is(true), text.clone())].into())
    }

    fn files_with_templates(&self, scope: usize, start: &str) -> Vec<String> {
        let files = self.scopes[scope].chart.readable_files(start).filter_map(|(_, bytes)| str::from_utf8(bytes).ok());
        files.filter(|text| text.contains("{{")).map(str::to_owned).collect()
    }

    fn run_text(&mut self, text: String, dot: &Symbol) {
        // With the usual dot, one run for each template is enough.
        let is_new = !matches!(dot, Symbol::Context(scope) if !self.texts.run.insert((*scope, text.clone())));
        if !is_new || self.calls.contains(&text) {
            return;
        }
        self.steps += text.len() / 100;
        let Some(template) = Template::parse(&text) else { return };
        if !template.defines.is_empty() {
            self.give_up();
        }
        self.calls.push(text);
        self.run(Frame::new(None, dot.clone()), &template.nodes);
        self.calls.pop();
    }

    /// A literal with `{{` in it may get to `tpl` by ways that we cannot follow.
    pub(super) fn note_braces(&mut self, symbol: &Symbol) {
        let Symbol::Constant(Value::String(text)) = symbol else { return };
        if !text.contains("{{") || self.frame.file.is_none() || self.guard == Condition::Is(false) {
            return;
        }
        if text.contains('%') || Template::parse(text).is_none() {
            self.texts.has_pieces = true;
        } else {
            self.texts.literals.insert(text.clone());
        }
    }

    /// At the end of a template.
    pub(super) fn finish_texts(&mut self) {
        if self.texts.runs_unknown {
            let context = Symbol::Context(self.library.files[self.entry].scope);
            std::mem::take(&mut self.texts.literals).into_iter().for_each(|text| self.run_text(text, &context));
        }
        if std::mem::take(&mut self.texts).has_pieces && self.footprint.runs_values {
            self.give_up();
        }
    }
}

fn collect_templates(values: &Value, texts: &mut Vec<String>) {
    let own = values.entries().map(|(key, _)| key.as_str()).chain([values.text()]);
    texts.extend(own.filter(|text| text.contains("{{")).map(str::to_owned));
    values.entries().map(|(_, child)| child).chain(values.items()).for_each(|child| collect_templates(child, texts));
}

/// Whether a computed name has no literal piece that `known` lacks.
fn may_spell(name: &Symbol, known: &str) -> bool {
    match name {
        Symbol::Constant(part) => known.contains(part.text()),
        Symbol::Text(pieces) => {
            pieces.iter().all(|(guard, piece)| *guard != Condition::Is(true) || may_spell(piece, known))
        }
        Symbol::Choice(_) | Symbol::Decided(..) => name.parts().into_iter().any(|part| may_spell(part, known)),
        _ => true,
    }
}

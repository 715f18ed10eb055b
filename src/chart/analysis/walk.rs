//! Walks every branch of every template, following variables, `with`, `range` and `include`.

use std::rc::Rc;

use super::calls::Texts;
use super::outline::Outline;
use super::symbol::Symbol;
use super::{Analysis, Condition, Footprint, ITEM, Path, Position, Test, Usage, Use, child};
use crate::base::value::Value;
use crate::chart::template::{Block, BlockKind, Body, Library, Node, Operand, Pipeline, Term};
use crate::chart::{Chart, Scope, switches};

/// Past these a template counts as reading and changing everything. Helpers that include one another can multiply
/// the work without end, so a small chart gets less.
const MAX_STEPS: usize = 4_000_000;
const STEPS_PER_BYTE: usize = 30;
const FREE_STEPS: usize = 50_000;
const FREE_PATHS: usize = 2_000;
const MAX_DEPTH: usize = 400;
const MAX_SYMBOL_SIZE: usize = 300;
const MAX_GUARDS: usize = 6;

pub struct Walker<'a> {
    pub library: &'a Library,
    pub scopes: Vec<Scope<'a>>,
    pub analysis: Analysis,
    pub footprint: Footprint,
    pub frame: Frame,
    /// Has to hold for the present place to run.
    pub guard: Condition,
    pub position: Position,
    pub outline: Outline<'a>,
    /// The `indent` or `nindent` that the present action ends in.
    pub indent: Option<usize>,
    /// The names being included, outermost first.
    pub calls: Vec<String>,
    /// The template that helm runs.
    pub entry: usize,
    pub texts: Texts,
    pub steps: usize,
    /// The entry is abandoned past this step, or this number of paths in the analysis.
    limits: (usize, usize),
    is_abandoned: bool,
    depth: usize,
}

/// One run of a template or define.
pub struct Frame {
    /// None for a text that `tpl` runs.
    pub file: Option<usize>,
    dot: Symbol,
    variables: Vec<(String, Symbol)>,
    /// The guard, from the start of this frame.
    guard: Condition,
    output: Vec<(Condition, Symbol)>,
    /// How many `range` blocks are open.
    loops: usize,
}

impl Frame {
    pub fn new(file: Option<usize>, dot: Symbol) -> Self {
        Self {
            file,
            variables: vec![("$".to_owned(), dot.clone())],
            dot,
            guard: Condition::Is(true),
            output: Vec::new(),
            loops: 0,
        }
    }
}

pub fn analyse(chart: &Chart, library: &Library) -> Analysis {
    let mut walker = Walker {
        library,
        scopes: chart.scopes(),
        analysis: Analysis { branches: vec![Vec::new(); library.branch_count], ..Analysis::default() },
        footprint: Footprint::default(),
        frame: Frame::new(None, Symbol::Unknown),
        guard: Condition::Is(true),
        position: (0, 0),
        outline: Outline::default(),
        indent: None,
        calls: Vec::new(),
        entry: 0,
        texts: Texts::default(),
        steps: 0,
        limits: (0, 0),
        is_abandoned: false,
        depth: 0,
    };
    let bytes: usize = library.files.iter().map(|file| file.text.len()).sum();
    let share = FREE_STEPS + STEPS_PER_BYTE * bytes;
    for (index, file) in library.files.iter().enumerate() {
        let last_step = (walker.steps + share).min(4 * share).min(MAX_STEPS);
        walker.limits = (last_step, walker.analysis.values.len() + FREE_PATHS + bytes / 8);
        (walker.entry, walker.guard, walker.outline) = (index, walker.when_enabled(file.scope), Outline::default());
        if !file.parses {
            walker.give_up();
        } else if !file.is_partial() {
            walker.run(Frame::new(Some(index), Symbol::Context(file.scope)), &file.template.nodes);
            walker.finish_texts();
        }
        if std::mem::take(&mut walker.is_abandoned) {
            walker.abandon();
        }
        walker.analysis.footprints.push(std::mem::take(&mut walker.footprint));
    }
    walker.analysis
}

impl<'a> Walker<'a> {
    fn when_enabled(&mut self, scope: usize) -> Condition {
        let Some(parent) = self.scopes[scope].parent else { return Condition::Is(true) };
        let outer = self.when_enabled(parent);
        let mut own = Condition::Is(true);
        for switch in switches::of(&self.scopes, scope).into_iter().rev() {
            let path: Path = switch.paths[0].as_slice().into();
            // Nobody turns off a library that the templates include.
            if !self.scopes[scope].chart.is_library {
                let usage = || Usage {
                    guards: vec![outer.clone()],
                    uses: vec![Use::Tested(Test::Equals(true.into()))],
                    ..Usage::default()
                };
                self.analysis.values.entry(path.clone()).or_insert_with(usage);
            }
            if let Some((is_on, place)) = switch.default.filter(|(_, place)| place[..] != path[..]) {
                self.analysis.values.entry(place.into()).or_default();
                own = Condition::Is(is_on);
            }
            let is_unset = Condition::Value(path.clone(), Test::Kind("bool".to_owned())).not();
            own = Condition::any([Condition::Value(path, Test::Truthy), is_unset.and(&own)]);
        }
        outer.and(&own)
    }

    /// What the walk did not get to may do anything, and the paths that it made up on the way are no use.
    fn abandon(&mut self) {
        self.give_up();
        self.footprint.writes.insert(Path::default());
        (self.footprint.changes_context, self.footprint.changes_built_ins) = (true, true);
        if self.analysis.values.len() > self.limits.1 {
            self.analysis.values.retain(|path, _| path.len() <= 8);
        }
    }

    pub fn give_up(&mut self) {
        self.footprint.read_everything();
    }

    /// Gives what the nodes print.
    pub fn run(&mut self, frame: Frame, nodes: &[Node]) -> Symbol {
        let outer = (std::mem::replace(&mut self.frame, frame), self.position, self.outline.clone());
        self.nodes(nodes);
        let output = std::mem::replace(&mut self.frame, outer.0).output;
        (self.position, self.outline) = (outer.1, outer.2);
        let always_prints = output
            .iter()
            .any(|(guard, piece)| *guard == Condition::Is(true) && piece.is_truthy() == Condition::Is(true));
        match Symbol::Text(output.into()) {
            text if !text.is_larger(MAX_SYMBOL_SIZE) => text,
            _ if always_prints => Symbol::Text(
                [(Condition::Is(true), Symbol::text("...")), (Condition::Is(true), Symbol::Unknown)].into(),
            ),
            _ => Symbol::Unknown,
        }
    }

    fn nodes(&mut self, nodes: &[Node]) {
        if self.steps > self.limits.0 || self.analysis.values.len() > self.limits.1 || self.depth > MAX_DEPTH {
            self.is_abandoned = true;
            return;
        }
        self.depth += 1;
        for node in nodes {
            self.steps += 1;
            let printed = match node {
                Node::Text(span) => {
                    let Some(file) = self.frame.file else { continue };
                    let text = &self.library.files[file].text[span.clone()];
                    self.outline.print(text);
                    if text.trim().is_empty() {
                        continue;
                    }
                    Symbol::text(if text.len() > 100 { "..." } else { text.trim() })
                }
                Node::Action(pipeline) => {
                    let outer = self.indent;
                    self.indent = indent_of(pipeline).or(outer);
                    let result = self.statement(pipeline);
                    self.indent = outer;
                    if !pipeline.variables.is_empty() {
                        self.bind(pipeline, vec![result]);
                        continue;
                    }
                    self.consume(&result, Use::Printed);
                    if !self.calls.is_empty() {
                        self.note_braces(&result);
                    }
                    result
                }
                Node::Jump(_) => continue,
                Node::Block(block) => {
                    self.block(block);
                    continue;
                }
            };
            if !self.calls.is_empty() {
                self.frame.output.push((self.frame.guard.clone(), printed));
            }
        }
        self.depth -= 1;
    }

    fn statement(&mut self, pipeline: &Pipeline) -> Symbol {
        if let Some(file) = self.frame.file {
            self.position = (file, pipeline.start);
        }
        self.pipeline(pipeline)
    }

    fn bind(&mut self, pipeline: &Pipeline, symbols: Vec<Symbol>) {
        for (name, symbol) in pipeline.variables.iter().rev().zip(symbols) {
            if pipeline.reassigns {
                self.reassign(name, symbol)
            } else {
                self.frame.variables.push((name.clone(), symbol))
            }
        }
    }

    pub fn reassign(&mut self, name: &str, symbol: Symbol) {
        let Some(index) = self.frame.variables.iter().rposition(|(known, _)| known == name) else { return };
        // The next turn of a loop sees it too, and we walk only one.
        if self.frame.loops > 0 && !symbol.holds_context() {
            self.read(&symbol);
        }
        let old = self.frame.variables[index].1.clone();
        self.frame.variables[index].1 = match &self.frame.guard {
            Condition::Is(true) => symbol,
            guard => self.bounded(Symbol::choice([(guard.clone(), symbol), (Condition::Is(true), old)])),
        };
    }

    pub fn bounded(&mut self, symbol: Symbol) -> Symbol {
        if !symbol.is_larger(MAX_SYMBOL_SIZE) {
            return symbol;
        }
        self.read(&symbol);
        Symbol::Unknown
    }

    fn block(&mut self, block: &Block) {
        let (variables, dot) = (self.frame.variables.len(), self.frame.dot.clone());
        let subject = self.statement(&block.pipeline);
        let position = self.position;
        let condition = self.decide(&subject, &Test::Truthy);
        if block.kind == BlockKind::Range {
            let is_counter =
                |name: &str| ["$i", "$j", "$_", "$n", "$idx"].contains(&name) || name.to_lowercase().contains("index");
            let with_keys = matches!(&block.pipeline.variables[..], [key, _] if !is_counter(key));
            self.note(&subject, Use::Ranged { with_keys });
            self.frame.loops += 1;
            for (key, item) in self.items(&subject) {
                self.bind(&block.pipeline, vec![item.clone(), key]);
                self.frame.dot = item;
                self.body(&block.body, &condition);
                self.frame.variables.truncate(variables);
            }
            self.frame.loops -= 1;
        } else {
            self.analysis.decisions.entry(position).or_insert_with(|| (self.guard.clone(), condition.clone()));
            self.bind(&block.pipeline, vec![subject.clone()]);
            if block.kind == BlockKind::With {
                self.frame.dot = subject;
            }
            self.body(&block.body, &condition);
        }
        self.frame.dot = dot;
        self.body(&block.otherwise, &condition.not());
        self.frame.variables.truncate(variables);
    }

    fn body(&mut self, body: &Body, condition: &Condition) {
        if body.branch.is_none() && body.nodes.is_empty() {
            return;
        }
        let outer = (self.guard.clone(), self.frame.guard.clone(), self.frame.variables.len());
        (self.guard, self.frame.guard) = (outer.0.and(condition), outer.1.and(condition));
        if let Some((branch, file)) = body.branch.zip(self.frame.file) {
            add_guard(&mut self.analysis.branches[self.library.files[file].first_branch + branch], &self.guard);
        }
        self.nodes(&body.nodes);
        (self.guard, self.frame.guard) = (outer.0, outer.1);
        self.frame.variables.truncate(outer.2);
    }

    /// The keys and items that a `range` goes through. A short literal list is unrolled.
    fn items(&mut self, subject: &Symbol) -> Vec<(Symbol, Symbol)> {
        match subject {
            Symbol::List(items) if (1..=12).contains(&items.len()) => {
                items.iter().map(|item| (Symbol::Unknown, item.clone())).collect()
            }
            Symbol::Dict(entries) if (1..=12).contains(&entries.len()) => entries
                .iter()
                .map(|(key, item)| (if key == ITEM { Symbol::Unknown } else { Symbol::text(key) }, item.clone()))
                .collect(),
            // The paths that `.Files.Glob` finds start as its pattern does.
            Symbol::BuiltIn(_, path) if path[0] == "Files" => vec![(subject.clone(), self.field(subject, ITEM))],
            _ => vec![(Symbol::Unknown, self.field(subject, ITEM))],
        }
    }

    pub fn pipeline(&mut self, pipeline: &Pipeline) -> Symbol {
        let mut piped: Option<Symbol> = None;
        for command in &pipeline.commands {
            let result = match command[0].function().filter(|_| command[0].fields.is_empty()) {
                Some(name) => self.call(name, &command[1..], piped),
                None if command.len() == 1 && piped.is_none() => self.operand(&command[0]),
                None => self.call_method(command, piped),
            };
            piped = Some(self.bounded(result));
        }
        piped.unwrap_or(Symbol::Unknown)
    }

    pub fn operand(&mut self, operand: &Operand) -> Symbol {
        self.steps += 1;
        let mut symbol = match &operand.term {
            Term::Dot => self.frame.dot.clone(),
            Term::Variable(name) => self
                .frame
                .variables
                .iter()
                .rfind(|(known, _)| known == name)
                .map_or(Symbol::Unknown, |found| found.1.clone()),
            Term::Function(name) => self.call(name, &[], None),
            Term::Literal(value) => Symbol::Constant(value.clone()),
            Term::Group(inner) => self.pipeline(inner),
        };
        for key in &operand.fields {
            symbol = self.field(&symbol, key);
        }
        if operand.fields.iter().any(|key| key == "APIVersions") {
            self.footprint.lists_apis |= self.frame.file.is_none() || !operand.asks_for_api();
        }
        if !operand.fields.is_empty() {
            self.touch(&symbol);
        }
        symbol
    }

    /// `key` may be `ITEM`.
    pub fn field(&mut self, symbol: &Symbol, key: &str) -> Symbol {
        match symbol {
            Symbol::Value(_) if key == "AsMap" => symbol.clone(),
            Symbol::Value(_) if key == "YAML" => {
                self.read(symbol);
                Symbol::Unknown
            }
            Symbol::Value(path) => self.value(path, key),
            Symbol::Context(scope) if key == "Values" => {
                Symbol::Value(self.scopes[*scope].values_path.as_slice().into())
            }
            Symbol::Context(_) if key == ITEM => {
                self.give_up();
                Symbol::Unknown
            }
            Symbol::Context(scope) => self.built_in(*scope, &[], key),
            Symbol::BuiltIn(scope, path) => self.built_in(*scope, path, key),
            Symbol::Copy(inner) => match self.field(inner, key) {
                plain @ (Symbol::Unknown | Symbol::Constant(_) | Symbol::BuiltIn(..) | Symbol::Copy(_)) => plain,
                part => Symbol::Copy(Rc::new(part)),
            },
            Symbol::Dict(entries) if key != ITEM && entries.iter().any(|(known, _)| known == key) => {
                entries.iter().rfind(|(known, _)| known == key).map_or(Symbol::Unknown, |found| found.1.clone())
            }
            Symbol::Dict(entries) => {
                let possible =
                    entries.iter().filter(|(known, _)| key == ITEM || known == ITEM).map(|(_, item)| item.clone());
                Symbol::one_of(possible.chain([Symbol::Constant(Value::Null)]))
            }
            Symbol::List(items) if !items.is_empty() => Symbol::one_of(items.iter().cloned()),
            Symbol::Decided(_, inner) => self.field(inner, key),
            Symbol::Choice(parts) => {
                Symbol::choice(parts.iter().map(|(condition, part)| (condition.clone(), self.field(part, key))))
            }
            Symbol::Merge(maps) => {
                let parts = maps
                    .iter()
                    .map(|map| self.field(map, key))
                    .filter(|part| !matches!(part, Symbol::Constant(Value::Null)));
                let parts: Vec<Symbol> = parts.collect();
                Symbol::choice(parts.into_iter().map(|part| (part.is_truthy(), part)))
            }
            // We lost track of a context, and the likeliest is that of the running template.
            Symbol::Unknown if matches!(key, "Values" | "Release" | "Capabilities" | "Files" | "Chart") => {
                self.field(&Symbol::Context(self.library.files[self.entry].scope), key)
            }
            Symbol::Constant(Value::Null) => symbol.clone(),
            _ => Symbol::Unknown,
        }
    }

    fn value(&mut self, parent: &Path, key: &str) -> Symbol {
        if parent.len() > 40 {
            self.read(&Symbol::Value(parent.clone()));
            return Symbol::Unknown;
        }
        Symbol::Value(child(parent, key))
    }

    /// Records that the template looks at these values.
    pub fn touch(&mut self, symbol: &Symbol) {
        for path in symbol.paths() {
            self.depend(path, false);
            let usage = self
                .analysis
                .values
                .entry(path.clone())
                .or_insert_with(|| Usage { position: self.position, ..Usage::default() });
            add_guard(&mut usage.guards, &self.guard);
        }
    }

    fn depend(&mut self, path: &Path, is_whole: bool) {
        let (path, is_whole) = match path.iter().position(|key| key == ITEM) {
            Some(item) => (path[..item].into(), true),
            None => (path.clone(), is_whole),
        };
        if is_whole {
            self.footprint.whole.insert(path)
        } else {
            self.footprint.shallow.insert(path)
        };
    }

    /// Records that the output may depend on all that is in it.
    pub fn read(&mut self, symbol: &Symbol) {
        match symbol {
            Symbol::Value(path) => self.depend(path, true),
            Symbol::Context(_) => self.give_up(),
            Symbol::BuiltIn(scope, path) => self.read_built_in(*scope, path),
            Symbol::Text(_) | Symbol::Yaml(_) | Symbol::Length(_) => {}
            _ => symbol.parts().into_iter().for_each(|part| self.read(part)),
        }
    }

    pub fn note(&mut self, symbol: &Symbol, how: Use) {
        symbol.paths().into_iter().for_each(|path| self.note_path(path, &how));
    }

    fn note_path(&mut self, path: &Path, how: &Use) {
        let fresh = || Usage { position: self.position, guards: vec![self.guard.clone()], uses: Vec::new() };
        let uses = &mut self.analysis.values.entry(path.clone()).or_insert_with(fresh).uses;
        if uses.len() < 40 && !uses.contains(how) {
            uses.push(how.clone());
        }
    }

    pub fn consume(&mut self, symbol: &Symbol, how: Use) {
        self.footprint.lists_apis |= matches!(symbol, Symbol::Context(_)) && matches!(how, Use::Serialised { .. });
        self.read(symbol);
        self.note(symbol, how);
    }

    /// The condition that it passes the test, which is recorded as a use of the values that decide it.
    pub fn decide(&mut self, symbol: &Symbol, test: &Test) -> Condition {
        let condition = symbol.satisfies(test);
        for path in symbol.paths() {
            self.depend(path, false);
        }
        condition.for_each_leaf(true, &mut |leaf, _| match leaf {
            Condition::Value(path, found) if found == test => self.note_path(path, &Use::Tested(test.clone())),
            _ => {}
        });
        condition
    }
}

fn add_guard(guards: &mut Vec<Condition>, guard: &Condition) {
    if *guard == Condition::Is(false) || guards.contains(guard) {
        return;
    }
    if *guard == Condition::Is(true) {
        guards.insert(0, guard.clone());
    } else if guards.len() < MAX_GUARDS {
        guards.push(guard.clone());
    }
}

fn indent_of(pipeline: &Pipeline) -> Option<usize> {
    pipeline.commands.iter().find_map(|command| match (command[0].function(), &command.get(1)?.term) {
        (Some("indent" | "nindent"), Term::Literal(width)) => Some(width.as_u64()? as usize),
        _ => None,
    })
}

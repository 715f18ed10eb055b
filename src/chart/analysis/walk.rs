//! Walks every branch of every template, following variables, `with`, `range` and `include`.

use std::collections::HashSet;
use std::rc::Rc;

use super::outline::Outline;
use super::symbol::Symbol;
use super::{Analysis, Condition, Footprint, ITEM, Path, Position, Test, Usage, Use, child};
use crate::base::value::Value;
use crate::chart::template::{Block, BlockKind, Body, Library, Node, Operand, Pipeline, Term};
use crate::chart::{Chart, Scope};

/// Past these a template counts as reading everything.
const MAX_STEPS: usize = 4_000_000;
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
    /// The texts that `tpl` has run, for each entry.
    pub run_texts: HashSet<(usize, String)>,
    steps: usize,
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
}

impl Frame {
    pub fn new(file: Option<usize>, dot: Symbol) -> Self {
        Self {
            file,
            variables: vec![("$".to_owned(), dot.clone())],
            dot,
            guard: Condition::Is(true),
            output: Vec::new(),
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
        run_texts: HashSet::new(),
        steps: 0,
        depth: 0,
    };
    for (index, file) in library.files.iter().enumerate() {
        (walker.entry, walker.guard, walker.outline) = (index, walker.when_enabled(file.scope), Outline::default());
        if !file.parses {
            walker.give_up();
        } else if !file.is_partial() {
            walker.run(Frame::new(Some(index), Symbol::Context(file.scope)), &file.template.nodes);
        }
        walker.analysis.footprints.push(std::mem::take(&mut walker.footprint));
    }
    walker.analysis
}

impl<'a> Walker<'a> {
    fn when_enabled(&mut self, scope: usize) -> Condition {
        let (Some(parent), dependency) = (self.scopes[scope].parent, self.scopes[scope].dependency) else {
            return Condition::Is(true);
        };
        let conditions = dependency.iter().flat_map(|dependency| &dependency.conditions);
        let conditions = conditions.map(|path| self.scopes[parent].values_path.iter().chain(path).cloned().collect());
        let tags =
            dependency.iter().flat_map(|dependency| &dependency.tags).map(|tag| child(&["tags".to_owned()], tag));
        let switches: Vec<Path> = conditions.chain(tags).collect();
        let outer = self.when_enabled(parent);
        let own = switches.into_iter().rev().fold(Condition::Is(true), |otherwise, path| {
            let is_boolean = Test::Kind("bool".to_owned());
            let usage = Usage {
                guards: vec![outer.clone()],
                uses: vec![Use::Tested(Test::Equals(true.into()))],
                ..Usage::default()
            };
            // Nobody turns off a library that the templates include.
            if !self.scopes[scope].chart.is_library {
                self.analysis.values.entry(path.clone()).or_insert(usage);
            }
            Condition::any([
                Condition::Value(path.clone(), Test::Truthy),
                Condition::Value(path, is_boolean).not().and(&otherwise),
            ])
        });
        outer.and(&own)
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
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            return self.give_up();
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
                    result
                }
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
            for (key, item) in self.items(&subject) {
                self.bind(&block.pipeline, vec![item.clone(), key]);
                self.frame.dot = item;
                self.body(&block.body, &condition);
                self.frame.variables.truncate(variables);
            }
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
        if !operand.fields.is_empty() {
            self.touch(&symbol);
        }
        symbol
    }

    /// `key` may be `ITEM`.
    pub fn field(&mut self, symbol: &Symbol, key: &str) -> Symbol {
        match symbol {
            Symbol::Value(_) if key == "AsMap" => symbol.clone(),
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
            Symbol::Unknown if matches!(key, "Values" | "Release" | "Capabilities") => {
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

    fn built_in(&mut self, scope: usize, parent: &[String], key: &str) -> Symbol {
        let chart = self.scopes[scope].chart;
        match (parent.iter().map(String::as_str).collect::<Vec<_>>().as_slice(), key) {
            ([], _) if !["Release", "Capabilities", "Chart", "Template", "Files", "Subcharts"].contains(&key) => {
                self.footprint.reads_added_context = true
            }
            ([], "Release") => self.footprint.reads_release = true,
            ([], "Capabilities") => self.footprint.reads_capabilities = true,
            (["Release"], _) => drop(self.analysis.release_fields.entry(key.to_owned()).or_insert(self.position)),
            (["Chart"], "AppVersion") => return Symbol::text(chart.app_version.as_deref().unwrap_or("")),
            (["Chart"], "Name") => return Symbol::text(self.scopes[scope].values_path.last().unwrap_or(&chart.name)),
            (["Template"], "BasePath") => return Symbol::text(&format!("{}/templates", self.scopes[scope].prefix)),
            (["Subcharts"], _) => {
                let is_named = |child: &Scope| {
                    child.parent == Some(scope)
                        && (key == ITEM || child.values_path.last().is_some_and(|name| name == key))
                };
                return Symbol::one_of(
                    itertools::Itertools::positions(self.scopes.iter(), is_named).map(Symbol::Context),
                );
            }
            ([first, ..], _) if !["Release", "Capabilities", "Chart", "Template", "Files"].contains(first) => {
                return self.field(&Symbol::Unknown, key);
            }
            _ => {}
        }
        Symbol::BuiltIn(scope, child(parent, key))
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
            Symbol::BuiltIn(_, path) if path[0] == "Subcharts" => self.give_up(),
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

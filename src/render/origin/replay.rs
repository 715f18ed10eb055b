//! Walks a template along the path that helm logged.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::instrument::Event;
use super::traced::{Data, Traced};
use super::{Flow, Origin, Text, ValuePath, functions};
use crate::base::value::{Step, Value};
use crate::chart::Scope;
use crate::chart::analysis::{Position, Sources};
use crate::chart::template::{Block, BlockKind, Body, Command, Jump, Node, Operand, Pipeline, Template, Term};

/// A value that `tpl` runs can run itself.
const MAX_TPL_DEPTH: usize = 4;

struct Replay<'a> {
    sources: &'a Sources,
    scope: &'a Scope<'a>,
    events: &'a [Event],
    frame: Frame,
    includes: Vec<Position>,
    guards: Arc<[ValuePath]>,
    tpl_depth: usize,
}

/// One run of a file or define.
#[derive(Default)]
struct Frame {
    /// None in a text that `tpl` runs. It logs nothing, so every branch of it counts.
    file: Option<usize>,
    includes: Arc<[Position]>,
    /// The start of the action that runs.
    action: usize,
    dot: Traced,
    variables: Vec<(String, Traced)>,
    output: Text,
    tested: Flow,
}

impl Frame {
    fn new(file: Option<usize>, includes: &[Position], dot: Traced) -> Self {
        Self { file, includes: includes.into(), variables: vec![("$".to_owned(), dot.clone())], dot, ..Self::default() }
    }
}

pub fn run(sources: &Sources, values: &Value, file: usize, events: &[Event]) -> Text {
    let (scopes, own) = (sources.chart.scopes(), sources.library.files[file].scope);
    let (frame, includes, guards) = (Frame::default(), Vec::new(), Arc::default());
    let mut replay = Replay { sources, scope: &scopes[own], events, frame, includes, guards, tpl_depth: 0 };
    replay.enter(None, context(&scopes, own, values)).unwrap_or_default().0
}

/// The dot that the templates of a chart start with.
fn context(scopes: &[Scope], own: usize, values: &Value) -> Traced {
    let scope = &scopes[own];
    let built_in = |object: &str, fields: &[(&str, Option<&str>)]| {
        let field = |(name, text): &(&str, Option<&str>)| {
            let mut field = text.map_or_else(Traced::default, Traced::scalar);
            field.flow.built_ins.insert(format!("{object}.{name}").into());
            ((*name).to_owned(), field)
        };
        (object.to_owned(), Traced::map(fields.iter().map(field)))
    };
    let name = scope.values_path.last().unwrap_or(&scope.chart.name);
    let children = scopes.iter().enumerate().filter(|(_, child)| child.parent == Some(own));
    let subcharts =
        children.filter_map(|(index, child)| Some((child.values_path.last()?.clone(), context(scopes, index, values))));
    // These never print as nothing, and only the log knows their text.
    let release = ["Name", "Namespace", "Service", "Revision", "IsInstall", "IsUpgrade"].map(|name| (name, None));
    let chart = [
        ("Name", Some(name.as_str())),
        ("Version", Some(&scope.chart.version)),
        ("AppVersion", Some(scope.chart.app_version.as_deref().unwrap_or(""))),
    ];
    Traced::map([
        ("Values".to_owned(), Traced::values(values, &scope.values_path)),
        ("Subcharts".to_owned(), Traced::map(subcharts)),
        built_in("Release", &release),
        built_in("Chart", &chart),
        built_in("Template", &[("BasePath", Some(&format!("{}/templates", scope.prefix)))]),
        ("Capabilities".to_owned(), Traced::default()),
        ("Files".to_owned(), Traced::default()),
    ])
}

impl Replay<'_> {
    /// Runs the template that helm entered next, if it is the one of this name. Gives its text and what it tested.
    fn enter(&mut self, name: Option<&str>, dot: Traced) -> Option<(Text, Flow)> {
        let (Event::Enter(file, define), rest) = self.events.split_first()? else { return None };
        let template = &self.sources.library.files.get(*file)?.template;
        let nodes = match define {
            Some(define) => {
                let (own, nodes) = template.defines.get(*define)?;
                name.is_none_or(|name| name == own).then_some(nodes)?
            }
            None => &template.nodes,
        };
        self.events = rest;
        let depth = self.includes.len();
        self.includes.extend(self.frame.file.map(|caller| (caller, self.frame.action)));
        let outer = std::mem::replace(&mut self.frame, Frame::new(Some(*file), &self.includes, dot));
        self.nodes(nodes);
        // Whatever the replay has lost track of ends with its template.
        while self.next_event().is_some_and(|event| *event != Event::Leave) {
            self.events = &self.events[1..];
        }
        self.events = self.events.get(1..).unwrap_or(&[]);
        self.includes.truncate(depth);
        let frame = std::mem::replace(&mut self.frame, outer);
        Some((frame.output, frame.tested))
    }

    /// Passes over the templates that no action of ours accounts for, such as those that `tpl` included.
    fn next_event(&mut self) -> Option<&Event> {
        while self.enter(None, Traced::default()).is_some() {}
        self.events.first()
    }

    fn origin(&self, span: std::ops::Range<usize>, is_literal: bool) -> Origin {
        let (file, includes) = (self.frame.file.unwrap_or(0), self.frame.includes.clone());
        Origin { file, span, is_literal, includes, guards: self.guards.clone(), flow: Flow::default() }
    }

    fn nodes(&mut self, nodes: &[Node]) -> Option<Jump> {
        for node in nodes {
            match (node, self.frame.file) {
                (Node::Text(span), Some(file)) => {
                    let origin = self.origin(span.clone(), true);
                    self.frame.output.push(&self.sources.library.files[file].text[span.clone()], origin);
                }
                (Node::Action(pipeline), _) => self.action(pipeline),
                (Node::Block(block), _) => {
                    if let Some(jump) = self.block(block) {
                        return Some(jump);
                    }
                }
                (Node::Jump(jump), Some(_)) => return Some(*jump),
                _ => {}
            }
        }
        None
    }

    fn action(&mut self, pipeline: &Pipeline) {
        self.frame.action = pipeline.start;
        let result = self.pipeline(pipeline);
        if !pipeline.variables.is_empty() {
            return self.bind(pipeline, [result]);
        }
        let origin = self.origin(pipeline.start..pipeline.end(), false);
        let printed = match &result.data {
            _ if self.frame.file.is_none() => String::new(),
            Data::Text(text) if pipeline.runs_template() => text.text.clone(),
            _ if pipeline.runs_template() => return,
            _ => {
                let Some(Event::Print(printed)) = self.next_event().cloned() else { return };
                self.events = &self.events[1..];
                printed
            }
        };
        self.frame.output.append(result.printed_as(&printed, &origin));
    }

    /// The last variable gets the first value.
    fn bind(&mut self, pipeline: &Pipeline, values: impl IntoIterator<Item = Traced>) {
        for (name, mut value) in pipeline.variables.iter().rev().zip(values) {
            let known = self.frame.variables.iter_mut().rfind(|(known, _)| known == name);
            match known.filter(|_| pipeline.reassigns) {
                Some((_, known)) => {
                    value
                        .flow
                        .consulted
                        .extend(self.frame.tested.inputs().filter(|path| self.guards.contains(path)).cloned());
                    *known = value;
                }
                None => self.frame.variables.push((name.clone(), value)),
            }
        }
    }

    /// Templates that the condition ran through `tpl` may come before the branch in the log.
    fn takes(&mut self, body: &Body) -> bool {
        let mut depth = 0;
        let next = self.events.iter().position(|event| {
            let is_own = depth == 0 && !matches!(event, Event::Enter(..));
            depth += i32::from(matches!(event, Event::Enter(..))) - i32::from(*event == Event::Leave);
            is_own
        });
        let taken = next.filter(|next| body.branch.map(Event::Branch).as_ref() == Some(&self.events[*next]));
        self.events = &self.events[taken.map_or(0, |next| next + 1)..];
        taken.is_some()
    }

    fn block(&mut self, block: &Block) -> Option<Jump> {
        let (variables, dot, guards) = (self.frame.variables.len(), self.frame.dot.clone(), self.guards.clone());
        self.frame.action = block.pipeline.start;
        let subject = self.pipeline(&block.pipeline);
        let tested = subject.tested();
        self.guards = guards.iter().chain(tested.inputs().filter(|path| !guards.contains(path))).cloned().collect();
        self.frame.tested.absorb(&tested);
        let items = if block.kind == BlockKind::Range { subject.items() } else { None };
        let (is_logged, mut rounds, mut jump) = (self.frame.file.is_some(), 0, None);
        while if is_logged { self.takes(&block.body) } else { rounds == 0 } {
            let unknown = || (Traced::made_from([&subject]), Traced::made_from([&subject]));
            let (key, item) = match block.kind {
                BlockKind::Range => items.as_ref().and_then(|items| items.get(rounds).cloned()).unwrap_or_else(unknown),
                _ => (Traced::default(), subject.clone()),
            };
            self.frame.variables.truncate(variables);
            self.bind(&block.pipeline, [item.clone(), key]);
            if block.kind != BlockKind::If {
                self.frame.dot = item;
            }
            jump = self.nodes(&block.body.nodes).filter(|_| block.kind != BlockKind::Range);
            rounds += 1;
            if block.kind != BlockKind::Range {
                break;
            }
        }
        self.frame.dot = dot;
        if rounds == 0 && block.otherwise.nodes.is_empty() && tested.inputs().next().is_some() {
            let flow = Flow { skipped: tested.inputs().cloned().collect(), ..Flow::default() };
            let origin = Origin { flow, ..self.origin(block.pipeline.start..block.pipeline.end(), false) };
            self.frame.output.push("", origin);
        }
        if !is_logged || rounds == 0 && (block.otherwise.branch.is_none() || self.takes(&block.otherwise)) {
            self.bind(&block.pipeline, [subject]);
            jump = self.nodes(&block.otherwise.nodes);
        }
        self.frame.variables.truncate(variables);
        self.guards = guards;
        jump
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Traced {
        pipeline.commands.iter().fold(None, |piped, command| Some(self.command(command, piped))).unwrap_or_default()
    }

    fn command(&mut self, command: &Command, piped: Option<Traced>) -> Traced {
        let head = &command[0];
        // `and` and `or` stop at the first argument that decides them, and run no template after it.
        let decisive = head.function().filter(|name| matches!(*name, "and" | "or")).map(|name| name == "or");
        let evaluated = command[1..].iter().map(|operand| self.operand(operand)).chain(piped);
        let arguments: Vec<Traced> =
            evaluated.take_while_inclusive(|value| decisive.is_none() || value.is_truthy() != decisive).collect();
        match (head.function().filter(|_| head.fields.is_empty()), &arguments[..]) {
            (Some("include" | "template" | "block"), [name, dot @ ..]) => self.include(name, dot.first()),
            (Some("tpl"), [text, dot]) => self.tpl(text, dot),
            (Some(name), _) => functions::call(name, &arguments),
            (None, []) => self.operand(head),
            (None, [name]) if head.fields.ends_with(&["Files".to_owned(), "Get".to_owned()]) => {
                let text = name.as_string().and_then(|name| self.scope.chart.text(&name));
                text.map_or_else(Traced::default, |text| Traced::scalar(text.as_ref())).consulting([name])
            }
            (None, _) => Traced::made_from(&arguments),
        }
    }

    fn operand(&mut self, operand: &Operand) -> Traced {
        let start = match &operand.term {
            Term::Dot => self.frame.dot.clone(),
            Term::Variable(name) => {
                let found = self.frame.variables.iter().rfind(|(known, _)| known == name);
                found.map(|(_, value)| value.clone()).unwrap_or_default()
            }
            Term::Function(name) => functions::call(name, &[]),
            Term::Literal(value) => Traced::scalar(value.clone()),
            Term::Group(inner) => self.pipeline(inner),
        };
        let keys = operand.fields.iter().filter(|key| *key != "AsMap");
        keys.fold(start, |value, key| value.part(&Step::Key(key.clone())))
    }

    fn include(&mut self, name: &Traced, dot: Option<&Traced>) -> Traced {
        let Some((text, tested)) = self.enter(name.as_string().as_deref(), dot.cloned().unwrap_or_default()) else {
            return Traced::default();
        };
        // All that a helper tests has a say in the one word that it prints.
        let is_word = !text.text.trim().contains('\n');
        let mut result = Traced::from(Data::Text(Rc::new(text)));
        result.flow.consulted.extend(tested.inputs().filter(|_| is_word).cloned());
        result
    }

    fn tpl(&mut self, text: &Traced, dot: &Traced) -> Traced {
        match &text.data {
            Data::Yaml(inner) => Data::Yaml(Rc::new(inner.copied(0, &mut |part| self.tpl(part, dot)))).into(),
            Data::Text(printed) | Data::Reshaped(printed) if printed.text.contains("{{") => {
                let mut result = Traced { data: Data::Reshaped(printed.clone()), ..text.clone() };
                result.flow.absorb(&self.flow_through(&printed.text, dot));
                result
            }
            Data::Scalar(Value::String(source)) if source.contains("{{") => {
                let mut result = Traced { data: Data::Unknown, ..text.clone() };
                result.flow.absorb(&self.flow_through(source, dot));
                result
            }
            _ => text.clone(),
        }
    }

    /// All that the template text may print.
    fn flow_through(&mut self, source: &str, dot: &Traced) -> Flow {
        let Some(template) = Template::parse(source).filter(|_| self.tpl_depth < MAX_TPL_DEPTH) else {
            return Flow::default();
        };
        let depth = self.includes.len();
        self.includes.extend(self.frame.file.map(|caller| (caller, self.frame.action)));
        let outer = std::mem::replace(&mut self.frame, Frame::new(None, &[], dot.clone()));
        self.tpl_depth += 1;
        self.nodes(&template.nodes);
        self.tpl_depth -= 1;
        self.includes.truncate(depth);
        std::mem::replace(&mut self.frame, outer).output.flow(0..0)
    }
}

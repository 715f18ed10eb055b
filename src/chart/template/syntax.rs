//! The tree of a parsed template. Positions are byte offsets into its text.

use std::ops::Range;

use crate::base::value::Value;

#[derive(Debug, Clone, Default)]
pub struct Template {
    pub nodes: Vec<Node>,
    pub defines: Vec<(String, Vec<Node>)>,
    /// For each define: from where the closing braces of its opening begin, to its word `end`.
    pub define_bodies: Vec<Range<usize>>,
    /// Every written branch, by `Body::branch`.
    pub branches: Vec<Branch>,
}

#[derive(Debug, Clone)]
pub struct Branch {
    /// From the start of the action that opens it to the start of the one that ends it.
    pub span: Range<usize>,
    /// Where the opening action's closing braces, with their trim marker, begin.
    pub opening_end: usize,
}

#[derive(Debug, Clone)]
pub enum Node {
    /// Already without the white space that trim markers remove.
    Text(Range<usize>),
    Action(Pipeline),
    Block(Box<Block>),
    Jump(Jump),
}

/// `break` or `continue`. Either ends a round of its `range`.
#[derive(Debug, Clone, Copy)]
pub struct Jump;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    If,
    With,
    Range,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: BlockKind,
    pub pipeline: Pipeline,
    pub body: Body,
    pub otherwise: Body,
}

#[derive(Debug, Clone, Default)]
pub struct Body {
    /// None for an `else` that is not written, or that only holds the next `else if`.
    pub branch: Option<usize>,
    pub nodes: Vec<Node>,
}

#[derive(Debug, Clone, Default)]
pub struct Pipeline {
    pub start: usize,
    pub variables: Vec<String>,
    /// `=` rather than `:=`.
    pub reassigns: bool,
    pub commands: Vec<Command>,
}

/// Never empty. `{{ template "x" . }}` is read as a call of a function `template`.
pub type Command = Vec<Operand>;

/// A term and the fields that are read from it: `$root.Values.a`, `(f x).b`.
#[derive(Debug, Clone)]
pub struct Operand {
    pub term: Term,
    pub fields: Vec<String>,
    pub span: Range<usize>,
}

#[derive(Debug, Clone)]
pub enum Term {
    Dot,
    /// With its `$`.
    Variable(String),
    Function(String),
    Literal(Value),
    Group(Pipeline),
}

impl Operand {
    pub fn function(&self) -> Option<&str> {
        if let Term::Function(name) = &self.term { Some(name) } else { None }
    }

    /// It ends in `.APIVersions.Has`.
    pub fn asks_for_api(&self) -> bool {
        matches!(&self.fields[..], [.., list, method] if list == "APIVersions" && method == "Has")
    }

    pub fn string(&self) -> Option<&str> {
        if let Term::Literal(value) = &self.term { value.as_str() } else { None }
    }
}

impl Pipeline {
    /// Where its last operand ends.
    pub fn end(&self) -> usize {
        self.commands.last().and_then(|command| command.last()).map_or(self.start, |operand| operand.span.end)
    }

    /// It is a `template` or `block` action, whose output cannot be piped.
    pub fn runs_template(&self) -> bool {
        matches!(self.commands[0][0].function(), Some("template" | "block"))
    }

    /// Also visits the commands in parentheses.
    pub fn for_each_command<'a>(&'a self, visit: &mut impl FnMut(&'a Command)) {
        for command in &self.commands {
            visit(command);
            for operand in command {
                if let Term::Group(inner) = &operand.term {
                    inner.for_each_command(visit);
                }
            }
        }
    }
}

impl Template {
    pub fn for_each_command<'a>(&'a self, visit: &mut impl FnMut(&'a Command)) {
        for nodes in self.defines.iter().map(|(_, nodes)| nodes).chain([&self.nodes]) {
            for_each_command(nodes, visit);
        }
    }
}

pub fn for_each_command<'a>(nodes: &'a [Node], visit: &mut impl FnMut(&'a Command)) {
    for node in nodes {
        match node {
            Node::Text(_) | Node::Jump(_) => {}
            Node::Action(pipeline) => pipeline.for_each_command(visit),
            Node::Block(block) => {
                block.pipeline.for_each_command(visit);
                for_each_command(&block.body.nodes, visit);
                for_each_command(&block.otherwise.nodes, visit);
            }
        }
    }
}

//! The lines that a template may print, with its includes expanded.

use crate::chart::template::{BlockKind, Library, Node, Pipeline};

const MAX_DEPTH: usize = 8;
const MAX_PATTERNS: usize = 60_000;

#[derive(Debug, Clone, Default)]
pub struct Pattern<'a> {
    pub file: usize,
    pub offset: usize,
    /// The literal pieces in order, trimmed. With none, it stands for any number of any lines.
    pub pieces: Vec<&'a str>,
    pub starts_open: bool,
    pub ends_open: bool,
    /// The index of the first pattern of the outermost `range` around it.
    pub loop_start: Option<usize>,
}

impl Pattern<'_> {
    /// How much literal text of the trimmed line it explains.
    pub fn fit(&self, line: &str) -> Option<usize> {
        let mut rest = line;
        for (position, piece) in self.pieces.iter().enumerate() {
            let is_last = position + 1 == self.pieces.len() && !self.ends_open;
            rest = match (position == 0 && !self.starts_open, is_last) {
                (true, true) => rest.strip_prefix(piece).filter(|rest| rest.is_empty())?,
                (true, false) => rest.strip_prefix(piece)?,
                (false, true) => rest.strip_suffix(piece)?,
                (false, false) => rest.split_once(piece)?.1,
            };
        }
        Some(self.pieces.iter().map(|piece| piece.len()).sum())
    }
}

struct Builder<'a> {
    library: &'a Library,
    patterns: Vec<Pattern<'a>>,
    line: Option<Pattern<'a>>,
    /// The line runs into or out of a branch, so what follows on it may not be printed.
    is_forked: bool,
    loop_start: Option<usize>,
}

pub fn of<'a>(library: &'a Library, template: &str) -> Vec<Pattern<'a>> {
    let mut builder = Builder { library, patterns: Vec::new(), line: None, is_forked: false, loop_start: None };
    if let Some((file, nodes)) = library.lookup(template) {
        builder.walk(file, nodes, 0);
    }
    builder.end_line();
    builder.patterns
}

impl<'a> Builder<'a> {
    fn end_line(&mut self) {
        self.patterns.extend(self.line.take());
        self.is_forked = false;
    }

    fn line(&mut self, file: usize, offset: usize, starts_open: bool) -> &mut Pattern<'a> {
        let loop_start = self.loop_start;
        self.line.get_or_insert(Pattern { file, offset, starts_open, loop_start, ..Pattern::default() })
    }

    fn walk(&mut self, file: usize, nodes: &'a [Node], depth: usize) {
        for node in nodes {
            if self.patterns.len() > MAX_PATTERNS {
                return;
            }
            match node {
                Node::Text(span) => self.text(file, span.start, &self.library.files[file].text[span.clone()]),
                Node::Action(pipeline) if pipeline.variables.is_empty() => self.action(file, pipeline, depth),
                Node::Action(_) => {}
                Node::Block(block) => {
                    let outer = self.loop_start;
                    if block.kind == BlockKind::Range {
                        self.loop_start = outer.or(Some(self.patterns.len() + usize::from(self.line.is_some())));
                    }
                    for body in [&block.body, &block.otherwise] {
                        self.is_forked |= self.line.is_some();
                        self.walk(file, &body.nodes, depth);
                        self.loop_start = outer;
                    }
                    self.is_forked |= self.line.is_some();
                }
            }
        }
    }

    fn text(&mut self, file: usize, mut offset: usize, text: &'a str) {
        for (position, part) in text.split('\n').enumerate() {
            if position > 0 {
                self.end_line();
            }
            if !part.trim().is_empty() {
                let is_forked = self.is_forked;
                let line = self.line(file, offset, false);
                line.pieces.extend(Some(part.trim()).filter(|_| !is_forked));
                line.ends_open = is_forked;
            }
            offset += part.len() + 1;
        }
    }

    fn action(&mut self, file: usize, pipeline: &'a Pipeline, depth: usize) {
        let (mut included, mut indents, mut is_silent) = (None, false, false);
        pipeline.for_each_command(&mut |command| match command[0].function() {
            Some("include" | "template" | "block") => {
                included = included.or(command.get(1).and_then(|name| name.string()))
            }
            Some("nindent" | "indent") => indents = true,
            Some("fail") => is_silent = true,
            _ => {}
        });
        if is_silent {
            return;
        }
        if indents {
            self.end_line();
        }
        match included.and_then(|name| self.library.lookup(name)).filter(|_| self.line.is_none() && depth < MAX_DEPTH) {
            Some((file, nodes)) => self.walk(file, nodes, depth + 1),
            None => self.line(file, pipeline.start, true).ends_open = true,
        }
        if indents {
            self.end_line();
        }
    }
}

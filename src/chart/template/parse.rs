//! Builds the tree of a template.

use std::ops::Range;

use super::lex::{self, Piece, Token};
use super::syntax::{Block, BlockKind, Body, Branch, Jump, Node, Operand, Pipeline, Template, Term};

const MAX_NESTING: usize = 300;

type Tokens<'a> = &'a [(Token, Range<usize>)];

/// One action: where it starts, where its closing braces begin, and its tokens.
#[derive(Clone, Copy)]
struct Action<'a> {
    start: usize,
    end: usize,
    tokens: Tokens<'a>,
}

impl<'a> Action<'a> {
    fn keyword(&self) -> &'a str {
        if let Some((Token::Word(word), _)) = self.tokens.first() { word } else { "" }
    }

    fn after_keyword(self) -> Self {
        Self { tokens: &self.tokens[1..], ..self }
    }
}

struct Parser<'a> {
    pieces: std::slice::Iter<'a, Piece>,
    template: Template,
}

impl Template {
    /// None if the text does not parse.
    pub fn parse(text: &str) -> Option<Template> {
        let pieces = lex::pieces(text)?;
        let mut parser = Parser { pieces: pieces.iter(), template: Template::default() };
        let (nodes, None) = parser.list(0)? else { return None };
        Some(Template { nodes, ..parser.template })
    }
}

impl<'a> Parser<'a> {
    /// Reads up to an `else`, an `end` or the end of the text, and gives that action too.
    fn list(&mut self, depth: usize) -> Option<(Vec<Node>, Option<Action<'a>>)> {
        if depth > MAX_NESTING {
            return None;
        }
        let mut nodes = Vec::new();
        while let Some(piece) = self.pieces.next() {
            let action = match piece {
                Piece::Text(span) => {
                    nodes.push(Node::Text(span.clone()));
                    continue;
                }
                Piece::Action { start, end, tokens } => Action { start: *start, end: *end, tokens },
            };
            match action.keyword() {
                "else" | "end" => return Some((nodes, Some(action))),
                "if" | "with" | "range" => nodes.push(self.block(action, depth)?),
                "break" | "continue" => nodes.push(Node::Jump(Jump)),
                keyword @ ("define" | "block") => {
                    let (Token::Literal(name), _) = action.tokens.get(1)? else { return None };
                    let (body, end) = self.list(depth + 1)?;
                    let end = end.filter(|end| end.keyword() == "end")?;
                    self.template.define_bodies.push(action.end..end.tokens[0].1.start);
                    self.template.defines.push((name.as_str()?.to_owned(), body));
                    if keyword == "block" {
                        nodes.push(Node::Action(whole_pipeline(action)?));
                    }
                }
                _ => nodes.push(Node::Action(whole_pipeline(action)?)),
            }
        }
        Some((nodes, None))
    }

    fn block(&mut self, opening: Action<'a>, depth: usize) -> Option<Node> {
        let kind = match opening.keyword() {
            "if" => BlockKind::If,
            "with" => BlockKind::With,
            "range" => BlockKind::Range,
            _ => return None,
        };
        let pipeline = whole_pipeline(opening.after_keyword())?;
        let (body, end) = self.body(opening, depth)?;
        let otherwise = match (end.keyword(), end.tokens.len()) {
            ("end", _) => Body::default(),
            (_, 1) => self.body(end, depth).filter(|(_, end)| end.keyword() == "end")?.0,
            _ => Body { branch: None, nodes: vec![self.block(end.after_keyword(), depth + 1)?] },
        };
        Some(Node::Block(Box::new(Block { kind, pipeline, body, otherwise })))
    }

    fn body(&mut self, opening: Action<'a>, depth: usize) -> Option<(Body, Action<'a>)> {
        let branch = self.template.branches.len();
        self.template.branches.push(Branch { span: opening.start..opening.end, opening_end: opening.end });
        let (nodes, end) = self.list(depth + 1)?;
        self.template.branches[branch].span.end = end?.start;
        Some((Body { branch: Some(branch), nodes }, end?))
    }
}

fn whole_pipeline(action: Action) -> Option<Pipeline> {
    let mut tokens = action.tokens;
    pipeline(&mut tokens, action.start, 0).filter(|_| tokens.is_empty())
}

fn pipeline(tokens: &mut Tokens, start: usize, depth: usize) -> Option<Pipeline> {
    if depth > MAX_NESTING {
        return None;
    }
    let mut pipeline = Pipeline { start, ..Pipeline::default() };
    let declared = tokens.iter().take_while(|(token, _)| matches!(token, Token::Variable(_) | Token::Comma)).count();
    if let Some((operator @ (Token::Declare | Token::Assign), _)) = tokens.get(declared) {
        let name = |(token, _): &(Token, _)| if let Token::Variable(name) = token { Some(name.clone()) } else { None };
        pipeline.variables = tokens[..declared].iter().filter_map(name).collect();
        pipeline.reassigns = *operator == Token::Assign;
        *tokens = &tokens[declared + 1..];
    }
    let mut command = Vec::new();
    loop {
        match tokens.first() {
            None | Some((Token::Close, _)) => break,
            Some((Token::Pipe, _)) => {
                pipeline.commands.push(Some(std::mem::take(&mut command)).filter(|command| !command.is_empty())?);
                *tokens = &tokens[1..];
            }
            Some(_) => command.push(operand(tokens, depth)?),
        }
    }
    pipeline.commands.extend(Some(command).filter(|command| !command.is_empty()));
    Some(pipeline).filter(|pipeline| !pipeline.commands.is_empty())
}

fn operand(tokens: &mut Tokens, depth: usize) -> Option<Operand> {
    let (token, span) = tokens.split_off_first()?;
    let (mut span, mut fields) = (span.clone(), Vec::new());
    let term = match token {
        Token::Dot => Term::Dot,
        Token::Field(name) => {
            fields.push(name.clone());
            Term::Dot
        }
        Token::Variable(name) => Term::Variable(name.clone()),
        Token::Word(name) => Term::Function(name.clone()),
        Token::Literal(value) => Term::Literal(value.clone()),
        Token::Open => {
            let inner = pipeline(tokens, span.start, depth + 1)?;
            span.end = tokens.split_off_first()?.1.end;
            Term::Group(inner)
        }
        _ => return None,
    };
    while let Some((Token::Field(name), next)) = tokens.first().filter(|(_, next)| next.start == span.end) {
        fields.push(name.clone());
        span.end = next.end;
        *tokens = &tokens[1..];
    }
    Some(Operand { term, fields, span })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn reads_branches_chains_and_trim_markers() {
        let text = "a {{- if (f $.A).b -}} x {{ else if .C }}y{{ else }}{{/* }} */}}z{{ end }}{{ define \"d\" }}{{ `}}` }}{{ end }}";
        let template = Template::parse(text).unwrap();
        assert_eq!((template.branches.len(), template.defines.len()), (3, 1));
        let [Node::Text(before), Node::Block(block)] = template.nodes.as_slice() else { panic!("{template:?}") };
        let [Node::Text(inside)] = block.body.nodes.as_slice() else { panic!("{block:?}") };
        assert_eq!((&text[before.clone()], &text[inside.clone()]), ("a", "x "));
        assert_eq!(block.pipeline.commands[0][0].fields, ["b"]);
        assert!(text[template.branches[0].opening_end..].starts_with(" -}} x"));
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in
            ["{{ if .A }}", "{{ end }}", "{{ (f }}", "{{ \"a }}", "{{ }}", "{{ .a-b# }}", &"{{ if 1 }}".repeat(9999)]
        {
            assert!(Template::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn reads_go_escapes() {
        assert_eq!(lex::unquote(r#""a\n\"\u00e9\x41\101" rest"#), Some(("a\n\"éAA".to_owned(), 21)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn never_panics(text in r#"(\{\{-? ?|-?\}\}|if |else |end|range |define |\$é?|\.a|[()|,"`'\\é ]|:=|/\*|\*/|1){0,24}"#) {
            if let Some(template) = Template::parse(&text) {
                prop_assert!(template.branches.iter().all(|branch| text.get(branch.span.clone()).is_some()));
            }
        }
    }
}

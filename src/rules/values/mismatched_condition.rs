use crate::base::value::{Value, ValueExt, values_path_text};
use crate::chart::analysis::{Sources, Test, Use};
use crate::chart::template::{Block, BlockKind, Command, Node, Operand, Term, for_each_command};
use crate::rules::source::site_in_template;
use crate::rules::{Check, Fault, Rule, Severity};

pub const RULE: Rule = Rule {
    id: "mismatched-condition",
    severity: Severity::Warning,
    since: 2,
    summary: "A condition tests one value, and its block prints another",
    breaks: "The block was copied and only half of it was changed. Setting the tested value prints the other one, which \
             may be empty, and setting the printed one does nothing. It is reported where the tested value is no switch, \
             and is either printed nowhere or has the same key as the printed one.",
    example: "{{- if .Values.worker.resources }}\nresources: {{ toYaml .Values.server.resources | nindent 2 }}\n{{- end }}",
    fix: "Test and print the same value, as `with` does.",
    check: Check::Source(check),
};

type Path = Vec<String>;

struct Search<'s> {
    sources: &'s Sources,
    file: usize,
    /// Where the file's chart has its values.
    scope: &'s [String],
    faults: &'s mut Vec<Fault>,
}

fn check(sources: &Sources, faults: &mut Vec<Fault>) {
    let scopes = sources.chart.scopes();
    let own =
        sources.library.files.iter().enumerate().filter(|(file, own)| sources.is_own_file(*file) && !own.is_notes());
    for (file, source) in own {
        let mut search = Search { sources, file, scope: &scopes[source.scope].values_path, faults };
        for nodes in source.template.defines.iter().map(|(_, nodes)| nodes).chain([&source.template.nodes]) {
            search.nodes(nodes, &[]);
        }
    }
}

impl Search<'_> {
    fn path(&self, operand: &Operand) -> Option<Path> {
        let is_root =
            matches!(&operand.term, Term::Dot) || matches!(&operand.term, Term::Variable(name) if name == "$");
        let (first, keys) = operand.fields.split_first()?;
        (is_root && first == "Values").then(|| [self.scope, keys].concat())
    }

    fn read_in(&self, command: &Command) -> Vec<Path> {
        command.iter().filter_map(|operand| self.path(operand)).collect()
    }

    /// `guards` are the values that the enclosing conditions test.
    fn nodes(&mut self, nodes: &[Node], guards: &[Path]) {
        for block in nodes.iter().filter_map(|node| if let Node::Block(block) = node { Some(block) } else { None }) {
            let mut inner = guards.to_vec();
            block.pipeline.for_each_command(&mut |command| inner.extend(self.read_in(command)));
            let fault = self.mismatch(block, &inner);
            self.faults.extend(fault);
            self.nodes(&block.body.nodes, &inner);
            self.nodes(&block.otherwise.nodes, &inner);
        }
    }

    /// The values without which the block does not run.
    fn tested(&self, block: &Block) -> Vec<Path> {
        match &block.pipeline.commands[..] {
            [only] if block.kind == BlockKind::If && (only.len() == 1 || only[0].function() == Some("and")) => {
                self.read_in(only)
            }
            _ => Vec::new(),
        }
    }

    fn mismatch(&self, block: &Block, guards: &[Path]) -> Option<Fault> {
        let (defaults, analysis) = (&self.sources.chart.defaults, self.sources.analysis());
        let mut read = Vec::new();
        for_each_command(&block.body.nodes, &mut |command| read.extend(self.read_in(command)));
        let mut printed = Vec::new();
        for node in &block.body.nodes {
            match node {
                Node::Action(action) if action.variables.is_empty() => {
                    let reads = action.commands.iter().flat_map(|command| self.read_in(command));
                    let has_fallback = action
                        .commands
                        .iter()
                        .any(|command| matches!(command[0].function(), Some("default" | "required")));
                    printed.extend(reads.filter(|_| !has_fallback).map(|path| (path, action.start)));
                }
                Node::Text(_) => {}
                _ => return None,
            }
        }
        let overlaps = |one: &Path, other: &Path| one.starts_with(other) || other.starts_with(one);
        printed.retain(|(path, _)| !guards.iter().any(|guard| overlaps(guard, path)));
        let [(other, offset)] = &printed[..] else { return None };
        let stated =
            |path: &Path| defaults.at(path).filter(|own| !own.is_null()).or(self.sources.documented().example(path));
        let is_content = |path: &Path| {
            matches!(stated(path), Some(Value::String(_) | Value::Array(_) | Value::Object(_) | Value::Number(_)))
        };
        let is_slip = |tested: &Path| {
            let is_only_tested =
                analysis.uses(tested) == [Use::Tested(Test::Truthy)] && analysis.children(tested).is_empty();
            let is_blank = defaults.at(other).is_none_or(|own| !own.is_truthy() && !own.is_boolean());
            !read.iter().any(|own| overlaps(own, tested))
                && !stated(tested).is_some_and(Value::is_boolean)
                && (tested.last() == other.last() && is_content(other)
                    || is_only_tested && is_blank && (is_content(tested) || is_near(tested, other)))
        };
        let (tested, other) =
            (values_path_text(&self.tested(block).into_iter().find(is_slip)?), values_path_text(other));
        let message = format!("the condition tests {tested}, but its block prints {other}");
        let fault = Fault::new(RULE.severity, site_in_template(self.sources, (self.file, *offset)), &tested, message);
        Some(
            fault
                .consequence(format!("setting {tested} prints {other} in its place"))
                .fix("test and print the same value"),
        )
    }
}

/// Keys of one section that read alike.
fn is_near(one: &Path, other: &Path) -> bool {
    let (Some((key, section)), Some((other_key, other_section))) = (one.split_last(), other.split_last()) else {
        return false;
    };
    section == other_section && strsim::sorensen_dice(key, other_key) > 0.7
}

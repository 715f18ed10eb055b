use super::site_in_template;
use crate::chart::analysis::Sources;
use crate::chart::template::{BlockKind, Command, Library, Node, Operand, Pipeline, Term};
use crate::rules::{Check, Fault, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "false-as-text",
    severity: Severity::Warning,
    since: 2,
    summary: "A condition tests a helper that can print `false`",
    breaks: "`include` gives text, and any text but the empty one counts as true. So the block runs also where the helper \
             says no. A helper that prints nothing for no, and a comparison with \"true\", are left alone.",
    example: "{{- define \"isNew\" }}{{ semverCompare \">=1.30\" .Capabilities.KubeVersion.Version }}{{ end }}\n{{- if include \"isNew\" . }}",
    fix: "Compare the text: `eq (include …) \"true\"`.",
    check: Check::Source(check),
};

/// The functions that give a boolean, whatever their arguments.
const PREDICATES: [&str; 16] = [
    "not",
    "empty",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "has",
    "hasKey",
    "contains",
    "hasPrefix",
    "hasSuffix",
    "kindIs",
    "regexMatch",
    "semverCompare",
];

fn check(sources: &Sources, faults: &mut Vec<Fault>) {
    let files = sources.library.files.iter().enumerate().filter(|(file, _)| sources.is_own_file(*file));
    for (file, source) in files {
        let mut open: Vec<&Node> = source.template.defines.iter().flat_map(|(_, nodes)| nodes).collect();
        open.extend(&source.template.nodes);
        while let Some(node) = open.pop() {
            let Node::Block(block) = node else { continue };
            open.extend(block.body.nodes.iter().chain(&block.otherwise.nodes));
            // A `with`, or a variable, may be there to pass the text on.
            let tested = tested_helpers(&block.pipeline).into_iter();
            let tested = tested.filter(|_| block.kind == BlockKind::If && block.pipeline.variables.is_empty());
            for (name, call) in tested.filter(|(name, _)| may_print_false(&sources.library, name)) {
                let message = format!("{name} can print the text false, which this condition takes for true");
                let fault =
                    Fault::new(RULE.severity, site_in_template(sources, (file, call.span.start)), name, message);
                let fault = fault.consequence("the condition cannot tell the helper's no from its yes");
                faults.push(fault.fix(format!("write eq (include \"{name}\" …) \"true\"")));
            }
        }
    }
}

/// The helpers whose bare output decides the pipeline, each with its `include`.
fn tested_helpers(pipeline: &Pipeline) -> Vec<(&str, &Operand)> {
    let [command] = &pipeline.commands[..] else { return Vec::new() };
    fn inner(operand: &Operand) -> Vec<(&str, &Operand)> {
        if let Term::Group(inner) = &operand.term { tested_helpers(inner) } else { Vec::new() }
    }
    match (command[0].function(), &command[1..]) {
        (Some("include"), [name, ..]) => name.string().map(|name| (name, &command[0])).into_iter().collect(),
        (Some("and" | "or" | "not"), operands) => operands.iter().flat_map(inner).collect(),
        (None, []) if command[0].fields.is_empty() => inner(&command[0]),
        _ => Vec::new(),
    }
}

fn may_print_false(library: &Library, helper: &str) -> bool {
    let Some((file, nodes)) = library.lookup(helper) else { return false };
    let is_false = |operand: &Operand| matches!(&operand.term, Term::Literal(word) if word == false || word == "false");
    let gives_false = |command: &Command| match (command[0].function(), &command[1..]) {
        (Some("print" | "printf"), [only]) => is_false(only),
        (Some("ternary"), outcomes) => outcomes.iter().take(2).any(is_false),
        (Some(function), _) => PREDICATES.contains(&function),
        (None, _) => is_false(&command[0]) || command[0].asks_for_api(),
    };
    let (mut open, mut has_false): (Vec<&Node>, bool) = (nodes.iter().collect(), false);
    while let Some(node) = open.pop() {
        match node {
            Node::Text(span) => match library.files[file].text[span.clone()].trim() {
                "false" => has_false = true,
                "" | "true" => {}
                // A helper that prints more is no mere answer.
                _ => return false,
            },
            Node::Action(action) if action.variables.is_empty() => {
                has_false |= action.commands.last().is_some_and(gives_false)
            }
            Node::Block(block) => open.extend(block.body.nodes.iter().chain(&block.otherwise.nodes)),
            _ => {}
        }
    }
    has_false
}

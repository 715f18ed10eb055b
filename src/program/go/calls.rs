//! The calls in one Go file that define flags or read variables.

use tree_sitter::{Node, Parser};

/// An argument that names a flag or variable.
pub enum Name {
    Text(String),
    Constant(String),
    Computed,
}

/// Each name has its line.
#[derive(Default)]
pub struct Reading {
    /// Each package's name in the file, and its path.
    pub imports: Vec<(String, String)>,
    pub functions: Vec<String>,
    pub flags: Vec<(Name, usize)>,
    /// The calls that are given a set of flags to add to: the receiver or package, and the function.
    pub handovers: Vec<(String, String)>,
    pub variables: Vec<(Name, usize)>,
    pub required_variables: Vec<(Name, usize)>,
    pub prefixes: Vec<(Name, usize)>,
}

const TYPES: [&str; 14] = [
    "Bool", "Bytes", "Count", "Duration", "Float", "Func", "IP", "Int", "String", "Text", "Time", "Uint", "Var", "Enum",
];

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn holds_flags(expression: &str) -> bool {
    let last = expression.trim_end_matches("()").rsplit('.').next().unwrap_or("").to_lowercase();
    last.ends_with("flags")
        || last.contains("flagset")
        || matches!(&*last, "flag" | "pflag" | "goflag" | "commandline" | "fs" | "f" | "pf")
}

impl Reading {
    pub fn of(text: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
        let (tree, mut reading) = (parser.parse(text, None)?, Self::default());
        let mut open = vec![tree.root_node()];
        while let Some(node) = open.pop() {
            let field = |name: &str| node.child_by_field_name(name).map(|own| &text[own.byte_range()]);
            match node.kind() {
                "import_spec" => {
                    let path = field("path")?.trim_matches('"');
                    let name = field("name").or(path.rsplit('/').find(|part| !super::is_major_version(part)))?;
                    reading.imports.push((name.to_owned(), path.to_owned()));
                }
                "function_declaration" | "method_declaration" => {
                    reading.functions.extend(field("name").map(str::to_owned));
                    if field("name") == Some("main") {
                        reading.required_in(node, text);
                    }
                }
                "call_expression" => drop(reading.call(node, text)),
                _ => {}
            }
            open.extend(children(node).into_iter().rev());
        }
        Some(reading)
    }

    fn call(&mut self, node: Node, text: &str) -> Option<()> {
        let callee = &text[node.child_by_field_name("function")?.byte_range()];
        let (receiver, function) = callee.rsplit_once('.').unwrap_or(("", callee));
        let (receiver, function) = (receiver.trim(), function.trim());
        let arguments = children(node.child_by_field_name("arguments")?);
        let name = |position: usize| Some((name_of(*arguments.get(position)?, text), node.start_position().row + 1));
        let uses = |part: &str| self.imports.iter().any(|(_, path)| path.contains(part));
        let is_typed = TYPES.iter().any(|start| function.starts_with(start));
        // A definition has at least a name, a default or target, and a help text.
        let is_definition =
            is_typed && arguments.len() >= 3 && (holds_flags(receiver) || uses("flag") && function.contains("Var"));
        match function {
            "Getenv" | "LookupEnv" | "Envar" => self.variables.extend(name(0)),
            "BindEnv" => self.variables.extend(name(1)),
            "SetEnvPrefix" => self.prefixes.extend(name(0)),
            "Process" | "MustProcess" if receiver == "envconfig" => self.prefixes.extend(name(0)),
            "Flag" if uses("kingpin") && arguments.len() == 2 => self.flags.extend(name(0)),
            _ if is_definition => {
                let position = usize::from(function.contains("Var"));
                self.flags.extend(name(position));
                self.flags.extend(name(position + 1).filter(|_| function.ends_with('P') && !function.ends_with("IP")));
            }
            "AddGoFlagSet" | "BindPFlags" | "Parse" => {}
            _ => {
                let is_given_flags =
                    |argument: &Node| holds_flags(&text[argument.byte_range()]) && function.contains("Flag");
                let is_given_app = uses("kingpin") && function.contains("Flags");
                if arguments.iter().any(is_given_flags) || is_given_app || function == "InitFlags" {
                    self.handovers.push((receiver.to_owned(), function.to_owned()));
                }
            }
        }
        Some(())
    }

    /// A variable is read at the top of the function, and the next statement exits if it is empty.
    fn required_in(&mut self, function: Node, text: &str) {
        let body = function.child_by_field_name("body").map(children).unwrap_or_default();
        let statements =
            body.into_iter().flat_map(|own| if own.kind() == "statement_list" { children(own) } else { vec![own] });
        for pair in statements.collect::<Vec<_>>().windows(2) {
            let field =
                |node: Node, name: &str| node.child_by_field_name(name).map_or("", |own| &text[own.byte_range()]);
            let call = pair[0].child_by_field_name("right").and_then(|right| right.named_child(0));
            let Some(call) = call.filter(|call| matches!(field(*call, "function"), "os.Getenv" | "os.LookupEnv"))
            else {
                continue;
            };
            let tested = field(pair[0], "left").rsplit(',').next().unwrap_or("").trim();
            let condition = field(pair[1], "condition");
            let is_on_absence = [format!("{tested} == \"\""), format!("!{tested}"), format!("len({tested}) == 0")]
                .contains(&condition.to_owned());
            let block = field(pair[1], "consequence");
            let exits =
                ["os.Exit(", ".Fatal", "panic("].iter().any(|exit| block.contains(exit)) && !block.contains("if ");
            let argument = call.child_by_field_name("arguments").and_then(|all| all.named_child(0));
            if let Some(argument) = argument.filter(|_| is_on_absence && exits) {
                self.required_variables.push((name_of(argument, text), call.start_position().row + 1));
            }
        }
    }
}

fn name_of(node: Node, text: &str) -> Name {
    let written = &text[node.byte_range()];
    match node.kind() {
        "interpreted_string_literal" | "raw_string_literal" => Name::Text(written.trim_matches(['"', '`']).to_owned()),
        "identifier" | "selector_expression" => Name::Constant(written.rsplit('.').next().unwrap_or("").to_owned()),
        _ => Name::Computed,
    }
}

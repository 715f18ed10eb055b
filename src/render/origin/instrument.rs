//! Makes a template log what it does, and reads that log. Under `helm lint`, a failed `required` logs its message and goes on.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::chart::template::{Node, SourceFile};
use crate::render::stabilise::Edit;

const MARK: &str = "chartgate-event:";

/// The value comes in a list, since a template cannot pass nil on its own.
pub const HELPERS: &str = concat!(
    r#"{{ define "chartgate.print" }}{{ $text := "" }}"#,
    r#"{{ if not (kindIs "invalid" (first .)) }}{{ $text = print (first .) }}{{ end }}"#,
    r#"{{ $_ := required (print "chartgate-event:P" (b64enc $text)) "" }}{{ first . }}{{ end }}"#,
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// A file of the library, and the define in it unless it is the file's own text.
    Enter(usize, Option<usize>),
    Leave,
    /// By its number in its file.
    Branch(usize),
    Print(String),
}

impl Event {
    /// None for a message that is not ours.
    pub fn parse(message: &str) -> Option<Self> {
        let (kind, rest) = message.strip_prefix(MARK)?.split_at_checked(1)?;
        Some(match kind {
            "F" => Self::Enter(rest.parse().ok()?, None),
            "D" => {
                let (file, define) = rest.split_once('.')?;
                Self::Enter(file.parse().ok()?, Some(define.parse().ok()?))
            }
            "L" => Self::Leave,
            "B" => Self::Branch(rest.parse().ok()?),
            _ => Self::Print(String::from_utf8_lossy(&BASE64_STANDARD.decode(rest).ok()?).replace("<no value>", "")),
        })
    }
}

/// `index` is that of the file in the library.
pub fn edits(file: &SourceFile, index: usize) -> Vec<Edit> {
    let log = |event: String| format!("$chartgate := required \"{MARK}{event}\" \"\" ");
    let at = |offset: usize, text: String| (offset..offset, text);
    let template = &file.template;
    let mut edits = vec![
        at(0, format!("{{{{ {}}}}}", log(format!("F{index}")))),
        at(file.text.len(), format!("{{{{ {}}}}}", log("L".to_owned()))),
    ];
    for (number, branch) in template.branches.iter().enumerate() {
        edits.push(at(branch.opening_end, format!(" }}}}{{{{ {}", log(format!("B{number}")))));
    }
    for (number, ((_, nodes), body)) in template.defines.iter().zip(&template.define_bodies).enumerate() {
        // In Go an empty definition does not replace an earlier one, so it has to stay empty.
        if !nodes.iter().all(|node| matches!(node, Node::Text(span) if file.text[span.clone()].trim().is_empty())) {
            edits.push(at(body.start, format!(" }}}}{{{{ {}", log(format!("D{index}.{number}")))));
            edits.push(at(body.end, format!("{}}}}}{{{{ ", log("L".to_owned()))));
        }
        log_prints(nodes, &mut edits);
    }
    log_prints(&template.nodes, &mut edits);
    edits
}

fn log_prints(nodes: &[Node], edits: &mut Vec<Edit>) {
    for node in nodes {
        match node {
            Node::Action(pipeline) if pipeline.variables.is_empty() && !pipeline.runs_template() => {
                edits.push((pipeline.end()..pipeline.end(), " | list | include \"chartgate.print\"".to_owned()));
            }
            Node::Block(block) => {
                log_prints(&block.body.nodes, edits);
                log_prints(&block.otherwise.nodes, edits);
            }
            _ => {}
        }
    }
}

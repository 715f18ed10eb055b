//! One reason for which an API server refuses an object.

use super::{Minors, Node};
use crate::base::value::FieldPath;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Breach {
    Refused,
    /// A required field is printed without a value, which a chart may leave to its user.
    Empty,
    /// Only a strict request or a server-side apply is refused. Any other is taken, without the field if it is unknown.
    RefusedByApply,
    /// The field is in other versions of Kubernetes than these.
    UnservedOutside,
}

#[derive(Debug, Clone)]
pub struct Violation {
    pub breach: Breach,
    /// The versions of Kubernetes of which it holds.
    pub minors: Minors,
    /// From the object's top to the field that is wrong. Its last steps lead nowhere if the field is absent.
    pub path: FieldPath,
    /// A field that is as much to blame, where two do not agree.
    pub other: Option<FieldPath>,
    /// The path without its list positions.
    pub keys: String,
    /// Starts with the field's name.
    pub message: String,
    pub fix: String,
}

impl Violation {
    pub(super) fn new(node: &Node, problem: impl std::fmt::Display, fix: impl Into<String>) -> Self {
        Self {
            breach: Breach::Refused,
            minors: Minors::ALL,
            path: node.path(),
            other: None,
            keys: node.keys(),
            message: format!("{} {problem}", node.shown()),
            fix: fix.into(),
        }
    }
}

//! The only module that knows the YAML parsers.

mod events;
mod lines;
mod moves;
mod scalar;
mod spans;
mod tree;
mod typed;
mod values;

pub use lines::{Lines, line_of};
pub use moves::move_entry;
pub use spans::Spans;
pub use tree::{Document, parse_all, parse_first};
pub use typed::{decode, from_str, to_string};
pub use values::read_values;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct YamlError {
    pub line: Option<usize>,
    pub message: String,
}

impl YamlError {
    pub fn in_file(self, file: impl AsRef<std::path::Path>) -> crate::base::error::Error {
        crate::base::error::Error::at_line(file, self.line, self.message)
    }
}

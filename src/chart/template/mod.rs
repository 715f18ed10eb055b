//! Go template text: its syntax, and what a chart's templates do with their values.

mod lex;
mod library;
mod parse;
mod syntax;

pub use lex::unquote;
pub use library::{Library, SourceFile};
pub use syntax::*;

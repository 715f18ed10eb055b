//! Custom resources, and the definitions that they are held against.

mod cel;
mod definition;
mod definitions;
mod narrowing;
mod values;

pub(super) use definition::COMMON_CRDS;
pub use definition::{Definition, DefinitionSource};
pub use definitions::Definitions;
pub use narrowing::narrowings;
pub(super) use values::{pattern, problem_of_default};

//! The types that pass between the stages.

mod case;
mod declared;
mod finding;
mod outcome;
mod tweak;
mod upgrade;
mod value;

pub use case::*;
pub use declared::*;
pub use finding::*;
pub use outcome::*;
pub use tweak::*;
pub use upgrade::*;
pub use value::*;

//! What an API server takes: the kinds and fields of each Kubernetes version, and those of custom resources.

mod custom;
mod field;
pub mod formats;
mod kinds;
mod minor;
mod table;
mod types;
mod validation;
mod violation;
mod walk;

pub use custom::{Definition, DefinitionSource, Definitions, narrowings};
pub use field::FieldSchema;
pub use kinds::BuiltInKind;
pub use minor::{KubeMinor, Minors};
pub use types::{Shape, is_field_of_some_type, is_whole};
pub use validation::violations;
pub use violation::{Breach, Violation};
pub use walk::{Node, walk};

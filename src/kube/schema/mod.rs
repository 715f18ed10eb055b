//! What an API server takes: the kinds and fields of each Kubernetes version, and those of custom resources.

// Exploration and the rules about values are the users of this part.
#[allow(dead_code)]
mod field;
#[allow(dead_code)]
mod kinds;
#[allow(dead_code)]
mod minor;
mod table;
mod types;
#[allow(dead_code)]
mod walk;

#[allow(unused_imports)]
pub use field::{FieldSchema, FieldType};
#[allow(unused_imports)]
pub use kinds::{BuiltInKind, api_versions};
pub use minor::{KubeMinor, Minors};
pub use types::{Shape, is_field_of_some_type, is_whole};
pub use walk::{Node, walk};

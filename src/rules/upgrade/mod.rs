//! What an upgrade from one version of a chart to another does. Pure: renders in, classed changes out.

mod classes;
mod comparison;
pub mod crds;
mod defaulting;
mod fields;
mod folded;
mod grid;
mod images;
pub mod immutable;
mod installed;
mod lifecycle;
mod new_name;
mod object_rules;
mod observation;
mod pairing;
mod secret_keys;
mod shown;
mod summary;
mod value_rules;
pub mod values;
mod version;

pub use comparison::{Comparison, Merged, Round};
pub use folded::Noise;
pub use installed::Installed;
pub use object_rules::*;
pub use observation::{Impact, Observation};
pub use summary::*;
pub use value_rules::*;
pub use version::Bump;

pub const RULES: &[&super::Rule] = &[
    &IMMUTABLE_FIELD_CHANGED,
    &OBJECT_NOT_OWNED,
    &SECRET_KEY_REMOVED,
    &CRD_VERSION_DROPPED,
    &CRD_NOT_UPGRADED,
    &IMAGE_CHANGED,
    &VALUE_REMOVED,
    &VALUES_NOW_FAIL,
    &DEFAULT_CHANGED,
];

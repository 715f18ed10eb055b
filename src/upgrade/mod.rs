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
mod observation;
mod pairing;
mod secret_keys;
mod shown;
pub mod values;
mod version;

pub use comparison::{Comparison, Merged, Round};
pub use folded::Noise;
pub use installed::Installed;
pub use observation::{Impact, Observation};
pub use version::Bump;

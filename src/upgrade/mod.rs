//! What an upgrade from one version of a chart to another does. Pure: renders in, classed changes out.

mod crds;
mod defaulting;
mod fields;
mod images;
mod immutable;
mod observation;
mod pairing;
mod secret_keys;
mod shown;
mod version;

pub use observation::{Impact, Observation};

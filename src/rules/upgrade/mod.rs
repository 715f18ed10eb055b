//! What an upgrade from one version of a chart to another does. Pure: renders in, classed changes out.

mod classes;
mod comparison;
pub mod crds;
mod fields;
mod folded;
mod grid;
mod images;
pub mod immutable;
mod installed;
#[allow(dead_code)]
mod installer;
mod lifecycle;
mod new_name;
mod observation;
mod pairing;
mod secret_keys;
mod shown;
mod summary;
pub mod values;
mod version;

pub use comparison::{Comparison, Merged, Round};
pub use folded::Noise;
pub use images::IMAGE_CHANGED;
pub use installed::Installed;
#[allow(unused_imports)]
pub use installer::{CrdPolicy, Installer, Tool};
pub use observation::{Impact, Observation};
pub use summary::*;
pub use version::Bump;

pub const RULES: &[&super::Rule] = &[
    &immutable::IMMUTABLE_FIELD_CHANGED,
    &lifecycle::OBJECT_NOT_OWNED,
    &secret_keys::SECRET_KEY_REMOVED,
    &crds::CRD_VERSION_DROPPED,
    &crds::CRD_NOT_UPGRADED,
    &images::IMAGE_CHANGED,
    &values::VALUE_REMOVED,
    &values::VALUES_NOW_FAIL,
    &values::DEFAULT_CHANGED,
];

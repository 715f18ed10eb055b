//! What an upgrade from one version of a chart to another does. Pure: renders in, classed changes out.

mod classes;
mod comparison;
pub mod crds;
mod data;
mod fields;
mod folded;
mod grid;
mod images;
pub mod immutable;
mod installed;
mod installer;
mod lifecycle;
pub mod metadata;
mod new_name;
mod observation;
mod pairing;
mod privileges;
pub mod rollout;
mod secret_keys;
mod section;
mod shown;
mod summary;
mod traffic;
pub mod values;
mod version;

pub use comparison::{Comparison, Merged, Round};
pub use folded::Noise;
pub use images::IMAGE_CHANGED;
pub use installed::Installed;
pub use installer::{CrdPolicy, Installer, Tool};
pub use lifecycle::NEEDED_OBJECT_REMOVED;
pub use observation::{Impact, Observation};
pub use section::Section;
pub use summary::*;
pub use version::Bump;

pub const RULES: &[&super::Rule] = &[
    &immutable::IMMUTABLE_FIELD_CHANGED,
    &lifecycle::OBJECT_NOT_OWNED,
    &lifecycle::NEEDED_OBJECT_REMOVED,
    &secret_keys::SECRET_KEY_REMOVED,
    &crds::CRD_VERSION_DROPPED,
    &crds::CRD_NOT_UPGRADED,
    &crds::CRD_SCHEMA_NARROWED,
    &rollout::UPGRADE_BLOCKED,
    &data::DATA_AT_RISK,
    &traffic::TRAFFIC_CHANGED,
    &privileges::PRIVILEGE_GAINED,
    &rollout::STALE_CONFIG,
    &rollout::PODS_RESTART,
    &metadata::CHART_CHANGED,
    &images::IMAGE_CHANGED,
    &values::VALUE_REMOVED,
    &values::VALUES_NOW_FAIL,
    &values::DEFAULT_CHANGED,
];

//! A case as the driver takes it.

use super::overlay::{Change, Overlay};
use crate::base::value::{ValueExt, set_at};
use crate::render::supplied::{integer_paths, supplied};
use crate::render::{Case, Override, Placement};

/// What a template sees besides values.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Context {
    /// With whether it is an upgrade.
    pub release: (Placement, bool),
    pub kube_version: String,
    /// Besides those that helm knows by itself.
    pub api_versions: Vec<String>,
}

pub struct Input {
    pub context: Context,
    pub changes: Vec<Change>,
}

impl Input {
    /// None where only helm knows how the values merge. With `keeps_values` it has merged the user's already.
    pub fn of(case: &Case, overlay: &Overlay, keeps_values: bool) -> Option<Self> {
        let mut unmerged =
            if keeps_values { supplied(&Case { values: Default::default(), ..case.clone() }) } else { supplied(case) };
        let integers = integer_paths(case)?;
        if keeps_values {
            // The base render came as JSON, which has lost what `--set` typed as an integer.
            let all = supplied(case);
            for path in &integers {
                set_at(&mut unmerged, path, all.at(path)?.clone());
            }
        }
        let context = Context {
            release: (case.placement.clone(), case.overrides.contains(&Override::Upgrade)),
            kube_version: case.effective_kube_version().to_owned(),
            api_versions: case.effective_api_versions().cloned().collect(),
        };
        Some(Self { context, changes: overlay.changes(&unmerged, &integers)? })
    }
}

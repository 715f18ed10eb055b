//! Rules that compare a chart with the source of its program.

mod crd_drift;
mod env_drift;
mod matching;
mod permission_drift;
mod undefined_flag;

use super::{Rule, Site};
use crate::program::Place;

pub const RULES: &[&Rule] = &[&permission_drift::RULE, &crd_drift::RULE, &undefined_flag::RULE, &env_drift::RULE];

fn site_of(place: &Place) -> Site {
    Site::in_file(&place.file, place.line)
}

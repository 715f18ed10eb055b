//! Rules that the user states in CEL: the config's assertions, and a cluster's admission policies.

pub mod assertion;
pub mod policy;

use super::{Rule, Site};
use crate::base::value::{FieldPath, Step, Value};
use crate::kube::manifest::Manifest;

pub const RULES: &[&Rule] = &[&assertion::FAILED, &assertion::UNEXERCISED, &policy::RULE];

/// As much of the path as the object has.
fn site_at(object: &Manifest, path: &[Step]) -> Site {
    let mut value: &Value = &object.body;
    let present = path.iter().take_while(|step| {
        let child = match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        };
        child.inspect(|child| value = child).is_some()
    });
    let present: FieldPath = present.cloned().collect();
    Site::path(object, [&object.root[..], &present].concat())
}

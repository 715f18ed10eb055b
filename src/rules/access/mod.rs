//! Rules about accounts, permissions and namespaces.

use super::Rule;

pub const RULES: &[&Rule] = &[];

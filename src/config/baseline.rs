//! The findings that a repository had when it adopted the gate.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::Finding;
use crate::yaml;

pub const BASELINE_FILE: &str = "chartgate-baseline.yaml";

const HEADER: &str = "# Findings that were there before the gate. They are counted, but only new ones fail.\n\
                      # Delete an entry once it is mended. `chartgate init --baseline` writes this file again.\n";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Baseline {
    pub findings: Vec<Entry>,
}

/// Matched by its fingerprint; the rest is for the reader.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub chart: String,
    pub rule: String,
    pub message: String,
    pub fingerprint: String,
}

impl Baseline {
    pub(super) fn read(path: &Path) -> Result<Self> {
        yaml::from_str(&super::load::read_text(path)?).map_err(|error| error.in_file(crate::paths::shown(path)))
    }

    pub fn of<'a>(findings: impl Iterator<Item = &'a Finding>) -> Self {
        let entry = |Finding { chart, rule, message, fingerprint, .. }| Entry { chart, rule, message, fingerprint };
        Self { findings: findings.cloned().map(entry).collect() }
    }

    pub fn text(&self) -> Result<String> {
        Ok(format!("{HEADER}{}", yaml::to_string(self).map_err(|error| error.in_file(BASELINE_FILE))?))
    }
}

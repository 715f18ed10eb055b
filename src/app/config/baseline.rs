//! The findings that a repository had when it adopted the gate.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::yaml;
use crate::rules::{Finding, Severity};

pub const BASELINE_FILE: &str = "chartgate-baseline.yaml";

const HEADER: &str = "# Findings that were there before the gate. They are counted, but only new ones fail.\n\
                      # Delete an entry once it is fixed. `chartgate init --baseline` writes this file again.\n";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Baseline {
    pub findings: Vec<Entry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Unchecked>,
}

/// A chart that could not be checked. It is passed over, with a note, until it has a snapshot.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unchecked {
    /// From the config's folder.
    pub path: String,
    pub reason: String,
}

/// Matched by its fingerprint and severity; the rest is for the reader.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub chart: String,
    pub rule: String,
    pub severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub message: String,
    pub fingerprint: String,
}

impl Baseline {
    pub(super) fn read(path: &Path) -> Result<Self> {
        yaml::from_str(&super::load::read_text(path)?).map_err(|error| error.in_file(crate::base::paths::shown(path)))
    }

    /// A warning that has become an error is new.
    pub fn covers(&self, finding: &Finding) -> bool {
        self.findings.iter().any(|entry| entry.fingerprint == finding.fingerprint && entry.severity <= finding.severity)
    }

    pub fn add(&mut self, findings: &[Finding]) {
        let entry = |Finding { chart, rule, severity, object, message, fingerprint, .. }| Entry {
            chart,
            rule,
            severity,
            object,
            message,
            fingerprint,
        };
        self.findings.extend(findings.iter().cloned().map(entry));
        self.findings.sort_by(|a, b| (&a.chart, &a.rule, &a.fingerprint).cmp(&(&b.chart, &b.rule, &b.fingerprint)));
        self.findings.dedup_by(|a, b| a.fingerprint == b.fingerprint);
    }

    pub fn text(&self) -> Result<String> {
        Ok(format!("{HEADER}{}", yaml::to_string(self).map_err(|error| error.in_file(BASELINE_FILE))?))
    }
}

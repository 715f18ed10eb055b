//! What `diff` found between two versions of a chart.

use serde::{Deserialize, Serialize};

use crate::rules::Finding;

/// Ordered worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Breaking,
    Risky,
    Safe,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upgrade {
    pub chart: String,
    /// Where a report holds several releases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// It is about one release, and its changes are in the order of their sections.
    #[serde(default)]
    pub is_deployed: bool,
    pub old_version: Option<String>,
    pub new_version: Option<String>,
    /// One sentence on the version bump: that it suffices, or which one is needed.
    pub verdict: String,
    /// The lowest version that allows the breaking changes, when the new one does not.
    pub needed_version: Option<String>,
    /// Worst first. Each breaking or risky one is also a finding with the same fingerprint.
    pub changes: Vec<UpgradeChange>,
    /// Findings of the old version that the new one does not have.
    pub fixed: Vec<Finding>,
    pub permissions: Vec<PermissionGrid>,
    /// Every other changed field, per object.
    pub diffs: Vec<ObjectDiff>,
    /// How many changed fields are version labels, checksums or random secrets.
    pub noise: usize,
    pub not_compared: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UpgradeChange {
    pub class: Class,
    #[serde(default)]
    pub section: super::Section,
    pub rule: String,
    pub object: Option<String>,
    pub message: String,
    pub cases: Vec<String>,
    pub fingerprint: String,
}

/// The effective access of one workload, before and after.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PermissionGrid {
    pub workload: String,
    pub account: String,
    pub rows: Vec<PermissionRow>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PermissionRow {
    pub resource: String,
    pub scope: String,
    pub kept: Vec<String>,
    pub lost: Vec<String>,
    pub gained: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObjectDiff {
    pub object: String,
    pub cases: Vec<String>,
    /// Lines that start with `-`, `+`, `@` or a space.
    pub diff: String,
}

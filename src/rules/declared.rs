//! What the config tells the rules about a chart's surroundings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default)]
pub struct Declared {
    /// `Kind/name` patterns of objects that exist outside the chart.
    pub external: globset::GlobSet,
    pub needs: Vec<Need>,
}

/// What a workload must, or must never, have. Checked in every case.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Need {
    /// `Kind/name` of the workload; `*` matches any text.
    pub workload: String,
    /// Requests it must be allowed, such as `list secrets cluster-wide` or `get,update leases.coordination.k8s.io`.
    #[serde(default)]
    pub can: Vec<String>,
    /// Requests it must never be allowed.
    #[serde(default)]
    pub cannot: Vec<String>,
    /// Env vars it must have, as `NAME` or `NAME=value`.
    #[serde(default)]
    pub env: Vec<String>,
    /// Flags it must have, as `--name` or `--name=value`.
    #[serde(default)]
    pub flags: Vec<String>,
    /// A file of Roles or ClusterRoles, such as a controller's generated role.yaml, whose rules it must all have.
    pub role_file: Option<String>,
    /// The objects in `role_file`, read with the config.
    #[serde(skip)]
    pub roles: Vec<crate::base::value::Value>,
    /// In the config.
    #[serde(skip)]
    pub line: Option<usize>,
}

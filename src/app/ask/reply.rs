//! What `can-i` and `why` print. It is their JSON report.

use serde::Serialize;

use super::Cause;
use super::reason::Granting;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub version: u32,
    pub command: &'static str,
    pub chart: String,
    /// For `can-i`, some workload may; for `why`, the chart allows all that the log shows refused.
    pub allowed: bool,
    pub answers: Vec<Answer>,
    /// YAML documents that allow what was refused.
    pub least_rbac: Option<String>,
    pub notes: Vec<String>,
}

/// About one request of one account, in one case.
#[derive(Debug, Serialize)]
pub struct Answer {
    /// `Kind/name` of what runs as the account.
    pub workloads: Vec<String>,
    /// `namespace/name`, or the name of a user that is no ServiceAccount.
    pub account: String,
    pub request: String,
    /// How often the log has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    pub allowed: bool,
    pub cause: Cause,
    pub message: String,
    pub grant: Option<Granting>,
    pub fix: String,
    pub object: Option<String>,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub excerpt: Option<String>,
    pub reproduce: String,
}

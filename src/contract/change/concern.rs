//! The gains of access that a reviewer has to see.

use crate::contract::Coverage;
use crate::kube::rbac::{Permission, Scope, Target};

/// Ordered worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Wildcard,
    Escalation,
    Secrets,
    Exec,
    /// It was allowed in a namespace, and now is in all.
    ClusterWide,
}

impl Concern {
    pub(super) fn of(gained: &Permission, before: &Coverage) -> Option<Self> {
        let verb = gained.verb.as_ref();
        let (group, resource) = match &gained.target {
            Target::Resource { group, resource, .. } => (group.as_ref(), resource.as_ref()),
            Target::Url(url) => return (verb == "*" || url == "*").then_some(Self::Wildcard),
        };
        let widens = |own: &Permission| Permission { scope: Scope::Cluster, ..own.clone() }.covers(gained);
        match (verb, group, resource) {
            ("*", _, _) | (_, "*", _) | (_, _, "*") => Some(Self::Wildcard),
            ("escalate" | "bind" | "impersonate", _, _) | ("create", "", "serviceaccounts/token") => {
                Some(Self::Escalation)
            }
            (_, "", "secrets") => Some(Self::Secrets),
            (_, "", "pods/exec" | "pods/attach" | "pods/ephemeralcontainers" | "nodes/proxy") => Some(Self::Exec),
            _ if gained.scope == Scope::Cluster && before.near(gained).any(widens) => Some(Self::ClusterWide),
            _ => None,
        }
    }

    /// A clause for the reader.
    pub fn consequence(self) -> &'static str {
        match self {
            Self::Wildcard => "a wildcard also allows whatever is added to the cluster later",
            Self::Escalation => "the holder can give itself further permissions, or act as someone else",
            Self::Secrets => "the holder has access to Secrets, and so to the credentials in them",
            Self::Exec => "the holder can run commands in other pods",
            Self::ClusterWide => "what was allowed in one namespace is now allowed in all",
        }
    }
}

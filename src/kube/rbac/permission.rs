//! The smallest unit of access.

use std::borrow::Cow;
use std::fmt;

use super::role::{resource_covers, url_covers, word_covers};
use super::{Request, Resource};

/// One verb on one target in one scope. Wildcards stay as they are written.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Permission<'a> {
    pub scope: Scope<'a>,
    pub target: Target<'a>,
    pub verb: Cow<'a, str>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scope<'a> {
    Cluster,
    Namespace(Cow<'a, str>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Target<'a> {
    /// `resource` may have a subresource, as in `pods/log`. Without a name it means every object.
    Resource {
        group: Cow<'a, str>,
        resource: Cow<'a, str>,
        name: Option<Cow<'a, str>>,
    },
    Url(Cow<'a, str>),
}

impl Permission<'_> {
    /// Every request that `other` allows, this allows too.
    pub fn covers(&self, other: &Permission) -> bool {
        word_covers(&self.verb, &other.verb) && self.target.covers(&other.target) && self.scope.covers(&other.scope)
    }

    /// The widest request that it allows.
    pub fn request(&self) -> Request<'_> {
        let namespace = match &self.scope {
            Scope::Cluster => "",
            Scope::Namespace(namespace) => namespace,
        };
        let (group, resource, name) = match &self.target {
            Target::Resource { group, resource, name } => (&**group, &**resource, name.as_deref().unwrap_or("")),
            Target::Url(url) => ("", &**url, ""),
        };
        Request { verb: &self.verb, group, resource, name, namespace }
    }
}

impl<'a> Scope<'a> {
    /// The empty namespace stands for the cluster.
    pub fn of(namespace: &'a str) -> Self {
        if namespace.is_empty() { Self::Cluster } else { Self::Namespace(namespace.into()) }
    }

    pub fn covers(&self, other: &Scope) -> bool {
        *self == Scope::Cluster || self == other
    }
}

impl Target<'_> {
    pub fn covers(&self, other: &Target) -> bool {
        match (self, other) {
            (Target::Url(own), Target::Url(other)) => url_covers(own, other),
            (Target::Resource { group, resource, name }, Target::Resource { group: g, resource: r, name: n }) => {
                resource_covers(resource, r) && word_covers(group, g) && (name.is_none() || name == n)
            }
            _ => false,
        }
    }

    /// False for URLs and cluster-scoped resources in a namespace, where no request for them is ever made.
    pub fn exists_in(&self, scope: &Scope) -> bool {
        match self {
            _ if *scope == Scope::Cluster => true,
            Self::Url(_) => false,
            Self::Resource { group, resource, .. } => {
                Resource::find(group, resource).is_none_or(|found| found.is_namespaced || found.is_namespaces())
            }
        }
    }
}

/// Such as `update leases.coordination.k8s.io named lock in namespace apps`.
impl fmt::Display for Permission<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.request().fmt(f)
    }
}

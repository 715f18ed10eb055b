//! Roles and their rules.

use super::{Request, Target};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;

/// A Role or a ClusterRole.
#[derive(Debug, Clone, Copy)]
pub struct Role<'a> {
    /// None if it is built in.
    pub object: Option<&'a Manifest>,
    /// Empty for a ClusterRole.
    pub namespace: &'a str,
    pub name: &'a str,
    pub(super) labels: &'a Value,
    pub(super) body: &'a Value,
}

/// One item of a role's `rules`.
#[derive(Debug, Clone, Copy)]
pub struct PolicyRule<'a> {
    pub body: &'a Value,
}

impl<'a> Role<'a> {
    pub(super) fn of(object: &'a Manifest, namespace: &'a str) -> Self {
        let body = &object.body;
        Self { object: Some(object), namespace, name: &object.name, labels: &body["metadata"]["labels"], body }
    }

    pub fn is_cluster_role(&self) -> bool {
        self.namespace.is_empty()
    }

    pub fn is(&self, other: &Role) -> bool {
        (self.name, self.namespace) == (other.name, other.namespace)
    }

    pub fn is_aggregated(&self) -> bool {
        self.is_cluster_role() && !self.selectors().is_empty()
    }

    /// A label offers its rules to some other ClusterRole, which need not be the chart's.
    pub fn is_for_aggregation(&self) -> bool {
        self.is_cluster_role() && self.labels.entries().any(|(key, _)| key.contains("aggregat"))
    }

    /// `Kind/name`.
    pub fn id(&self) -> String {
        format!("{}/{}", if self.is_cluster_role() { "ClusterRole" } else { "Role" }, self.name)
    }

    /// As written; `Rbac::rules_of` minds aggregation.
    pub fn rules(&self) -> impl Iterator<Item = PolicyRule<'a>> + use<'a> {
        PolicyRule::all_in(self.body)
    }

    pub(super) fn selectors(&self) -> &'a [Value] {
        self.body["aggregationRule"]["clusterRoleSelectors"].items()
    }
}

impl<'a> PolicyRule<'a> {
    /// The rules in the body of a Role or ClusterRole.
    pub fn all_in(role: &'a Value) -> impl Iterator<Item = Self> {
        role["rules"].items().iter().map(|body| Self { body })
    }

    pub fn verbs(&self) -> &'a [Value] {
        self.body["verbs"].items()
    }

    pub fn groups(&self) -> &'a [Value] {
        self.body["apiGroups"].items()
    }

    pub fn resources(&self) -> &'a [Value] {
        self.body["resources"].items()
    }

    pub fn names(&self) -> &'a [Value] {
        self.body["resourceNames"].items()
    }

    pub fn urls(&self) -> &'a [Value] {
        self.body["nonResourceURLs"].items()
    }

    pub fn has_verb(&self, verb: &str) -> bool {
        self.verbs().iter().any(|own| word_covers(own.text(), verb))
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.groups().iter().any(|own| word_covers(own.text(), group))
    }

    pub fn has_resource(&self, resource: &str) -> bool {
        self.resources().iter().any(|own| resource_covers(own.text(), resource))
    }

    pub fn has_url(&self, url: &str) -> bool {
        self.urls().iter().any(|own| url_covers(own.text(), url))
    }

    /// A request without a name has the empty one.
    pub fn has_name(&self, name: &str) -> bool {
        self.names().is_empty() || self.names().iter().any(|own| own.text() == name)
    }

    pub fn allows(&self, request: &Request) -> bool {
        if request.is_url() {
            return self.has_url(request.resource) && self.has_verb(request.verb);
        }
        self.has_resource(request.resource)
            && self.has_group(request.group)
            && self.has_verb(request.verb)
            && self.has_name(request.name)
    }

    /// Each thing that the rule's verbs apply to.
    pub fn targets(&self) -> impl Iterator<Item = Target<'a>> + use<'a> {
        let names = self.names();
        let names = names.iter().map(|name| Some(name.text())).chain(names.is_empty().then_some(None));
        let resources = itertools::iproduct!(self.groups(), self.resources(), names).map(|(group, resource, name)| {
            Target::Resource {
                group: group.text().into(),
                resource: resource.text().into(),
                name: name.map(Into::into),
            }
        });
        resources.chain(self.urls().iter().map(|url| Target::Url(url.text().into())))
    }
}

pub(super) fn word_covers(own: &str, other: &str) -> bool {
    own == "*" || own == other
}

/// `*/scale` is the only partial wildcard: `pods/*` is a literal.
pub(super) fn resource_covers(own: &str, other: &str) -> bool {
    word_covers(own, other)
        || own.strip_prefix("*/").is_some_and(|part| other.split_once('/').is_some_and(|(_, sub)| sub == part))
}

pub(super) fn url_covers(own: &str, other: &str) -> bool {
    own == other || (own.ends_with('*') && other.starts_with(own.trim_end_matches('*')))
}

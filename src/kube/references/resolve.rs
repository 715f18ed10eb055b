//! Finds what a reference points at.

use super::{Purpose, Reference};
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;

/// The cluster puts these in every namespace.
const BUILT_IN: [(&str, &str); 4] = [
    ("ServiceAccount", "default"),
    ("ConfigMap", "kube-root-ca.crt"),
    ("ConfigMap", "openshift-service-ca.crt"),
    ("ConfigMap", "istio-ca-root-cert"),
];

#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    Present(&'a Manifest),
    /// It is not in the render, but the cluster has it or the config lists it under `external`.
    Outside,
    /// The controller of a rendered object creates it, as cert-manager creates the Secret of a Certificate.
    Issued,
    /// The render has it only in another namespace, or has this object there to issue it.
    Elsewhere(&'a Manifest),
    Absent,
}

impl<'a> Target<'a> {
    /// The rendered object, whose content is known.
    pub fn object(self) -> Option<&'a Manifest> {
        if let Self::Present(object) = self { Some(object) } else { None }
    }
}

impl<'a> Release<'a> {
    /// The references of all objects that are made for this purpose.
    pub fn references(&self, purpose: Purpose) -> impl Iterator<Item = &Reference<'a>> {
        self.all_references().iter().filter(move |reference| reference.edge.purpose == purpose)
    }

    /// The namespace in which the reference looks.
    pub fn namespace_searched(&self, reference: &Reference<'a>) -> &'a str {
        reference.namespace.unwrap_or(self.namespace_of(reference.object))
    }

    pub fn target(&self, reference: &Reference<'a>) -> Target<'a> {
        self.resolve(reference.kind, self.namespace_searched(reference), reference.name)
    }

    /// For a name that stands in no field of its own, such as a Service's in a URL.
    pub fn resolve(&self, kind: &'a str, namespace: &str, name: &'a str) -> Target<'a> {
        let is_in_reach = |object: &&'a Manifest| [namespace, ""].contains(&self.namespace_of(object));
        let mut rendered = self.named(kind, name).iter().copied();
        if let Some(object) = rendered.clone().find(is_in_reach) {
            return Target::Present(object);
        }
        if self.is_external(kind, name) || BUILT_IN.contains(&(kind, name)) {
            return Target::Outside;
        }
        let issued = || self.references(Purpose::Issued).filter(|issued| (issued.kind, issued.name) == (kind, name));
        let issuers = || issued().map(|issued| issued.object);
        match issuers().find(is_in_reach) {
            Some(_) => Target::Issued,
            None => rendered.next().or_else(|| issuers().next()).map_or(Target::Absent, Target::Elsewhere),
        }
    }
}

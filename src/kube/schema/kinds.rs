//! The kinds that Kubernetes itself serves, and in which versions. `scripts/generate-schemas` writes the table.

use std::sync::LazyLock;

use serde::Deserialize;

use super::table::{Table, parse};
use super::{KubeMinor, Minors, Shape};
use crate::kube::manifest::Manifest;

/// One kind under one API version.
#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct BuiltInKind {
    #[serde(skip)]
    pub api_version: &'static str,
    #[serde(skip)]
    pub kind: &'static str,
    pub shape: Shape,
    /// The minors that have it, if only behind a flag.
    pub known: Minors,
    /// The minors that serve it as they come.
    pub served: Option<Minors>,
    pub deprecation: Option<Deprecation>,
}

/// What the server's own warning says.
#[derive(Debug, Deserialize)]
pub struct Deprecation {
    pub since: KubeMinor,
    pub removal: Option<KubeMinor>,
    /// `apiVersion kind`.
    #[serde(rename = "use")]
    successor: Option<String>,
}

static KINDS: LazyLock<Table<BuiltInKind>> = LazyLock::new(|| {
    Table::new(include_str!("data/kinds.txt"), |key, json| {
        let (api_version, kind) = key.split_once(' ').unwrap_or_default();
        BuiltInKind { api_version, kind, ..parse(json) }
    })
});

impl BuiltInKind {
    pub fn find(api_version: &str, kind: &str) -> Option<&'static Self> {
        KINDS.get(&[api_version, kind].join(" "))
    }

    /// By the name with which a template asks for it: `apps/v1/Deployment`.
    pub fn asked_for(name: &str) -> Option<&'static Self> {
        name.rsplit_once('/').and_then(|(api_version, kind)| Self::find(api_version, kind))
    }

    /// No CRD can have this group: it is one of Kubernetes' own, or has no dot.
    pub fn owns_group(group: &str) -> bool {
        !group.contains('.')
            || KINDS.keys().any(|key| key.strip_prefix(group).is_some_and(|rest| rest.starts_with('/')))
    }

    pub fn of(object: &Manifest) -> Option<&'static Self> {
        Self::find(&object.api_version, &object.kind)
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        KINDS.values()
    }

    pub fn is_served(&self, minor: KubeMinor) -> bool {
        self.served.is_some_and(|served| served.contains(minor)) && self.removal().is_none_or(|removal| minor < removal)
    }

    /// The first minor that no longer has it, or that is announced not to.
    pub fn removal(&self) -> Option<KubeMinor> {
        let seen = (self.known.1 < KubeMinor::NEWEST).then_some(KubeMinor(self.known.1.0 + 1));
        seen.or(self.deprecation.as_ref().and_then(|deprecation| deprecation.removal))
    }

    /// The API under which the minor serves a kind of this name, in whatever case. A stable one comes first.
    pub fn serving(kind: &str, minor: KubeMinor) -> Option<&'static Self> {
        let namesakes = Self::all().filter(|known| known.kind.eq_ignore_ascii_case(kind) && known.is_served(minor));
        namesakes.max_by_key(|known| (known.served.map(|served| served.1), known.api_version))
    }

    /// What to render in its place for this minor.
    pub fn replacement(&self, minor: KubeMinor) -> Option<&'static Self> {
        let namesake = Self::serving(self.kind, minor).filter(|other| other.api_version != self.api_version);
        let named = || KINDS.get(self.deprecation.as_ref()?.successor.as_ref()?);
        namesake.or_else(|| named().filter(|successor| successor.is_served(minor)))
    }
}

//! Kubernetes versions, as far as they differ in what they serve.

use serde::Deserialize;

/// `KubeMinor(34)` is Kubernetes 1.34.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct KubeMinor(pub u32);

impl KubeMinor {
    /// The ends of the generated tables.
    pub const OLDEST: Self = Self(17);
    pub const NEWEST: Self = Self(34);

    /// Takes `1.34`, `v1.34.3` and `1.30.2-eks.1`.
    pub fn parse(version: &str) -> Option<Self> {
        let rest = version.trim_start_matches('v').strip_prefix("1.")?;
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().map(Self)
    }

    /// From the oldest to the newest.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (Self::OLDEST.0..=Self::NEWEST.0).map(Self)
    }

    /// As `--kube-version` takes it.
    pub fn version(self) -> String {
        format!("{self}.0")
    }
}

impl std::fmt::Display for KubeMinor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// The first and the last minor of which something holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct Minors(pub KubeMinor, pub KubeMinor);

impl Minors {
    pub const ALL: Self = Self(KubeMinor::OLDEST, KubeMinor::NEWEST);

    /// A minor beyond the tables counts as their nearest.
    pub fn contains(self, minor: KubeMinor) -> bool {
        (self.0..=self.1).contains(&minor.clamp(KubeMinor::OLDEST, KubeMinor::NEWEST))
    }
}

//! How a release gets into the cluster. The default is a plain `helm upgrade`.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Installer {
    pub tool: Tool,
    pub crds: CrdPolicy,
    /// An object that the new version lacks is deleted.
    pub prunes: bool,
    pub runs_hooks: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    /// The new version renders as an upgrade.
    Helm,
    /// A program built on Helm, such as Flux or helmfile. It never reuses the old defaults.
    OnHelm,
    /// Argo CD, or any other program that applies the output of `helm template`. Every version renders as an
    /// install, `lookup` finds nothing, and nobody checks Helm's ownership annotations.
    Apply,
}

/// What an upgrade does with the files of `crds/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CrdPolicy {
    Skip,
    /// Adds the new ones, and leaves the others as they are.
    Create,
    CreateReplace,
}

impl Default for Installer {
    fn default() -> Self {
        Self { tool: Tool::Helm, crds: CrdPolicy::Skip, prunes: true, runs_hooks: true }
    }
}

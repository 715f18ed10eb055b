//! Which Helm releases a GitOps repository deploys, with which chart and values.

mod argo;
mod entries;
mod flux;
mod helmfile;
mod index;
mod inventory;
mod kustomize;
mod object;
mod place;
mod programs;
mod release;
pub mod stand_in;
mod tree;
pub mod unknown;
mod wrapper;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::error::Result;
use index::Index;
pub use inventory::{Inventory, Owner, Unresolved};
pub use kustomize::Kustomize;
pub use object::Object;
pub use place::Place;
pub use programs::Programs;
pub use release::*;
pub use tree::{Tree, is_below, join};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Files and folders that are not searched. A kustomization can still name them.
    pub exclude: globset::GlobSet,
    /// The helmfile environments. Empty for all that a helmfile declares.
    pub environments: Vec<String>,
    /// The URLs under which the controllers know this repository.
    pub own_urls: Vec<String>,
    /// The remote bases that kustomize may download. It builds without the others.
    pub remote_bases: BTreeSet<String>,
}

/// Finds the releases of one revision. The revisions of a run share `kustomize`, so that each build runs once.
#[derive(Clone)]
pub struct Resolver {
    pub tree: Arc<Tree>,
    pub programs: Arc<Programs>,
    pub kustomize: Arc<Kustomize>,
    pub options: Arc<Options>,
}

impl Resolver {
    /// Fails only if a program is missing. Any other trouble is listed under `unresolved`.
    pub fn resolve(&self) -> Result<Inventory> {
        let index = Index::of(&self.tree, &self.options.exclude);
        let mut inventory = flux::resolve(self, &index);
        inventory.absorb(argo::resolve(self, &index));
        inventory.absorb(helmfile::resolve(self, &index));
        inventory.absorb(kustomize::standalone_releases(self, &index, &inventory));
        inventory.absorb(wrapper::resolve(self, &index, &inventory));
        inventory.absorb(index.leftovers(&self.tree, &inventory));
        self.programs.all_found()?;
        inventory.settle();
        Ok(inventory)
    }

    /// Whether a controller that asks for `path` at this URL and revision gets the files of this tree.
    /// A fork or a mirror has another URL, so a path that exists here counts too.
    fn is_own(&self, url: &str, revision: &str, path: &str) -> bool {
        let is_known = self.options.own_urls.iter().any(|own| repository_key(own) == repository_key(url));
        let is_here = || join("", path).is_some_and(|path| !path.is_empty() && self.tree.has(&path));
        !is_pinned(revision) && (is_known || is_here())
    }
}

/// A commit or a version, which a change to this branch does not move.
fn is_pinned(revision: &str) -> bool {
    let is_commit = revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_version = semver::Version::parse(revision.trim_start_matches('v')).is_ok();
    is_commit || is_version || revision.starts_with("refs/tags/")
}

/// The same for the HTTPS and the SSH address of a repository.
fn repository_key(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let address = address.split_once('@').map_or(address, |(_, address)| address);
    address.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase()
}

//! Everything that one revision of a repository deploys.

use std::collections::{BTreeMap, BTreeSet};

use super::{ChartSource, Object, Place, Release, Tool};
use crate::base::error::Result;
use crate::base::secrets::Redactor;

#[derive(Default, Clone)]
pub struct Inventory {
    pub releases: Vec<Release>,
    pub unresolved: Vec<Unresolved>,
    /// The plain objects of each cluster, with what applies each.
    pub objects: BTreeMap<String, Vec<(Object, Vec<Owner>)>>,
    /// By id.
    pub owners: BTreeMap<String, Owner>,
    /// The files and folders that Flux, Argo CD or helmfile uses.
    pub claimed: BTreeSet<String>,
    /// Files with releases that nothing deploys.
    pub unused: BTreeSet<String>,
    pub notes: BTreeSet<String>,
}

/// A Flux Kustomization, an Argo CD Application or another thing that puts objects in a cluster.
#[derive(Debug, Clone, PartialEq)]
pub struct Owner {
    /// The same in every revision.
    pub id: String,
    /// Such as `Kustomization apps`.
    pub shown: String,
    /// It deletes what it no longer declares.
    pub prunes: bool,
    /// Taking it out of the repository deletes what it applied.
    pub cascades: bool,
}

/// Something that is a release, or may hold some.
#[derive(Debug, Clone)]
pub struct Unresolved {
    /// As an owner's id.
    pub id: String,
    pub place: Place,
    pub reason: String,
    /// Of what it is made from. None if that can be any file.
    pub digest: Option<String>,
}

impl Owner {
    pub(super) fn new(cluster: &str, shown: String) -> Self {
        Self { id: format!("{cluster}: {shown}"), shown, prunes: true, cascades: true }
    }
}

impl Unresolved {
    pub(super) fn new(owner: &Owner, place: Place, cause: impl std::fmt::Display) -> Self {
        let reason = Redactor::default().redact(&format!("{}: {cause}", owner.shown));
        Self { id: owner.id.clone(), place, reason, digest: None }
    }

    pub(super) fn made_from(self, digest: String) -> Self {
        Self { digest: Some(digest), ..self }
    }
}

impl Inventory {
    pub(super) fn absorb(&mut self, part: Inventory) {
        self.releases.extend(part.releases);
        self.unresolved.extend(part.unresolved);
        for (cluster, objects) in part.objects {
            self.objects.entry(cluster).or_default().extend(objects);
        }
        self.owners.extend(part.owners);
        self.claimed.extend(part.claimed);
        self.unused.extend(part.unused);
        self.notes.extend(part.notes);
    }

    /// The last of `owners` declares the release at `place`. `digest` stands for the declaration, should it fail.
    pub(super) fn add_release(
        &mut self,
        release: Result<Release>,
        (cluster, owners): (&str, &[Owner]),
        place: Place,
        digest: impl FnOnce() -> Option<String>,
    ) {
        self.add_owners(owners);
        match release.and_then(|release| release.check().map(|()| release)) {
            Ok(release) => {
                if let ChartSource::Local { folder, .. } = &release.chart
                    && release.tool != Tool::Wrapper
                {
                    self.claimed.insert(folder.clone());
                }
                self.releases.push(Release { cluster: cluster.to_owned(), owners: owners.to_vec(), ..release });
            }
            Err(cause) => {
                let failed = owners.last().map(|owner| Unresolved::new(owner, place, cause));
                self.unresolved.extend(failed.map(|failed| Unresolved { digest: digest(), ..failed }));
            }
        }
    }

    pub(super) fn add_owners(&mut self, owners: &[Owner]) {
        self.owners.extend(owners.iter().map(|owner| (owner.id.clone(), owner.clone())));
    }

    pub(super) fn add_objects(&mut self, objects: impl IntoIterator<Item = Object>, cluster: &str, owners: &[Owner]) {
        self.add_owners(owners);
        let known = self.objects.entry(cluster.to_owned()).or_default();
        for object in objects {
            self.claimed.insert(object.file.clone());
            known.push((object, owners.to_vec()));
        }
    }

    /// Gives the lists the one order that does not depend on how the work was split.
    pub(super) fn settle(&mut self) {
        let key = |release: &Release| (release.cluster.clone(), release.namespace.clone(), release.name.clone());
        self.releases.sort_by_cached_key(key);
        self.unresolved.sort_by(|a, b| (&a.place.file, &a.id).cmp(&(&b.place.file, &b.id)));
    }

    /// Why something that these owners applied, and that this revision lacks, stays in the cluster. None if it goes.
    pub fn reason_to_stay(&self, owners: &[Owner]) -> Option<String> {
        let remaining = owners.iter().rposition(|owner| self.owners.contains_key(&owner.id));
        if let Some(owner) = remaining.map(|position| &self.owners[&owners[position].id]).filter(|it| !it.prunes) {
            return Some(format!("{} does not prune", owner.shown));
        }
        let mut removed = owners[remaining.map_or(0, |position| position + 1)..].iter();
        removed.find(|owner| !owner.cascades).map(|owner| format!("removing {} deletes nothing", owner.shown))
    }
}

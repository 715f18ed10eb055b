//! `plan`: what a change to a GitOps repository does to each of its releases.

mod listing;
mod needs;
mod places;
mod sides;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::Context;
use super::config::matcher;
use super::diff::release::{JudgedRelease, ReleaseChange, judge_release};
use crate::base::error::{Error, InFile, Result};
use crate::base::paths;
use crate::chart::source::git::Repository;
use crate::gitops::{self, Crds, Inventory, Kustomize, Place, Programs, Release, Resolver, Tree, Unresolved};
use crate::report::{Outcome, counted};
use crate::rules::upgrade::{CrdPolicy, Installer, Tool};
use sides::Downloads;

/// One revision of the repository.
struct Revision {
    tree: Arc<Tree>,
    inventory: Inventory,
}

pub struct Plan<'a> {
    context: &'a Context,
    /// From the repository's root. Only what is declared below these counts.
    folders: Vec<String>,
    old: Option<Revision>,
    new: Revision,
}

/// A release in the base and in the work tree.
type Sides<'a> = (Option<&'a Release>, Option<&'a Release>);

impl<'a> Plan<'a> {
    /// Finds the releases, and downloads nothing.
    pub fn new(context: &'a Context, given: &[PathBuf], base: Option<&str>) -> Result<Self> {
        let mut given: Vec<PathBuf> = given.iter().map(|path| dunce::canonicalize(path).in_file(path)).try_collect()?;
        if given.is_empty() {
            given.push(dunce::canonicalize(".").in_file(".")?);
        }
        let root = paths::repository_of(&given[0]);
        let repository = root.as_deref().map(Repository::around).transpose()?;
        let root =
            root.unwrap_or_else(|| given[0].ancestors().find(|path| path.is_dir()).unwrap_or(&given[0]).to_owned());
        let inside = |path: &PathBuf| {
            let inside = path.strip_prefix(&root).ok().and_then(|own| gitops::join("", &paths::slashed(own)));
            inside.ok_or_else(|| Error::in_file(paths::shown(path), "is not in the same repository as the first path"))
        };
        let settings = &context.config.settings;
        let options = gitops::Options {
            exclude: matcher(&settings.exclude),
            environments: settings.plan.environments.clone(),
            own_urls: repository.iter().flat_map(Repository::remote_urls).collect(),
            remote_bases: settings.plan.remote_bases.iter().cloned().collect(),
        };
        let shared = (Arc::new(Programs::new(context.helm.clone())), Arc::new(Kustomize::new()?), Arc::new(options));
        let revision = |tree: Tree| {
            let ((programs, kustomize, options), tree) = (shared.clone(), Arc::new(tree));
            Ok::<_, Error>(Revision {
                inventory: Resolver { tree: tree.clone(), programs, kustomize, options }.resolve()?,
                tree,
            })
        };
        let at_base = |base: &str| {
            let repository = repository
                .as_ref()
                .ok_or_else(|| Error::in_file(paths::shown(&root), "--base needs a git repository"))?;
            revision(Tree::at_commit(repository, &repository.merge_base(base)?)?)
        };
        let old = base.map(at_base).transpose()?;
        let new = revision(Tree::on_disk(&root, repository.as_ref())?)?;
        let plan = Self { context, folders: given.iter().map(inside).try_collect()?, old, new };
        if plan
            .old
            .iter()
            .chain([&plan.new])
            .all(|side| plan.releases(side).next().is_none() && plan.unresolved(side).next().is_none())
        {
            let cause = "no release found: expected Flux HelmReleases, Argo CD Applications, a helmfile, kustomize's \
                         helmCharts or a chart that pins dependencies";
            return Err(Error::in_file(given.iter().map(|path| paths::shown(path)).join(", "), cause));
        }
        Ok(plan)
    }

    fn is_wanted(&self, place: &Place) -> bool {
        place
            .overlays
            .iter()
            .chain([&place.file])
            .any(|file| self.folders.iter().any(|folder| gitops::is_below(file, folder)))
    }

    fn releases<'r>(&'r self, side: &'r Revision) -> impl Iterator<Item = &'r Release> {
        side.inventory.releases.iter().filter(|release| self.is_wanted(&release.declared_at))
    }

    fn unresolved<'r>(&'r self, side: &'r Revision) -> impl Iterator<Item = &'r Unresolved> {
        side.inventory.unresolved.iter().filter(|unresolved| self.is_wanted(&unresolved.place))
    }

    /// From the working directory.
    fn shown(&self, file: &str) -> String {
        paths::shown(&self.new.tree.root.join(file))
    }

    pub fn judge(&self) -> Outcome {
        let mut outcome = Outcome::new("plan", self.context.options.fail_on);
        outcome.notes.extend(self.new.inventory.notes.iter().cloned());
        self.report_unresolved(&mut outcome);
        let mut all: BTreeMap<_, Sides> = BTreeMap::new();
        let key = |release: &Release| (release.cluster.clone(), release.namespace.clone(), release.name.clone());
        for release in self.old.iter().flat_map(|old| self.releases(old)) {
            all.entry(key(release)).or_default().0 = Some(release);
        }
        for release in self.releases(&self.new) {
            if let Some(twin) =
                all.entry(key(release)).or_default().1.replace(release).filter(|twin| twin.digest() != release.digest())
            {
                let files = [twin, release].map(|own| self.shown(&own.declared_at.file)).join(" and ");
                outcome
                    .errors
                    .push(format!("{files}: both declare the release {}/{}", release.namespace, release.name));
            }
        }
        let has_clusters = all.keys().map(|(cluster, ..)| cluster).dedup().count() > 1;
        let removed = self.removed_objects();
        let total = all.len();
        let labelled = all.into_iter().map(|((cluster, namespace, name), sides)| {
            (format!("{}{namespace}/{name}", if has_clusters { format!("{cluster}: ") } else { String::new() }), sides)
        });
        let due =
            labelled.filter(|(label, sides)| self.is_due(label, *sides, &removed, &mut outcome.notes)).collect_vec();
        outcome.notes.push(format!("{} of {} judged", due.len(), counted(total, "release")));

        let downloads =
            Downloads::of(self.context, due.iter().flat_map(|(_, (old, new))| old.iter().chain(new).copied()));
        // Each thread only steers one release, whose renders use the shared pool.
        for some in due.chunks(self.context.jobs) {
            let judge = |(label, sides): &(String, Sides)| self.judge_one(label, *sides, &downloads, &removed);
            std::thread::scope(|scope| {
                let start = |release| {
                    std::thread::Builder::new()
                        .stack_size(super::STACK_BYTES)
                        .spawn_scoped(scope, move || judge(release))
                };
                for (worker, (label, _)) in some.iter().map(start).collect_vec().into_iter().zip(some) {
                    match worker.ok().and_then(|worker| worker.join().ok()) {
                        Some(part) => outcome.absorb(part),
                        None => {
                            outcome.errors.push(format!("{label}: could not be judged, which is a bug in chartgate"))
                        }
                    }
                }
            });
        }
        self.context.cache.trim();
        outcome.settle();
        outcome
    }

    fn is_accepted(&self, place: &Place) -> bool {
        matcher(&self.context.config.settings.plan.unresolved).is_match(&place.file)
    }

    /// What cannot be resolved is an error if it has changed.
    fn report_unresolved(&self, outcome: &mut Outcome) {
        let mut unchanged = 0;
        for now in self.unresolved(&self.new) {
            let is_same = |old: &Revision| {
                let folder = [now.place.file.rsplit_once('/').map_or("", |(folder, _)| folder)];
                let is_same = |before: &Unresolved| {
                    (&before.id, &before.digest, &before.reason) == (&now.id, &now.digest, &now.reason)
                };
                old.inventory.unresolved.iter().any(is_same)
                    && (now.digest.is_some() || old.tree.digest(folder) == self.new.tree.digest(folder))
            };
            let text = format!("{}: {}", self.shown(&now.place.file), now.reason);
            match () {
                _ if self.old.as_ref().is_some_and(is_same) => unchanged += 1,
                _ if self.is_accepted(&now.place) => {
                    outcome.notes.push(format!("{text} (accepted by `plan.unresolved`)"))
                }
                _ => outcome.errors.push(text),
            }
        }
        if unchanged > 0 {
            outcome
                .notes
                .push(format!("{} not resolved and not changed; --list names them", counted(unchanged, "declaration")));
        }
    }

    fn is_due(&self, label: &str, sides: Sides, removed: &needs::Removed, notes: &mut Vec<String>) -> bool {
        match sides {
            (Some(old), Some(new)) => {
                let is_changed = old.digest() != new.digest();
                if is_changed && new.behaviour.is_suspended {
                    notes.push(format!("{label}: it is suspended, so this happens only once it is resumed"));
                }
                is_changed || removed.may_concern(new)
            }
            (Some(old), None) => {
                let is_unresolved = self
                    .new
                    .inventory
                    .unresolved
                    .iter()
                    .any(|own| old.owners.iter().any(|owner| own.id.starts_with(&owner.id)));
                let reason = self.new.inventory.reason_to_stay(&old.owners).filter(|_| !is_unresolved);
                notes.extend(
                    reason
                        .iter()
                        .map(|reason| format!("{label}: it leaves the repository and stays installed, as {reason}")),
                );
                reason.is_none() && !is_unresolved
            }
            (None, _) => true,
        }
    }

    fn judge_one(&self, label: &str, (old, new): Sides, downloads: &Downloads, removed: &needs::Removed) -> Outcome {
        let mut failed = Outcome::default();
        let Some(release) = new.or(old) else { return failed };
        let before = self.old.as_ref().zip(old).map(|(revision, old)| downloads.side(revision, old)).transpose();
        let (old_side, new_side) = match (before, new.map(|new| downloads.side(&self.new, new)).transpose()) {
            (Ok(old), Ok(new)) => (old, new),
            (Err(cause), _) | (_, Err(cause)) => {
                let texts = if self.is_accepted(&release.declared_at) { &mut failed.notes } else { &mut failed.errors };
                texts.push(format!("{}: {label}: {cause}", self.shown(&release.declared_at.file)));
                return failed;
            }
        };
        let (name, namespace) = (release.name.clone(), release.namespace.clone());
        let change = ReleaseChange {
            label: label.to_owned(),
            name,
            namespace,
            old: old_side,
            new: new_side,
            installer: installer(release),
        };
        let JudgedRelease { mut outcome, deployed } = judge_release(self.context, &change);
        self.place_in_repository(&mut outcome, (old, new), &deployed.dropped);
        outcome.findings.extend(removed.findings(self, label, release, &deployed.objects));
        outcome.notes.extend(release.unknown.iter().map(|what| format!("{label}: not known, and not judged: {what}")));
        places::without_secrets(outcome, old.into_iter().chain(new))
    }
}

fn installer(release: &Release) -> Installer {
    let behaviour = &release.behaviour;
    Installer {
        tool: if behaviour.applies_manifests { Tool::Apply } else { Tool::OnHelm },
        crds: match behaviour.crds {
            Crds::Skip => CrdPolicy::Skip,
            Crds::Create => CrdPolicy::Create,
            Crds::CreateReplace => CrdPolicy::CreateReplace,
        },
        prunes: !behaviour.keeps_removed_objects,
        runs_hooks: !behaviour.skips_hooks,
    }
}

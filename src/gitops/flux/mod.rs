//! Flux: finds the clusters of a repository.

mod cluster;
mod release;
mod substitute;

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::index::Index;
use super::tree::{is_below, join, parent};
use super::{Inventory, Object, Resolver, entries};
use crate::base::value::{Value, ValueExt};
use cluster::Cluster;

pub fn is_release(object: &Object) -> bool {
    object.is("helm.toolkit.fluxcd.io", "HelmRelease")
}

fn is_kustomization(object: &Object) -> bool {
    object.is("kustomize.toolkit.fluxcd.io", "Kustomization")
}

/// The folder that a Kustomization applies. Without a path, a whole object means the root and a patch means nothing.
fn folder_of(object: &Object) -> Option<String> {
    let spec = object.spec();
    let is_meant = is_kustomization(object) && (spec["path"].is_string() || spec["interval"].is_string());
    join("", spec["path"].text()).filter(|_| is_meant)
}

pub fn resolve(resolver: &Resolver, index: &Index) -> Inventory {
    let (tree, mut inventory) = (&resolver.tree, Inventory::default());
    let bootstrapped = bootstrapped(resolver, index);
    let walk = |folder: &String| Cluster::walk(resolver, index, folder, resolver.build(folder, Value::Null));
    let mut applied = BTreeSet::new();
    for (part, folders) in bootstrapped.par_iter().map(walk).collect::<Vec<_>>() {
        inventory.absorb(part);
        applied.extend(folders);
    }

    // Flux Operator and Terraform keep the first Kustomization out of the repository.
    let applies = |object: &Object| is_kustomization(object).then(|| folder_of(object).into_iter().collect());
    let mut candidates = entries::candidates(tree, index, applies);
    let is_beside_cluster = |folder: &str| bootstrapped.iter().any(|other| parent(other) == parent(folder));
    candidates.retain(|candidate| bootstrapped.is_empty() || is_beside_cluster(&candidate.folder));
    let has_kustomizations = !candidates.is_empty() || !bootstrapped.is_empty();
    if !has_kustomizations {
        candidates = entries::candidates(tree, index, |object| is_release(object).then(Vec::new));
    }
    for candidate in candidates {
        let folder = &candidate.folder;
        if candidate.is_below_any(&applied) || candidate.files.iter().any(|file| inventory.claimed.contains(file)) {
            continue;
        }
        let holds_more = !has_kustomizations || candidate.applies.iter().any(|applied| is_below(applied, folder));
        let build = match holds_more && !candidate.files.is_empty() {
            true => {
                let mut files = super::kustomize::scan(tree, folder);
                files.retain(|file| parent(file) == folder && tree.is_file(file));
                resolver.plain_files(folder, &files)
            }
            false => resolver.build(folder, Value::Null),
        };
        let (part, folders) = Cluster::walk(resolver, index, folder, build);
        inventory.absorb(part);
        applied.extend(folders.into_iter().filter(|_| has_kustomizations));
    }
    inventory
}

/// The folders that a FluxInstance syncs, and those that hold the Kustomization which applies them.
fn bootstrapped(resolver: &Resolver, index: &Index) -> Vec<String> {
    let tree = &resolver.tree;
    let by_folder = index.objects().filter_map(|object| Some((folder_of(object)?, object))).into_group_map();
    let applies_itself = |(folder, objects): &(String, Vec<&Object>)| {
        let inputs = index.inputs(tree, folder);
        // A path of `./` mostly means the root of another source.
        let is_own = |object: &&Object| !folder.is_empty() || object.spec()["sourceRef"]["name"] == object.name();
        objects.iter().any(|object| is_own(object) && inputs.contains(&object.file))
    };
    let instances = index.objects().filter(|object| object.is("fluxcd.controlplane.io", "FluxInstance"));
    let synced = instances.filter_map(|instance| join("", instance.spec()["sync"]["path"].as_str()?));
    let folders = by_folder.into_iter().filter(applies_itself).map(|(folder, _)| folder).chain(synced);
    folders.filter(|folder| tree.is_folder(folder)).sorted().dedup().collect()
}

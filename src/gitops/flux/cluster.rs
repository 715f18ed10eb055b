//! Follows the Kustomizations of one cluster, as kustomize-controller does.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::substitute::Variables;
use super::{folder_of, is_kustomization, is_release, release};
use crate::base::error::{Error, Result};
use crate::base::value::{Value, ValueExt, digest, scalar_text};
use crate::gitops::index::Index;
use crate::gitops::kustomize::{Build, without_origin};
use crate::gitops::tree::{join, shown};
use crate::gitops::{Inventory, Object, Owner, Place, Resolver, Unresolved, unknown};

pub struct Cluster<'a> {
    pub resolver: &'a Resolver,
    index: &'a Index,
    name: &'a str,
    /// By id, with what applies each.
    objects: BTreeMap<String, (Object, Vec<Owner>)>,
    /// The ids of the sources that are this repository.
    own_sources: BTreeSet<String>,
    /// The ids of the Kustomizations that were taken up.
    followed: BTreeSet<String>,
    applied: BTreeSet<String>,
    inventory: Inventory,
}

/// A Kustomization, with its owners and then itself.
struct Step {
    object: Object,
    owners: Vec<Owner>,
}

impl<'a> Cluster<'a> {
    /// `entry` is what `folder` builds as it stands. Also gives the folders that the cluster applies.
    pub fn walk(
        resolver: &'a Resolver,
        index: &'a Index,
        folder: &'a str,
        entry: Result<Build>,
    ) -> (Inventory, BTreeSet<String>) {
        let mut cluster = Self {
            resolver,
            index,
            name: shown(folder),
            objects: BTreeMap::new(),
            own_sources: BTreeSet::new(),
            followed: BTreeSet::new(),
            applied: BTreeSet::from([folder.to_owned()]),
            inventory: Inventory::default(),
        };
        let owner = Owner::new(cluster.name, format!("the folder {}", cluster.name));
        match entry {
            Ok(entry) => {
                let first = cluster.enter(&entry, owner);
                cluster.follow(first);
                cluster.resolve_releases();
            }
            Err(cause) => {
                cluster.inventory.claimed.extend(index.inputs(&resolver.tree, folder));
                let file = crate::gitops::kustomize::file_in(&resolver.tree, folder);
                let unresolved = Unresolved::new(&owner, Place::file(&file.unwrap_or(cluster.name.into())), cause);
                cluster.inventory.unresolved.push(unresolved.made_from(index.digest_of_inputs(&resolver.tree, folder)));
            }
        }
        (cluster.inventory, cluster.applied)
    }

    fn enter(&mut self, entry: &Build, owner: Owner) -> Vec<Step> {
        let applies_entry = |object: &&Object| folder_of(object).is_some_and(|folder| folder == entry.folder);
        let Some(own) = entry.objects().find(applies_entry) else {
            entry.record(&owner, &mut self.inventory);
            return self.admit(entry.objects().cloned().collect(), &[owner]);
        };
        // The Kustomization that applies the folder may patch it and fill in variables, so its build counts.
        self.own_sources.insert(source_id(&own.spec()["sourceRef"], own.namespace()));
        self.admit(vec![own.clone()], &[owner])
    }

    /// Adds objects to the cluster, and gives the new Kustomizations among them.
    fn admit(&mut self, objects: Vec<Object>, owners: &[Owner]) -> Vec<Step> {
        let mut steps = Vec::new();
        for object in objects {
            if is_kustomization(&object) && self.followed.insert(object.id()) {
                steps.push(Step { owners: [owners, &[self.owner(&object)]].concat(), object: object.clone() });
            }
            self.objects.insert(object.id(), (object, owners.to_vec()));
        }
        steps
    }

    fn owner(&self, object: &Object) -> Owner {
        let spec = object.spec();
        let name =
            format!("{} {}", object.kind(), [object.namespace(), object.name()].join("/").trim_start_matches('/'));
        let prunes = spec["prune"] == true || !is_kustomization(object);
        let cascades = match spec["deletionPolicy"].text() {
            "Delete" | "WaitForTermination" => true,
            "Orphan" => false,
            _ => prunes,
        };
        // The controllers delete nothing for an object that is suspended.
        let is_kept = spec["suspend"] == true || object.mark("kustomize.toolkit.fluxcd.io/prune") == "disabled";
        Owner { prunes, cascades: cascades && !is_kept, ..Owner::new(self.name, name) }
    }

    /// A Kustomization waits while another may still bring the ConfigMap or Secret with its variables.
    fn follow(&mut self, mut steps: Vec<Step>) {
        let mut waiting: Vec<(Step, Build)> = Vec::new();
        while !steps.is_empty() || !waiting.is_empty() {
            let is_stuck = steps.is_empty();
            let builds: Vec<_> = steps.par_iter().map(|step| self.build(&step.object)).collect();
            for (step, build) in std::mem::take(&mut steps).into_iter().zip(builds) {
                self.inventory.add_owners(&step.owners);
                match build {
                    Ok(build) => waiting.push((step, build)),
                    Err(cause) => self.give_up(&step, cause),
                }
            }
            let has_variables = |(step, _): &(Step, Build)| {
                let mut sources = step.object.spec()["postBuild"]["substituteFrom"].items().iter();
                sources.all(|source| self.objects.contains_key(&source_id(source, step.object.namespace())))
            };
            let mut ready = waiting.extract_if(.., |it| has_variables(it)).collect_vec();
            if is_stuck && ready.is_empty() {
                ready = std::mem::take(&mut waiting);
            }
            let substituted: Vec<_> =
                ready.par_iter().map(|(step, build)| self.substitute(step, build, &ready)).collect();
            for ((step, build), objects) in ready.iter().zip(substituted) {
                self.applied.insert(build.folder.clone());
                step.owners.last().inspect(|owner| build.record(owner, &mut self.inventory));
                match objects {
                    Ok(objects) => steps.extend(self.admit(objects, &step.owners)),
                    Err(cause) => self.give_up(step, cause),
                }
            }
        }
    }

    fn give_up(&mut self, step: &Step, cause: Error) {
        let (tree, Step { object, owners }) = (&self.resolver.tree, step);
        let folder = self.own_folder(object).ok();
        let inputs = folder.as_ref().map(|folder| self.index.digest_of_inputs(tree, folder));
        self.inventory.claimed.extend(folder.iter().flat_map(|folder| self.index.inputs(tree, folder)));
        self.applied.extend(folder);
        let source = self.source(&object.spec()["sourceRef"], object.namespace()).map(Object::spec);
        let digest = digest([format!("{:?}", (object.spec(), source, inputs, &cause))]);
        let unresolved = owners.last().map(|owner| Unresolved::new(owner, object.place(), cause));
        self.inventory.unresolved.extend(unresolved.map(|unresolved| unresolved.made_from(digest)));
    }

    fn own_folder(&self, object: &Object) -> Result<String> {
        let (reference, path) = (&object.spec()["sourceRef"], object.spec()["path"].text());
        if unknown::is_in(path) {
            return Err(Error::new(format!("its path has a value that only the cluster knows: {path}")));
        }
        if !self.is_own(reference, object.namespace(), path) {
            let source = source_id(reference, object.namespace());
            return Err(Error::new(format!("not downloaded, and may hold releases: the remote source {source}")));
        }
        join("", path).ok_or_else(|| Error::new(format!("its path {path} is outside the repository")))
    }

    /// Whether the source is the repository that we read. Flux Operator makes that source itself.
    pub fn is_own(&self, reference: &Value, namespace: &str, path: &str) -> bool {
        let Some(source) = self.source(reference, namespace) else {
            let is_here = join("", path).is_some_and(|path| !path.is_empty() && self.resolver.tree.has(&path));
            return is_here || reference["name"] == "flux-system";
        };
        let revision = if source.kind() == "GitRepository" { release::revision(source) } else { String::new() };
        self.own_sources.contains(&source.id()) || self.resolver.is_own(source.spec()["url"].text(), &revision, path)
    }

    fn build(&self, object: &Object) -> Result<Build> {
        let (folder, spec) = (self.own_folder(object)?, object.spec());
        let is_there = |path: &&Value| join(&folder, path.text()).is_some_and(|path| self.resolver.tree.has(&path));
        let components = spec["components"].items().iter();
        let mut additions = json!({
            "namespace": spec["targetNamespace"],
            "components": components.filter(|it| spec["ignoreMissingComponents"] != true || is_there(it)).collect_vec(),
        });
        for field in ["namePrefix", "nameSuffix", "patches", "images"] {
            additions[field] = spec[field].clone();
        }
        // Variables go into the text as kustomize prints it, where `"${PORT}"` has lost its quotes.
        if spec["postBuild"].is_truthy() {
            additions["buildMetadata"] = json!(["originAnnotations"]);
        }
        self.resolver.build(&folder, additions)
    }

    /// `beside` are the builds that are applied at the same time.
    fn substitute(&self, step: &Step, build: &Build, beside: &[(Step, Build)]) -> Result<Vec<Object>> {
        let (spec, mut variables) = (&step.object.spec()["postBuild"], Variables::default());
        for reference in spec["substituteFrom"].items() {
            let id = source_id(reference, step.object.namespace());
            let mut unapplied = beside.iter().flat_map(|(_, build)| build.objects());
            let source = self.objects.get(&id).map(|(it, _)| it).or_else(|| unapplied.find(|it| it.id() == id));
            variables.is_open |= source.is_none();
            for (name, value) in source.iter().flat_map(|source| source.data()) {
                // What a Secret holds must reach no report.
                let value = value.filter(|_| reference["kind"] != "Secret");
                variables.known.insert(name.to_owned(), value.unwrap_or_else(|| unknown::placeholder(name)));
            }
        }
        variables.known.extend(spec["substitute"].entries().map(|(name, value)| (name.clone(), scalar_text(value))));
        variables.known.values_mut().for_each(|value| value.retain(|c| c != '\n'));
        let is_on = !variables.is_empty() || spec["substituteStrategy"] == "Always";
        let overlays: std::sync::Arc<[String]> = (build.objects().take(1))
            .flat_map(|first| first.overlays.iter().chain([&step.object.file]).chain(step.object.overlays.iter()))
            .cloned()
            .collect();
        let substituted = |(object, text): &(Object, String)| {
            let mut object = Object { overlays: overlays.clone(), ..object.clone() };
            if is_on && text.contains('$') && object.mark("kustomize.toolkit.fluxcd.io/substitute") != "disabled" {
                let failed =
                    |cause| Error::in_file(&object.file, format!("{}/{}: {cause}", object.kind(), object.name()));
                object.body =
                    variables.substitute(text).and_then(|text| without_origin(&text)).map_err(failed)?.0.into();
            }
            Ok(object)
        };
        build.printed.iter().map(substituted).collect()
    }

    /// An object of this cluster.
    pub fn object(&self, kind: &str, namespace: &str, name: &str) -> Option<&Object> {
        self.objects.get(&[kind, namespace, name].join("/")).map(|(object, _)| object)
    }

    /// A source that the cluster lacks may have been applied by hand, from a file of the repository.
    pub fn source(&self, reference: &Value, namespace: &str) -> Option<&Object> {
        let id = source_id(reference, namespace);
        let by_hand =
            || self.index.objects().filter(|object| object.id() == id).unique_by(|it| it.spec()).exactly_one().ok();
        self.objects.get(&id).map(|(object, _)| object).or_else(by_hand)
    }

    fn resolve_releases(&mut self) {
        let mut inventory = std::mem::take(&mut self.inventory);
        for (object, owners) in self.objects.values() {
            if is_release(object) {
                let owners = [owners, &[self.owner(object)][..]].concat();
                let release = release::resolve(self, object);
                let digest = digest([format!("{:?}", (object.spec(), release.as_ref().map(|it| it.digest())))]);
                inventory.add_release(release, (self.name, &owners), object.place(), || Some(digest));
            } else {
                inventory.add_objects([object.clone()], self.name, owners);
            }
        }
        self.inventory = inventory;
    }
}

/// The id of the object that a `sourceRef` or a similar field names.
pub fn source_id(reference: &Value, namespace: &str) -> String {
    [reference["kind"].text(), reference["namespace"].as_str().unwrap_or(namespace), reference["name"].text()].join("/")
}

//! Argo CD: follows Applications and ApplicationSets from the ones that are applied by hand.

mod generators;
mod source;
mod template;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::index::Index;
use super::tree::{join, shown};
use super::{Inventory, Object, Owner, Place, Resolver, Unresolved, entries};
use crate::base::value::{Value, ValueExt, digest};

const GROUP: &str = "argoproj.io";
const IN_CLUSTER: &str = "in-cluster";

pub fn is_application(object: &Object) -> bool {
    object.is(GROUP, "Application") || object.is(GROUP, "ApplicationSet")
}

/// One Application, written out or generated.
struct Application {
    body: Value,
    /// Of the Application, or of the template that made it.
    place: Place,
    cluster: String,
    /// The last is the Application itself.
    owners: Vec<Owner>,
}

/// What an Application's sources give.
#[derive(Default)]
struct Synced {
    inventory: Inventory,
    objects: Vec<Object>,
    folders: Vec<String>,
}

fn sources(spec: &Value) -> &[Value] {
    if spec["sources"].is_truthy() { spec["sources"].items() } else { std::slice::from_ref(&spec["source"]) }
}

struct Walk<'a> {
    resolver: &'a Resolver,
    index: &'a Index,
    /// The folder where the walk began.
    entry: String,
    /// The entry that each Application came from, by destination and name.
    entries: BTreeMap<(String, String), String>,
    followed: BTreeSet<String>,
    applied: BTreeSet<String>,
    inventory: Inventory,
}

pub fn resolve(resolver: &Resolver, index: &Index) -> Inventory {
    let applies = |object: &Object| {
        let paths = sources(object.spec()).iter().filter_map(|source| join("", source["path"].as_str()?));
        is_application(object).then(|| paths.filter(|path| !path.is_empty()).collect())
    };
    let mut walk = Walk {
        resolver,
        index,
        entry: String::new(),
        entries: BTreeMap::new(),
        followed: BTreeSet::new(),
        applied: BTreeSet::new(),
        inventory: Inventory::default(),
    };
    for candidate in entries::candidates(&resolver.tree, index, applies) {
        let is_taken = |path: &String| walk.inventory.claimed.contains(path);
        if candidate.is_below_any(&walk.applied) || is_taken(&candidate.folder) || candidate.files.iter().any(is_taken)
        {
            continue;
        }
        walk.entry = shown(&candidate.folder).to_owned();
        let owner = Owner::new("Argo CD", format!("the folder {}", walk.entry));
        let build = match candidate.files.is_empty() {
            true => resolver.build(&candidate.folder, Value::Null),
            false => resolver.plain_files(&candidate.folder, &candidate.files),
        };
        match build {
            Ok(build) => {
                walk.inventory.claimed.extend(build.objects().map(|object| object.file.clone()));
                walk.follow(build.objects().map(|object| (object.clone(), vec![owner.clone()])).collect());
            }
            Err(cause) => {
                let file = super::kustomize::file_in(&resolver.tree, &candidate.folder).unwrap_or(walk.entry.clone());
                let unresolved = Unresolved::new(&owner, Place::file(&file), cause);
                let digest = index.digest_of_inputs(&resolver.tree, &candidate.folder);
                walk.inventory.unresolved.push(unresolved.made_from(digest));
            }
        }
    }
    walk.inventory
}

impl Walk<'_> {
    fn follow(&mut self, mut objects: Vec<(Object, Vec<Owner>)>) {
        while !objects.is_empty() {
            let declarations = objects.drain(..).filter(|(object, _)| is_application(object));
            let applications =
                declarations.flat_map(|(object, owners)| self.applications(&object, owners)).collect_vec();
            let synced: Vec<Synced> =
                applications.par_iter().map(|it| source::sync(self.resolver, self.index, it)).collect();
            for (application, synced) in applications.iter().zip(synced) {
                let Application { cluster, owners, body, .. } = application;
                let namespace = body["spec"]["destination"]["namespace"].text();
                let own =
                    synced.objects.into_iter().map(|object| object.with_default_namespace(namespace)).collect_vec();
                objects.extend(own.iter().filter(|it| is_application(it)).map(|it| (it.clone(), owners.clone())));
                self.inventory.add_objects(own, cluster, owners);
                self.inventory.absorb(synced.inventory);
                // An Application at the root does not take up the folders below it, unless it says so.
                self.applied.extend(synced.folders.into_iter().filter(|folder| !folder.is_empty()));
            }
        }
    }

    /// The object itself, or what it generates, unless that was followed before.
    fn applications(&mut self, object: &Object, mut owners: Vec<Owner>) -> Vec<Application> {
        if object.kind() == "Application" {
            return self.application((*object.body).clone(), object.place(), &owners).into_iter().collect();
        }
        let policy = &object.spec()["syncPolicy"];
        let owner = Owner {
            prunes: !matches!(policy["applicationsSync"].text(), "create-only" | "create-update"),
            ..Owner::new(&self.entry, format!("ApplicationSet {}", object.name()))
        };
        if !self.followed.insert(owner.id.clone()) {
            return Vec::new();
        }
        let generated = generators::applications(self.resolver, object.spec()).unwrap_or_else(|cause| {
            let unresolved = Unresolved::new(&owner, object.place(), cause);
            self.inventory.unresolved.push(unresolved);
            Vec::new()
        });
        owners.push(owner);
        self.inventory.add_owners(&owners);
        let mut applications = Vec::new();
        for (mut body, files) in generated {
            if policy["preserveResourcesOnDeletion"] != true && body["metadata"]["finalizers"].is_null() {
                crate::base::value::set_at(&mut body, &["metadata", "finalizers"], [FINALIZER].as_slice().into());
            }
            let overlays = object.overlays.iter().cloned().chain(files).collect();
            let place = Place { overlays, ..object.place().below(&["spec", "template"]) };
            applications.extend(self.application(body, place, &owners));
        }
        applications
    }

    fn application(&mut self, body: Value, place: Place, owners: &[Owner]) -> Option<Application> {
        let (name, spec) = (body["metadata"]["name"].text(), &body["spec"]);
        let destination = match spec["destination"]["name"].as_str().unwrap_or(spec["destination"]["server"].text()) {
            "" | "https://kubernetes.default.svc" => IN_CLUSTER,
            other => other,
        };
        // Each cluster may have an Argo CD of its own, which calls it `in-cluster`.
        let first = self.entries.entry((destination.to_owned(), name.to_owned())).or_insert_with(|| self.entry.clone());
        let cluster = if *first == self.entry { destination.to_owned() } else { self.entry.clone() };
        let automated = &spec["syncPolicy"]["automated"];
        let owner = Owner {
            // Whoever syncs by hand decides then, so the plan shows what may be deleted.
            prunes: automated.is_null() || automated["enabled"] == false || automated["prune"] == true,
            cascades: body["metadata"]["finalizers"].items().iter().any(|it| it.text().starts_with(FINALIZER)),
            ..Owner::new(&cluster, format!("Application {name}"))
        };
        let is_new = self.followed.insert(owner.id.clone());
        is_new.then(|| Application { owners: [owners, &[owner]].concat(), body, place, cluster })
    }
}

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

impl Application {
    /// Stands for the Application and for what its sources read from this repository.
    fn digest(&self, resolver: &Resolver, index: &Index) -> String {
        let folders = sources(&self.body["spec"]).iter().filter_map(|source| join("", source["path"].as_str()?));
        let inputs = folders.filter(|folder| !folder.is_empty()).flat_map(|folder| {
            [resolver.tree.digest([folder.as_str()]), index.digest_of_inputs(&resolver.tree, &folder)]
        });
        digest(inputs.chain([self.body["spec"].to_string()]))
    }
}

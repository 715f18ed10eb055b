//! A first look at every YAML file: what may declare a release, and which files each kustomization names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use super::kustomize::{self, fields};
use super::tree::{file_name, is_below, is_yaml, join, parent};
use super::{Inventory, Object, Owner, Place, Tree, Unresolved, argo, flux, helmfile};
use crate::base::error::{Error, Result};
use crate::base::value::ValueExt;

#[derive(Default)]
pub struct Index {
    /// The objects of Flux and Argo CD, as written, by file. Some are only patches.
    pub declarations: BTreeMap<String, Vec<Object>>,
    /// By folder.
    pub kustomizations: BTreeMap<String, Kustomization>,
    /// Without subcharts.
    pub charts: Vec<String>,
    /// With their text.
    pub helmfiles: BTreeMap<String, String>,
    unreadable: Vec<(String, Error)>,
}

#[derive(Default)]
pub struct Kustomization {
    /// Its own file, and the files and folders that it names.
    pub paths: Vec<String>,
    pub has_charts: bool,
    pub is_component: bool,
}

enum Found {
    Declarations(Vec<Object>),
    Kustomization(Kustomization),
    Helmfile(String),
    Nothing,
}

impl Index {
    pub fn of(tree: &Tree, exclude: &globset::GlobSet) -> Self {
        let is_searched = |file: &&str| {
            let mut paths = std::iter::successors(Some(*file), |path| Some(parent(path)).filter(|it| !it.is_empty()));
            !paths.any(|path| file_name(path).starts_with('.') || exclude.is_match(path))
        };
        let files: Vec<&str> = tree.files_below("").filter(is_searched).collect();
        let charts: Vec<&str> =
            files.iter().filter(|file| file_name(file) == "Chart.yaml").map(|it| parent(it)).collect();
        let inner = ["templates", "charts", "crds"];
        let inner: Vec<String> =
            charts.iter().flat_map(|chart| inner.map(|name| join(chart, name))).flatten().collect();
        let is_in_chart = |path: &str| inner.iter().any(|folder| is_below(path, folder));
        let mut index = Self {
            charts: charts.iter().filter(|chart| !is_in_chart(chart)).map(|chart| (*chart).to_owned()).collect(),
            ..Self::default()
        };
        let found: Vec<_> =
            files.par_iter().filter(|file| !is_in_chart(file)).map(|file| (*file, look_at(tree, file))).collect();
        for (file, found) in found {
            match found {
                Ok(Found::Declarations(objects)) => drop(index.declarations.insert(file.to_owned(), objects)),
                Ok(Found::Kustomization(it)) => drop(index.kustomizations.insert(parent(file).to_owned(), it)),
                Ok(Found::Helmfile(text)) => drop(index.helmfiles.insert(file.to_owned(), text)),
                Ok(Found::Nothing) => {}
                Err(cause) => index.unreadable.push((file.to_owned(), cause)),
            }
        }
        index
    }

    /// The files and folders that a build of `folder` reads. Without a kustomization, that is all below it.
    pub fn inputs(&self, tree: &Tree, folder: &str) -> BTreeSet<String> {
        let mut inputs = BTreeSet::new();
        let mut waiting = vec![folder.to_owned()];
        while let Some(path) = waiting.pop() {
            if !inputs.insert(path.clone()) {
                continue;
            }
            match self.kustomizations.get(&path) {
                Some(kustomization) => waiting.extend(kustomization.paths.iter().cloned()),
                None if path == folder => waiting.extend(kustomize::scan(tree, folder)),
                None => {}
            }
        }
        inputs
    }

    /// Stands for everything that a build of `folder` reads, even if it fails.
    pub fn digest_of_inputs(&self, tree: &Tree, folder: &str) -> String {
        tree.digest(self.inputs(tree, folder).iter().map(String::as_str).filter(|path| tree.is_file(path)))
    }

    /// The files and folders that some kustomization names.
    pub fn named(&self) -> BTreeSet<&str> {
        self.kustomizations.values().flat_map(|kustomization| &kustomization.paths).map(String::as_str).collect()
    }

    /// The kustomizations that no other one builds on.
    pub fn outermost_kustomizations(&self) -> Vec<&str> {
        let named = self.named();
        let all = self.kustomizations.iter().filter(|(_, kustomization)| !kustomization.is_component);
        all.map(|(folder, _)| folder.as_str()).filter(|folder| !named.contains(folder)).collect()
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.declarations.values().flatten()
    }

    /// What looks like a declaration, and was not reached from any cluster.
    pub fn leftovers(&self, tree: &Tree, inventory: &Inventory) -> Inventory {
        let mut leftovers = Inventory::default();
        let is_left = |file: &String| !inventory.claimed.contains(file);
        for (file, cause) in self.unreadable.iter().filter(|(file, _)| is_left(file)) {
            let owner = Owner::new(file, "it cannot be read".to_owned());
            let unresolved = Unresolved::new(&owner, Place::file(file), cause);
            leftovers.unresolved.push(unresolved.made_from(tree.digest([file.as_str()])));
        }
        let releases = self.objects().filter(|object| flux::is_release(object) || argo::is_application(object));
        leftovers.unused.extend(releases.map(|object| object.file.clone()).filter(is_left));
        leftovers
    }
}

fn look_at(tree: &Tree, file: &str) -> Result<Found> {
    static API_VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"apiVersion"?: *["']?([a-z.]+\.fluxcd\.io|fluxcd\.controlplane\.io|argoproj\.io)/"#)
            .expect("a valid pattern")
    });
    if kustomize::FILE_NAMES.contains(&file_name(file)) {
        // The build reports one that is broken. It may have had charts, so it is tried.
        let mut document = tree.document(file).unwrap_or_default();
        let mentions_charts = || tree.text(file).is_ok_and(|text| text.contains("helmCharts"));
        let has_charts = !document["helmCharts"].items().is_empty() || (document.is_null() && mentions_charts());
        let mut paths = vec![file.to_owned()];
        fields::for_each_path(&mut document, &mut |_, path| {
            paths.extend(join(parent(file), path));
            Ok(Some(path.to_owned()))
        })?;
        // Flux's own kind of that name is sometimes kept in a file of this name.
        if !document["apiVersion"].text().contains("fluxcd.io") {
            return Ok(Found::Kustomization(Kustomization {
                paths,
                has_charts,
                is_component: document["kind"] == "Component",
            }));
        }
    }
    if !is_yaml(file.trim_end_matches(".gotmpl")) {
        return Ok(Found::Nothing);
    }
    let Ok(bytes) = tree.read(file) else { return Ok(Found::Nothing) };
    let text = crate::base::yaml::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    if helmfile::looks_like_one(file, &text) {
        Ok(Found::Helmfile(text))
    } else if is_yaml(file) && API_VERSION.is_match(&text) {
        Ok(Found::Declarations(Object::all_in(tree, file)?))
    } else {
        Ok(Found::Nothing)
    }
}

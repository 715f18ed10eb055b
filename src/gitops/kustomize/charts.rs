//! The `helmCharts` of a kustomization.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::copy::Copy;
use super::{Build, without_origin};
use crate::base::error::{Error, InFile, Result};
use crate::base::process;
use crate::base::value::{Value, ValueExt, digest, scalar_text};
use crate::gitops::index::Index;
use crate::gitops::tree::{join, shown};
use crate::gitops::*;
use crate::kube::manifest::split_documents;

pub(super) fn count(copy: &Copy) -> usize {
    copy.original["helmCharts"].items().len()
}

/// The kustomizations from the one in `folder` out to `top`.
fn chain<'a>(top: &'a Copy, folder: &str) -> Vec<&'a Copy> {
    top.all().into_iter().filter(|copy| copy.all().iter().any(|inner| inner.folder == folder)).collect()
}

/// Stands for all that the build does to the objects which come in at `folder`.
pub(super) fn transforms_around(top: &Copy, folder: &str) -> String {
    digest(chain(top, folder).iter().map(|copy| &copy.transforms))
}

/// The kustomizations with charts that no controller of the repository builds.
pub fn standalone_releases(resolver: &Resolver, index: &Index, found: &Inventory) -> Inventory {
    let tree = &resolver.tree;
    let has_charts = |path: &String| index.kustomizations.get(path).is_some_and(|it| it.has_charts);
    let mut folders = index.outermost_kustomizations();
    folders.retain(|folder| !found.claimed.contains(*folder) && index.inputs(tree, folder).iter().any(has_charts));
    let builds: Vec<_> = folders.par_iter().map(|folder| resolver.build(folder, Value::Null)).collect();
    let mut inventory = Inventory::default();
    for (folder, build) in folders.into_iter().zip(builds) {
        let cluster = shown(folder);
        let owners = [Owner::new(cluster, format!("the kustomization {cluster}"))];
        match build {
            Ok(build) => {
                build.record(&owners[0], &mut inventory);
                inventory.add_objects(build.objects().cloned(), cluster, &owners);
                inventory.absorb(releases_of(resolver, &build, Tool::Kustomize, "", (cluster, &owners)));
                inventory.claimed.remove(folder);
            }
            Err(cause) => {
                let place = Place::file(&super::file_in(tree, folder).unwrap_or_default());
                let unresolved = Unresolved::new(&owners[0], place, cause);
                inventory.unresolved.push(unresolved.made_from(index.digest_of_inputs(tree, folder)));
            }
        }
    }
    inventory
}

/// `namespace` is where the objects go that name none.
pub fn releases_of(
    resolver: &Resolver,
    build: &Build,
    tool: Tool,
    namespace: &str,
    (cluster, owners): (&str, &[Owner]),
) -> Inventory {
    let mut inventory = Inventory::default();
    let Some(top) = &build.copy else { return inventory };
    for copy in top.all() {
        for (position, entry) in copy.original["helmCharts"].items().iter().enumerate() {
            let place = Place::file(&copy.file).below(&["helmCharts"]).item(position);
            let mut namespaces = chain(top, &copy.folder).into_iter().map(|copy| copy.original["namespace"].text());
            let inherited = namespaces.find(|it| !it.is_empty()).or(build.additions["namespace"].as_str());
            let namespace = entry["namespace"].as_str().or(inherited).unwrap_or(namespace);
            let release = release(resolver, copy, entry, tool, namespace, &place)
                .map(|release| Release { patches: Some(patches(resolver, build, top, copy, position)), ..release });
            let name = entry["releaseName"].as_str().unwrap_or(entry["name"].text());
            let owners =
                [owners, &[Owner::new(cluster, format!("the chart {name} of {}", shown(&copy.folder)))]].concat();
            inventory.add_release(release, (cluster, &owners), place, || Some(resolver.tree.digest([&*copy.folder])));
        }
    }
    inventory
}

fn release(
    resolver: &Resolver,
    copy: &Copy,
    entry: &Value,
    tool: Tool,
    namespace: &str,
    place: &Place,
) -> Result<Release> {
    let (tree, name, version) = (&resolver.tree, entry["name"].text(), &entry["version"]);
    let path = |relative: &str| match relative.contains("://") {
        true => Err(Error::new(format!("the values file {relative} is remote, and is not downloaded"))),
        false => {
            join(&copy.folder, relative).ok_or_else(|| Error::new(format!("{relative} is outside the repository")))
        }
    };
    // kustomize keeps a chart that it has pulled below the chart home, and prefers that copy.
    let home = path(copy.original["helmGlobals"]["chartHome"].as_str().unwrap_or("charts"))?;
    let pulled = if entry["repo"].is_string() && !version.is_null() {
        format!("{name}-{}/", scalar_text(version))
    } else {
        String::new()
    };
    let folder = join(&home, &format!("{pulled}{name}")).unwrap_or_default();
    let chart = match entry["repo"].as_str() {
        Some(repository) if !tree.is_folder(&folder) => ChartSource::in_repository(repository, name, version),
        _ => ChartSource::local(tree, &folder)?,
    };
    let release_name = entry["releaseName"].as_str().or(entry["nameTemplate"].as_str()).unwrap_or("release-name");
    let mut release = Release::new(tool, release_name, namespace, chart, place.clone());
    release.version_at = place.below(&["version"]);

    let (inline, inline_place) = (&entry["valuesInline"], place.below(&["valuesInline"]));
    let file = entry["valuesFile"].as_str().map(path).transpose()?;
    match (entry["valuesMerge"].as_str().unwrap_or("override"), &file) {
        ("merge", Some(file)) => {
            release.add_values(inline, inline_place)?;
            release.add_values_file(tree, file)?;
        }
        ("merge", None) => {
            // The chart's own values win over the inline ones.
            release.add_values(inline, inline_place)?;
            release.add(Content::InChart { path: "values.yaml".to_owned(), is_optional: true }, place.clone());
        }
        (how, _) => {
            let is_replaced = how == "replace" && inline.is_truthy();
            file.iter().filter(|_| !is_replaced).try_for_each(|file| release.add_values_file(tree, file))?;
            release.add_values(inline, inline_place)?;
        }
    }
    for file in entry["additionalValuesFiles"].items() {
        release.add_values_file(tree, &path(file.text())?)?;
    }
    release.behaviour = Behaviour {
        applies_manifests: true,
        crds: if entry["includeCRDs"] == true { Crds::CreateReplace } else { Crds::Skip },
        skips_hooks: entry["skipHooks"] == true,
        kube_version: Some(scalar_text(&entry["kubeVersion"])).filter(|version| !version.is_empty()),
        api_versions: entry["apiVersions"].items().iter().map(scalar_text).collect(),
        ..Behaviour::default()
    };
    Ok(release)
}

/// The whole build, with our render in place of helm's. It gives the objects that came from this chart.
fn patches(resolver: &Resolver, build: &Build, top: &Copy, copy: &Copy, position: usize) -> Patches {
    let digest = transforms_around(top, &copy.folder);
    let takes_crds = copy.original["helmCharts"][position]["includeCRDs"] == true;
    let all = top.all();
    let is_whole = all.iter().map(|copy| count(copy) + copy.remote_bases.len()).sum::<usize>() == 1;
    let (resolver, build, folder) = (resolver.clone(), build.clone(), copy.folder.clone());
    let apply = move |manifests: &str| {
        let scratch = process::temp_dir()?;
        let (file, helm) = (scratch.path().join("manifests.yaml"), stand_in::program()?);
        std::fs::write(&file, manifests).in_file(&file)?;
        let run = |is_lenient| {
            let copy = resolver.copy(&build.folder, &build.additions, Some((&folder, position)), is_lenient)?;
            let flags = ["--enable-helm".as_ref(), "--helm-command".as_ref(), helm.as_os_str()];
            // Before 5.8.1, kustomize accepts only Helm 3.
            resolver.run_kustomize(&copy, &flags, |it| stand_in::enable(it, "v3.19.0").env(stand_in::MANIFESTS, &file))
        };
        let output = run(false).or_else(|error| if is_whole { Err(error) } else { run(true) })?;
        let objects: Vec<(Value, Value)> = split_documents(&output).map(without_origin).try_collect()?;
        let own = objects.iter().filter(|(_, origin)| origin["configuredBy"]["kind"] == "HelmChartInflationGenerator");
        // JSON is YAML, and unlike a YAML 1.2 printer it quotes `yes` and `on`.
        Ok(own.map(|(body, _)| format!("---\n{body:#}\n")).collect())
    };
    Patches { digest, apply: Arc::new(apply), takes_crds, takes_hooks: true }
}

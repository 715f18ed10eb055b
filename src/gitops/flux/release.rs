//! Reads a HelmRelease, as helm-controller does.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::cluster::{Cluster, source_id};
use crate::base::error::{Error, Result};
use crate::base::value::{Value, ValueExt, digest, scalar_text};
use crate::chart::source::remote::Remote;
use crate::gitops::tree::join;
use crate::gitops::*;
use crate::render::ValuesSource;

const MAX_NAME_LENGTH: usize = 53;

pub fn resolve(cluster: &Cluster, object: &Object) -> Result<Release> {
    let (spec, place) = (object.spec(), object.place());
    let target = spec["targetNamespace"].as_str();
    let name = match (spec["releaseName"].as_str(), target) {
        (Some(name), _) => name.to_owned(),
        (None, Some(target)) => format!("{target}-{}", object.name()),
        (None, None) => object.name().to_owned(),
    };
    let (chart, version_at, template) = chart(cluster, object)?;
    let mut release =
        Release::new(Tool::Flux, &shortened(name), target.unwrap_or(object.namespace()), chart, place.clone());
    release.version_at = version_at;
    add_files_of_chart(cluster, template, &mut release)?;

    // A value with a `targetPath` wins even over the inline values.
    let (single, whole): (Vec<_>, Vec<_>) =
        spec["valuesFrom"].items().iter().partition(|it| it["targetPath"].is_string());
    whole.into_iter().try_for_each(|reference| add_values_from(cluster, object, reference, &mut release))?;
    release.add_values(&spec["values"], place.below(&["spec", "values"]))?;
    single.into_iter().try_for_each(|reference| add_values_from(cluster, object, reference, &mut release))?;
    if unknown::is_in(&spec["values"].to_string()) {
        release.unknown.insert("the variables that come from a Secret or from the cluster".to_owned());
    }

    let step = |it: &Value| json!({"patches": it["kustomize"]["patches"], "images": it["kustomize"]["images"]});
    let patches = kustomize::patches(cluster.resolver, spec["postRenderers"].items().iter().map(step).collect());
    release.patches = patches.map(|it| Patches { takes_hooks: spec["postRenderStrategy"] != "nohooks", ..it });
    let upgrade = &spec["upgrade"];
    release.behaviour = Behaviour {
        crds: match upgrade["crds"].text() {
            "Create" => Crds::Create,
            "CreateReplace" => Crds::CreateReplace,
            _ => Crds::Skip,
        },
        skips_hooks: upgrade["disableHooks"] == true,
        is_suspended: spec["suspend"] == true,
        reinstalls_other_chart: upgrade["chartNameChangeStrategy"] != "InPlaceUpdate",
        storage_namespace: spec["storageNamespace"].as_str().unwrap_or(object.namespace()).to_owned(),
        ..Behaviour::default()
    };
    Ok(release)
}

fn shortened(name: String) -> String {
    let Some(start) = name.get(..40).filter(|_| name.len() > MAX_NAME_LENGTH) else { return name };
    let hash: String = Sha256::digest(&name).iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    format!("{start}-{hash}")
}

/// Also gives where the version is written, and the spec of the HelmChart if there is one.
fn chart<'a>(cluster: &'a Cluster, object: &'a Object) -> Result<(ChartSource, Place, &'a Value)> {
    let source = |reference: &Value, namespace: &str| {
        cluster.source(reference, namespace).ok_or_else(|| match reference["name"].is_string() {
            true => Error::new(format!("its source {} is not in this cluster", source_id(reference, namespace))),
            false => Error::new("it has neither `chart.spec.sourceRef` nor `chartRef`"),
        })
    };
    let (template, holder, place) = match &object.spec()["chartRef"] {
        Value::Null => (&object.spec()["chart"]["spec"], object, object.place().below(&["spec", "chart", "spec"])),
        reference => match source(reference, object.namespace())? {
            found if found.kind() == "HelmChart" => (found.spec(), found, found.place().below(&["spec"])),
            found if found.kind() == "OCIRepository" => {
                return in_registry(found).map(|(it, at)| (it, at, &Value::Null));
            }
            found => return Err(unsupported(found)),
        },
    };
    let (reference, name) = (&template["sourceRef"], template["chart"].text());
    if reference["kind"] == "GitRepository" && cluster.is_own(reference, holder.namespace(), name) {
        let folder = join("", name).ok_or_else(|| Error::new(format!("its chart {name} is outside the repository")))?;
        return Ok((ChartSource::local(&cluster.resolver.tree, &folder)?, place.below(&["chart"]), template));
    }
    let source = source(reference, holder.namespace())?;
    let url = source.spec()["url"].text();
    match source.kind() {
        "HelmRepository" => {
            Ok((ChartSource::in_repository(url, name, &template["version"]), place.below(&["version"]), template))
        }
        "GitRepository" => {
            let field = ["commit", "name", "semver", "tag", "branch"]
                .into_iter()
                .find(|it| source.spec()["ref"][it].is_string());
            let path = join("", name).unwrap_or_default();
            let chart = ChartSource::Remote(Remote::Git { url: url.to_owned(), revision: revision(source), path });
            Ok((chart, source.place().below(&["spec", "ref", field.unwrap_or("branch")]), template))
        }
        _ => Err(unsupported(source)),
    }
}

fn unsupported(source: &Object) -> Error {
    Error::new(format!("its chart comes from the {} {}, which only Flux can read", source.kind(), source.name()))
}

fn in_registry(source: &Object) -> Result<(ChartSource, Place)> {
    let reference = &source.spec()["ref"];
    let field = ["digest", "semver", "tag"].into_iter().find(|field| !reference[field].is_null()).unwrap_or("tag");
    if field == "semver" && reference["semverFilter"].is_string() {
        return Err(Error::new("helm cannot pick a version by a `semverFilter`"));
    }
    let version = reference.get(field).map_or("latest".to_owned(), scalar_text);
    let chart = ChartSource::Remote(Remote::Registry { url: source.spec()["url"].text().to_owned(), version });
    Ok((chart, source.place().below(&["spec", "ref", field])))
}

/// The revision of a GitRepository, in Flux's order of precedence.
pub fn revision(source: &Object) -> String {
    let field = |name: &str| Some(scalar_text(&source.spec()["ref"][name])).filter(|text| !text.is_empty());
    let tag = || Some(format!("refs/tags/{}", field("semver").or_else(|| field("tag"))?));
    field("commit").or_else(|| field("name")).or_else(tag).or_else(|| field("branch")).unwrap_or("master".to_owned())
}

/// The paths of `valuesFiles` start at the root of the source: the chart's archive, or the git repository.
fn add_files_of_chart(cluster: &Cluster, template: &Value, release: &mut Release) -> Result<()> {
    let (tree, is_optional) = (&cluster.resolver.tree, template["ignoreMissingValuesFiles"] == true);
    for file in template["valuesFiles"].items() {
        let path = join("", file.text()).ok_or_else(|| Error::new(format!("{file} is outside the source")))?;
        let content = match release.chart.clone() {
            ChartSource::Local { .. } if is_optional && !tree.is_file(&path) => continue,
            ChartSource::Local { .. } => {
                release.add_values_file(tree, &path)?;
                continue;
            }
            ChartSource::Remote(Remote::Git { url, revision, .. }) => {
                Content::InGit { url, revision, path, is_optional }
            }
            ChartSource::Remote(_) => Content::InChart { path, is_optional },
        };
        release.add(content, release.declared_at.below(&["spec", "chart", "spec", "valuesFiles"]));
    }
    Ok(())
}

fn add_values_from(cluster: &Cluster, object: &Object, reference: &Value, release: &mut Release) -> Result<()> {
    let [kind, name] = ["kind", "name"].map(|field| reference[field].text());
    let key = reference["valuesKey"].as_str().unwrap_or("values.yaml");
    let (source, is_optional) = (cluster.object(kind, object.namespace(), name), reference["optional"] == true);
    let text = match source.map(|source| source.data().into_iter().rfind(|(found, _)| *found == key)) {
        Some(None) if is_optional => return Ok(()),
        Some(None) => return Err(Error::new(format!("`valuesFrom` names the key {key}, which {kind} {name} lacks"))),
        Some(Some((_, text))) => text,
        None => None,
    };
    if text.is_none() {
        release.unknown.insert(format!("the values in {kind} {name}"));
        let ciphertext = source.map(|source| json!([source.body["data"][key], source.body["stringData"][key]]));
        release.encrypted.push(digest([format!("{reference} {ciphertext:?}")]));
    }
    let tree = &cluster.resolver.tree;
    let place = source.map_or(object.place().below(&["spec", "valuesFrom"]), |source| {
        let generated_from = source.overlays.iter().find(|file| text.is_some() && tree.text(file).ok() == text);
        generated_from.map_or(source.place().below(&["data", key]), |file| Place::file(file))
    });
    let before = release.values.len();
    match (reference["targetPath"].as_str(), text) {
        (None, None) => {}
        (None, Some(text)) => release.add_values_text(&text, place)?,
        (Some(path), None) => {
            release.add_flag(ValuesSource::Set(format!("{path}={}", unknown::placeholder(key))), place)?
        }
        (Some(path), Some(text)) => {
            let is_quoted = ['"', '\''].iter().any(|quote| text.starts_with(*quote) && text.ends_with(*quote));
            let flag = match reference["literal"] == true {
                true => ValuesSource::SetString(format!("{path}={}", escaped_for_flag(&text))),
                false if is_quoted => ValuesSource::SetString(format!("{path}={}", text.trim_matches(['"', '\'']))),
                false => ValuesSource::Set(format!("{path}={text}")),
            };
            release.add_flag(flag, place)?;
        }
    }
    release.values[before..].iter_mut().for_each(|layer| layer.is_secret = kind == "Secret");
    Ok(())
}

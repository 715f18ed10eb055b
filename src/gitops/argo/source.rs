//! What the sources of one Application give, as Argo CD's repo server finds it.

use globset::{Glob, GlobBuilder};
use itertools::Itertools;
use serde_json::json;

use super::{Application, Synced, sources, template};
use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::chart::source::remote::Remote;
use crate::gitops::index::Index;
use crate::gitops::tree::{is_yaml, join, shown};
use crate::gitops::*;
use crate::render::ValuesSource;

struct Source<'a> {
    resolver: &'a Resolver,
    application: &'a Application,
    spec: &'a Value,
    place: Place,
}

pub(super) fn sync(resolver: &Resolver, index: &Index, application: &Application) -> Synced {
    let Application { body, place, cluster, owners } = application;
    let mut synced = Synced::default();
    for (position, spec) in sources(&body["spec"]).iter().enumerate() {
        let place = match body["spec"]["sources"].is_truthy() {
            true => place.below(&["spec", "sources"]).item(position),
            false => place.below(&["spec", "source"]),
        };
        if let Err(cause) = (Source { resolver, application, spec, place }).sync(&mut synced) {
            let digest = || Some(application.digest(resolver, index));
            synced.inventory.add_release(Err(cause), (cluster, owners), application.place.clone(), digest);
            let folder = spec["path"].as_str().and_then(|path| join("", path)).filter(|folder| !folder.is_empty());
            synced.inventory.claimed.extend(folder.iter().flat_map(|folder| index.inputs(&resolver.tree, folder)));
        }
    }
    synced
}

impl Source<'_> {
    fn sync(&self, synced: &mut Synced) -> Result<()> {
        let (tree, spec) = (&self.resolver.tree, self.spec);
        let (url, revision) = (spec["repoURL"].text(), scalar_text(&spec["targetRevision"]));
        if let Some(name) = spec["chart"].as_str().filter(|name| !name.is_empty()) {
            if url.is_empty() {
                return Err(Error::new(format!("its chart {name} has no repoURL")));
            }
            // Argo CD writes the address of a registry without a scheme.
            let url = if url.contains("://") { url.to_owned() } else { format!("oci://{url}") };
            return self.add_release(ChartSource::in_repository(&url, name, &spec["targetRevision"]), synced);
        }
        if url.starts_with("oci://") {
            return self
                .add_release(ChartSource::Remote(Remote::Registry { url: url.into(), version: revision }), synced);
        }
        let Some(path) = spec["path"].as_str().or(spec["ref"].is_null().then_some(".")) else { return Ok(()) };
        let folder = join("", path).ok_or_else(|| Error::new(format!("its path {path} is outside the repository")))?;
        if !self.resolver.is_own(url, &revision, &folder) {
            let remote = Remote::Git { url: url.to_owned(), revision, path: folder };
            if spec["helm"].is_null() {
                return Err(Error::new(format!("not downloaded, and may hold releases: {}", remote.location())));
            }
            return self.add_release(ChartSource::Remote(remote), synced);
        }
        if !tree.is_folder(&folder) {
            return Err(Error::new(format!("the folder {} does not exist", shown(&folder))));
        }
        synced.folders.push(folder.clone());
        let is_directory = spec["directory"].is_truthy();
        let has_chart = join(&folder, "Chart.yaml").is_some_and(|file| tree.is_file(&file));
        let has_kustomization = kustomize::file_in(tree, &folder).is_some();
        if let Some(plugin) = spec.get("plugin").filter(|plugin| !plugin.is_null()) {
            let plugin = format!("the plugin {}", plugin["name"].text());
            if !has_kustomization {
                return Err(Error::new(format!("only Argo CD can run {}", plugin.trim_end())));
            }
            synced
                .inventory
                .notes
                .insert(format!("{} is taken to run `kustomize build --enable-helm`", plugin.trim_end()));
        } else if has_chart && !is_directory && !spec["kustomize"].is_truthy() {
            return self.add_release(ChartSource::local(tree, &folder)?, synced);
        }
        let build = match has_kustomization && !is_directory {
            true => self.resolver.build(&folder, self.kustomize_additions())?,
            false => self.resolver.plain_files(&folder, &self.files_of_directory(&folder)?)?,
        };
        let Application { cluster, owners, .. } = self.application;
        owners.last().inspect(|owner| build.record(owner, &mut synced.inventory));
        let mut charts =
            kustomize::releases_of(self.resolver, &build, Tool::Kustomize, self.namespace(), (cluster, owners));
        charts.releases.iter_mut().for_each(|release| release.behaviour.keeps_removed_objects = !self.prunes());
        synced.inventory.absorb(charts);
        synced.objects.extend(build.objects().cloned());
        Ok(())
    }

    fn namespace(&self) -> &str {
        self.application.body["spec"]["destination"]["namespace"].text()
    }

    fn prunes(&self) -> bool {
        self.application.owners.last().is_some_and(|owner| owner.prunes)
    }

    fn kustomize_additions(&self) -> Value {
        let options = &self.spec["kustomize"];
        let mut additions =
            json!({"images": options["images"].items().iter().map(|it| image(it.text())).collect_vec()});
        for field in ["namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches", "components"] {
            additions[field] = options[field].clone();
        }
        if options["commonLabels"].is_truthy() {
            let has_selectors = options["labelWithoutSelector"] != true;
            additions["labels"] = json!([{"pairs": options["commonLabels"], "includeSelectors": has_selectors}]);
        }
        additions
    }

    fn files_of_directory(&self, folder: &str) -> Result<Vec<String>> {
        let options = &self.spec["directory"];
        let matcher = |field: &str| {
            let pattern = options[field].as_str().filter(|pattern| !pattern.is_empty());
            pattern.map(|pattern| Glob::new(pattern).map(|glob| glob.compile_matcher()).in_file(field)).transpose()
        };
        let (include, exclude) = (matcher("include")?, matcher("exclude")?);
        let is_taken = |file: &&str| {
            let relative = file[folder.len()..].trim_start_matches('/');
            (is_yaml(file) || file.ends_with(".json") || file.ends_with(".jsonnet"))
                && (options["recurse"] == true || !relative.contains('/'))
                && include.as_ref().is_none_or(|include| include.is_match(relative))
                && !exclude.as_ref().is_some_and(|exclude| exclude.is_match(relative))
        };
        let files = self.resolver.tree.files_below(folder).filter(is_taken).map(str::to_owned).collect_vec();
        match files.iter().find(|file| file.ends_with(".jsonnet")) {
            Some(file) => Err(Error::in_file(file, "chartgate does not evaluate Jsonnet")),
            None => Ok(files),
        }
    }

    fn add_release(&self, chart: ChartSource, synced: &mut Synced) -> Result<()> {
        let Application { body, cluster, owners, place } = self.application;
        let (helm, helm_place) = (&self.spec["helm"], self.place.below(&["helm"]));
        let given = |field: &str| helm[field].as_str().filter(|text| !text.is_empty());
        let name = given("releaseName").unwrap_or(body["metadata"]["name"].text());
        let mut release =
            Release::new(Tool::ArgoCd, name, given("namespace").unwrap_or(self.namespace()), chart, place.clone());
        release.version_at = self.place.below(&["targetRevision"]);
        let files = helm["valueFiles"].items().iter().map(|file| self.with_environment(file.text())).collect_vec();
        files.iter().try_for_each(|file| self.add_values_file(file, &files, &mut release))?;
        match helm["valuesObject"].is_null() {
            true => release.add_values_text(helm["values"].text(), helm_place.below(&["values"]))?,
            false => release.add_values(&helm["valuesObject"], helm_place.below(&["valuesObject"]))?,
        }
        for (position, parameter) in helm["parameters"].items().iter().enumerate() {
            let value = self.with_environment(&scalar_text(&parameter["value"]));
            let is_list = value.starts_with('{') && value.ends_with('}');
            let value = if is_list { value } else { value.replace("\\,", ",").replace(',', "\\,") };
            let kind = if parameter["forceString"] == true { ValuesSource::SetString } else { ValuesSource::Set };
            let place = helm_place.below(&["parameters"]).item(position);
            release.add_flag(kind(format!("{}={value}", parameter["name"].text())), place)?;
        }
        for parameter in helm["fileParameters"].items() {
            let Located::Here(file) = self.locate(parameter["path"].text(), &release.chart)? else {
                return Err(Error::new("a `fileParameters` entry names a file outside this repository"));
            };
            let flag = format!("{}={}", parameter["name"].text(), escaped_for_flag(&self.resolver.tree.text(&file)?));
            release.add_flag(ValuesSource::SetString(flag), Place::file(&file))?;
        }
        release.behaviour = Behaviour {
            applies_manifests: true,
            crds: if helm["skipCrds"] == true { Crds::Skip } else { Crds::CreateReplace },
            keeps_removed_objects: !self.prunes(),
            kube_version: Some(scalar_text(&helm["kubeVersion"])).filter(|version| !version.is_empty()),
            api_versions: helm["apiVersions"].items().iter().map(scalar_text).collect(),
            ..Behaviour::default()
        };
        release.check()?;
        synced.objects.extend(template::applications_in_chart(self.resolver, &release)?);
        synced.inventory.add_release(Ok(release), (cluster, owners), place.clone(), || None);
        Ok(())
    }

    /// Fills in Argo CD's build environment. Only the cluster knows the revision.
    fn with_environment(&self, text: &str) -> String {
        let body = &self.application.body;
        let variables = [
            ("NAMESPACE", self.namespace()),
            ("NAME", body["metadata"]["name"].text()),
            ("PROJECT_NAME", body["spec"]["project"].text()),
            ("REVISION_SHORT_8", unknown::UNKNOWN),
            ("REVISION_SHORT", unknown::UNKNOWN),
            ("REVISION", unknown::UNKNOWN),
            ("SOURCE_PATH", self.spec["path"].text()),
            ("SOURCE_REPO_URL", self.spec["repoURL"].text()),
            ("SOURCE_TARGET_REVISION", self.spec["targetRevision"].text()),
        ];
        variables.iter().fold(text.to_owned(), |text, (name, value)| {
            text.replace(&format!("${{ARGOCD_APP_{name}}}"), value).replace(&format!("$ARGOCD_APP_{name}"), value)
        })
    }

    /// A path starts at the chart, at the root of its repository with `/`, or at that of another source with `$ref/`.
    fn locate(&self, named: &str, chart: &ChartSource) -> Result<Located> {
        let outside = || Error::new(format!("the values file {named} is outside its repository"));
        let from = |folder: &str| join(if named.starts_with('/') { "" } else { folder }, named).ok_or_else(outside);
        if let Some((name, path)) = named.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            let source = sources(&self.application.body["spec"]).iter().find(|source| source["ref"] == name);
            let source =
                source.ok_or_else(|| Error::new(format!("no source has `ref: {name}`, which {named} needs")))?;
            let (url, revision) = (source["repoURL"].text(), scalar_text(&source["targetRevision"]));
            let path = join("", path).ok_or_else(outside)?;
            let folder = tree::parent(path.split(['*', '?', '[']).next().unwrap_or(""));
            return Ok(match [&path, folder].iter().any(|path| self.resolver.is_own(url, &revision, path)) {
                true => Located::Here(path),
                false => Located::InGit { url: url.to_owned(), revision, path },
            });
        }
        match chart {
            _ if named.contains("://") => Err(Error::new(format!("the values file {named} is not downloaded"))),
            ChartSource::Local { folder, .. } => from(folder).map(Located::Here),
            ChartSource::Remote(Remote::Git { url, revision, path }) => {
                Ok(Located::InGit { url: url.clone(), revision: revision.clone(), path: from(path)? })
            }
            ChartSource::Remote(_) => from("").map(Located::InChart),
        }
    }

    /// A pattern leaves out the files that `all` names one by one.
    fn add_values_file(&self, named: &str, all: &[String], release: &mut Release) -> Result<()> {
        let (tree, is_optional) = (&self.resolver.tree, self.spec["helm"]["ignoreMissingValueFiles"] == true);
        // The helm-secrets plugin decrypts a file that is named like this.
        let named = named.strip_prefix("secrets://").unwrap_or(named);
        let place = self.place.below(&["helm", "valueFiles"]);
        let pattern = match self.locate(named, &release.chart)? {
            Located::Here(pattern) => pattern,
            Located::InChart(path) => {
                release.add(Content::InChart { path, is_optional }, place);
                return Ok(());
            }
            Located::InGit { url, revision, path } => {
                release.add(Content::InGit { url, revision, path, is_optional }, place);
                return Ok(());
            }
        };
        let mut files = Vec::from_iter(tree.is_file(&pattern).then(|| pattern.clone()));
        if files.is_empty() {
            let glob = GlobBuilder::new(&pattern).literal_separator(true).build().in_file(named)?.compile_matcher();
            files.extend(tree.files_below("").filter(|file| glob.is_match(file)).map(str::to_owned));
            if files.is_empty() && !is_optional {
                return Err(Error::new(format!("the values file {pattern} does not exist")));
            }
            let listed = all.iter().filter_map(|named| self.locate(named, &release.chart).ok()).collect_vec();
            files.retain(|file| !listed.contains(&Located::Here(file.clone())));
            files.sort_by_cached_key(|file| (tree::parent(file).to_owned(), file.clone()));
        }
        files.iter().try_for_each(|file| release.add_values_file(tree, file))
    }
}

#[derive(PartialEq)]
enum Located {
    Here(String),
    InChart(String),
    InGit { url: String, revision: String, path: String },
}

/// Reads `[old=]name[:tag][@digest]`, as `kustomize edit set image` does.
fn image(text: &str) -> Value {
    let (old, new) = text.split_once('=').map_or((None, text), |(old, new)| (Some(old), new));
    let (new, digest) = new.split_once('@').map_or((new, None), |(new, digest)| (new, Some(digest)));
    let tagged = new.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = tagged.map_or((new, None), |(name, tag)| (name, Some(tag)));
    json!({"name": old.unwrap_or(name), "newName": name, "newTag": tag, "digest": digest})
}

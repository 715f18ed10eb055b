//! Reads the releases of an evaluated state.

use itertools::Itertools;
use serde_json::json;

use super::state::State;
use crate::base::error::{Error, Result};
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::chart::source::remote::{Login, Remote};
use crate::gitops::tree::{join, parent};
use crate::gitops::*;
use crate::render::{PostRender, ValuesSource, post_render_program};

/// The fields whose entries are files or inline YAML.
const DOCUMENT_LISTS: [&str; 4] = ["values", "strategicMergePatches", "jsonPatches", "transformers"];

struct Reader<'a> {
    resolver: &'a Resolver,
    state: &'a State,
    spec: &'a Value,
    place: Place,
}

pub fn add_all<'a>(
    resolver: &'a Resolver,
    state: &'a State,
    (cluster, helmfile): (&str, &Owner),
    inventory: &mut Inventory,
) {
    let is_enabled = |spec: &&Value| {
        let keys = spec["condition"].as_str().map(|condition| condition.split('.').collect_vec());
        keys.is_none_or(|keys| state.body["renderedvalues"].at(&keys) == Some(&Value::Bool(true)))
    };
    let reader = |spec: &'a Value| {
        let place = Place { name: scalar_text(&spec["name"]), ..Place::file(&state.file) };
        let environment = &state.body["environments"][&state.environment]["values"];
        let files = environment.items().iter().filter_map(|file| join(parent(&state.file), file.as_str()?));
        Reader { resolver, state, spec, place: Place { overlays: files.collect(), ..place } }
    };
    let readers = state.body["releases"].items().iter().filter(is_enabled).map(reader).collect_vec();
    let wanted = readers.iter().map(|reader| (reader.spec, reader.templates())).collect_vec();
    // One helmfile run renders them all. If that fails, a run for each tells which release is at fault.
    let together =
        wanted.iter().any(|(_, files)| !files.is_empty()).then(|| state.render(resolver, &wanted).ok()).flatten();
    for (position, reader) in readers.iter().enumerate() {
        let Reader { spec, place, .. } = reader;
        let context = spec["kubeContext"].as_str().filter(|context| !context.is_empty());
        let cluster = &context.map_or(cluster.to_owned(), |context| format!("{cluster} ({context})"));
        let own = Owner::new(cluster, format!("release {}/{}", reader.namespace(), place.name));
        let owners = [helmfile.clone(), own];
        if spec["installed"] == false {
            inventory.add_owners(&owners);
            continue;
        }
        let rendered = match &together {
            _ if wanted[position].1.is_empty() => Ok(Vec::new()),
            Some(all) => Ok(all[position].clone()),
            None => state.render(resolver, &wanted[position..=position]).map(|all| all.concat()),
        };
        let release = rendered.and_then(|rendered| reader.read(&wanted[position].1.iter().zip(rendered).collect_vec()));
        inventory.add_release(release, (cluster, &owners), place.clone(), || None);
    }
}

impl Reader<'_> {
    fn namespace(&self) -> &str {
        self.spec["namespace"].as_str().or(self.state.body["namespace"].as_str()).unwrap_or("default")
    }

    /// None if it is outside the repository.
    fn path(&self, named: &str) -> Option<String> {
        let named = format!("{}{named}", self.spec["valuesPathPrefix"].text());
        join(parent(&self.state.file), &named).filter(|_| !named.starts_with('/') && !named.contains("://"))
    }

    /// The files that helmfile renders before it reads them.
    fn templates(&self) -> Vec<String> {
        let named = DOCUMENT_LISTS.iter().flat_map(|field| self.spec[field].items()).filter_map(Value::as_str);
        let files = named.filter(|file| file.ends_with(".gotmpl")).filter_map(|file| self.path(file));
        files.filter(|file| self.spec["installed"] != false && self.resolver.tree.is_file(file)).collect()
    }

    /// The entries of a list, each with its file if it has one.
    fn documents(&self, field: &str, rendered: &[(&String, Value)]) -> Result<Vec<(Value, Option<String>)>> {
        let handler = self.spec["missingFileHandler"].as_str().or(self.state.body["missingFileHandler"].as_str());
        let mut documents = Vec::new();
        for entry in self.spec[field].items() {
            let Some(named) = entry.as_str() else {
                documents.push((entry.clone(), None));
                continue;
            };
            let file = self.path(named).ok_or_else(|| Error::new(format!("{named} is outside the repository")))?;
            if let Some((_, value)) = rendered.iter().find(|(template, _)| **template == file) {
                documents.push((value.clone(), Some(file)));
            } else if self.resolver.tree.is_file(&file) || handler.is_none_or(|handler| handler == "Error") {
                let all = self.resolver.tree.documents(&file)?.into_iter();
                documents.extend(all.map(|document| (document, Some(file.clone()))));
            }
        }
        Ok(documents)
    }

    fn read(&self, rendered: &[(&String, Value)]) -> Result<Release> {
        let Self { spec, place, resolver, .. } = self;
        let defaults = &self.state.body["helmDefaults"];
        let setting = |field: &str| spec.get(field).unwrap_or(&defaults[field]);
        if spec["dependencies"].is_truthy() {
            return Err(Error::new("chartgate does not add a release's `dependencies` to its chart"));
        }
        let (chart, login) = self.chart()?;
        let mut release =
            Release { login, ..Release::new(Tool::Helmfile, &place.name, self.namespace(), chart, place.clone()) };
        for (values, file) in self.documents("values", rendered)? {
            release.add_values(&values, file.map_or(place.clone(), |file| Place::file(&file)))?;
        }
        for named in spec["secrets"].items() {
            match self.path(named.text()).filter(|file| resolver.tree.is_file(file)) {
                Some(file) => {
                    let before = release.values.len();
                    release.add_values_file(&resolver.tree, &file)?;
                    release.values[before..].iter_mut().for_each(|layer| layer.is_secret = true);
                }
                None => {
                    release.unknown.insert(format!("the secrets in {}", named.text()));
                    release.encrypted.push(named.to_string());
                }
            }
        }
        for (field, kind) in
            [("set", ValuesSource::Set as fn(String) -> ValuesSource), ("setString", ValuesSource::SetString)]
        {
            for entry in spec[field].items() {
                let text = |value: &Value| escaped_for_flag(&unknown::without_references(&scalar_text(value)));
                let (kind, value) = match entry["file"].as_str() {
                    Some(file) => {
                        let content = resolver.tree.text(&self.path(file).unwrap_or_default())?;
                        (ValuesSource::SetString as fn(String) -> ValuesSource, escaped_for_flag(&content))
                    }
                    None if entry["values"].is_truthy() => {
                        (kind, format!("{{{}}}", entry["values"].items().iter().map(text).join(",")))
                    }
                    None => (kind, text(&entry["value"])),
                };
                release.add_flag(kind(format!("{}={value}", entry["name"].text())), place.clone())?;
            }
        }
        release.patches =
            match (self.patches(rendered)?, self.post_renderer(setting("postRenderer"), setting("postRendererArgs"))) {
                (Some(_), Some(_)) => {
                    return Err(Error::new("chartgate does not run both patches and a `postRenderer`"));
                }
                (patches, program) => patches.or(program),
            };
        let of_state = |field: &str| spec.get(field).unwrap_or(&self.state.body[field]);
        release.behaviour.kube_version =
            Some(scalar_text(of_state("kubeVersion"))).filter(|version| !version.is_empty());
        release.behaviour.api_versions = of_state("apiVersions").items().iter().map(scalar_text).collect();
        Ok(release)
    }

    fn chart(&self) -> Result<(ChartSource, Option<Login>)> {
        let (chart, version) = (self.spec["chart"].text(), &self.spec["version"]);
        let (prefix, name) = chart.split_once('/').unwrap_or((chart, ""));
        let folder = join(parent(&self.state.file), chart).filter(|folder| self.resolver.tree.is_folder(folder));
        let repository = self.state.body["repositories"].items().iter().find(|repository| repository["name"] == prefix);
        let remote = match (folder, repository) {
            (Some(folder), _) => return Ok((ChartSource::local(&self.resolver.tree, &folder)?, None)),
            (None, Some(repository)) => {
                let url = repository["url"].text();
                let scheme = if repository["oci"] == true && !url.starts_with("oci://") { "oci://" } else { "" };
                let [user, password] = ["username", "password"].map(|field| scalar_text(&repository[field]));
                let login = (!user.is_empty() && !password.starts_with("ref+")).then_some(Login { user, password });
                return Ok((ChartSource::in_repository(&format!("{scheme}{url}"), name, version), login));
            }
            _ if prefix == "oci:" => Remote::Registry { url: chart.to_owned(), version: scalar_text(version) },
            _ if prefix.starts_with("git::") => {
                let (address, query) = chart["git::".len()..].split_once('?').unwrap_or((&chart["git::".len()..], ""));
                let revision = query.split('&').find_map(|pair| pair.strip_prefix("ref=")).unwrap_or("HEAD").to_owned();
                let (url, path) =
                    address.rsplit_once('@').filter(|(url, _)| url.matches('/').count() > 2).unwrap_or((address, ""));
                Remote::Git { url: url.to_owned(), revision, path: path.to_owned() }
            }
            _ if prefix.starts_with('.') || name.is_empty() => {
                return Err(Error::new(format!("its chart {chart} does not exist")));
            }
            // The address of an archive, or a repository from `helm repo add`.
            _ => Remote::Named { name: chart.to_owned(), version: scalar_text(version) },
        };
        Ok((ChartSource::Remote(remote), None))
    }

    fn post_renderer(&self, program: &Value, arguments: &Value) -> Option<Patches> {
        let (named, tree) = (program.as_str().filter(|name| !name.is_empty())?, &self.resolver.tree);
        let own = join(parent(&self.state.file), named).filter(|file| named.contains('/') && tree.is_file(file));
        let path =
            own.as_ref().and_then(|file| tree.real_path(file).ok()).map(|path| path.to_string_lossy().into_owned());
        let command = [path.unwrap_or(named.to_owned())].into_iter().chain(arguments.items().iter().map(scalar_text));
        let PostRender { rewrite, takes_crds, takes_hooks } =
            post_render_program(command.collect(), &self.resolver.programs.helm)?;
        let digest = format!("{program} {arguments} {}", tree.digest(own.as_deref()));
        Some(Patches { digest, apply: rewrite, takes_crds, takes_hooks })
    }

    fn patches(&self, rendered: &[(&String, Value)]) -> Result<Option<Patches>> {
        let [merges, operations, transformers] =
            ["strategicMergePatches", "jsonPatches", "transformers"].map(|field| self.documents(field, rendered));
        let merges = merges?.into_iter().map(|(patch, _)| json!({"patch": patch.to_string()}));
        let operations =
            operations?.into_iter().map(|(it, _)| json!({"target": it["target"], "patch": it["patch"].to_string()}));
        let step = json!({
            "patches": merges.chain(operations).collect_vec(),
            "transformers": transformers?.iter().map(|(transformer, _)| format!("{transformer}\n")).collect_vec(),
        });
        let steps = Vec::from_iter(step.entries().any(|(_, list)| list.is_truthy()).then(|| step.clone()));
        Ok(kustomize::patches(self.resolver, steps).map(|patches| Patches { takes_crds: true, ..patches }))
    }
}

//! A kustomization as we give it to kustomize: a copy with the controller's additions and the files that it names.
//!
//! The user's files stay as they are, and a build can read nothing outside the repository. A copy is named by a digest
//! of all that it holds, so a kustomization that two clusters or two revisions share is built once.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::fields::{self, Role};
use super::{file_in, scan};
use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Value, ValueExt, digest};
use crate::base::{paths, yaml};
use crate::gitops::Resolver;
use crate::gitops::tree::{join, shown};

/// The copy's folder for the repository's files, each under its own path.
pub const FILES: &str = "files/";
const MAX_DEPTH: usize = 64;

pub struct Copy {
    pub digest: String,
    pub folder: String,
    /// The kustomization's file, or the folder if it has none.
    pub file: String,
    /// As the user wrote it.
    pub original: Value,
    /// Stands for what it does to the objects of its resources.
    pub transforms: String,
    pub children: Vec<Arc<Copy>>,
    /// Those that were left out.
    pub remote_bases: Vec<String>,
    /// The patches and other files that it names besides its resources.
    pub settings: Vec<String>,
    kustomization: Value,
    files: BTreeMap<String, Vec<u8>>,
}

/// Makes the copies for one build.
pub struct Copier<'a> {
    pub resolver: &'a Resolver,
    /// The one entry of `helmCharts` to keep, by its folder and position.
    pub chart: Option<(&'a str, usize)>,
    /// Let a patch match nothing, since its object may be in a chart or a remote base that is left out.
    pub is_lenient: bool,
    pub copied: BTreeMap<String, Arc<Copy>>,
}

fn is_remote(path: &str) -> bool {
    let host = path.split('/').next().unwrap_or("");
    path.contains("://") || host.starts_with("git@") || host.starts_with("git::") || host == "github.com"
}

impl Copier<'_> {
    /// The lists in `additions` are added to the kustomization's, and its other fields replace those.
    pub fn copy(&mut self, folder: &str, additions: &Value, depth: usize) -> Result<Arc<Copy>> {
        let tree = &self.resolver.tree;
        // Behind a symlink, `..` starts at its target.
        let real = paths::slashed(tree.real_path(folder)?.strip_prefix(&tree.root).unwrap_or(Path::new("")));
        let folder = &join("", &real).unwrap_or_default();
        if let Some(known) = self.copied.get(folder).filter(|_| depth > 0) {
            return Ok(known.clone());
        }
        let (file, original) = match file_in(tree, folder) {
            Some(file) => (file.clone(), tree.document(&file)?),
            None if depth > 0 => return Err(Error::in_file(shown(folder), "has no kustomization.yaml")),
            None => {
                let relative = |path: String| path[folder.len()..].trim_start_matches('/').to_owned();
                (
                    shown(folder).to_owned(),
                    json!({"resources": scan(tree, folder).into_iter().map(relative).collect_vec()}),
                )
            }
        };
        if !original.is_object() && !original.is_null() {
            return Err(Error::in_file(file, "the top level has to be a map"));
        }
        if depth > MAX_DEPTH {
            return Err(Error::in_file(file, "the kustomizations include one another in a loop"));
        }
        let mut kustomization = with_additions(&original, additions);
        if self.is_lenient {
            self.let_patches_miss(folder, &mut kustomization)?;
        }
        let mut copy = Copy {
            digest: String::new(),
            folder: folder.clone(),
            file,
            original,
            transforms: String::new(),
            children: Vec::new(),
            remote_bases: Vec::new(),
            settings: Vec::new(),
            kustomization: Value::Null,
            files: BTreeMap::new(),
        };
        fields::for_each_path(&mut kustomization, &mut |role, path| self.take(&mut copy, role, path, depth))?;
        self.keep_chart(&mut copy, &mut kustomization);
        let contents = |files: &mut dyn Iterator<Item = &Vec<u8>>| {
            digest(files.map(|content| content.iter().copied().filter(|byte| *byte != b'\r').collect_vec()))
        };
        let transforms = kustomization.entries().filter(|(key, _)| !["resources", "bases"].contains(&key.as_str()));
        let settings = contents(&mut copy.settings.iter().filter_map(|file| copy.files.get(&format!("{FILES}{file}"))));
        copy.transforms = digest([format!("{:?}", transforms.collect_vec()), settings]);
        let whole = [&copy.file, &kustomization.to_string(), &contents(&mut copy.files.values())].map(String::clone);
        (copy.digest, copy.kustomization) = (digest(whole)[..24].to_owned(), kustomization);
        let copy = Arc::new(copy);
        self.copied.insert(folder.clone(), copy.clone());
        Ok(copy)
    }

    /// Takes what the kustomization names into the copy, and gives its path there.
    fn take(&mut self, copy: &mut Copy, role: Role, named: &str, depth: usize) -> Result<Option<String>> {
        let tree = &self.resolver.tree;
        if is_remote(named) {
            let is_allowed = self.resolver.options.remote_bases.contains(named);
            copy.remote_bases.extend((!is_allowed).then(|| named.to_owned()));
            return Ok(is_allowed.then(|| named.to_owned()));
        }
        let failed = |cause: &str| Error::in_file(&copy.file, format!("{named} {cause}"));
        let path = join(&copy.folder, named).filter(|_| !named.starts_with('/'));
        let path = path.ok_or_else(|| failed("is outside the repository"))?;
        if !tree.has(&path) {
            return Err(failed("does not exist"));
        }
        if !tree.is_file(&path) {
            let child = self.copy(&path, &Value::Null, depth + 1)?;
            copy.children.push(child.clone());
            return Ok(Some(format!("../{}", child.digest)));
        }
        let mut content = tree.text(&path).map(String::into_bytes);
        if role == Role::Data {
            content = tree.read(&path);
        } else if role == Role::Plugin {
            let mut plugins = tree.documents(&path)?;
            // A generator such as KSOPS is a program that decrypts, so the build goes without its Secrets.
            plugins.retain(|plugin| plugin["kind"] != "ksops");
            for plugin in &mut plugins {
                fields::for_each_path_of_plugin(plugin, &mut |role, path| self.take(copy, role, path, depth))?;
            }
            content = Ok(plugins.iter().map(|plugin| format!("---\n{plugin}\n")).join("").into_bytes());
        }
        copy.files.insert(format!("{FILES}{path}"), content?);
        copy.settings.extend((role != Role::Resource).then(|| path.clone()));
        Ok(Some(format!("{FILES}{path}")))
    }

    /// Chartgate renders the chart itself, so kustomize needs only a folder with a values file.
    fn keep_chart(&self, copy: &mut Copy, kustomization: &mut Value) {
        let Some(fields) = kustomization.as_object_mut() else { return };
        fields.remove("helmGlobals");
        let charts = fields.remove("helmCharts").unwrap_or_default();
        if let Some((_, position)) = self.chart.filter(|(folder, _)| *folder == copy.folder) {
            let chart = json!({"name": "chart", "releaseName": "release", "namespace": charts[position]["namespace"]});
            fields.insert("helmCharts".to_owned(), json!([chart]));
            copy.files.insert("charts/chart/values.yaml".to_owned(), b"{}\n".to_vec());
        }
        // kustomize refuses a kustomization that is empty.
        fields.insert("buildMetadata".to_owned(), json!(["originAnnotations"]));
    }

    /// A patch with a target may match nothing, so each gets the target that it implies.
    fn let_patches_miss(&self, folder: &str, kustomization: &mut Value) -> Result<()> {
        let Some(fields) = kustomization.as_object_mut() else { return Ok(()) };
        fields.retain(|key, _| key != "replacements" && key != "vars");
        let old_style = fields.remove("patchesStrategicMerge").unwrap_or_default();
        let old_style =
            old_style.items().iter().map(|it| json!({if it.text().contains('\n') { "patch" } else { "path" }: it}));
        let mut patches = Vec::new();
        for patch in old_style.chain(fields.get("patches").unwrap_or(&Value::Null).items().iter().cloned()) {
            let documents = match patch["path"].as_str() {
                _ if !patch["target"].is_null() => {
                    patches.push(patch);
                    continue;
                }
                Some(path) => self.resolver.tree.documents(&join(folder, path).unwrap_or_default())?,
                None => {
                    let documents = yaml::parse_all(patch["patch"].text()).in_file(shown(folder))?;
                    documents.into_iter().map(|document| document.value).filter(Value::is_object).collect()
                }
            };
            for document in documents {
                let target =
                    json!({"kind": document["kind"], "name": regex::escape(document["metadata"]["name"].text())});
                patches.push(json!({"patch": document.to_string(), "target": target}));
            }
        }
        fields.insert("patches".to_owned(), patches.into());
        Ok(())
    }
}

fn with_additions(original: &Value, additions: &Value) -> Value {
    let mut fields = original.as_object().cloned().unwrap_or_default();
    for (key, value) in additions.entries().filter(|(_, value)| value.is_truthy()) {
        match fields.get_mut(key) {
            Some(Value::Array(items)) => items.extend_from_slice(value.items()),
            _ => drop(fields.insert(key.clone(), value.clone())),
        }
    }
    fields.into()
}

impl Copy {
    /// This copy and all that it includes, innermost first.
    pub fn all(&self) -> Vec<&Copy> {
        fn collect<'a>(copy: &'a Copy, all: &mut Vec<&'a Copy>) {
            if !all.iter().any(|known| known.digest == copy.digest) {
                copy.children.iter().for_each(|child| collect(child, all));
                all.push(copy);
            }
        }
        let mut all = Vec::new();
        collect(self, &mut all);
        all
    }

    /// Writes it into a folder of `workspace`, unless it is there. It needs those that it includes beside it.
    pub fn write(&self, workspace: &Path) -> Result<()> {
        if workspace.join(&self.digest).exists() {
            return Ok(());
        }
        let folder = tempfile::tempdir_in(workspace).in_file(workspace)?;
        let kustomization = ("kustomization.yaml".to_owned(), self.kustomization.to_string().into_bytes());
        for (name, content) in self.files.iter().chain([(&kustomization.0, &kustomization.1)]) {
            let file = folder.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap_or(folder.path())).in_file(name)?;
            std::fs::write(&file, content).in_file(name)?;
        }
        // This fails if another thread has written the same copy since.
        std::fs::rename(folder.path(), workspace.join(&self.digest)).ok();
        Ok(())
    }
}

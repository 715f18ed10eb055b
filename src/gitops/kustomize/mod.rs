//! Builds folders with the real kustomize.

mod charts;
mod copy;
pub mod fields;
mod patches;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ignore::gitignore::GitignoreBuilder;
use itertools::Itertools;
use tempfile::TempDir;

use super::programs::Program;
use super::tree::{file_name, is_below, is_yaml, join, parent, shown};
use super::{Inventory, Object, Owner, Resolver, Tree, Unresolved};
use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Value, ValueExt};
use crate::base::{process, yaml};
use crate::kube::manifest::split_documents;
pub use charts::{releases_of, standalone_releases};
use copy::{Copier, Copy, FILES};
pub use patches::patches;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const ORIGIN: &str = "config.kubernetes.io/origin";

/// The builds of a run, by the digest of their inputs.
pub struct Kustomize {
    workspace: TempDir,
    builds: Mutex<HashMap<String, Arc<OnceLock<Result<Printed>>>>>,
}

/// Each object, with its text as kustomize printed it.
type Printed = Arc<[(Object, String)]>;

/// What a folder builds, without its `helmCharts` and without the remote bases that may not be downloaded.
#[derive(Clone)]
pub struct Build {
    pub printed: Printed,
    pub folder: String,
    additions: Value,
    /// None for plain files, which need no kustomize.
    copy: Option<Arc<Copy>>,
}

impl Kustomize {
    pub fn new() -> Result<Self> {
        Ok(Self { workspace: process::temp_dir()?, builds: Mutex::default() })
    }
}

pub fn file_in(tree: &Tree, folder: &str) -> Option<String> {
    FILE_NAMES.iter().filter_map(|name| join(folder, name)).find(|file| tree.is_file(file))
}

/// What Flux puts in the kustomization of a folder that has none: YAML files, and folders that have one.
pub fn scan(tree: &Tree, folder: &str) -> Vec<String> {
    let mut ignored = GitignoreBuilder::new("");
    ignored.add_line(None, ".*").ok();
    for file in tree.files_below("").filter(|file| file_name(file) == ".sourceignore") {
        for line in
            tree.text(file).unwrap_or_default().lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            let (not, pattern) = line.strip_prefix('!').map_or(("", line), |pattern| ("!", pattern));
            let anywhere = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let from_root = format!("/{}/{anywhere}{pattern}", parent(file)).replace("//", "/").replace("//", "/");
            ignored.add_line(None, &format!("{not}{from_root}")).ok();
        }
    }
    let ignored = ignored.build().unwrap_or_else(|_| ignore::gitignore::Gitignore::empty());
    let files = tree.files_below(folder).filter(|file| !ignored.matched_path_or_any_parents(file, false).is_ignore());
    let (kustomizations, files): (Vec<&str>, Vec<&str>) = files.partition(|file| FILE_NAMES.contains(&file_name(file)));
    let folders = kustomizations.into_iter().map(parent).filter(|inner| *inner != folder).collect_vec();
    let is_outermost = |path: &&str| !folders.iter().any(|folder| path != folder && is_below(path, folder));
    let paths = files.into_iter().filter(|file| is_yaml(file)).chain(folders.iter().copied());
    paths.filter(is_outermost).sorted().dedup().map(str::to_owned).collect()
}

impl Resolver {
    /// `additions` are fields of a kustomization, which the controller adds to the folder's own.
    pub(super) fn build(&self, folder: &str, additions: Value) -> Result<Build> {
        if !self.tree.is_folder(folder) {
            return Err(Error::new(format!("the folder {} does not exist", shown(folder))));
        }
        if file_in(&self.tree, folder).is_none() && !additions.entries().any(|(_, value)| value.is_truthy()) {
            let paths = scan(&self.tree, folder);
            if paths.iter().all(|path| self.tree.is_file(path)) {
                return self.plain_files(folder, &paths);
            }
        }
        let copy = self.copy(folder, &additions, None, false)?;
        let mut printed = self.build_once(&copy);
        if printed.is_err() && copy.all().iter().any(|it| !it.remote_bases.is_empty() || charts::count(it) > 0) {
            printed = self.copy(folder, &additions, None, true).and_then(|lenient| self.build_once(&lenient));
        }
        Ok(Build { printed: printed?, folder: folder.to_owned(), additions, copy: Some(copy) })
    }

    pub(super) fn plain_files(&self, folder: &str, files: &[String]) -> Result<Build> {
        let objects: Vec<Object> =
            files.iter().map(|file| Object::all_in(&self.tree, file)).flatten_ok().try_collect()?;
        let printed = objects.into_iter().map(|object| (object, String::new())).collect();
        Ok(Build { printed, folder: folder.to_owned(), additions: Value::Null, copy: None })
    }

    fn copy(
        &self,
        folder: &str,
        additions: &Value,
        chart: Option<(&str, usize)>,
        is_lenient: bool,
    ) -> Result<Arc<Copy>> {
        Copier { resolver: self, chart, is_lenient, copied: BTreeMap::new() }.copy(folder, additions, 0)
    }

    fn build_once(&self, copy: &Copy) -> Result<Printed> {
        let mut builds = self.kustomize.builds.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = builds.entry(copy.digest.clone()).or_default().clone();
        drop(builds);
        let build = || {
            let all = copy.all();
            let overlays: Arc<[String]> =
                all.iter().flat_map(|it| it.settings.iter().chain([&it.file])).cloned().collect();
            let object = |text: &str| {
                let (body, origin) = without_origin(text)?;
                Ok((
                    Object { body: body.into(), file: file_of(&origin, copy, &all), overlays: overlays.clone() },
                    text.to_owned(),
                ))
            };
            split_documents(&self.run_kustomize(copy, &[], |command| command)?).map(object).collect()
        };
        slot.get_or_init(build).clone()
    }

    fn run_kustomize(
        &self,
        copy: &Copy,
        flags: &[&std::ffi::OsStr],
        prepare: impl FnOnce(duct::Expression) -> duct::Expression,
    ) -> Result<String> {
        let (workspace, all) = (self.kustomize.workspace.path(), copy.all());
        all.iter().try_for_each(|copy| copy.write(workspace))?;
        let folder = workspace.join(&copy.digest);
        let arguments = [&["build".as_ref(), folder.as_os_str()], flags].concat();
        self.programs
            .run(Program::Kustomize, &arguments, prepare)
            .map_err(|error| in_users_terms(&error, workspace, &all))
    }
}

/// The object, and what kustomize says about where it came from.
pub fn without_origin(text: &str) -> Result<(Value, Value)> {
    let mut body = yaml::parse_first(text).in_file("the output of kustomize")?.value;
    let annotations = body.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut);
    let origin = annotations.and_then(|annotations| annotations.remove(ORIGIN)).unwrap_or_default();
    if let Some(metadata) = body.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, value| key != "annotations" || value.is_truthy());
    }
    Ok((body, yaml::parse_first(origin.text()).unwrap_or_default().value))
}

fn file_of(origin: &Value, top: &Copy, all: &[&Copy]) -> String {
    if let Some((_, file)) = origin["path"].text().split_once(FILES).filter(|_| origin["repo"].is_null()) {
        return file.to_owned();
    }
    all.iter().find(|copy| origin["configuredIn"].text().contains(&copy.digest)).unwrap_or(&top).file.clone()
}

/// Names the user's folders in place of our copies. Of a chain of nested folders, the last cause is enough.
fn in_users_terms(error: &Error, workspace: &Path, all: &[&Copy]) -> Error {
    let real = dunce::canonicalize(workspace).unwrap_or_else(|_| workspace.to_owned());
    let mut text = error.to_string().replace(&format!("{}/", real.display()), "../");
    for copy in all {
        text = text.replace(&format!("../{}/{FILES}", copy.digest), "");
        text = text.replace(&format!("../{}", copy.digest), shown(&copy.folder));
    }
    let innermost =
        text.rsplit_once("recursed accumulation of path ").map(|(_, cause)| format!("kustomize: in {cause}"));
    Error::new(innermost.unwrap_or(text).replace(&format!("'{FILES}"), "'"))
}

impl Build {
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.printed.iter().map(|(object, _)| object)
    }

    /// Notes what the build used, and the remote bases that it went without. `owner` asked for it.
    pub fn record(&self, owner: &Owner, inventory: &mut Inventory) {
        inventory.claimed.insert(self.folder.clone());
        inventory.claimed.extend(self.objects().map(|object| object.file.clone()));
        let Some(top) = &self.copy else { return };
        for copy in top.all() {
            inventory.claimed.extend(copy.settings.iter().chain([&copy.folder]).cloned());
            if let Some(first) = copy.remote_bases.first() {
                let more = copy.remote_bases.len() - 1;
                let more = if more > 0 { format!(" and {more} more") } else { String::new() };
                let cause = format!("not downloaded, and may hold releases: the remote base {first}{more}");
                let unresolved = Unresolved::new(owner, super::Place::file(&copy.file), cause);
                let transforms = charts::transforms_around(top, &copy.folder);
                inventory.unresolved.push(Unresolved {
                    id: format!("{}: {}", owner.id, copy.file),
                    ..unresolved.made_from(crate::base::value::digest(copy.remote_bases.iter().chain([&transforms])))
                });
            }
        }
    }
}

//! One Helm release, as the repository declares it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Owner, Place, Tree, join, unknown};
use crate::base::error::{Error, Result};
use crate::base::secrets::Redactor;
use crate::base::value::{Value, digest, scalar_text};
use crate::base::yaml;
use crate::chart::Dependency;
use crate::chart::source::remote::{Login, Remote};
use crate::render::{Rewrite, ValuesSource};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Flux,
    ArgoCd,
    Helmfile,
    Kustomize,
    Wrapper,
}

#[derive(Clone)]
pub struct Release {
    pub tool: Tool,
    /// Releases and objects with the same text here see one another.
    pub cluster: String,
    pub name: String,
    pub namespace: String,
    pub chart: ChartSource,
    /// Later ones win.
    pub values: Vec<Layer>,
    pub patches: Option<Patches>,
    pub behaviour: Behaviour,
    /// What applies it, outermost first. The last is the declaration itself.
    pub owners: Vec<Owner>,
    pub declared_at: Place,
    pub version_at: Place,
    /// What only the cluster knows, such as `the Secret db-values`.
    pub unknown: BTreeSet<String>,
    /// Digests of the encrypted values, so that a change to one counts as a change.
    pub encrypted: Vec<String>,
    /// For the chart's repository.
    pub login: Option<Login>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ChartSource {
    Remote(Remote),
    Local { folder: String, metadata: Value, digest: String },
}

#[derive(Debug, Clone)]
pub struct Layer {
    pub content: Content,
    pub place: Place,
    /// It comes from a Secret, so no report may show any of it.
    pub is_secret: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Given(ValuesSource),
    /// A file that comes with a remote chart.
    InChart {
        path: String,
        is_optional: bool,
    },
    /// A file of another git repository, or of a pinned revision of this one.
    InGit {
        url: String,
        revision: String,
        path: String,
        is_optional: bool,
    },
}

/// What is done to helm's output before it is applied.
#[derive(Clone)]
pub struct Patches {
    pub digest: String,
    pub apply: Rewrite,
    /// Otherwise the files of `crds/` pass by.
    pub takes_crds: bool,
    pub takes_hooks: bool,
}

/// The controller's settings that decide what a change does.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Behaviour {
    /// The output of `helm template` is applied, and Helm keeps no release.
    pub applies_manifests: bool,
    pub crds: Crds,
    pub skips_hooks: bool,
    /// An object that the chart no longer renders stays in the cluster.
    pub keeps_removed_objects: bool,
    pub is_suspended: bool,
    /// Another chart name uninstalls the release and installs it anew.
    pub reinstalls_other_chart: bool,
    /// So does another namespace for Helm's own records.
    pub storage_namespace: String,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
}

/// What an upgrade does with the files of `crds/`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Crds {
    #[default]
    Skip,
    Create,
    CreateReplace,
}

impl Release {
    pub(super) fn new(tool: Tool, name: &str, namespace: &str, chart: ChartSource, declared_at: Place) -> Self {
        Self {
            tool,
            cluster: String::new(),
            name: name.to_owned(),
            namespace: if namespace.is_empty() { "default" } else { namespace }.to_owned(),
            chart,
            values: Vec::new(),
            patches: None,
            behaviour: Behaviour::default(),
            owners: Vec::new(),
            version_at: declared_at.clone(),
            declared_at,
            unknown: BTreeSet::new(),
            encrypted: Vec::new(),
            login: None,
        }
    }

    /// Two releases with the same digest put the same objects in the cluster.
    pub fn digest(&self) -> String {
        let values: Vec<_> = self.values.iter().map(|layer| &layer.content).collect();
        let patches = self.patches.as_ref().map(|patches| &patches.digest);
        let Behaviour { storage_namespace, kube_version, api_versions, .. } = &self.behaviour;
        let settings = (storage_namespace, kube_version, api_versions);
        digest([format!("{:?}", (&self.chart, values, patches, settings, &self.encrypted))])
    }

    /// The values that the repository itself gives, merged.
    pub fn given_values(&self) -> Value {
        let given = self.values.iter().filter_map(|layer| match &layer.content {
            Content::Given(source) => Some(source),
            _ => None,
        });
        crate::render::merged(given)
    }

    pub(super) fn add(&mut self, content: Content, place: Place) {
        self.values.push(Layer { content, place, is_secret: false });
    }

    pub(super) fn add_values(&mut self, values: &Value, place: Place) -> Result<()> {
        if !values.is_object() && !values.is_null() {
            return Err(Error::in_file(&place.file, "the values have to be a map"));
        }
        let mut masked = values.clone();
        if unknown::mask(&mut masked) {
            self.unknown.insert(format!("the secrets in {}", place.file));
            self.encrypted.push(digest([values.to_string()]));
        }
        if masked.as_object().is_some_and(|map| !map.is_empty()) {
            self.add(Content::Given(ValuesSource::Inline(masked)), place);
        }
        Ok(())
    }

    pub(super) fn add_values_text(&mut self, text: &str, place: Place) -> Result<()> {
        let values = yaml::read_values(text.as_bytes(), true).map_err(|error| match place.path.is_empty() {
            true => error.in_file(&place.file),
            false => Error::in_file(&place.file, format!("the values in it are no YAML: {error}")),
        })?;
        self.add_values(&values, place)
    }

    pub(super) fn add_values_file(&mut self, tree: &Tree, file: &str) -> Result<()> {
        self.add_values_text(&tree.text(file)?, Place::file(file))
    }

    /// `flag` is `--set` or one of its relatives.
    pub(super) fn add_flag(&mut self, flag: ValuesSource, place: Place) -> Result<()> {
        crate::render::check_flag(&flag).map_err(|cause| Error::in_file(&place.file, cause))?;
        self.add(Content::Given(flag), place);
        Ok(())
    }

    /// A placeholder can stand for a value, but not for what says which release this is.
    pub(super) fn check(&self) -> Result<()> {
        let parts = [("name", self.name.clone()), ("namespace", self.namespace.clone()), ("chart", self.chart.shown())];
        match parts.iter().find(|(_, text)| text.is_empty() || unknown::is_in(text)) {
            Some((part, text)) if text.is_empty() => Err(Error::new(format!("it has no {part}"))),
            Some((part, text)) => {
                Err(Error::new(format!("its {part} has a value that only the cluster knows: {text}")))
            }
            None => Ok(()),
        }
    }
}

impl ChartSource {
    pub(super) fn local(tree: &Tree, folder: &str) -> Result<Self> {
        let chart_file = |folder: &str| join(folder, "Chart.yaml").unwrap_or_default();
        let metadata = tree.document(&chart_file(folder))?;
        let mut folders = vec![folder.to_owned()];
        let mut next = 0;
        while let Some(folder) = folders.get(next).cloned() {
            let dependencies = Dependency::list(&tree.document(&chart_file(&folder)).unwrap_or_default());
            for local in dependencies.iter().filter_map(|dependency| join(&folder, dependency.local_path()?)) {
                folders.extend((!folders.contains(&local)).then_some(local));
            }
            next += 1;
        }
        Ok(Self::Local { folder: folder.to_owned(), metadata, digest: tree.digest(folders.iter().map(String::as_str)) })
    }

    /// `repository` is the URL of a chart repository, or of the folder of a registry.
    pub(super) fn in_repository(repository: &str, name: &str, version: &Value) -> Self {
        let (repository, version) = (repository.trim_end_matches('/'), scalar_text(version));
        Self::Remote(match repository.starts_with("oci://") {
            true => Remote::Registry { url: format!("{repository}/{name}"), version },
            false => Remote::Repository { url: repository.to_owned(), name: name.to_owned(), version },
        })
    }

    pub fn name(&self) -> String {
        match self {
            Self::Remote(remote) => remote.name().to_owned(),
            Self::Local { metadata, .. } => scalar_text(&metadata["name"]),
        }
    }

    /// As declared: a version, a range, a digest or a git revision. Empty for the newest.
    pub fn version(&self) -> String {
        match self {
            Self::Remote(remote) => remote.version().to_owned(),
            Self::Local { metadata, .. } => scalar_text(&metadata["version"]),
        }
    }

    /// A URL without its login, or a folder.
    pub fn location(&self) -> String {
        match self {
            Self::Remote(remote) => Redactor::default().redact(&remote.location()),
            Self::Local { folder, .. } => super::tree::shown(folder).to_owned(),
        }
    }

    pub fn shown(&self) -> String {
        match self {
            Self::Remote(remote) if !remote.version().is_empty() => format!("{}@{}", self.location(), remote.version()),
            _ => self.location(),
        }
    }
}

/// Makes text stand for itself in the value of a `--set` flag.
pub(super) fn escaped_for_flag(text: &str) -> String {
    text.chars().flat_map(|c| "\\,{}".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

//! What lies round a chart and has a say in its findings: CRDs of others, and the source of its program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::{ProgramSetting, Settings};
use super::{Context, Target};
use crate::base::error::{Error, InFile, Result};
use crate::base::memo::Memo;
use crate::base::value::{ValueExt, digest};
use crate::base::{paths, yaml};
use crate::kube::manifest::{Manifest, Objects, parse_stream};
use crate::kube::schema::{Definition, DefinitionSource, Definitions};
use crate::program::Listing;

/// Each folder is walked once in a run.
#[derive(Clone, Default)]
pub struct Folders(Arc<Memo<PathBuf, Listing>>);

impl std::fmt::Debug for Folders {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Folders")
    }
}

#[derive(Clone)]
pub struct Surroundings {
    pub repository: Arc<Listing>,
    /// None where the user has turned the comparison off.
    pub source: Option<Arc<Listing>>,
    /// The files below `--crds` and the config's `crds`.
    given: Vec<PathBuf>,
    pub help: Vec<(String, PathBuf)>,
}

impl Surroundings {
    pub fn of(context: &Context, target: &Target, settings: &Settings) -> Result<Self> {
        let Context { config, options, folders, .. } = context;
        let listing = |folder: &Path| folders.0.get(folder.to_owned(), || Listing::of(folder));
        let repository = paths::repository_of(&target.path).map(|root| listing(&root)).unwrap_or_default();
        let source = match (&options.program, &settings.program) {
            (Some(folder), _) => Some(listing(folder)),
            _ if options.no_program => None,
            (_, Some(ProgramSetting::Search(false))) => None,
            (_, Some(ProgramSetting::Folder(name))) => Some(listing(&config.resolve(name)?)),
            _ => Some(repository.clone()),
        };
        if let Some(folder) =
            options.program.as_ref().filter(|_| source.as_ref().is_some_and(|own| own.programs.is_empty()))
        {
            return Err(Error::in_file(
                paths::shown(folder),
                "no program found: expected a Go module, or kubebuilder's config/ folder",
            ));
        }
        let mut given = Vec::new();
        for path in settings.crds.iter().map(|name| config.resolve(name)).chain(options.crds.iter().cloned().map(Ok)) {
            given.extend(schema_files(&path?)?);
        }
        let help = settings.help.iter().map(|(image, file)| Ok((image.clone(), config.resolve(file)?)));
        Ok(Self { repository, source, given, help: help.collect::<Result<_>>()? })
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let of_program = self.source.iter().flat_map(|source| source.files());
        self.repository.chart_crds.iter().chain(of_program).chain(self.named_files())
    }

    fn named_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.given.iter().chain(self.help.iter().map(|(_, file)| file))
    }

    pub fn digest(&self) -> String {
        let listings = self.source.iter().chain([&self.repository]).map(|listing| listing.digest.clone());
        digest(listings.chain(self.named_files().map(|file| digest([std::fs::read(file).unwrap_or_default()]))))
    }

    /// Adds what defines the object's kind. Large files are only parsed if they name it.
    pub fn define(&self, object: &Manifest, definitions: &Definitions) -> Result<()> {
        let given = self.given.iter().map(|file| (file, DefinitionSource::Given));
        let others = self.repository.chart_crds.iter().map(|file| (file, DefinitionSource::Repository));
        for (file, source) in given.chain(others) {
            if is_json_schema_of(file, object) {
                let schema = serde_json::from_slice(&std::fs::read(file).in_file(file)?).in_file(paths::shown(file))?;
                definitions.add(Definition::of_json_schema(object, schema));
                continue;
            }
            match crds_naming(file, &object.kind) {
                Ok(crds) => definitions.add_crds(&crds, source),
                // Another chart's faults are its own.
                Err(error) if source == DefinitionSource::Given => return Err(error),
                Err(_) => {}
            }
        }
        Ok(())
    }
}

fn schema_files(path: &Path) -> Result<Vec<PathBuf>> {
    let is_schema = |file: &PathBuf| {
        file.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "json" || end == "tgz")
    };
    let below = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files: Vec<PathBuf> = below.filter(|file| file.is_file() && (is_schema(file) || file == path)).collect();
    let defines_kinds = |file: &PathBuf| {
        file.extension().is_some_and(|end| end == "json")
            || texts(file).is_ok_and(|all| all.iter().any(|text| text.contains("CustomResourceDefinition")))
    };
    if !files.iter().any(defines_kinds) {
        files.iter().try_for_each(|file| texts(file).map(drop))?;
        return Err(Error::in_file(paths::shown(path), "holds no CustomResourceDefinition and no JSON schema"));
    }
    Ok(files)
}

/// kubeconform's users keep `group/kind_version.json` or `kind-group-version.json`.
fn is_json_schema_of(file: &Path, object: &Manifest) -> bool {
    let Some((group, version)) = object.api_version.split_once('/') else { return false };
    let (name, kind) = (paths::slashed(file).to_lowercase(), object.kind.to_lowercase());
    let first_label = group.split('.').next().unwrap_or(group);
    let folder = file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let is_in_group = folder == group || !folder.contains('.');
    name.ends_with(&format!("/{kind}_{version}.json")) && is_in_group
        || [group, first_label].iter().any(|group| name.ends_with(&format!("/{kind}-{group}-{version}.json")))
}

/// One for a plain file, and one for each file of a packaged chart.
fn texts(file: &Path) -> Result<Vec<String>> {
    let (bytes, shown) = (std::fs::read(file).in_file(paths::shown(file))?, paths::shown(file));
    if file.extension().is_some_and(|end| end == "tgz") {
        let files = crate::chart::unpack(&bytes, &shown)?;
        return Ok(files.values().map(|bytes| String::from_utf8_lossy(bytes).into_owned()).collect());
    }
    Ok(vec![yaml::decode(&bytes).map_err(|error| error.in_file(shown))?.to_string()])
}

fn crds_naming(file: &Path, kind: &str) -> Result<Objects> {
    let mut crds = Vec::new();
    for text in texts(file)?.into_iter().filter(|text| text.contains("CustomResourceDefinition") && text.contains(kind))
    {
        // A chart's CRDs are often templates, whose actions add conditions and labels round a fixed schema.
        let is_template = file.components().any(|part| part.as_os_str() == "templates")
            || file.extension().is_some_and(|end| end == "tgz");
        let plain: Vec<&str> =
            text.lines().map(|line| if is_template && line.contains("{{") { "" } else { line }).collect();
        crds.extend(parse_stream(&plain.join("\n")).map_err(|error| error.in_file(paths::shown(file)))?);
    }
    crds.retain(|crd| crd.body["spec"]["names"]["kind"].text() == kind);
    Ok(crds)
}

//! Builds a chart from its files, and supplies the dependencies that `charts/` lacks.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use super::{Chart, Dependency, Files, MAX_CHART_BYTES, archive, folder, schema, stale};
use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Map, Value, ValueExt, scalar_text};
use crate::base::yaml;

const MAX_NESTING: usize = 16;
const MAX_SUBCHARTS: usize = 2000;

pub struct Loader<'a> {
    /// Symlinks and schema references may not lead out of this folder. None allows everything.
    pub boundary: Option<&'a Path>,
    /// Nor may `file://` dependencies lead out of this one.
    pub repository: Option<&'a Path>,
    /// Helm 4 merges the documents of a values file, where Helm 3 reads the first.
    pub merges_documents: bool,
    /// Gives the archives of remote dependencies.
    pub download: &'a dyn Fn(&[Dependency]) -> Result<Vec<Archive>>,
}

type Archive = Vec<u8>;

/// Chart.yaml of a folder or archive, with the dependencies of requirements.yaml.
pub fn metadata_at(path: &Path, shown: &str) -> Result<Value> {
    if path.is_file() {
        return metadata(&archive::read_file(path, shown, &mut { MAX_CHART_BYTES })?, shown);
    }
    let mut files = Files::new();
    for name in ["Chart.yaml", "requirements.yaml"] {
        if path.join(name).is_file() {
            files.insert(name.to_owned(), folder::read_file(&path.join(name), &format!("{shown}/{name}"))?.into());
        }
    }
    metadata(&files, shown)
}

fn read_map(files: &Files, shown: &str, name: &str, merges_documents: bool) -> Result<Value> {
    let Some(bytes) = files.get(name) else { return Ok(Value::Object(Map::new())) };
    yaml::read_values(bytes, merges_documents).map_err(|error| error.in_file(format!("{shown}/{name}")))
}

fn metadata(files: &Files, shown: &str) -> Result<Value> {
    if !files.contains_key("Chart.yaml") {
        return Err(Error::in_file(shown, "is not a chart: it has no Chart.yaml, or .helmignore hides it"));
    }
    let mut metadata = read_map(files, shown, "Chart.yaml", false)?;
    if let Some(dependencies) = read_map(files, shown, "requirements.yaml", false)?.get("dependencies") {
        metadata["dependencies"] = dependencies.clone();
    }
    match ["name", "version"].into_iter().find(|key| scalar_text(&metadata[key]).is_empty()) {
        Some(key) => Err(Error::in_file(format!("{shown}/Chart.yaml"), format!("`{key}` is missing"))),
        None => Ok(metadata),
    }
}

impl Loader<'_> {
    pub fn load(&self, path: &Path, shown: &str) -> Result<Chart> {
        self.load_path(path, shown, 0, &mut { MAX_CHART_BYTES })
    }

    fn load_path(&self, path: &Path, shown: &str, depth: usize, budget: &mut u64) -> Result<Chart> {
        let is_packed = path.is_file();
        let (files, is_whole) = if is_packed {
            (archive::read_file(path, shown, budget)?, true)
        } else {
            folder::read(path, shown, self.boundary, budget)?
        };
        let mut chart = self.build(files, shown, is_packed, depth, budget)?;
        if !is_packed {
            self.replace_stale_archives(&mut chart, path, depth, budget);
        }
        let is_complete = !self.supply_dependencies(&mut chart, path, depth, budget)?;
        chart.location = (is_whole && is_complete && chart.notes.is_empty()).then(|| path.to_owned());
        chart.settle()?;
        Ok(chart)
    }

    fn build(&self, mut files: Files, shown: &str, is_packed: bool, depth: usize, budget: &mut u64) -> Result<Chart> {
        if depth > MAX_NESTING {
            let cause = format!("dependencies form a loop, or nest deeper than the limit of {MAX_NESTING}");
            return Err(Error::in_file(shown, cause));
        }
        let metadata = metadata(&files, shown)?;
        let mut chart = Chart {
            name: scalar_text(&metadata["name"]),
            version: scalar_text(&metadata["version"]),
            kube_version: metadata["kubeVersion"].text().to_owned(),
            app_version: Some(scalar_text(&metadata["appVersion"])).filter(|version| !version.is_empty()),
            is_library: metadata["type"] == "library",
            shown: shown.to_owned(),
            is_packed,
            values: read_map(&files, shown, "values.yaml", self.merges_documents)?,
            dependencies: Dependency::list(&metadata),
            ..Chart::default()
        };
        let mut below: BTreeMap<String, Files> = BTreeMap::new();
        files.retain(|path, bytes| {
            let Some(inside) = path.strip_prefix("charts/") else { return true };
            let (name, rest) = inside.split_once('/').unwrap_or((inside, ""));
            if !name.starts_with(['_', '.']) && (!rest.is_empty() || name.ends_with(".tgz")) {
                below.entry(name.to_owned()).or_default().insert(rest.to_owned(), bytes.clone());
            }
            false
        });
        for (name, files) in below {
            let shown = chart.shown_file(&format!("charts/{name}"));
            let subchart = match files.get("") {
                Some(bytes) => self.unpack(bytes, &shown, depth, budget)?,
                None => self.build(files, &shown, is_packed, depth + 1, budget)?,
            };
            chart.adopt(subchart);
        }
        chart.files = files;
        self.read_schema(&mut chart)?;
        chart.settle()?;
        Ok(chart)
    }

    fn unpack(&self, bytes: &[u8], shown: &str, depth: usize, budget: &mut u64) -> Result<Chart> {
        self.build(archive::read(bytes, shown, budget)?, shown, true, depth + 1, budget)
    }

    fn read_schema(&self, chart: &mut Chart) -> Result<()> {
        const NAME: &str = "values.schema.json";
        let Some(bytes) = chart.files.get(NAME).filter(|bytes| !bytes.is_empty()) else { return Ok(()) };
        let shown = chart.shown_file(NAME);
        let mut schema: Value = serde_json::from_slice(bytes)
            .map_err(|cause| Error::at_line(&shown, Some(cause.line()), format!("invalid JSON: {cause}")))?;
        if self.boundary.is_some() && schema::remove_outside_references(&mut schema) {
            chart
                .notes
                .push(format!("{shown}: references to other documents were not fetched; --allow-outside fetches them"));
            chart.files.insert(NAME.to_owned(), schema.to_string().into_bytes().into());
        }
        chart.schema = Some(schema);
        Ok(())
    }

    /// The `file://` dependency `name`, which is at `local` from the chart's folder `path`.
    fn load_local(
        &self,
        chart: &Chart,
        path: &Path,
        name: &str,
        local: &str,
        depth: usize,
        budget: &mut u64,
    ) -> Result<Chart> {
        let unusable =
            |cause: &str| Error::in_file(chart.shown_file("Chart.yaml"), format!("the dependency {name} {cause}"));
        let folder = dunce::canonicalize(path.join(local)).map_err(|_| unusable(&format!("is not at {local}")))?;
        if self.repository.is_some_and(|repository| !crate::base::paths::is_inside(&folder, repository)) {
            return Err(unusable("is outside the repository; pass --allow-outside to read it"));
        }
        let boundary = self.boundary.map(|boundary| if folder.starts_with(boundary) { boundary } else { &folder });
        let shown = crate::base::paths::normalise(&format!("{}/{local}", chart.shown));
        metadata_at(&folder, &shown)?;
        Loader { boundary, ..*self }.load_path(&folder, &shown, depth + 1, budget)
    }

    /// An archive of a `file://` dependency gives way to its source, which the next `helm dependency update` packs.
    fn replace_stale_archives(&self, chart: &mut Chart, path: &Path, depth: usize, budget: &mut u64) {
        for dependency in chart.dependencies.clone() {
            let archives =
                || chart.subcharts.iter().positions(|packed| packed.is_packed && packed.name == dependency.name);
            let index =
                archives().find(|index| dependency.accepts(&chart.subcharts[*index])).or_else(|| archives().next());
            let Some((index, local)) = index.zip(dependency.local_path()) else { continue };
            // What the source would have to download is in the archive.
            let offline = Loader { download: &|_| Ok(Vec::new()), ..*self };
            let archive = &chart.subcharts[index];
            let mut source = match offline.load_local(chart, path, &dependency.name, local, depth, budget) {
                Ok(source) if source.name == archive.name => source,
                Err(cause) if path.join(local).exists() => {
                    chart.notes.push(format!("{}: was not compared with its source: {cause}", archive.shown));
                    continue;
                }
                _ => continue,
            };
            stale::borrow_downloads(&mut source, archive);
            let is_needed = |other: &Dependency| other.accepts(archive) && !other.accepts(&source);
            let is_wanted = dependency.version.is_empty() || dependency.accepts(&source);
            if is_wanted && !chart.dependencies.iter().any(is_needed) && stale::differs(archive, &source) {
                let (archive, folder) = (&archive.shown, &source.shown);
                chart.notes.push(format!(
                    "{archive}: is out of date, so {folder} was checked in its place; run `helm dependency update`"
                ));
                chart.notes.append(&mut source.notes);
                chart.subcharts[index] = source;
            }
        }
    }

    /// Says whether any was missing.
    fn supply_dependencies(&self, chart: &mut Chart, path: &Path, depth: usize, budget: &mut u64) -> Result<bool> {
        let manifest = chart.shown_file("Chart.yaml");
        let present = chart.subcharts.len();
        let mut remote: Vec<Dependency> = Vec::new();
        for dependency in chart.dependencies.clone() {
            let mut namesakes =
                chart.subcharts.iter().enumerate().filter(|(_, subchart)| subchart.name == dependency.name);
            if namesakes.any(|(index, subchart)| index < present || dependency.accepts(subchart)) {
                continue;
            }
            let unusable =
                |cause: &str| Error::in_file(&manifest, format!("the dependency {} {cause}", dependency.name));
            let Some(local) = dependency.local_path() else {
                if dependency.repository.is_empty() {
                    return Err(unusable("is not in charts/ and names no repository"));
                }
                remote.push(dependency);
                continue;
            };
            let subchart = self.load_local(chart, path, &dependency.name, local, depth, budget)?;
            if !dependency.version.is_empty() && !dependency.accepts(&subchart) {
                let found = format!("{} {}", subchart.name, subchart.version);
                return Err(unusable(&format!(
                    "asks for version {}, but {} is {found}",
                    dependency.version, subchart.shown
                )));
            }
            chart.adopt(subchart);
        }
        if !remote.is_empty() {
            pin_to_lock(&mut remote, chart)?;
            for bytes in (self.download)(&remote).in_file(&manifest)? {
                let mut subchart = self.unpack(&bytes, &chart.shown_file("charts/dependency.tgz"), depth, budget)?;
                subchart.shown = chart.shown_file(&format!("charts/{}-{}.tgz", subchart.name, subchart.version));
                chart.adopt(subchart);
            }
        }
        Ok(chart.subcharts.len() > present)
    }
}

fn pin_to_lock(dependencies: &mut [Dependency], chart: &Chart) -> Result<()> {
    for name in ["requirements.lock", "Chart.lock"] {
        for locked in read_map(&chart.files, &chart.shown, name, false)?["dependencies"].items() {
            let version = locked["version"].text();
            for dependency in dependencies.iter_mut().filter(|dependency| locked["name"] == dependency.name) {
                if crate::base::version::satisfies(version, &dependency.version) == Some(true) {
                    dependency.version = version.to_owned();
                }
            }
        }
    }
    Ok(())
}

impl Chart {
    /// Aliases of aliases multiply, so they are counted before their values are copied.
    fn settle(&mut self) -> Result<()> {
        if self.subcharts_under_aliases() > MAX_SUBCHARTS {
            let cause = format!("has more subcharts, counting each alias, than the limit of {MAX_SUBCHARTS}");
            return Err(Error::in_file(&self.shown, cause));
        }
        self.defaults = self.merged_defaults();
        Ok(())
    }

    fn subcharts_under_aliases(&self) -> usize {
        self.children().iter().map(|(_, chart, _)| 1 + chart.subcharts_under_aliases()).sum()
    }

    fn adopt(&mut self, mut subchart: Chart) {
        self.notes.append(&mut subchart.notes);
        self.subcharts.push(subchart);
    }
}

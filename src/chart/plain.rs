//! Plain objects from any renderer or cluster, read as a chart that has no templates and no values.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::Chart;
use crate::base::error::{Error, InFile, Result};
use crate::base::process::MAX_OUTPUT_BYTES;
use crate::base::{paths, yaml};
use crate::kube::manifest::{self, Objects};

pub const PLAIN_NAME: &str = "manifests";
/// Keeps a file's own path from reading as a part of a chart.
pub(super) const PLAIN_PREFIX: &str = "plain:";

impl Chart {
    /// Each of `given` is a file, a folder, or `-` for standard input.
    pub fn of_manifests(given: &[PathBuf]) -> Result<Self> {
        let mut chart = Self { name: PLAIN_NAME.to_owned(), shown: ".".to_owned(), ..Self::default() };
        let mut objects = Objects::new();
        for path in given {
            let known = objects.len();
            for file in files_below(path)? {
                let (shown, text) = read(&file)?;
                let name = format!("{PLAIN_PREFIX}{shown}");
                let own = manifest::parse_file(&format!("{PLAIN_NAME}/{name}"), &text)
                    .map_err(|error| error.in_file(&shown))?;
                // A folder may hold values files and kustomizations too.
                let is_object = |object: &manifest::Manifest| {
                    !(object.kind.is_empty() && object.api_version.is_empty())
                        && object.group() != "kustomize.config.k8s.io"
                };
                objects.extend(own.into_iter().filter(|object| is_object(object)));
                chart.files.insert(name, text.into_bytes().into());
            }
            if objects.len() == known {
                return Err(Error::in_file(path, "holds no Kubernetes object, so nothing was checked"));
            }
        }
        chart.shown = given[0].to_string_lossy().into_owned();
        Ok(Self { plain_objects: Some(objects), ..chart })
    }
}

fn files_below(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    if path.join("Chart.yaml").exists() {
        return Err(Error::in_file(path, "is a chart; leave out --manifests"));
    }
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    let files: Vec<PathBuf> =
        entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect::<Result<_, _>>().in_file(path)?;
    let is_manifest = |file: &PathBuf| {
        file.is_file() && file.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|own| end == *own))
    };
    Ok(files.into_iter().filter(is_manifest).collect())
}

fn read(file: &Path) -> Result<(String, String)> {
    let (shown, source): (String, Box<dyn Read>) = match file == Path::new("-") {
        true => ("standard input".to_owned(), Box::new(std::io::stdin())),
        false => (paths::slashed(file), Box::new(std::fs::File::open(file).in_file(file)?)),
    };
    let mut bytes = Vec::new();
    if source.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).in_file(&shown)? as u64 == MAX_OUTPUT_BYTES {
        return Err(Error::in_file(shown, format!("is larger than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20)));
    }
    let text = yaml::decode(&bytes).map_err(|error| error.in_file(&shown))?;
    Ok((shown, text))
}

//! Compares the archive of a dependency with the folder that it was packed from.

use super::Chart;
use crate::base::value::Value;
use crate::base::yaml;

/// Gives the source those of its dependencies that only the archive has.
pub fn borrow_downloads(source: &mut Chart, archive: &Chart) {
    for packed in &archive.subcharts {
        match source.subcharts.iter().position(|own| own.name == packed.name) {
            Some(index) => borrow_downloads(&mut source.subcharts[index], packed),
            None if source.dependencies.iter().any(|dependency| dependency.name == packed.name) => {
                source.subcharts.push(packed.clone());
            }
            None => {}
        }
    }
    source.defaults = source.merged_defaults();
}

pub fn differs(archive: &Chart, source: &Chart) -> bool {
    let has_match = |packed| source.subcharts.iter().any(|own| !differs(packed, own));
    files(archive).ne(files(source))
        || metadata(archive) != metadata(source)
        || (archive.version != source.version || archive.app_version != source.app_version)
        || archive.dependencies != source.dependencies
        || archive.subcharts.len() != source.subcharts.len()
        || !archive.subcharts.iter().all(has_match)
}

/// `helm package` writes the metadata and the lock file anew.
fn files(chart: &Chart) -> impl Iterator<Item = (&String, &[u8])> {
    let files = chart.files.iter().filter(|(path, _)| !matches!(path.as_str(), "Chart.yaml" | "Chart.lock"));
    files.map(|(path, bytes)| (path, &**bytes))
}

/// The further fields that decide a render.
fn metadata(chart: &Chart) -> [Value; 3] {
    let all = chart.files.get("Chart.yaml").and_then(|bytes| yaml::read_values(bytes, false).ok()).unwrap_or_default();
    ["type", "kubeVersion", "annotations"].map(|key| all[key].clone())
}

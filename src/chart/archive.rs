//! Reads a packaged chart into memory. Nothing is unpacked to disk.

use std::io::Read;
use std::path::Path;

use super::{Files, MAX_CHART_BYTES, MAX_CHART_FILES};
use crate::base::error::{Error, InFile, Result};

pub fn read_file(path: &Path, shown: &str, budget: &mut u64) -> Result<Files> {
    read(&super::folder::read_file(path, shown)?, shown, budget)
}

/// An archive by itself, with the whole budget of a chart.
pub fn unpack(bytes: &[u8], shown: &str) -> Result<Files> {
    read(bytes, shown, &mut { MAX_CHART_BYTES })
}

/// `budget` is how many bytes the chart, with all of its archives, may still unpack to.
pub fn read(bytes: &[u8], shown: &str, budget: &mut u64) -> Result<Files> {
    let broken = |cause: std::io::Error| Error::in_file(shown, format!("not a readable chart archive: {cause}"));
    let too_large = || Error::in_file(shown, format!("unpacks past the limit of {} MiB", MAX_CHART_BYTES >> 20));
    let unpacked = flate2::read::MultiGzDecoder::new(bytes).take(MAX_CHART_BYTES + (64 << 20));
    let mut archive = tar::Archive::new(unpacked);
    let mut files = Files::new();
    for entry in archive.entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        *budget = budget.checked_sub(entry.size()).ok_or_else(too_large)?;
        // Helm reads an entry of any other type as a file, so we have to see it too.
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_symlink() || kind.is_hard_link() || kind.is_pax_global_extensions() {
            continue;
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        let parts: Vec<&str> = path.split('/').skip(1).filter(|part| !matches!(*part, "" | ".")).collect();
        if path.starts_with('/') || path.split('/').any(|part| part == ".." || part.ends_with(':')) {
            return Err(Error::in_file(shown, format!("the entry {path:?} points outside the chart")));
        }
        if files.len() >= MAX_CHART_FILES {
            return Err(Error::in_file(shown, format!("has more files than the limit of {MAX_CHART_FILES}")));
        }
        let mut content = Vec::new();
        entry.read_to_end(&mut content).in_file(shown)?;
        if !parts.is_empty() {
            files.insert(parts.join("/"), super::folder::without_bom(&content).into());
        }
    }
    Ok(files)
}

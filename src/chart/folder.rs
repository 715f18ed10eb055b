//! Reads a chart's folder into memory.

use std::path::Path;

use super::ignore::Ignore;
use super::{Files, MAX_CHART_BYTES, MAX_CHART_FILES};
use crate::base::error::{Error, InFile, Result};

/// Helm drops a UTF-8 byte order mark from every file of a chart.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

fn too_large(shown: &str) -> Error {
    Error::in_file(shown, format!("is larger than the limit of {} MiB", MAX_CHART_BYTES >> 20))
}

pub fn read_file(path: &Path, shown: &str) -> Result<Vec<u8>> {
    if path.metadata().in_file(shown)?.len() > MAX_CHART_BYTES {
        return Err(too_large(shown));
    }
    std::fs::read(path).in_file(shown)
}

/// Symlinks are followed as long as they stay inside `boundary`. Also says whether helm would read the same files.
pub fn read(folder: &Path, shown: &str, boundary: Option<&Path>, budget: &mut u64) -> Result<(Files, bool)> {
    let named = |file: &str| format!("{shown}/{file}");
    let stay_inside = |path: &Path, file: &str| {
        let target = dunce::canonicalize(path).in_file(named(file))?;
        if boundary.is_some_and(|boundary| !crate::base::paths::is_inside(&target, boundary)) {
            let cause = "this symlink leads out of the repository; pass --allow-outside to follow it";
            return Err(Error::in_file(named(file), cause));
        }
        Ok(())
    };
    let mut ignore_text = String::new();
    if folder.join(".helmignore").is_file() {
        stay_inside(&folder.join(".helmignore"), ".helmignore")?;
        let bytes = read_file(&folder.join(".helmignore"), &named(".helmignore"))?;
        ignore_text = String::from_utf8_lossy(without_bom(&bytes)).into_owned();
    }
    let ignore = Ignore::parse(&ignore_text, &named(".helmignore"))?;
    let relative = |path: &Path| {
        let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    };
    let mut files = Files::new();
    let mut entries = walkdir::WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let (mut seen, mut is_whole) = (0, true);
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| {
            let cause =
                error.io_error().map_or("a symlink loop".to_owned(), |cause| format!("cannot be read: {cause}"));
            Error::in_file(named(&error.path().map(relative).unwrap_or_default()), cause)
        })?;
        let file = relative(entry.path());
        let is_folder = entry.file_type().is_dir();
        let is_ignored = ignore.hides(&file, is_folder);
        // No template has a use for the repository of a chart that is at its root, and CI keeps its token there.
        if is_ignored || entry.file_name() == ".git" {
            is_whole &= is_ignored;
            if is_folder {
                entries.skip_current_dir();
            }
            continue;
        }
        if entry.path_is_symlink() {
            stay_inside(entry.path(), &file)?;
        }
        seen += 1;
        if seen > MAX_CHART_FILES {
            return Err(Error::in_file(shown, format!("has more files than the limit of {MAX_CHART_FILES}")));
        }
        if is_folder {
            continue;
        }
        if !entry.file_type().is_file() {
            return Err(Error::in_file(named(&file), "is not a regular file, which helm refuses too"));
        }
        *budget = budget.checked_sub(entry.metadata().in_file(named(&file))?.len()).ok_or_else(|| too_large(shown))?;
        let bytes = std::fs::read(entry.path()).in_file(named(&file))?;
        files.insert(file, without_bom(&bytes).into());
    }
    Ok((files, is_whole))
}

//! The files in the snapshots folder.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::read::{Unreadable, header_field, is_snapshot};
use crate::base::error::{Error, InFile, Result};
use crate::base::yaml;

const MAX_BYTES: u64 = 64 << 20;
const DRAFT_PREFIX: &str = ".chartgate-draft-";
/// No running `update` holds a draft this long, so it is that of a killed one.
const DRAFT_LIFETIME: Duration = Duration::from_secs(600);

pub fn file_of(folder: &Path, key: &str) -> PathBuf {
    folder.join(format!("{key}.yaml"))
}

/// None if there is no such file.
pub fn read_bytes(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::symlink_metadata(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::in_file(file, cause)),
        Ok(found) if !found.is_file() => Err(Error::in_file(file, "a snapshot has to be a plain file")),
        Ok(found) if found.len() > MAX_BYTES => {
            Err(Error::in_file(file, format!("larger than the limit of {} MiB for a snapshot", MAX_BYTES >> 20)))
        }
        Ok(_) => fs::read(file).map(Some).in_file(file),
    }
}

impl Unreadable {
    pub fn in_file(self, file: &Path) -> Error {
        match self {
            Self::Foreign => Error::at_line(file, Some(1), "this is not a chartgate snapshot; move it out of the way"),
            Self::NewerFormat(error) | Self::Damaged(error) => error.in_file(file),
        }
    }
}

/// Whatever happens meanwhile, the file is whole: the old one or the new one.
pub fn write(file: &Path, text: &str) -> Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let replace = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut draft = builder.prefix(DRAFT_PREFIX).tempfile_in(folder)?;
        draft.as_file_mut().write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(file).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|cause| Error::in_file(file, format!("cannot write the snapshot, so it is as it was: {cause}")))
}

pub fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::in_file(file, cause)),
        _ => Ok(()),
    }
}

/// A file that says that it is a snapshot.
pub struct Stored {
    pub file: PathBuf,
    pub chart: String,
    pub chart_path: Option<String>,
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.in_file(folder)?,
    };
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>().in_file(folder)?;
    files.sort();
    Ok(files)
}

/// The snapshots in the folder other than `known`. Any other file is someone else's.
pub fn others(folder: &Path, known: &[PathBuf]) -> Result<Vec<Stored>> {
    let stored = |file: PathBuf| {
        let text = yaml::decode(&read_bytes(&file).ok()??).ok().filter(|text| is_snapshot(text))?;
        let field = |key| header_field(&text, key).map(|(_, value)| value.replace("''", "'"));
        Some(Stored { chart: field("chart").unwrap_or_default(), chart_path: field("path"), file })
    };
    let is_other =
        |file: &PathBuf| file.extension().is_some_and(|extension| extension == "yaml") && !known.contains(file);
    Ok(files_in(folder)?.into_iter().filter(is_other).filter_map(stored).collect())
}

pub fn remove_stale_drafts(folder: &Path) -> Result<()> {
    let age = |file: &Path| fs::symlink_metadata(file).ok()?.modified().ok()?.elapsed().ok();
    let is_draft = |file: &Path| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX));
    let is_stale = |file: &&PathBuf| is_draft(file) && age(file).is_some_and(|age| age > DRAFT_LIFETIME);
    files_in(folder)?.iter().filter(is_stale).try_for_each(|file| remove(file))
}

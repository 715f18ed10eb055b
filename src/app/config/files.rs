//! Reads the files that the config and the flags name.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, InFile, Result};
use crate::base::{paths, yaml};
use crate::render::ValuesSource;

const MAX_FILE_BYTES: u64 = 50 << 20;

/// Where the config's paths start.
pub(super) struct Folder<'a> {
    pub root: &'a Path,
    /// What the config names has to be inside this folder. None allows everything.
    pub boundary: Option<&'a Path>,
}

impl Folder<'_> {
    /// A file or folder that the config names. It has to exist.
    pub fn resolve(&self, name: &str) -> Result<PathBuf> {
        let path = dunce::canonicalize(self.root.join(name)).in_file(name)?;
        if self.boundary.is_some_and(|boundary| !paths::is_inside(&path, boundary)) {
            return Err(Error::in_file(name, "is outside the repository; pass --allow-outside to use it"));
        }
        Ok(path)
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let shown = paths::shown(path);
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).in_file(&shown)?)
    };
    if source.take(MAX_FILE_BYTES).read_to_end(&mut bytes).in_file(&shown)? as u64 == MAX_FILE_BYTES {
        return Err(Error::in_file(shown, format!("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    yaml::decode(&read_bytes(path)?).map_err(|error| error.in_file(paths::shown(path)))
}

/// `-` is standard input.
pub fn read_values_file(path: &Path, helm_major: u32) -> Result<ValuesSource> {
    let bytes = read_bytes(path)?;
    let values = yaml::read_values(&bytes, helm_major >= 4).map_err(|error| error.in_file(paths::shown(path)))?;
    if helm_major >= 4 && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err(Error::in_file(paths::shown(path), "Helm 4 does not read UTF-16; save the file as UTF-8"));
    }
    // Helm 4.2 silently loses a last line of exactly 4096 bytes, and a pipe can be read only once.
    let last_line = bytes.rsplit(|byte| *byte == b'\n').next().map_or(0, <[u8]>::len);
    if (last_line > 0 && last_line % 4096 == 0) || !path.is_file() || path.starts_with("/dev") {
        return Ok(ValuesSource::Inline(values));
    }
    Ok(ValuesSource::File { path: dunce::canonicalize(path).in_file(path)?, parsed: Arc::new(values) })
}

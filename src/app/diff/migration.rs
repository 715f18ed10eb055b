//! `--migrate-values`: the user's values file with its dropped keys under their new names.

use std::path::Path;

use crate::base::error::{Error, InFile, Result};
use crate::base::value::{ValueExt, values_path_text};
use crate::base::{paths, yaml};
use crate::render::ValuesSource;
use crate::rules::upgrade::values::Dropped;

/// Gives a note for each key that it moved or left.
pub fn write(values: &[ValuesSource], dropped: &[Dropped], to: &Path) -> Result<Vec<String>> {
    let mut files = values.iter().filter_map(|source| match source {
        ValuesSource::File { path, parsed } => Some((path, parsed)),
        _ => None,
    });
    let (Some((file, parsed)), None) = (files.next(), files.next()) else {
        return Err(Error::new("--migrate-values rewrites one values file; give exactly one with -f"));
    };
    let mut text = yaml::decode(&std::fs::read(file).in_file(file)?).map_err(|error| error.in_file(file))?;
    let mut notes = Vec::new();
    for key in dropped.iter().filter(|key| key.is_own && parsed.at(&key.path).is_some()) {
        let what =
            match key.successor.as_ref().map(|new| (values_path_text(new), yaml::move_entry(&text, &key.path, new))) {
                Some((new, Some(moved))) => {
                    text = moved;
                    format!("moved to {new}")
                }
                Some((new, None)) => format!("has to be moved to {new} by hand"),
                None => "is left as it is, as no new key does the same".to_owned(),
            };
        notes.push(format!("{}: {} {what}", paths::shown(to), values_path_text(&key.path)));
    }
    paths::replace_file(to, &text).in_file(to)?;
    Ok(notes)
}

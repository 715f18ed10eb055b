//! Paths as reports show them: from the working directory, with `/` between folders on every system.

use std::path::{Path, PathBuf};

/// Resolves `.` and `..` by the text alone.
pub fn normalise(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    match (path.starts_with('/'), parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}

pub fn slashed(path: &Path) -> String {
    normalise(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// A path outside the working directory and its repository stays as it is.
pub fn shown(path: &Path) -> String {
    let relative = std::env::current_dir().and_then(dunce::canonicalize).ok().and_then(|here| {
        let is_near = path.starts_with(repository_of(&here).as_ref().unwrap_or(&here));
        pathdiff::diff_paths(path, &here).filter(|_| is_near)
    });
    slashed(relative.as_deref().unwrap_or(path))
}

/// Both are canonical. A `.git` folder counts as outside, since CI keeps its token there.
pub fn is_inside(path: &Path, boundary: &Path) -> bool {
    path.strip_prefix(boundary).is_ok_and(|rest| rest.iter().all(|part| !part.eq_ignore_ascii_case(".git")))
}

/// The root of the git repository that holds an absolute path.
pub fn repository_of(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

/// Whatever happens meanwhile, the file is whole: the old one or the new one. It keeps its permissions.
pub fn replace_file(file: &Path, text: &str) -> std::io::Result<()> {
    let file = &dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&draft, text)?;
    if let Ok(present) = file.metadata() {
        draft.as_file().set_permissions(present.permissions())?;
    }
    draft.persist(file).map(drop).map_err(|failure| failure.error)
}

//! The files of one revision of a repository. Paths start at its root, which is the empty path.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Value, digest};
use crate::base::{paths, process, yaml};
use crate::chart::source::git::{Entry, Repository};

const MAX_FILE_BYTES: u64 = 50 << 20;
/// Keeps the output of one `git cat-file` within the limit for a process.
const FILES_AT_ONCE: usize = 500;

#[derive(Debug)]
pub struct Tree {
    pub root: PathBuf,
    files: BTreeSet<String>,
    /// Holds the copy of a commit.
    _copy: Option<TempDir>,
}

/// None if `relative` leads out of the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let path = paths::normalise(&format!("./{folder}/{relative}"));
    let is_outside = path == ".." || path.starts_with("../");
    (!is_outside).then(|| if path == "." { String::new() } else { path })
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A folder is below itself.
pub fn is_below(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

/// The root has no name of its own.
pub fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

impl Tree {
    /// In a git repository, the files that are committed or could be.
    pub fn on_disk(root: &Path, repository: Option<&Repository>) -> Result<Self> {
        let files = match repository {
            Some(repository) => repository.files()?.into_iter().filter(|file| root.join(file).is_file()).collect(),
            None => {
                let entries = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| entry.path().is_file());
                entries.filter_map(|entry| Some(paths::slashed(entry.path().strip_prefix(root).ok()?))).collect()
            }
        };
        Ok(Self { root: root.to_owned(), files, _copy: None })
    }

    pub fn at_commit(repository: &Repository, commit: &str) -> Result<Self> {
        let copy = process::temp_dir()?;
        let root = dunce::canonicalize(copy.path()).in_file(copy.path())?;
        // The chart's loader follows no path out of a repository, and this makes the folder one.
        std::fs::create_dir(root.join(".git")).in_file(&root)?;
        let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        let mut entries = repository.entries(commit)?;
        entries.retain(|entry| Path::new(&entry.path).components().all(is_plain));
        // With the links last, no file is written through one.
        entries.sort_by_key(|entry| entry.is_symlink);
        for entry in &entries {
            std::fs::create_dir_all(root.join(parent(&entry.path))).in_file(&entry.path)?;
        }
        for some in entries.chunks(FILES_AT_ONCE) {
            for (entry, content) in some.iter().zip(repository.contents(&some.iter().collect::<Vec<_>>())?) {
                write(&root, entry, &content).in_file(&entry.path)?;
            }
        }
        let files = entries.into_iter().map(|entry| entry.path).filter(|file| root.join(file).is_file()).collect();
        Ok(Self { root, files, _copy: Some(copy) })
    }

    pub fn files_below<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files.range(prefix.clone()..).map(String::as_str).take_while(move |file| file.starts_with(&prefix))
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.root.join(path).is_file()
    }

    pub fn is_folder(&self, path: &str) -> bool {
        let is_link = || self.root.join(path).is_symlink() && self.root.join(path).is_dir();
        self.files_below(path).next().is_some() || is_link()
    }

    pub fn has(&self, path: &str) -> bool {
        self.is_file(path) || self.is_folder(path)
    }

    /// Where the file or folder really is. A symlink may not lead out of the repository.
    pub fn real_path(&self, path: &str) -> Result<PathBuf> {
        let real = dunce::canonicalize(self.root.join(path)).map_err(|_| Error::in_file(path, "no such file"))?;
        if !paths::is_inside(&real, &self.root) {
            return Err(Error::in_file(path, "leads out of the repository"));
        }
        Ok(real)
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(self.real_path(path)?).in_file(path)?;
        if file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).in_file(path)? as u64 == MAX_FILE_BYTES {
            return Err(Error::in_file(path, format!("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes)
    }

    pub fn text(&self, path: &str) -> Result<String> {
        yaml::decode(&self.read(path)?).map_err(|error| error.in_file(path))
    }

    /// Without the empty ones.
    pub fn documents(&self, path: &str) -> Result<Vec<Value>> {
        let documents = yaml::parse_all(&self.text(path)?).map_err(|error| error.in_file(path))?;
        Ok(documents.into_iter().map(|document| document.value).filter(|value| !value.is_null()).collect())
    }

    pub fn document(&self, path: &str) -> Result<Value> {
        Ok(self.documents(path)?.into_iter().next().unwrap_or_default())
    }

    /// Of these files and the files below these folders. Line ends do not count, as a checkout may change them.
    pub fn digest<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> String {
        let mut parts = Vec::new();
        for path in paths {
            for file in self.files_below(path).chain(self.is_file(path).then_some(path)) {
                let mut content = self.read(file).unwrap_or_default();
                content.retain(|byte| *byte != b'\r');
                parts.push(digest([file.strip_prefix(path).unwrap_or(file).as_bytes(), &content]));
            }
        }
        digest(parts)
    }
}

fn write(root: &Path, entry: &Entry, content: &[u8]) -> std::io::Result<()> {
    #[cfg(unix)]
    if entry.is_symlink {
        return std::os::unix::fs::symlink(&*String::from_utf8_lossy(content), root.join(&entry.path));
    }
    std::fs::write(root.join(&entry.path), content)
}

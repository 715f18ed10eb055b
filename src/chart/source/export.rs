//! Copies a chart out of a commit, with everything in the repository that it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::git::{Entry, Repository};
use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Value, ValueExt};
use crate::base::yaml;

/// More symlinks in a row than this are a loop.
const MAX_LINKS: usize = 16;
const MAX_FILES: usize = 50_000;

/// Writes `path` to the same place below `into` as it has in the repository, so that `file://../x` still holds.
/// A symlink becomes a copy of its target, which is how helm reads it. None if the commit has no such path.
pub fn export(repository: &Repository, commit: &str, path: &str, into: &Path) -> Result<Option<PathBuf>> {
    let tree = Tree::read(repository, commit)?;
    let Some(chart) = join("", path) else { return Err(Error::in_file(path, "is outside the repository")) };
    let mut waiting = vec![chart.clone()];
    let mut done = BTreeSet::new();
    while let Some(folder) = waiting.pop() {
        if !done.insert(folder.clone()) {
            continue;
        }
        let mut files = Vec::new();
        tree.list(&folder, &folder, 0, &mut files)?;
        if files.is_empty() && folder == chart {
            return Ok(None);
        }
        let entries: Vec<&Entry> = files.iter().map(|(_, entry)| *entry).collect();
        for ((name, _), content) in files.iter().zip(repository.contents(&entries)?) {
            write(into, name, &content)?;
            let (parent, file) = name.rsplit_once('/').unwrap_or(("", name));
            if matches!(file, "Chart.yaml" | "requirements.yaml") {
                let siblings = dependencies(&content).into_iter();
                waiting.extend(
                    siblings.filter_map(|dependency| {
                        join(parent, dependency["repository"].text().strip_prefix("file://")?)
                    }),
                );
            }
        }
    }
    if let Some(work_tree) = &repository.work_tree {
        borrow_archives(&work_tree.join(&chart), &into.join(&chart))?;
    }
    Ok(Some(into.join(chart)))
}

struct Tree {
    entries: BTreeMap<String, Entry>,
    link_targets: BTreeMap<String, String>,
}

impl Tree {
    fn read(repository: &Repository, commit: &str) -> Result<Self> {
        let entries = repository.entries(commit)?;
        let links: Vec<&Entry> = entries.iter().filter(|entry| entry.is_symlink).collect();
        let targets =
            repository.contents(&links)?.into_iter().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let link_targets = links.iter().map(|link| link.path.clone()).zip(targets).collect();
        Ok(Self { entries: entries.into_iter().map(|entry| (entry.path.clone(), entry)).collect(), link_targets })
    }

    /// `path` with every symlink on its way replaced by its target.
    fn resolve(&self, path: &str, links: usize) -> Result<String> {
        let mut real = String::new();
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let next = below(&real, name);
            real = match self.link_targets.get(&next) {
                None => next,
                Some(_) if links >= MAX_LINKS => return Err(Error::in_file(next, "the symlinks form a loop")),
                Some(target) => {
                    let outside = || Error::in_file(&next, "is a symlink to a place outside the repository");
                    self.resolve(&join(&real, target).ok_or_else(outside)?, links + 1)?
                }
            };
        }
        Ok(real)
    }

    /// Adds the files at or below `path`, named as if `path` were `name`.
    fn list<'a>(&'a self, path: &str, name: &str, links: usize, files: &mut Vec<(String, &'a Entry)>) -> Result<()> {
        let real = self.resolve(path, links)?;
        if let Some(entry) = self.entries.get(&real) {
            files.push((name.to_owned(), entry));
            return Ok(());
        }
        let prefix = below(&real, "");
        for (path, entry) in self.entries.range(prefix.clone()..).take_while(|(path, _)| path.starts_with(&prefix)) {
            let (name, before) = (below(name, &path[prefix.len()..]), files.len());
            if before >= MAX_FILES {
                return Err(Error::in_file(real, format!("has more than the limit of {MAX_FILES} files")));
            } else if entry.is_symlink {
                self.list(path, &name, links + 1, files)?;
                if files.len() == before {
                    return Err(Error::in_file(path, "is a symlink to something that this revision does not have"));
                }
            } else {
                files.push((name, entry));
            }
        }
        Ok(())
    }
}

fn below(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// None if `relative` leads out of the repository.
fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut names: Vec<&str> = Vec::new();
    for name in folder.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// A commit can hold any name, even `..`, though git would never check it out.
fn write(root: &Path, name: &str, content: &[u8]) -> Result<()> {
    let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if !Path::new(name).components().all(is_plain) {
        return Err(Error::in_file(name, "this name cannot be part of a chart"));
    }
    let file = root.join(name);
    std::fs::create_dir_all(file.parent().unwrap_or(root)).and_then(|()| std::fs::write(&file, content)).in_file(name)
}

/// A file that does not parse has none here; the chart's loader reports it.
fn dependencies(file: &[u8]) -> Vec<Value> {
    let document = yaml::decode(file).and_then(|text| yaml::parse_first(&text));
    document.map(|document| document.value["dependencies"].items().to_vec()).unwrap_or_default()
}

/// Downloaded dependencies are seldom committed. One that the work tree has in the very version needs no network.
fn borrow_archives(work_tree_chart: &Path, chart: &Path) -> Result<()> {
    let lists = ["Chart.lock", "Chart.yaml", "requirements.lock", "requirements.yaml"];
    let pinned =
        lists.iter().filter_map(|list| std::fs::read(chart.join(list)).ok()).flat_map(|list| dependencies(&list));
    for dependency in pinned.filter(|dependency| !dependency["repository"].text().starts_with("file://")) {
        let (name, version) = (dependency["name"].text(), dependency["version"].text());
        let archive = format!("charts/{name}-{version}.tgz");
        let is_needed = !chart.join(&archive).exists() && !chart.join("charts").join(name).exists();
        if is_needed && let Ok(content) = std::fs::read(work_tree_chart.join(&archive)) {
            write(chart, &archive, &content)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_folder() {
        let root = tempfile::tempdir().unwrap();
        let inner = root.path().join("inner");
        for name in ["../escaped", "a/../../escaped", ".git/config"] {
            assert!(write(&inner, name, b"x").is_err(), "{name}");
        }
        assert_eq!(std::fs::read_dir(root.path()).unwrap().count(), 0);
        assert_eq!(join("charts/a", "../b/./c"), Some("charts/b/c".to_owned()));
        assert_eq!(join("charts/a", "../../../b"), None);
    }
}

//! Questions to the git program. None of them writes to the repository.

use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use crate::base::error::{Error, InFile, Result};
use crate::base::process;

const TIMEOUT: Duration = Duration::from_secs(120);
const FETCH_HISTORY: &str = "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`";

#[derive(Debug)]
pub struct Repository {
    folder: PathBuf,
    /// Where `folder` is below the root, with a final `/`; empty at the root.
    pub prefix: String,
    /// None for a bare repository.
    pub work_tree: Option<PathBuf>,
}

/// A file or symlink of a commit.
#[derive(Debug, Clone)]
pub struct Entry {
    pub path: String,
    pub id: String,
    pub is_symlink: bool,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let mut repository = Self { folder: folder.to_owned(), prefix: String::new(), work_tree: None };
        repository.prefix = repository.line(&["rev-parse", "--show-prefix"])?;
        let root = repository.line(&["rev-parse", "--show-toplevel"]).ok();
        repository.work_tree = root.and_then(|root| dunce::canonicalize(root).ok());
        Ok(repository)
    }

    pub fn tags(&self) -> Vec<String> {
        self.line(&["tag", "--list"]).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The id of the commit that `revision` names. Only such ids, never the user's text, reach other commands.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let unknown = || {
            let next = if self.is_shallow() { FETCH_HISTORY } else { "check the spelling, or fetch it first" };
            Error::new(format!("git knows no revision `{revision}`; {next}"))
        };
        if revision.starts_with('-') {
            return Err(unknown());
        }
        self.line(&["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")]).map_err(|_| unknown())
    }

    /// The commit at which HEAD left `git_ref`.
    pub fn merge_base(&self, git_ref: &str) -> Result<String> {
        self.line(&["merge-base", &self.commit(git_ref)?, "HEAD"]).map_err(|_| {
            let next = if self.is_shallow() { FETCH_HISTORY } else { "name a ref that this branch came from" };
            Error::new(format!("`{git_ref}` and HEAD have no commit in common; {next}"))
        })
    }

    /// The absolute paths that differ between `commit` and the work tree, with untracked files and both ends of a move.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let root = self.work_tree.as_ref().ok_or_else(|| Error::new("--since needs a git work tree"))?;
        let diff =
            ["diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", "-z", commit, "--"];
        let mut names = self.read(&diff, None)?;
        names.extend(self.read(&["ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/"], None)?);
        let mut paths: Vec<PathBuf> = records(&names).map(|name| root.join(&*name)).collect();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// The files that are committed or could be, from the repository's root.
    pub fn files(&self) -> Result<Vec<String>> {
        let names =
            self.read(&["ls-files", "--cached", "--others", "--exclude-standard", "--full-name", "-z", ":/"], None)?;
        Ok(records(&names).map(|name| name.into_owned()).collect())
    }

    pub fn remote_urls(&self) -> Vec<String> {
        let lines = self.line(&["config", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
        lines.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect()
    }

    /// Makes the empty `folder` a repository with one revision of `url`, and gives that commit.
    pub fn fetched(folder: &Path, url: &str, revision: &str) -> Result<(Self, String)> {
        let repository = Self { folder: folder.to_owned(), prefix: String::new(), work_tree: None };
        repository.line(&["init", "--quiet", "--bare"])?;
        let revision = if revision.is_empty() { "HEAD" } else { revision };
        repository.line(&["fetch", "--quiet", "--depth=1", "--", url, revision])?;
        let commit = repository.commit("FETCH_HEAD")?;
        Ok((repository, commit))
    }

    /// What `commit` has at an absolute path of the work tree.
    pub fn content_at(&self, commit: &str, file: &Path) -> Option<Vec<u8>> {
        let path = crate::base::paths::slashed(file.strip_prefix(self.work_tree.as_ref()?).ok()?);
        self.read(&["cat-file", "blob", &format!("{commit}:{path}")], None).ok()
    }

    /// Everything in the commit but submodules, whose files git does not hold.
    pub fn entries(&self, commit: &str) -> Result<Vec<Entry>> {
        let listing = self.read(&["ls-tree", "-r", "-z", "--full-tree", commit], None)?;
        let entry = |record: &str| {
            let (head, path) = record.split_once('\t')?;
            let (mode, id) = head.split_once(" blob ")?;
            Some(Entry { path: path.to_owned(), id: id.to_owned(), is_symlink: mode == "120000" })
        };
        Ok(records(&listing).filter_map(|record| entry(&record)).collect())
    }

    /// Reads the blobs themselves: `git archive` would drop the files marked `export-ignore`.
    pub fn contents(&self, entries: &[&Entry]) -> Result<Vec<Vec<u8>>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let request: String = entries.iter().flat_map(|entry| [entry.id.as_str(), "\n"]).collect();
        let answer = self.read(&["cat-file", "--batch"], Some(request))?;
        let mut rest = answer.as_slice();
        let mut next = || {
            let (head, body) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
            let size: usize = str::from_utf8(head).ok()?.split_whitespace().nth(2)?.parse().ok()?;
            rest = body.get(size + 1..)?;
            Some(body[..size].to_vec())
        };
        let absent = |entry: &Entry| Error::in_file(&entry.path, "this clone lacks the file's content; fetch it");
        entries.iter().map(|entry| next().ok_or_else(|| absent(entry))).collect()
    }

    fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.read(arguments, None)?).trim_end_matches(['\r', '\n']).to_owned())
    }

    fn read(&self, arguments: &[&str], input: Option<String>) -> Result<Vec<u8>> {
        // Without optional locks, `git diff` does not refresh the index.
        let mut command = duct::cmd("git", arguments).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        if self.folder != Path::new(".") {
            // A git hook sets these for its own working directory.
            command = command.dir(&self.folder).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
            command = command.env_remove("GIT_INDEX_FILE");
        }
        if let Some(input) = input {
            command = command.stdin_bytes(input);
        }
        let Output { status, stdout, stderr } = process::run(command, TIMEOUT).in_file("git")?;
        let stderr = String::from_utf8_lossy(&stderr);
        if status.success() {
            Ok(stdout)
        } else {
            Err(Error::in_file("git", stderr.trim().trim_start_matches("fatal: ")))
        }
    }
}

fn records(output: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty()).map(String::from_utf8_lossy)
}

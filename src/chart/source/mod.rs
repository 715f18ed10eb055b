//! Turns what the user names as a chart version into a path on this machine.

mod export;
pub mod git;
mod pull;
pub mod remote;
mod spec;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::error::{Error, InFile, Result};
use crate::base::process;
use crate::base::shell::{as_path, chart_argument, quote};
use git::Repository;
use spec::Spec;

/// A chart folder, a chart archive or another file. A fetched one lasts as long as this value.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    /// How reports name it.
    pub shown: String,
    fetched: Option<(TempDir, Route)>,
}

/// How the user gets at a fetched chart after our copy is gone.
#[derive(Debug)]
enum Route {
    /// What `git archive` takes.
    Tree(String),
    /// What `helm template` takes in place of a path.
    Arguments(String),
}

impl Source {
    /// `text` is a path, `REV:path`, `repo/chart@version`, `oci://…@version` or the URL of an archive.
    pub fn fetch(text: &str, helm: &Path) -> Result<Self> {
        let fetched = match Spec::parse(text)? {
            Spec::Local(path) => return Ok(Self { path: path.to_owned(), shown: text.to_owned(), fetched: None }),
            Spec::Revision { revision, path } => Self::from_revision(revision, path),
            Spec::Remote { chart, version } => process::temp_dir().and_then(|folder| {
                let path = pull::pull(helm, chart, version, &[], folder.path())?;
                let version = version.map(|version| format!(" --version {}", quote(version))).unwrap_or_default();
                let route = Route::Arguments(quote(&spec::without_login(chart)) + &version);
                Ok(Self { path, shown: String::new(), fetched: Some((folder, route)) })
            }),
        };
        let shown = spec::without_login(text);
        match fetched {
            Ok(source) => Ok(Self { shown, ..source }),
            Err(cause) => Err(Error::in_file(shown, cause)),
        }
    }

    /// As git reads it, `path` starts at the repository's root, or at the working directory if it starts with a dot.
    fn from_revision(revision: &str, path: &str) -> Result<Self> {
        let repository = Repository::around(Path::new("."))?;
        let commit = repository.commit(revision)?;
        let from_here = format!("{}{path}", repository.prefix);
        let is_relative = path.split('/').next().is_some_and(|first| matches!(first, "." | ".."));
        let candidates = if is_relative { vec![from_here.as_str()] } else { vec![path, &from_here] };
        for candidate in candidates {
            if let Some(source) = Self::from_commit(&repository, &commit, candidate)? {
                return Ok(source);
            }
        }
        Err(Error::new(format!("revision {revision} has no `{path}`; the path starts at the repository's root")))
    }

    /// None if the commit has nothing at `path`, which starts at the repository's root.
    pub fn from_commit(repository: &Repository, commit: &str, path: &str) -> Result<Option<Self>> {
        let folder = process::temp_dir()?;
        // The chart's loader follows no path out of a repository, and this makes the folder one.
        std::fs::create_dir(folder.path().join(".git")).in_file(folder.path())?;
        let exported = export::export(repository, commit, path, folder.path())?;
        let shown = format!("{}:{path}", commit.get(..10).unwrap_or(commit));
        let route = Route::Tree(shown.clone());
        Ok(exported.map(|path| Self { path, shown, fetched: Some((folder, route)) }))
    }

    /// It is a copy in a temporary folder, so its path means nothing to the user.
    pub fn is_fetched(&self) -> bool {
        self.fetched.is_some()
    }

    /// Makes a `helm template RELEASE CHART …` command for this chart work without our copy of it.
    pub fn lasting_command(&self, command: &str) -> String {
        let Some((_, route)) = &self.fetched else { return command.to_owned() };
        let own = chart_argument(&self.shown);
        match route {
            Route::Arguments(arguments) => command.replacen(&own, arguments, 1),
            Route::Tree(tree) => {
                let copy = format!("-f {}/", as_path(&crate::base::paths::shown(&self.path)));
                let command = command.replacen(&own, "$c", 1).replace(&copy, "-f $c/");
                format!("c=$(mktemp -d) && git archive {} | tar -xC $c && {command}", quote(tree))
            }
        }
    }
}

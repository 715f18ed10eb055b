//! A chart that a GitOps repository names, and its download with the user's own helm and git.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::git::Repository;
use super::{Route, Source, pull, spec};
use crate::base::cache::Cache;
use crate::base::error::{Error, InFile, Result};
use crate::base::process;
use crate::base::shell::quote;
use crate::base::value::digest;

/// A version may be a range. Empty stands for the newest.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Remote {
    Repository {
        url: String,
        name: String,
        version: String,
    },
    /// The version may also be a digest.
    Registry {
        url: String,
        version: String,
    },
    Git {
        url: String,
        revision: String,
        path: String,
    },
    /// The address of an archive, or a chart of a repository from `helm repo add`.
    Named {
        name: String,
        version: String,
    },
}

#[derive(Clone)]
pub struct Login {
    pub user: String,
    pub password: String,
}

impl Remote {
    pub fn name(&self) -> &str {
        let path = match self {
            Self::Repository { name, .. } | Self::Named { name, .. } => name,
            Self::Git { path, .. } if !path.is_empty() => path,
            Self::Registry { url, .. } | Self::Git { url, .. } => url,
        };
        path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
    }

    pub fn version(&self) -> &str {
        match self {
            Self::Repository { version, .. } | Self::Registry { version, .. } | Self::Named { version, .. } => version,
            Self::Git { revision, .. } => revision,
        }
    }

    pub fn location(&self) -> String {
        spec::without_login(&match self {
            Self::Repository { url, name, .. } => format!("{url}/{name}"),
            Self::Git { url, path, .. } => format!("{url}//{path}"),
            Self::Registry { url: name, .. } | Self::Named { name, .. } => name.clone(),
        })
    }

    /// The archive of an exact version or a digest is kept in the cache.
    pub fn fetch(&self, helm: &Path, login: Option<&Login>, cache: &Cache) -> Result<Source> {
        let (folder, version) = (process::temp_dir()?, self.version());
        let (chart, mut flags) = match self {
            Self::Git { url, revision, path } => {
                let (repository, commit) = Repository::fetched(folder.path(), url, revision)?;
                return Source::from_commit(&repository, &commit, path)?
                    .ok_or_else(|| Error::new(format!("it has no `{path}`")));
            }
            Self::Repository { url, name, .. } => (name.clone(), vec![format!("--repo={url}")]),
            Self::Registry { url, .. } if version.contains(':') => (format!("{url}@{version}"), Vec::new()),
            Self::Registry { url: name, .. } | Self::Named { name, .. } => (name.clone(), Vec::new()),
        };
        let is_fixed = version.contains(':') || semver::Version::parse(version.trim_start_matches('v')).is_ok();
        let version =
            Some(version).filter(|version| !version.is_empty() && *version != "latest" && !version.contains(':'));
        let words =
            [chart.clone()].into_iter().chain(flags.clone()).chain(version.map(|own| format!("--version={own}")));
        let route =
            Route::Arguments(words.map(|word| quote(&spec::without_login(&word))).collect::<Vec<_>>().join(" "));
        flags.extend(
            login.iter().flat_map(|own| [format!("--username={}", own.user), format!("--password={}", own.password)]),
        );

        let key = digest(["chart", &self.location(), self.version()]);
        let known = cache.get::<String>(&key).filter(|_| is_fixed).and_then(|text| BASE64_STANDARD.decode(text).ok());
        let mut path = folder.path().join("chart.tgz");
        if let Some(archive) = known {
            std::fs::write(&path, archive).in_file(&path)?;
        } else {
            path = pull::pull(helm, &chart, version, &flags, folder.path())?;
            if is_fixed && !matches!(self, Self::Named { .. }) {
                cache.put(&key, &BASE64_STANDARD.encode(std::fs::read(&path).in_file(&path)?));
            }
        }
        Ok(Source { path, shown: self.location(), fetched: Some((folder, route)) })
    }
}

//! The ways to name a chart version.

use std::path::Path;

use crate::base::error::{Error, Result};

#[derive(Debug, PartialEq, Eq)]
pub enum Spec<'a> {
    Local(&'a Path),
    Revision {
        revision: &'a str,
        path: &'a str,
    },
    /// What `helm pull` takes. Without a version it is the newest.
    Remote {
        chart: &'a str,
        version: Option<&'a str>,
    },
}

const FORMS: &str = "a folder, a .tgz, REVISION:path, repo/chart@version or oci://host/chart@version";

impl<'a> Spec<'a> {
    /// A path that exists wins over every other reading.
    pub fn parse(text: &'a str) -> Result<Self> {
        if Path::new(text).exists() {
            return Ok(Self::Local(Path::new(text)));
        }
        let unknown = || Error::in_file(without_login(text), format!("no such file or folder; expected {FORMS}"));
        if text.starts_with(['-', '.', '/']) || Path::new(text).is_absolute() {
            return Err(unknown());
        }
        if let Some((scheme, _)) = text.split_once("://") {
            return match scheme {
                "oci" => Ok(Self::versioned(text).unwrap_or(Self::Remote { chart: text, version: None })),
                "http" | "https" => Ok(Self::Remote { chart: text, version: None }),
                _ => Err(unknown()),
            };
        }
        match text.split_once(':') {
            Some(("", _)) => Err(unknown()),
            Some((revision, path)) => Ok(Self::Revision { revision, path }),
            None if text.matches('/').count() == 1 => Self::versioned(text).ok_or_else(unknown),
            None => Err(unknown()),
        }
    }

    /// A digest (`@sha256:…`) is part of the chart's name, and so is a login before the host.
    fn versioned(text: &'a str) -> Option<Self> {
        let (chart, version) = text.rsplit_once('@')?;
        let is_version = !version.is_empty() && !version.contains([':', '/']);
        is_version.then(|| Self::Remote { chart, version: Some(version).filter(|version| *version != "latest") })
    }
}

/// A URL without its `user:password@`.
pub fn without_login(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return text.to_owned() };
    let host_end = rest.find('/').unwrap_or(rest.len());
    let host_start = rest[..host_end].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form() {
        let remote = |chart, version| Ok(Spec::Remote { chart, version });
        assert_eq!(Spec::parse("src"), Ok(Spec::Local(Path::new("src"))));
        assert_eq!(Spec::parse("v1.0.4:helm"), Ok(Spec::Revision { revision: "v1.0.4", path: "helm" }));
        assert_eq!(Spec::parse("origin/main@{1}:"), Ok(Spec::Revision { revision: "origin/main@{1}", path: "" }));
        assert_eq!(Spec::parse("repo/app@1.2.3"), remote("repo/app", Some("1.2.3")));
        assert_eq!(Spec::parse("repo/app@latest"), remote("repo/app", None));
        assert_eq!(Spec::parse("oci://h:5000/a/app@v1"), remote("oci://h:5000/a/app", Some("v1")));
        assert_eq!(Spec::parse("oci://h/app@sha256:00"), remote("oci://h/app@sha256:00", None));
    }

    #[test]
    fn refuses_what_could_be_an_option_or_a_mistyped_path() {
        for text in ["--output=x:y", "-r/app@1", "charts/missing", "./a:b", ":helm", "repo/app@", "ftp://h/a", ""] {
            assert!(Spec::parse(text).unwrap_err().to_string().contains("no such file or folder"), "{text}");
        }
    }

    #[test]
    fn a_login_is_not_shown() {
        assert_eq!(without_login("https://me:p@ss@host/a@1.tgz"), "https://host/a@1.tgz");
    }
}

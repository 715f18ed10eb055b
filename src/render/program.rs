//! Finds and starts helm.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use crate::base::cache::Cache;
use crate::base::error::{Error, Result};
use crate::base::process;

#[derive(Debug, Clone, Default)]
pub struct Helm {
    pub program: PathBuf,
    /// Such as `v4.2.0+g0646808`.
    pub version: String,
    pub major: u32,
    minor: u32,
    /// Stands for the program in the keys of the cache. A wrapper that claims the same version has another size.
    pub identity: String,
    /// For one process.
    pub timeout: Duration,
    /// Prints each command, without its values, to standard error.
    pub verbose: bool,
}

pub fn search_path(name: &Path) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return name.is_file().then(|| std::path::absolute(name).ok()).flatten();
    }
    let folders = std::env::var_os("PATH")?;
    let spellings = [name.to_owned(), name.with_extension(std::env::consts::EXE_EXTENSION)];
    std::env::split_paths(&folders)
        .flat_map(|folder| spellings.clone().map(|name| folder.join(name)))
        .find(|path| path.is_file())
}

impl Helm {
    pub fn find(name: &Path, timeout: Duration, verbose: bool, cache: &Cache) -> Result<Self> {
        let missing =
            || Error::in_file(name, "helm was not found; install Helm 3 or 4, or name it with --helm or HELM_BIN");
        let mut helm = Self {
            program: search_path(name).ok_or_else(missing)?,
            version: String::new(),
            major: 0,
            minor: 0,
            identity: String::new(),
            timeout,
            verbose,
        };
        // Starting helm takes longer than a whole warm run. A small file may be a version manager's shim, so it is asked.
        let binary = helm.program.metadata().ok().filter(|file| file.len() > 30 << 20);
        let key = binary.map(|file| {
            format!("{:?} {} {:?}", dunce::canonicalize(&helm.program).ok(), file.len(), file.modified().ok())
        });
        let known: Option<String> = key.as_ref().and_then(|key| cache.get(key));
        helm.version = match &known {
            Some(version) => version.clone(),
            None => {
                String::from_utf8_lossy(&helm.run(vec!["version".into(), "--short".into()])?.stdout).trim().to_owned()
            }
        };
        let version = helm.version.lines().find_map(|line| {
            let mut numbers = line.strip_prefix('v')?.split(['.', '+', '-']).map(|number| number.parse().ok());
            Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
        });
        helm.identity = format!("{} {:?}", helm.version, helm.program.metadata().ok().map(|file| file.len()));
        (helm.major, helm.minor) = version.filter(|(major, _)| *major >= 3).ok_or_else(|| {
            let printed: String = helm.version.chars().take(80).collect();
            Error::in_file(&helm.program, format!("is not Helm 3 or 4: `helm version --short` printed {printed:?}"))
        })?;
        if let (Some(key), None) = (key, known) {
            cache.put(&key, &helm.version);
        }
        Ok(helm)
    }

    /// Batches need `helm lint --kube-version`, and a `tpl` whose definitions reach what it includes.
    pub fn too_old_to_batch(&self) -> Option<String> {
        let version = &self.version;
        ((self.major, self.minor) < (3, 14))
            .then(|| format!("Helm {version} is older than 3.14, and cannot show which branches run"))
    }

    /// Runs helm with no way to a cluster, and with nothing from the user's kubeconfig.
    pub fn run(&self, arguments: Vec<OsString>) -> Result<Output> {
        if self.verbose {
            crate::base::log::line(&format!("helm {}", super::arguments::without_values(&arguments)));
        }
        let is_kept = |name: &OsString| {
            let name = name.to_string_lossy();
            !(name.starts_with("HELM_KUBE")
                || name.starts_with("KUBERNETES_")
                || name == "HELM_NAMESPACE"
                || name == "HELM_DEBUG")
        };
        let command = duct::cmd(&self.program, arguments)
            .env("KUBECONFIG", if cfg!(windows) { "NUL" } else { "/dev/null" })
            // Collecting garbage only near this limit saves a fifth of helm's CPU.
            .env("GOGC", "off")
            .env("GOMEMLIMIT", "256MiB")
            .full_env(std::env::vars_os().filter(|(name, _)| is_kept(name)));
        process::run(command, self.timeout).map_err(|cause| Error::new(format!("helm {cause}")))
    }
}

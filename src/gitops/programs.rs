//! Runs kustomize, helmfile and helm.

use std::ffi::{OsStr, OsString};
use std::sync::OnceLock;

use crate::base::error::{Error, Result};
use crate::base::secrets::Redactor;
use crate::base::{log, process};
use crate::render::Helm;

pub struct Programs {
    pub helm: Helm,
    missing: OnceLock<Error>,
}

#[derive(Clone, Copy)]
pub enum Program {
    Kustomize,
    Helmfile,
}

impl Programs {
    pub fn new(helm: Helm) -> Self {
        Self { helm, missing: OnceLock::new() }
    }

    /// Gives what the program printed. `prepare` adds its environment and working directory.
    pub(super) fn run(
        &self,
        program: Program,
        arguments: &[&OsStr],
        prepare: impl FnOnce(duct::Expression) -> duct::Expression,
    ) -> Result<String> {
        let (name, variable, home) = match program {
            Program::Kustomize => ("kustomize", "KUSTOMIZE_BIN", "github.com/kubernetes-sigs/kustomize"),
            Program::Helmfile => ("helmfile", "HELMFILE_BIN", "github.com/helmfile/helmfile"),
        };
        let given = std::env::var_os(variable).unwrap_or_else(|| OsString::from(name));
        let Some(path) = crate::render::search_path(given.as_ref()) else {
            return Err(Error::clone(self.missing.get_or_init(|| {
                Error::new(format!(
                    "this repository needs {name}, which was not found; install it with `brew install {name}`, from \
                     conda-forge or from {home}/releases, or name it with {variable}"
                ))
            })));
        };
        if self.helm.verbose {
            log::line(&format!("{name} {}", arguments.join(" ".as_ref()).to_string_lossy()));
        }
        let output = process::run(prepare(duct::cmd(path, arguments)), self.helm.timeout)
            .map_err(|cause| Error::new(format!("{name} {cause}")))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let is_chatter = |line: &&str| ["# Warning", "Decrypting ", "Pulling "].iter().any(|it| line.starts_with(it));
        let lines = stderr.lines().filter(|line| !is_chatter(line)).map(|line| line.trim_start_matches("Error: "));
        let cause = itertools::join(lines.flat_map(str::split_whitespace), " ");
        Err(Error::new(format!("{name}: {}", Redactor::default().redact(&cause))))
    }

    pub(super) fn all_found(&self) -> Result<()> {
        self.missing.get().cloned().map_or(Ok(()), Err)
    }
}

//! Downloads a chart with `helm pull`, which knows the user's repositories and logins.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::error::{Error, InFile, Result};
use crate::base::process;
use crate::base::secrets::Redactor;

const TIMEOUT: Duration = Duration::from_secs(300);

/// Gives the archive, which is the only file that it puts in the empty folder `into`.
pub fn pull(helm: &Path, chart: &str, version: Option<&str>, flags: &[String], into: &Path) -> Result<PathBuf> {
    let mut arguments: Vec<OsString> = vec!["pull".into(), "--destination".into(), into.into()];
    arguments.extend(version.map(|version| format!("--version={version}").into()));
    arguments.extend(flags.iter().map(OsString::from));
    let attempt = |extra: &[&str]| {
        let arguments = arguments.iter().cloned().chain(extra.iter().copied().chain(["--", chart]).map(OsString::from));
        // As an OsStr, a bare name is looked for in PATH.
        process::run(duct::cmd(helm.as_os_str(), arguments), TIMEOUT).in_file(helm)
    };
    let mut output = attempt(&[])?;
    let speaks_http = String::from_utf8_lossy(&output.stderr).contains("HTTP response to HTTPS client");
    if !output.status.success() && speaks_http && is_local_registry(chart) {
        output = attempt(&["--plain-http"])?;
    }
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let cause = stderr.split_once("Error: ").map_or(&*stderr, |(_, cause)| cause).trim();
        return Err(Error::new(format!("helm could not pull it: {}", Redactor::default().redact(cause))));
    }
    let mut files = std::fs::read_dir(into).in_file(into)?.flatten().map(|entry| entry.path());
    files.find(|path| path.is_file()).ok_or_else(|| Error::new("helm pull wrote no archive"))
}

/// Only a registry on this machine is spoken to without TLS, as docker does it.
fn is_local_registry(chart: &str) -> bool {
    let Some(address) = chart.strip_prefix("oci://").and_then(|rest| rest.split('/').next()) else { return false };
    let host =
        address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(address, |(host, _)| host);
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_registries_go_without_tls() {
        for chart in ["oci://localhost:5000/a", "oci://127.0.0.1/a", "oci://[::1]:5000/a"] {
            assert!(is_local_registry(chart), "{chart}");
        }
        for chart in ["oci://localhost.example/a", "oci://localhost:1@example/a", "localhost/a"] {
            assert!(!is_local_registry(chart), "{chart}");
        }
    }
}

//! scripts/with-helm, where it has to download Helm's archive.

use std::env::consts::{ARCH, OS};

use assert_cmd::Command;

use super::server::{Server, published};
use super::with_curl;
use crate::sandbox::{Sandbox, run};

fn helm_release(version: &str, says: &str) -> [(String, Vec<u8>); 2] {
    let processor = ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let platform = format!("{}-{processor}", OS.replace("macos", "darwin"));
    published(&format!("/helm-v{version}-{platform}.tar.gz"), &format!("{platform}/helm"), says)
}

fn with_helm(sandbox: &Sandbox, mirror: &Server) -> Command {
    let mut command = sandbox.script("with-helm");
    command.env("WITH_HELM_MIRROR", &mirror.url);
    command
}

#[test]
fn it_downloads_the_pinned_helm_once() {
    let sandbox = with_curl();
    let mirror = Server::with_files(helm_release("4.2.0", "downloaded"));
    assert_eq!(run(with_helm(&sandbox, &mirror).arg("helm"), 0).0, "downloaded\n");
    let (stdout, stderr) = run(with_helm(&sandbox, &Server::with_files([])).arg("helm"), 0);
    assert_eq!((stdout.as_str(), stderr.as_str()), ("downloaded\n", ""));
}

#[test]
fn a_download_without_its_right_checksum_is_refused() {
    let [archive, _] = helm_release("4.2.0", "altered");
    let [_, checksum] = helm_release("4.2.0", "original");
    for (files, cause) in
        [(vec![archive.clone(), checksum], "does not match"), (vec![archive], "no published checksum")]
    {
        let sandbox = with_curl();
        let (stdout, stderr) = run(with_helm(&sandbox, &Server::with_files(files)).arg("helm"), 2);
        assert!(stdout.is_empty() && stderr.contains(cause), "{stderr}");
        assert_eq!(sandbox.path("project/.tools/helm-4.2.0").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn the_helm_on_path_wins_unless_a_version_is_asked_for() {
    let sandbox = with_curl();
    sandbox.add_tool("helm");
    let mirror = Server::with_files(helm_release("3.19.0", "asked-for"));
    assert!(run(with_helm(&sandbox, &mirror).args(["helm", "version"]), 0).0.contains("version.BuildInfo"));
    assert_eq!(run(with_helm(&sandbox, &mirror).env("WITH_HELM_VERSION", "3.19.0").arg("helm"), 0).0, "asked-for\n");
    run(with_helm(&sandbox, &mirror).args(["sh", "-c", "exit 7"]), 7);
}

//! scripts/install, which gives the plugin and the Action their binary.

use std::env::consts::{ARCH, OS};

use super::server::{Server, published};
use super::with_curl;
use crate::sandbox::{Sandbox, VERSION, run};

/// A release of the repository `owner/name`, laid out as scripts/package-release does it.
pub fn release(says: &str) -> [(String, Vec<u8>); 2] {
    let name =
        format!("chartgate-{VERSION}-{ARCH}-{}", if OS == "macos" { "apple-darwin" } else { "unknown-linux-gnu" });
    published(&format!("/owner/name/releases/download/v{VERSION}/{name}.tar.gz"), &format!("{name}/chartgate"), says)
}

fn cloned_from(host: &Server) -> Sandbox {
    let sandbox = with_curl();
    let remote = format!("{}/owner/name.git", host.url.replace("://", "://user:planted-password@"));
    run(sandbox.command("git").args(["init", "--quiet", "project"]), 0);
    run(sandbox.command("git").args(["-C", "project", "remote", "add", "origin", &remote]), 0);
    sandbox
}

#[test]
fn it_takes_the_release_from_the_git_remote() {
    let host = Server::with_files(release("released"));
    let sandbox = cloned_from(&host);
    assert_eq!(run(sandbox.script("install").arg("new/bin"), 0).0, "released\n");
    assert!(sandbox.path("new/bin/chartgate").is_file());
}

#[test]
fn an_altered_release_is_refused_and_the_old_binary_stays() {
    let ([archive, _], [_, checksum]) = (release("altered"), release("original"));
    let host = Server::with_files([archive, checksum]);
    let sandbox = cloned_from(&host);
    sandbox.write("bin/chartgate", "old");
    let (_, stderr) = run(sandbox.script("install").arg("bin"), 2);
    assert!(stderr.contains("does not match") && !stderr.contains("planted-password"), "{stderr}");
    assert_eq!(sandbox.read("bin/chartgate"), "old");
}

#[test]
fn with_no_release_and_no_cargo_it_says_what_to_do() {
    let host = Server::with_files([]);
    let (_, stderr) = run(cloned_from(&host).script("install").arg("bin"), 2);
    assert!(stderr.contains("Install Rust, or set CHARTGATE_BINARY"), "{stderr}");
}

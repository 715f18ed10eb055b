//! Versions from an OCI registry.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::sources::{assert_loss, between, helm, packaged};
use crate::support::Project;

/// Debian's `docker-registry`, on loopback.
pub struct Registry {
    process: Child,
    pub address: String,
}

impl Registry {
    pub fn start(project: &Project) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let config = "version: 0.1\nlog: {level: error, accesslog: {disabled: true}}\nstorage: {inmemory: {}}";
        project.write("registry.yaml", format!("{config}\nhttp: {{addr: '{address}'}}\n"));
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(project.path("registry.yaml")).stdout(Stdio::null()).stderr(Stdio::null());
        let registry = Self { process: command.spawn().expect("docker-registry is not on PATH"), address };
        let mut attempts = (0..600).inspect(|_| std::thread::sleep(Duration::from_millis(50)));
        assert!(attempts.any(|_| TcpStream::connect(&registry.address).is_ok()), "the registry did not start");
        registry
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn an_oci_registry() {
    let project = packaged();
    let registry = Registry::start(&project);
    let url = format!("oci://{}/charts", registry.address);
    for version in ["1.0.0", "1.0.1"] {
        helm(&project, &format!("push --plain-http packages/app-{version}.tgz {url}"));
    }
    assert_loss(between(&project, &format!("{url}/app@1.0.0 {url}/app@1.0.1")));
    between(&project, &format!("{url}/app@9.9.9 new")).exits(2).says("app@9.9.9: helm could not pull it");
}

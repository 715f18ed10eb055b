//! A throwaway kube-apiserver with etcd on loopback, reached through `kubectl proxy`.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::base::value::ValueExt;
use crate::kube::rbac::Resource;

const HOST: &str = "127.0.0.1";

pub struct Server {
    children: Vec<Child>,
    /// Holds the logs, and a `kubeconfig` that leads to the server.
    folder: TempDir,
    url: String,
    agent: ureq::Agent,
}

fn free_ports<const COUNT: usize>() -> [u16; COUNT] {
    let listeners = [(); COUNT].map(|()| TcpListener::bind((HOST, 0)).unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

/// Whether the condition came true within two minutes.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..2400).any(|_| {
        condition() || {
            sleep(Duration::from_millis(50));
            false
        }
    })
}

impl Server {
    pub fn start() -> Self {
        let [store, peer, secure, plain] = free_ports();
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let url = format!("http://{HOST}:{plain}");
        let mut server = Self { children: Vec::new(), folder: TempDir::new().unwrap(), url, agent };
        let token = format!("{:x}", fastrand::u128(..));
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": format!("https://{HOST}:{secure}"), "certificate-authority": "certs/apiserver.crt",
            }}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        });
        let folder = server.folder.path().to_owned();
        fs::write(folder.join("kubeconfig"), kubeconfig.to_string()).unwrap();
        fs::write(folder.join("tokens.csv"), format!("{token},admin,1,system:masters\n")).unwrap();
        let key = Command::new("openssl").args(["genrsa", "-out", "sa.key", "2048"]).current_dir(&folder).output();
        assert!(key.expect("openssl is on PATH").status.success());

        let (store, peer) = (format!("http://{HOST}:{store}"), format!("http://{HOST}:{peer}"));
        server.spawn(&format!(
            "etcd --data-dir etcd --listen-client-urls {store} --advertise-client-urls {store} \
             --listen-peer-urls {peer} --initial-advertise-peer-urls {peer} --initial-cluster default={peer}"
        ));
        server.spawn(&format!(
            "kube-apiserver --etcd-servers {store} --bind-address {HOST} --secure-port {secure} \
             --advertise-address {HOST} --endpoint-reconciler-type none --cert-dir certs --token-auth-file tokens.csv \
             --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24 --service-account-key-file sa.key \
             --service-account-signing-key-file sa.key --service-account-issuer https://{HOST}:{secure}"
        ));
        server.await_start(|_| folder.join("certs/apiserver.key").exists());
        server
            .spawn(&format!("kubectl --kubeconfig kubeconfig --cache-dir cache proxy --address {HOST} --port {plain}"));
        server.await_start(|own| own.agent.get(format!("{}/readyz", own.url)).call().is_ok_and(|r| r.status() == 200));
        server
    }

    /// Runs a command line in the server's folder until the server is dropped.
    pub fn spawn(&mut self, line: &str) {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        let log = File::create(self.folder.path().join(format!("{program}.log"))).unwrap();
        let mut command = Command::new(program);
        command.args(words).current_dir(self.folder.path()).stdout(log.try_clone().unwrap()).stderr(log);
        self.children.push(command.spawn().unwrap_or_else(|cause| panic!("{program} has to be on PATH: {cause}")));
    }

    fn await_start(&mut self, is_ready: impl Fn(&Self) -> bool) {
        let has_ended = |own: &mut Self| own.children.iter_mut().any(|child| child.try_wait().unwrap().is_some());
        if !eventually(|| has_ended(self) || is_ready(self)) || has_ended(self) {
            let log = |name| fs::read_to_string(self.folder.path().join(format!("{name}.log"))).unwrap_or_default();
            panic!("the server did not start:\n{}", ["etcd", "kube-apiserver", "kubectl"].map(log).join("\n"));
        }
    }

    /// The status and body of the answer. `headers` come on top of the administrator's credentials.
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &Value) -> (u16, Value) {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let format = if method == "PATCH" { "application/apply-patch+yaml" } else { "application/json" };
        for (name, value) in [("Content-Type", format)].iter().chain(headers) {
            request = request.header(*name, *value);
        }
        let text = if body.is_null() { String::new() } else { body.to_string() };
        let mut response = self.agent.run(request.body(text).unwrap()).unwrap();
        (response.status().as_u16(), response.body_mut().read_json().unwrap_or_default())
    }

    pub fn create(&self, collection: &str, object: &Value) -> Value {
        let (status, answer) = self.send("POST", collection, &[], object);
        assert_eq!(status, 201, "{object}: {answer}");
        answer
    }

    /// A server-side apply, as Helm 4 sends it.
    pub fn apply(&self, object: &Value, options: &str) -> (u16, Value) {
        let name = object["metadata"]["name"].as_str().filter(|name| !name.is_empty()).unwrap_or("unnamed");
        let path = format!("{}/{name}?fieldManager=helm&fieldValidation=Strict&{options}", collection(object));
        self.send("PATCH", &path, &[], object)
    }

    pub fn create_namespace(&self, name: &str) {
        self.create("/api/v1/namespaces", &json!({"metadata": {"name": name}}));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for child in self.children.iter_mut().rev() {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

/// Where to create the object. Without a namespace of its own it goes to `default`.
pub fn collection(object: &Value) -> String {
    let (version, kind) = (object["apiVersion"].text(), object["kind"].text());
    let group = version.split_once('/').map_or("", |(group, _)| group);
    let resource = Resource::all().iter().find(|known| known.group == group && known.is_called(kind)).expect(kind);
    let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
    let place = if resource.is_namespaced { format!("namespaces/{namespace}/") } else { String::new() };
    format!("/{}/{version}/{place}{}", if group.is_empty() { "api" } else { "apis" }, resource.plural)
}

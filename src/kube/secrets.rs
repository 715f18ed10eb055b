//! What in an object is secret, and what is a name.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::base::secrets::Redactor;
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::kube::manifest::Manifest;

impl Redactor {
    /// Learns the data of a Secret, the credentials in a workload's env and flags, and the names in any object.
    pub fn learn_object(&mut self, object: &Manifest) {
        self.learn_names(object);
        if object.kind == "Secret" {
            for (_, value) in object.body["data"].entries().chain(object.body["stringData"].entries()) {
                self.learn_secret(&scalar_text(value));
                let decoded = BASE64_STANDARD.decode(value.text().replace(['\r', '\n'], ""));
                if let Some(text) = decoded.ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
                    self.learn_secret(&text);
                }
            }
        }
        for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
            for variable in container.body["env"].items() {
                self.learn_setting(variable["name"].text(), &scalar_text(&variable["value"]));
            }
            let words: Vec<&str> =
                ["command", "args"].iter().flat_map(|key| container.body[key].items()).map(Value::text).collect();
            for (position, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
                let next = words.get(position + 1).filter(|next| !next.starts_with('-'));
                if let Some((name, value)) = word.split_once(['=', ' ']).or(next.map(|next| (*word, *next))) {
                    self.learn_setting(name, value);
                }
            }
        }
    }

    fn learn_names(&mut self, object: &Manifest) {
        let body = &object.body;
        let mut names = vec![object.name.as_str(), object.namespace.as_deref().unwrap_or("")];
        if object.kind == "Secret" {
            self.learn_name_of_secret(&object.name);
        }
        for reference in object.written_references() {
            names.extend([reference.name, reference.parent["key"].text()]);
            names.extend(reference.parent["items"].items().iter().map(|item| item["key"].text()));
            if reference.kind == "Secret" {
                self.learn_name_of_secret(reference.name);
            }
        }
        let keys = ["data", "stringData", "binaryData"].iter().flat_map(|field| body[field].entries());
        names.extend(keys.map(|(key, _)| key.as_str()));
        for port in body["spec"]["ports"].items().iter().chain(body["spec"]["endpoints"].items()) {
            names.extend(["name", "port", "targetPort"].map(|field| port[field].text()));
        }
        for workload in object.workloads() {
            let mut named: Vec<&Value> = workload.spec()["volumes"].items().iter().collect();
            for container in workload.containers() {
                named.push(container.body);
                named.extend(["ports", "env", "volumeMounts"].iter().flat_map(|list| container.body[list].items()));
            }
            names.extend(named.into_iter().map(|item| item["name"].text()));
        }
        names.into_iter().for_each(|name| self.learn_name(name));
    }
}

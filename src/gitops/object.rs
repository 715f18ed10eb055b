//! A plain Kubernetes object of the repository.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Place, Tree, unknown};
use crate::base::error::Result;
use crate::base::value::{Value, ValueExt, set_at};

#[derive(Debug, Clone)]
pub struct Object {
    pub body: Arc<Value>,
    /// The file that holds it, or the kustomization that generates it.
    pub file: String,
    /// The other files of the build that it came from.
    pub overlays: Arc<[String]>,
}

impl Object {
    /// Leaves out the documents that are no Kubernetes objects.
    pub fn all_in(tree: &Tree, file: &str) -> Result<Vec<Self>> {
        let unpack = |document: Value| match document["kind"].text() {
            "List" => document["items"].items().to_vec(),
            _ => vec![document],
        };
        let bodies = tree.documents(file)?.into_iter().flat_map(unpack);
        let bodies = bodies.filter(|body| body["apiVersion"].is_string() && body["kind"].is_string());
        Ok(bodies.map(|body| Self { body: body.into(), file: file.to_owned(), overlays: Arc::default() }).collect())
    }

    pub fn kind(&self) -> &str {
        self.body["kind"].text()
    }

    pub fn name(&self) -> &str {
        self.body["metadata"]["name"].text()
    }

    pub fn namespace(&self) -> &str {
        self.body["metadata"]["namespace"].text()
    }

    pub fn spec(&self) -> &Value {
        &self.body["spec"]
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        is(&self.body, group, kind)
    }

    /// `Kind/namespace/name`.
    pub fn id(&self) -> String {
        [self.kind(), self.namespace(), self.name()].join("/")
    }

    /// The annotation or, without one, the label.
    pub fn mark(&self, key: &str) -> &str {
        let metadata = &self.body["metadata"];
        metadata["annotations"].get(key).unwrap_or(&metadata["labels"][key]).text()
    }

    pub fn place(&self) -> Place {
        let (kind, name) = (self.kind().to_owned(), self.name().to_owned());
        Place { file: self.file.clone(), overlays: self.overlays.clone(), kind, name, path: Vec::new() }
    }

    pub fn is_in_reach_of(&self, release: &super::Release) -> bool {
        self.namespace().is_empty() || self.namespace() == release.namespace
    }

    pub fn with_default_namespace(mut self, namespace: &str) -> Self {
        let group = self.body["apiVersion"].text().rsplit_once('/').map_or("", |(group, _)| group);
        let has_none = crate::kube::rbac::is_namespaced_kind(group, self.kind()) == Some(false);
        if self.namespace().is_empty() && !namespace.is_empty() && !has_none {
            set_at(Arc::make_mut(&mut self.body), &["metadata", "namespace"], namespace.into());
        }
        self
    }

    /// The keys of a ConfigMap or a Secret, with the text of each that is not encrypted.
    pub fn data(&self) -> Vec<(&str, Option<String>)> {
        let decoded = |text: &str| String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok();
        let read = |field: &'static str| {
            self.body[field].entries().map(move |(key, value)| {
                let is_encoded = field == "data" && self.kind() == "Secret";
                let text = if is_encoded { decoded(value.text()) } else { Some(value.text().to_owned()) };
                (key.as_str(), text.filter(|text| !unknown::is_encrypted(text)))
            })
        };
        read("data").chain(read("stringData")).collect()
    }
}

pub fn is(body: &Value, group: &str, kind: &str) -> bool {
    body["kind"] == kind && body["apiVersion"].text().split('/').next() == Some(group)
}

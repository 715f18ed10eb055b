//! The reference graph: which objects an object names, and whether they are there.

mod edges;
mod resolve;

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use edges::{EDGES, Namespace};

pub use edges::{Edge, Holder, Purpose};
pub use resolve::Target;

#[derive(Debug, Clone, Copy)]
pub struct Reference<'a> {
    pub edge: &'static Edge,
    /// The object that refers.
    pub object: &'a Manifest,
    pub kind: &'a str,
    pub name: &'a str,
    /// As written, if it is.
    pub namespace: Option<&'a str>,
    /// The field with the name, its key, and the map that has it.
    pub field: &'a Value,
    pub key: &'a str,
    pub parent: &'a Value,
    /// The env var, container or volume that needs the target. Elsewhere, where the edge's path starts.
    pub owner: &'a Value,
}

impl Manifest {
    /// Those that count in a cluster.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.written_references().into_iter().filter(|reference| !reference.is_replaced())
    }

    /// The kind and name of the object itself, and of those that its controller makes.
    pub fn provides(&self) -> impl Iterator<Item = (&str, &str)> {
        let issued = self.references().filter(|reference| reference.edge.purpose == Purpose::Issued);
        [(&*self.kind, &*self.name)].into_iter().chain(issued.map(|reference| (reference.kind, reference.name)))
    }

    /// Those of its pods first, in the order in which they are written.
    pub fn written_references(&self) -> Vec<Reference<'_>> {
        let mut found = Vec::new();
        let mut follow =
            |holder: Holder, start, owner| self.follow(|edge| edge.holder == holder, start, owner, &mut found);
        for workload in self.workloads() {
            workload.account_field().into_iter().for_each(|field| follow(Holder::Account, field, workload.spec()));
            for container in workload.containers() {
                container.body["env"].items().iter().for_each(|item| follow(Holder::Env, item, item));
                container.body["envFrom"].items().iter().for_each(|item| follow(Holder::EnvFrom, item, container.body));
            }
            workload.spec()["volumes"].items().iter().for_each(|volume| follow(Holder::Volume, volume, volume));
            follow(Holder::Pod, workload.spec(), workload.spec());
        }
        let is_own = |edge: &Edge| matches!(edge.holder, Holder::Object(kinds) if kinds.is_empty() || kinds.contains(&&*self.kind));
        self.follow(is_own, &self.body, &self.body, &mut found);
        found
    }

    fn follow<'a>(
        &'a self,
        is_wanted: impl Fn(&Edge) -> bool,
        start: &'a Value,
        owner: &'a Value,
        found: &mut Vec<Reference<'a>>,
    ) {
        for edge in EDGES.iter().filter(|edge| is_wanted(edge)) {
            for_each_at((&Value::Null, "", start), edge.path, &mut |(parent, key, field)| {
                let (namespace, name) = match (edge.namespace, field.text().split_once('/')) {
                    (Namespace::Nowhere, _) => (None, field.text()),
                    (Namespace::Beside, _) => (parent["namespace"].as_str(), field.text()),
                    (Namespace::Prefix, Some((namespace, name))) => (Some(namespace), name),
                    (Namespace::Prefix, None) => return,
                };
                let kind =
                    parent["kind"].as_str().filter(|kind| !kind.is_empty() && key == "name").unwrap_or(edge.kind);
                if !name.is_empty() {
                    found.push(Reference { edge, object: self, kind, name, namespace, field, key, parent, owner });
                }
            });
        }
    }
}

/// A map, one of its keys, and the value under that key.
type Entry<'a> = (&'a Value, &'a str, &'a Value);

fn for_each_at<'a>(entry @ (parent, key, value): Entry<'a>, path: &'static str, visit: &mut impl FnMut(Entry<'a>)) {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match (value, step.strip_prefix('*')) {
        _ if path.is_empty() => visit(entry),
        (Value::Array(items), _) => items.iter().for_each(|item| for_each_at((parent, key, item), path, visit)),
        (Value::Object(map), None) => {
            map.get(step).into_iter().for_each(|child| for_each_at((value, step, child), rest, visit))
        }
        (Value::Object(map), Some(ending)) => {
            for (key, child) in map.iter().filter(|(key, _)| key.ends_with(ending)) {
                for_each_at((value, key, child), rest, visit);
            }
        }
        _ => {}
    }
}

impl<'a> Reference<'a> {
    pub fn is_optional(&self) -> bool {
        self.parent["optional"] == true
    }

    pub fn sets_variables(&self) -> bool {
        matches!(self.edge.holder, Holder::Env | Holder::EnvFrom)
    }

    /// A StatefulSet's claim template replaces the volume of its name.
    fn is_replaced(&self) -> bool {
        let is_namesake = |claim: &Value| claim["metadata"]["name"] == self.owner["name"];
        self.edge.holder == Holder::Volume
            && self.object.body["spec"]["volumeClaimTemplates"].items().iter().any(is_namesake)
    }

    /// The pod cannot start without the target.
    pub fn is_required(&self) -> bool {
        matches!(self.edge.purpose, Purpose::Config | Purpose::Account) && !self.is_optional()
    }

    /// The fields that name keys of the target.
    pub fn keys(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.parent.get("key").into_iter().chain(self.parent["items"].items().iter().map(|item| &item["key"]))
    }

    /// What refers, as a message names it: `env TOKEN`, `volume certs`, `scaleTargetRef`.
    pub fn user(&self) -> String {
        let owner = self.owner["name"].text();
        match self.edge.holder {
            Holder::Env => format!("env {owner}"),
            Holder::EnvFrom => format!("envFrom of container {owner}"),
            Holder::Volume => format!("volume {owner}"),
            _ if self.edge.purpose == Purpose::Annotation => self.key.to_owned(),
            _ => self.edge.path.split('.').find(|key| *key != "spec").unwrap_or_default().to_owned(),
        }
    }

    pub fn consequence(&self) -> &'static str {
        if self.is_optional() {
            "the reference is optional, so the pod starts and silently runs without it"
        } else {
            self.edge.consequence
        }
    }
}

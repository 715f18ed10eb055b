//! What one CRD, or one JSON schema, says about a kind.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::values;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::schema::Violation;
use crate::kube::schema::table::{Table, parse};

/// The `spec` of a CRD, by `group kind`. `scripts/generate-common-crds` writes the table.
pub static COMMON_CRDS: LazyLock<Table<Value>> =
    LazyLock::new(|| Table::new(include_str!("../data/common_crds.txt"), |_, json| parse(json)));

/// Where several define a kind, the first counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DefinitionSource {
    /// The chart or a subchart.
    Chart,
    /// `--crds`, or a release beside this one.
    Given,
    /// Another chart of the repository.
    Repository,
    /// Built in, and so perhaps of another version than the cluster's.
    Common,
}

#[derive(Debug)]
enum Body {
    Crd(Arc<Manifest>),
    Common(&'static Value),
    /// With the one version that it describes.
    JsonSchema(String, Value),
}

/// By the address of the object, which stays its own while the entry holds it.
type Verdicts = FxHashMap<usize, (Arc<Manifest>, Arc<[Violation]>)>;

#[derive(Debug)]
pub struct Definition {
    pub group: String,
    pub kind: String,
    pub source: DefinitionSource,
    body: Body,
    verdicts: Mutex<Verdicts>,
}

impl Definition {
    fn new(group: &str, kind: &str, source: DefinitionSource, body: Body) -> Self {
        Self { group: group.to_owned(), kind: kind.to_owned(), source, body, verdicts: Mutex::default() }
    }

    /// None for any other object than a CRD.
    pub fn of_crd(crd: &Arc<Manifest>, source: DefinitionSource) -> Option<Self> {
        let spec = Some(&crd.body["spec"]).filter(|_| crd.kind == "CustomResourceDefinition")?;
        Some(Self::new(spec["group"].as_str()?, spec["names"]["kind"].as_str()?, source, Body::Crd(crd.clone())))
    }

    /// The schema of the object's kind and version, as kubeconform reads them.
    pub fn of_json_schema(object: &Manifest, schema: Value) -> Self {
        let body = Body::JsonSchema(version_of(object).to_owned(), schema);
        Self::new(object.group(), &object.kind, DefinitionSource::Given, body)
    }

    pub(super) fn common(object: &Manifest) -> Option<Self> {
        let spec = COMMON_CRDS.get(&[object.group(), &object.kind].join(" "))?;
        Some(Self::new(object.group(), &object.kind, DefinitionSource::Common, Body::Common(spec)))
    }

    fn spec(&self) -> &Value {
        match &self.body {
            Body::Crd(crd) => &crd.body["spec"],
            Body::Common(spec) => spec,
            Body::JsonSchema(..) => &Value::Null,
        }
    }

    /// A CRD speaks for every version of its kind. Anything else knows only some.
    pub fn speaks_for(&self, object: &Manifest) -> bool {
        let has_version = || matches!(self.body, Body::Crd(_)) || self.schema(version_of(object)).is_some();
        self.kind == object.kind && self.group == object.group() && has_version()
    }

    /// None if it does not say.
    pub fn is_namespaced(&self) -> Option<bool> {
        self.spec()["scope"].as_str().map(|scope| scope != "Cluster")
    }

    fn version(&self, name: &str) -> &Value {
        self.spec()["versions"].items().iter().find(|version| version["name"] == name).unwrap_or(&Value::Null)
    }

    pub fn served_versions(&self) -> Vec<&str> {
        let listed = self.spec()["versions"].items();
        let served = listed.iter().filter(|version| version["served"] == true).map(|version| version["name"].text());
        served.chain(self.spec()["version"].as_str().filter(|_| listed.is_empty())).collect()
    }

    pub fn serves(&self, object: &Manifest) -> bool {
        !matches!(self.body, Body::Crd(_)) || self.served_versions().contains(&version_of(object))
    }

    pub fn deprecates(&self, object: &Manifest) -> bool {
        self.version(version_of(object))["deprecated"] == true
    }

    /// The beta API for CRDs has one schema for all versions.
    pub fn schema(&self, version: &str) -> Option<&Value> {
        match &self.body {
            Body::JsonSchema(own, schema) => (own == version).then_some(schema),
            _ => self.version(version)["schema"]
                .get("openAPIV3Schema")
                .or(self.spec()["validation"].get("openAPIV3Schema")),
        }
    }

    /// The server drops the fields that its schema does not name.
    pub fn prunes(&self) -> bool {
        match &self.body {
            Body::Crd(crd) => crd.api_version.ends_with("/v1") || self.spec()["preserveUnknownFields"] == false,
            Body::Common(_) => true,
            Body::JsonSchema(..) => false,
        }
    }

    /// Worked out once for each object.
    pub fn violations(&self, object: &Arc<Manifest>) -> Arc<[Violation]> {
        let verdicts = || self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let (address, version) = (Arc::as_ptr(object) as usize, version_of(object));
        if let Some((_, known)) = verdicts().get(&address) {
            return known.clone();
        }
        let drops_status = self.version(version)["subresources"]["status"].is_object();
        let found =
            self.schema(version).map(|schema| values::violations(&object.body, schema, self.prunes(), drops_status));
        let found: Arc<[Violation]> = found.unwrap_or_default().into();
        verdicts().insert(address, (object.clone(), found.clone()));
        found
    }
}

fn version_of(object: &Manifest) -> &str {
    object.api_version.split_once('/').map_or(&object.api_version, |(_, version)| version)
}

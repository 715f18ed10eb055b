//! The objects that are installed together, with the look-ups that rules and contracts share.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use globset::GlobSet;

use crate::kube::manifest::{Manifest, Workload};
use crate::kube::rbac::{self, Account, Rbac};
use crate::kube::references::Reference;
use crate::kube::schema::{BuiltInKind, Definition, Definitions};

pub struct Release<'a> {
    pub objects: &'a [Arc<Manifest>],
    pub workloads: Vec<Workload<'a>>,
    /// Empty if it is not known.
    pub name: &'a str,
    pub is_upgrade: bool,
    namespace: &'a str,
    /// `Kind/name` patterns of objects that the cluster has anyway.
    external: Option<&'a GlobSet>,
    definitions: Option<&'a Definitions>,
    by_kind: HashMap<&'a str, Vec<&'a Manifest>>,
    by_name: OnceCell<HashMap<(&'a str, &'a str), Vec<&'a Manifest>>>,
    rbac: OnceCell<Rbac<'a>>,
    references: OnceCell<Vec<Reference<'a>>>,
}

impl<'a> Release<'a> {
    /// `namespace` is where objects land that name none.
    pub fn of(objects: &'a [Arc<Manifest>], namespace: &'a str) -> Self {
        let mut by_kind: HashMap<&str, Vec<&Manifest>> = HashMap::new();
        for object in objects {
            by_kind.entry(&object.kind).or_default().push(object);
        }
        Self {
            objects,
            workloads: objects.iter().flat_map(|object| object.workloads()).collect(),
            name: "",
            is_upgrade: false,
            namespace,
            external: None,
            definitions: None,
            by_kind,
            by_name: OnceCell::new(),
            rbac: OnceCell::new(),
            references: OnceCell::new(),
        }
    }

    pub fn beside(self, external: &'a GlobSet) -> Self {
        Self { external: Some(external).filter(|patterns| !patterns.is_empty()), ..self }
    }

    pub fn with_definitions(self, definitions: &'a Definitions) -> Self {
        Self { definitions: Some(definitions), ..self }
    }

    /// None for a built-in kind, and for one of which nothing is known.
    pub fn definition_of(&self, object: &Manifest) -> Option<Arc<Definition>> {
        let crds = self.objects.iter().filter(|other| other.kind == "CustomResourceDefinition");
        self.definitions
            .filter(|_| object.group().contains('.') && BuiltInKind::of(object).is_none())?
            .find(object, crds)
    }

    pub fn namespace(&self) -> &'a str {
        self.namespace
    }

    /// Where the object lands; empty if its kind has no namespace.
    pub fn namespace_of(&self, object: &'a Manifest) -> &'a str {
        let is_namespaced = rbac::is_namespaced_kind(object.group(), &object.kind)
            .or_else(|| self.definition_of(object)?.is_namespaced())
            // Where nothing defines the kind, its name is all that there is.
            .unwrap_or(!object.kind.starts_with("Cluster") || object.kind == "Cluster");
        if is_namespaced { object.namespace.as_deref().unwrap_or(self.namespace()) } else { "" }
    }

    pub fn of_kind(&self, kind: &str) -> &[&'a Manifest] {
        self.by_kind.get(kind).map_or(&[], Vec::as_slice)
    }

    /// The objects of this kind and name, in whatever namespace.
    pub fn named(&self, kind: &'a str, name: &'a str) -> &[&'a Manifest] {
        let index = self.by_name.get_or_init(|| {
            let mut index: HashMap<(&str, &str), Vec<&Manifest>> = HashMap::new();
            for object in self.objects {
                index.entry((&object.kind, &object.name)).or_default().push(object);
            }
            index
        });
        index.get(&(kind, name)).map_or(&[], Vec::as_slice)
    }

    /// In the order of their objects.
    pub fn all_references(&self) -> &[Reference<'a>] {
        self.references.get_or_init(|| self.objects.iter().flat_map(|object| object.references()).collect())
    }

    /// The account that the workload's pods run as.
    pub fn account_of(&self, workload: &Workload<'a>) -> Account<'a> {
        Account { namespace: self.namespace_of(workload.object), name: workload.account() }
    }

    /// Some pod runs as the account.
    pub fn runs_as(&self, account: Account) -> bool {
        self.workloads.iter().any(|workload| self.account_of(workload) == account)
    }

    /// The ServiceAccount object, if it is rendered.
    pub fn account_object(&self, account: Account<'a>) -> Option<&'a Manifest> {
        self.resolve("ServiceAccount", account.namespace, account.name).object()
    }

    pub fn rbac(&self) -> &Rbac<'a> {
        self.rbac.get_or_init(|| Rbac::new(self.objects, self.namespace()))
    }

    /// The config says that this object exists outside the chart.
    pub fn is_external(&self, kind: &str, name: &str) -> bool {
        self.external.is_some_and(|patterns| patterns.is_match(format!("{kind}/{name}")))
    }
}

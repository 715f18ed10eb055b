//! Reduces the renders of one chart to contracts, working on each distinct object once.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::access::access;
use super::fact::escape;
use super::pod::Pod;
use super::references::references;
use super::versions::{Versions, is_tag_key};
use super::{Contract, Detail, Entry, Fact, Id, Topic, fields, sort_entries};
use crate::base::secrets::{Redactor, is_credential_path};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Workload};
use crate::kube::rbac;
use crate::render::RenderedCase;

const AUTOMOUNT: &str = "automountServiceAccountToken";
/// Format 1 holds the pod templates that are at most this many steps from the root of a custom resource.
const FORMAT_1_DEPTH: usize = 5;

/// Identifies a manifest by its place in memory. `Contracts::seen` holds each one, so no place is used twice.
type Address = usize;

fn address(object: &Manifest) -> Address {
    std::ptr::from_ref(object) as Address
}

/// All that an object's entry depends on.
#[derive(Default, PartialEq, Eq, Hash)]
struct Inputs {
    object: Address,
    namespace: usize,
    /// Those that a workload reads.
    config_maps: Vec<Address>,
    /// The accounts that mount no token unless a pod asks for it.
    accounts: Vec<Address>,
    /// One of `Contracts::redactors`.
    redactor: Option<*const Redactor>,
    supplied: Vec<Value>,
}

struct Seen {
    _object: Arc<Manifest>,
    /// None if the object has no pods.
    config_maps: Option<Vec<String>>,
}

pub struct Contracts {
    versions: Versions,
    /// None for the contract of format 1.
    detail: Option<Detail>,
    redactor: Redactor,
    /// `redactor`, after it has learnt these Secrets.
    redactors: FxHashMap<Vec<Address>, Arc<Redactor>>,
    namespaces: Vec<String>,
    seen: FxHashMap<Address, Seen>,
    objects: FxHashMap<Inputs, Arc<Entry>>,
    access: FxHashMap<AccessInputs, Vec<Arc<Entry>>>,
}

type AccessInputs = (usize, Vec<Address>, Vec<Id>);

impl Contracts {
    /// `versions` are the chart and app versions of the chart and its subcharts.
    pub fn new<'v>(versions: impl IntoIterator<Item = &'v str>, defaults: &Value) -> Self {
        let (mut known, mut redactor) = (Versions::default(), Redactor::default());
        versions.into_iter().for_each(|version| known.learn(version));
        known.learn_values(defaults);
        redactor.learn_values(defaults);
        let (redactors, seen, objects, access) = Default::default();
        Self { versions: known, detail: None, redactor, redactors, namespaces: Vec::new(), seen, objects, access }
    }

    pub fn with_detail(mut self, detail: Detail) -> Self {
        self.versions.learn_constants(&detail.chart_texts);
        Self { detail: Some(detail), ..self }
    }

    pub fn of(&mut self, release: &RenderedCase) -> Contract {
        let namespace = self.namespaces.iter().position(|known| known == release.namespace()).unwrap_or_else(|| {
            self.namespaces.push(release.namespace().to_owned());
            self.namespaces.len() - 1
        });
        let supplied = supplied_secrets_and_tags(release.supplied);
        let redactor = self.redactor_of(release.of_kind("Secret"));
        let mut objects: Vec<_> =
            release.objects.iter().map(|o| self.object(release, o, namespace, &supplied, &redactor)).collect();
        sort_entries(&mut objects);

        let accounts: Vec<Id> = objects.iter().flat_map(|object| object.accounts()).collect();
        let rbac = release.objects.iter().filter(|object| object.api_version.starts_with(rbac::GROUP));
        let access = self
            .access
            .entry((namespace, rbac.map(|object| address(object)).collect(), accounts))
            .or_insert_with_key(|(_, _, accounts)| access(release.rbac(), accounts, &self.versions));
        Contract { objects, access: access.clone() }
    }

    fn redactor_of(&mut self, secrets: &[&Manifest]) -> Arc<Redactor> {
        let learnt = || {
            let mut redactor = self.redactor.clone();
            secrets.iter().for_each(|secret| redactor.learn_object(secret));
            Arc::new(redactor)
        };
        self.redactors.entry(secrets.iter().map(|secret| address(secret)).collect()).or_insert_with(learnt).clone()
    }

    fn object<'a>(
        &mut self,
        release: &RenderedCase<'a>,
        object: &'a Arc<Manifest>,
        namespace: usize,
        supplied: &[Value],
        redactor: &Arc<Redactor>,
    ) -> Arc<Entry> {
        let seen = self.seen.entry(address(object)).or_insert_with(|| {
            let read = object.references().filter(|read| read.sets_variables() && read.kind == "ConfigMap");
            let names: BTreeSet<&str> = read.map(|read| read.name).collect();
            let config_maps = (!object.workloads().is_empty()).then(|| names.into_iter().map(str::to_owned).collect());
            Seen { _object: object.clone(), config_maps }
        });
        let mut inputs = Inputs { object: address(object), namespace, ..Inputs::default() };
        if let Some(names) = &seen.config_maps {
            let read = release.of_kind("ConfigMap").iter().filter(|other| names.binary_search(&other.name).is_ok());
            inputs.config_maps = read.map(|other| address(other)).collect();
            inputs.accounts = tokenless_accounts(release).map(address).collect();
            inputs.redactor = Some(Arc::as_ptr(redactor));
            inputs.supplied = supplied.to_vec();
        }
        if let Some(entry) = self.objects.get(&inputs) {
            return entry.clone();
        }
        let entry = Arc::new(self.reduce(release, object, redactor));
        self.objects.insert(inputs, entry.clone());
        entry
    }

    fn reduce<'a>(&self, release: &RenderedCase<'a>, object: &'a Arc<Manifest>, redactor: &Arc<Redactor>) -> Entry {
        let workloads = self.workloads(object);
        let mut facts: Vec<Fact> = references(object, &self.versions).map(|(f, _)| f).collect();
        facts.extend(object.hook.iter().map(|hook| Fact::of(Topic::Hook, hook.events.iter().sorted().join(","))));
        // An operator makes the pods of a custom resource, but the resource names their account.
        let named = object.body["spec"]["serviceAccountName"].as_str().filter(|_| workloads.is_empty());
        let accounts = workloads.iter().map(|workload| workload.account()).chain(named);
        let accounts = accounts.map(|name| self.versions.in_name(name)).join(" ");
        facts.extend((!accounts.is_empty()).then(|| Fact::of(Topic::Account, accounts)));
        let lacks_token = |workload: &Workload| match workload.spec()[AUTOMOUNT].as_bool() {
            Some(is_mounted) => !is_mounted,
            None => self.detail.is_some() && tokenless_accounts(release).any(|own| own.name == workload.account()),
        };
        if object.body[AUTOMOUNT] == false || workloads.iter().any(lacks_token) {
            facts.push(Fact::of(Topic::MountsToken, "false"));
        }
        if let Some(detail) = &self.detail {
            let show = |text: &str| self.versions.in_field(&self.redactor.redact(text));
            facts.extend(fields::facts(object, &detail.tracked, show));
        }
        if object.kind == "ClusterRole" {
            let labels = object.body["metadata"]["labels"].entries();
            let labels = labels.filter(|(key, value)| key.contains("aggregate-to-") && *value == "true");
            facts.extend(labels.map(|(key, _)| Fact::of(Topic::Aggregates, key)));
        }
        let id = Id::new(
            &escape(&object.kind, "/ "),
            self.versions.in_name(&object.name),
            stored_namespace(release, object),
        );
        Entry {
            template: object.template.split_once('/').map_or("", |(_, inside)| inside).to_owned(),
            containers: if workloads.is_empty() { Vec::new() } else { self.containers(release, object, redactor) },
            manifest: Some(object.clone()),
            ..Entry::new(id, facts)
        }
    }

    fn workloads<'a>(&self, object: &'a Manifest) -> Vec<Workload<'a>> {
        let depth = |workload: &Workload| object.path_of(workload.template).map_or(0, |path| path.len());
        let mut workloads = object.workloads();
        workloads.retain(|own| self.detail.is_some() || depth(own) <= object.root.len() + FORMAT_1_DEPTH);
        workloads
    }

    fn containers<'a>(
        &self,
        release: &RenderedCase<'a>,
        object: &'a Manifest,
        shared: &Arc<Redactor>,
    ) -> Vec<Arc<Entry>> {
        let workloads = self.workloads(object);
        let (mut versions, mut redactor) = (self.versions.clone(), Redactor::after(shared.clone()));
        versions.learn_values(release.supplied);
        versions.learn(object.body["metadata"]["labels"]["app.kubernetes.io/version"].text());
        for container in workloads.iter().flat_map(|workload| workload.containers()) {
            versions.learn_image(container.body["image"].text());
        }
        release.case.invented_values().for_each(|value| redactor.learn_invented(value));
        redactor.learn_values(release.supplied);
        redactor.learn_object(object);

        let (mut containers, has_detail) = (Vec::new(), self.detail.is_some());
        for workload in workloads {
            let pod = Pod { release, workload, versions: &versions, redactor: &redactor, has_detail };
            containers.extend(workload.containers().map(|container| Arc::new(pod.container(&container))));
        }
        sort_entries(&mut containers);
        containers
    }
}

fn tokenless_accounts<'r>(release: &'r RenderedCase) -> impl Iterator<Item = &'r Manifest> {
    release.of_kind("ServiceAccount").iter().copied().filter(|account| account.body[AUTOMOUNT] == false)
}

/// A snapshot must not depend on which CRDs are at hand, so a custom resource's scope goes by the name of its kind.
fn stored_namespace<'a>(release: &RenderedCase<'a>, object: &'a Manifest) -> &'a str {
    let kind = &object.kind;
    let sounds_global = (kind.starts_with("Cluster") && kind != "Cluster") || kind.ends_with("Class");
    let is_namespaced = rbac::is_namespaced_kind(object.group(), kind).unwrap_or(!sounds_global);
    if is_namespaced { object.namespace.as_deref().unwrap_or(release.namespace()) } else { "" }
}

/// The supplied values that decide what a workload's entry hides.
fn supplied_secrets_and_tags(supplied: &Value) -> Vec<Value> {
    let mut found = Vec::new();
    supplied.for_each_scalar(&mut |keys, value| {
        let hides = |key: &&str| *key == "value" || is_tag_key(key);
        if !value.is_boolean() && (keys.last().is_some_and(hides) || is_credential_path(keys)) {
            found.push(value.clone());
        }
    });
    found
}

//! The plain objects that a change takes out of a cluster, and the releases that still need them.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::sides::manifests;
use super::{Plan, Revision};
use crate::gitops::Release;
use crate::kube::manifest::Objects;
use crate::rules::Finding;
use crate::rules::upgrade::NEEDED_OBJECT_REMOVED;

/// The cluster, the namespace, the kind and the name.
type Provided = (String, String, String, String);

pub(super) struct Removed(BTreeSet<Provided>);

fn provided(revision: &Revision, counts: impl Fn(&[crate::gitops::Owner]) -> bool) -> BTreeSet<Provided> {
    let mut all = BTreeSet::new();
    for (cluster, objects) in &revision.inventory.objects {
        for (object, _) in
            objects.iter().filter(|(object, owners)| object.kind() != "CustomResourceDefinition" && counts(owners))
        {
            for manifest in manifests(object) {
                let needed = manifest.provides().filter(|(kind, _)| {
                    ["Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"].contains(kind)
                });
                all.extend(needed.map(|(kind, name)| {
                    (cluster.clone(), object.namespace().to_owned(), kind.to_owned(), name.to_owned())
                }));
            }
        }
    }
    all
}

impl Plan<'_> {
    pub(super) fn removed_objects(&self) -> Removed {
        let goes = |owners: &[_]| self.new.inventory.reason_to_stay(owners).is_none();
        let before = self.old.as_ref().map(|old| provided(old, goes)).unwrap_or_default();
        Removed(&before - &provided(&self.new, |_| true))
    }
}

impl Removed {
    fn in_reach<'r>(&'r self, release: &'r Release) -> impl Iterator<Item = (&'r str, &'r str)> {
        let near = self.0.iter().filter(|(cluster, namespace, ..)| {
            *cluster == release.cluster && (namespace.is_empty() || *namespace == release.namespace)
        });
        near.map(|(_, _, kind, name)| (kind.as_str(), name.as_str()))
    }

    /// Only a render tells whether the release needs one of them.
    pub fn may_concern(&self, release: &Release) -> bool {
        self.in_reach(release).next().is_some()
    }

    pub fn findings(&self, plan: &Plan, label: &str, release: &Release, objects: &Objects) -> Vec<Finding> {
        let own = objects.iter().flat_map(|object| object.provides()).collect_vec();
        let gone = self.in_reach(release).filter(|provided| !own.contains(provided));
        let finding = |(kind, name): (&str, &str)| {
            let mut references = objects.iter().flat_map(|object| object.references());
            let user = references.find(|own| (own.kind, own.name) == (kind, name) && !own.is_optional())?.object;
            let (file, line) = release.declared_at.locate(&plan.new.tree, &serde_json::Value::Null);
            Some(Finding {
                rule: NEEDED_OBJECT_REMOVED.id.to_owned(),
                severity: NEEDED_OBJECT_REMOVED.severity,
                chart: release.chart.name(),
                release: Some(label.to_owned()),
                object: Some(user.id()),
                message: format!("it needs {kind}/{name}, which this change removes from the repository"),
                file: Some(plan.shown(&file)),
                line,
                consequence: "its pods cannot start again".to_owned(),
                fix: NEEDED_OBJECT_REMOVED.fix.to_owned(),
                fingerprint: Finding::fingerprint_of(label, NEEDED_OBJECT_REMOVED.id, &[kind, name]),
                ..Finding::default()
            })
        };
        gone.filter_map(finding).collect()
    }
}

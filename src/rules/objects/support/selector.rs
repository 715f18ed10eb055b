//! Label selectors, and the pods and Services of a release that they select.

use crate::base::value::{Value, ValueExt};
use crate::kube::admission::selects;
use crate::kube::container::scalar_text;
use crate::kube::manifest::{Manifest, Workload};
use crate::kube::release::Release;

const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
/// Controllers add these to the pods that they make.
const ADDED_LABELS: [&str; 6] = [
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-name",
    "controller-revision-hash",
    "job-name",
    "pod-template-hash",
    "rollouts-pod-template-hash",
];

#[derive(Debug, Clone, Copy)]
pub struct Selector<'a> {
    pub field: &'a Value,
    pub labels: &'a Value,
    expressions: &'a [Value],
}

/// A pod template or a Service.
#[derive(Debug, Clone, Copy)]
pub struct Labelled<'a> {
    pub object: &'a Manifest,
    pub labels: &'a Value,
}

impl<'a> Labelled<'a> {
    pub fn pod(workload: &Workload<'a>) -> Self {
        Self { object: workload.object, labels: workload.labels() }
    }

    pub fn object(object: &'a Manifest) -> Self {
        Self { object, labels: &object.body["metadata"]["labels"] }
    }

    pub fn has(&self, key: &str, value: &Value) -> bool {
        match self.labels.get(key) {
            Some(own) => own == value || scalar_text(own) == scalar_text(value),
            None if key == POD_NAME && self.object.kind == "StatefulSet" => {
                value.text().rsplit_once('-').is_some_and(|(set, _)| set == self.object.name)
            }
            None => ADDED_LABELS.contains(&key),
        }
    }

    /// What it has in place of a label that it should have: `app=web`, or `no label app`.
    pub fn instead_of(&self, key: &str) -> String {
        match self.labels.get(key) {
            Some(value) => format!("{key}={}", scalar_text(value)),
            None if key == POD_NAME && self.object.kind == "StatefulSet" => format!("the name {}-0", self.object.name),
            None => format!("no label {key}"),
        }
    }
}

impl<'a> Selector<'a> {
    /// One with `matchLabels` and `matchExpressions`.
    pub fn of(field: &'a Value) -> Self {
        Self { field, labels: &field["matchLabels"], expressions: field["matchExpressions"].items() }
    }

    /// A bare map of labels, as Services have.
    pub fn of_labels(field: &'a Value) -> Self {
        Self { field, labels: field, expressions: &[] }
    }

    pub fn is_empty(&self) -> bool {
        self.labels.entries().next().is_none() && self.expressions.is_empty()
    }

    pub fn selects(&self, target: &Labelled) -> bool {
        let expressions = serde_json::json!({"matchExpressions": self.expressions});
        self.unmet(target).next().is_none() && (self.expressions.is_empty() || selects(&expressions, target.labels))
    }

    /// The labels that it wants and the target has not.
    pub fn unmet(&self, target: &Labelled) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.labels.entries().filter(|(key, value)| !target.has(key, value))
    }
}

/// The pod templates behind a Service.
pub fn pods_of<'r, 'a>(release: &'r Release<'a>, service: &'a Manifest) -> impl Iterator<Item = &'r Workload<'a>> {
    let selector = Selector::of_labels(&service.body["spec"]["selector"]);
    release.workloads.iter().filter(move |workload| {
        !selector.is_empty()
            && selector.selects(&Labelled::pod(workload))
            && release.namespace_of(workload.object) == release.namespace_of(service)
    })
}

/// The ServiceMonitors or PodMonitors of the Prometheus operator.
pub fn monitors<'r, 'a>(release: &'r Release<'a>, kind: &str) -> impl Iterator<Item = &'a Manifest> + use<'r, 'a> {
    release.of_kind(kind).iter().copied().filter(|monitor| monitor.group().ends_with("monitoring.coreos.com"))
}

/// Whether the selector of `object` looks in the namespace of `target`.
pub fn reaches<'a>(release: &Release<'a>, object: &'a Manifest, target: &'a Manifest) -> bool {
    let (namespaces, wanted) = (&object.body["spec"]["namespaceSelector"], release.namespace_of(target));
    match namespaces["matchNames"].items() {
        _ if namespaces["any"] == true => true,
        [] => release.namespace_of(object) == wanted,
        names => names.iter().any(|name| name == wanted),
    }
}

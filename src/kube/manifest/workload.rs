//! The pod templates inside objects.

use super::Manifest;
use crate::base::value::{Value, ValueExt};

/// One pod template. A custom resource may have several.
#[derive(Debug, Clone, Copy)]
pub struct Workload<'a> {
    pub object: &'a Manifest,
    /// The map with the pod's `metadata` and `spec`.
    pub template: &'a Value,
}

#[derive(Debug, Clone, Copy)]
pub struct Container<'a> {
    pub body: &'a Value,
    pub is_init: bool,
}

impl<'a> Container<'a> {
    pub fn name(&self) -> &'a str {
        self.body["name"].text()
    }
}

impl<'a> Workload<'a> {
    pub fn spec(&self) -> &'a Value {
        &self.template["spec"]
    }

    pub fn labels(&self) -> &'a Value {
        &self.template["metadata"]["labels"]
    }

    /// The field that names the ServiceAccount, if one does.
    pub fn account_field(&self) -> Option<&'a Value> {
        let spec = self.spec();
        [&spec["serviceAccountName"], &spec["serviceAccount"]].into_iter().find(|field| !field.text().is_empty())
    }

    pub fn account(&self) -> &'a str {
        self.account_field().map_or("default", Value::text)
    }

    /// Init containers first.
    pub fn containers(&self) -> impl Iterator<Item = Container<'a>> + use<'a> {
        let spec = self.spec();
        [("initContainers", true), ("containers", false)]
            .into_iter()
            .flat_map(move |(key, is_init)| spec[key].items().iter().map(move |body| Container { body, is_init }))
    }

    /// The containers and the sidecars. Any other init container has ended by the time that the pod is ready.
    pub fn running_containers(&self) -> impl Iterator<Item = Container<'a>> + use<'a> {
        self.containers().filter(|container| !container.is_init || container.body["restartPolicy"] == "Always")
    }

    /// False for a custom resource, whose operator may add to the pod whatever it likes.
    pub fn is_built_in(&self) -> bool {
        self.object.is_built_in_workload()
    }
}

impl Manifest {
    pub fn is_built_in_workload(&self) -> bool {
        self.built_in_pod_template().is_some()
    }

    fn built_in_pod_template(&self) -> Option<&Value> {
        if !matches!(self.group(), "" | "apps" | "batch" | "extensions") {
            return None;
        }
        let spec = &self.body["spec"];
        match self.kind.as_str() {
            "Pod" => Some(&self.body),
            "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "ReplicationController" | "Job" => {
                Some(&spec["template"])
            }
            "CronJob" => Some(&spec["jobTemplate"]["spec"]["template"]),
            _ => None,
        }
    }

    pub fn workloads(&self) -> Vec<Workload<'_>> {
        fn collect<'a>(object: &'a Manifest, value: &'a Value, found: &mut Vec<Workload<'a>>) {
            if value["spec"]["containers"].is_array() {
                found.push(Workload { object, template: value });
            } else {
                let children = value.entries().map(|(_, child)| child).chain(value.items());
                children.for_each(|child| collect(object, child, found));
            }
        }
        if let Some(template) = self.built_in_pod_template() {
            return vec![Workload { object: self, template }];
        }
        let mut found = Vec::new();
        if self.group().contains('.') && !self.group().ends_with(".k8s.io") {
            collect(self, &self.body["spec"], &mut found);
        }
        found
    }
}

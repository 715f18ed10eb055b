//! Answers what one field takes, for a built-in kind or a common custom resource.

use super::custom::COMMON_CRDS;
use super::types::{TYPES, Type, short_name};
use super::{BuiltInKind, Shape};
use crate::base::value::{Step, Value, ValueExt};

/// The schema of a kind, or of a part of one.
#[derive(Debug, Clone, Copy)]
pub struct FieldSchema(Source);

#[derive(Debug, Clone, Copy)]
enum Source {
    Type(&'static str, &'static Type),
    /// With the type that has it as a field, and its key there.
    Shape(&'static Shape, &'static str, &'static str),
    OpenApi(&'static Value),
}

impl FieldSchema {
    pub fn of_kind(api_version: &str, kind: &str) -> Option<Self> {
        if let Some(built_in) = BuiltInKind::find(api_version, kind) {
            return Some(Self::of_shape(&built_in.shape, "", ""));
        }
        let (group, version) = api_version.split_once('/')?;
        let versions = COMMON_CRDS.get(&[group, kind].join(" "))?["versions"].items();
        Some(Self(Source::OpenApi(&versions.iter().find(|one| one["name"] == version)?["schema"]["openAPIV3Schema"])))
    }

    /// A built-in type, such as `core.v1.Container`.
    pub fn of_type(name: &'static str) -> Option<Self> {
        Some(Self(Source::Type(short_name(name), TYPES.get(name)?)))
    }

    fn of_shape(shape: &'static Shape, owner: &'static str, key: &'static str) -> Self {
        let named = if let Shape::Object(name) = shape { Self::of_type(name) } else { None };
        named.unwrap_or(Self(Source::Shape(shape, owner, key)))
    }

    pub fn at(self, path: &[Step]) -> Option<Self> {
        path.iter().try_fold(self, |schema, step| match step {
            Step::Key(key) => schema.field(key),
            Step::Index(_) => schema.item(),
        })
    }

    /// A field of an object, or any entry of a map.
    pub fn field(self, key: &str) -> Option<Self> {
        match self.0 {
            Source::Type(name, known) => {
                known.fields.get_key_value(key).map(|(key, field)| Self::of_shape(&field.shape, name, key))
            }
            Source::Shape(Shape::Map(values), ..) => Some(Self::of_shape(values, "", "")),
            Source::Shape(..) => None,
            Source::OpenApi(schema) => {
                let inner = schema["properties"].get(key).or(schema.get("additionalProperties"));
                inner.map(|inner| Self(Source::OpenApi(inner)))
            }
        }
    }

    pub fn item(self) -> Option<Self> {
        match self.0 {
            Source::Shape(Shape::List(items, _) | Shape::Set(items), ..) => Some(Self::of_shape(items, "", "")),
            Source::OpenApi(schema) => schema.get("items").map(|items| Self(Source::OpenApi(items))),
            _ => None,
        }
    }

    /// What leaving the field out means, where `0` or `false` means something else.
    pub fn default_unlike_zero(self) -> Option<&'static str> {
        let Source::Shape(_, owner, key) = self.0 else { return None };
        Some(match (owner, key) {
            ("DeploymentSpec" | "StatefulSetSpec" | "ReplicaSetSpec" | "ReplicationControllerSpec", "replicas")
            | ("JobSpec", "parallelism" | "completions")
            | ("CronJobSpec", "failedJobsHistoryLimit")
            | ("RollingUpdateDaemonSet", "maxUnavailable") => "1",
            ("CronJobSpec", "successfulJobsHistoryLimit") => "3",
            ("JobSpec", "backoffLimit") => "6",
            (_, "revisionHistoryLimit") => "10",
            ("PodSpec", "terminationGracePeriodSeconds") => "30",
            ("HPAScalingRules", "stabilizationWindowSeconds") => "300 for scaling down",
            ("RollingUpdateDeployment", "maxSurge" | "maxUnavailable") => "25%",
            (_, "defaultMode") => "0644",
            (_, "automountServiceAccountToken")
            | ("PodSpec", "enableServiceLinks" | "hostUsers")
            | ("SecurityContext", "allowPrivilegeEscalation")
            | ("ServiceSpec", "allocateLoadBalancerNodePorts")
            | ("CSIDriverSpec", "attachRequired") => "true",
            ("SecurityContext", "runAsNonRoot") => "the pod's setting",
            ("SecurityContext" | "PodSecurityContext", "runAsUser" | "runAsGroup") => "that of the pod or the image",
            ("PodSecurityContext", "fsGroup") => "no change of ownership",
            ("JobSpec", "ttlSecondsAfterFinished") | ("Toleration", "tolerationSeconds") => "for ever",
            ("PodDisruptionBudgetSpec", "minAvailable" | "maxUnavailable") => "no such limit",
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(api_version: &str, kind: &str, path: &str) -> FieldSchema {
        let step = |key: &str| key.parse().map_or_else(|_| Step::Key(key.to_owned()), Step::Index);
        FieldSchema::of_kind(api_version, kind).unwrap().at(&path.split('.').map(step).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn answers_for_built_in_and_common_kinds() {
        let of_pod = |path: &str| at("apps/v1", "Deployment", &format!("spec.template.spec.{path}"));
        assert_eq!(of_pod("enableServiceLinks").default_unlike_zero(), Some("true"));
        assert_eq!(of_pod("hostNetwork").default_unlike_zero(), None);
        let endpoint = at("monitoring.coreos.com/v1", "ServiceMonitor", "spec.endpoints.0");
        assert!(endpoint.field("relabelings").is_some() && endpoint.field("relabels").is_none());
    }

    #[test]
    fn every_line_of_the_tables_parses() {
        assert!(BuiltInKind::all().all(|kind| kind.shape.object_type().is_some()));
        assert!(TYPES.values().all(|known| known.required.iter().all(|key| known.fields.contains_key(key))));
        assert!(COMMON_CRDS.values().all(|spec| spec["versions"].is_array()));
    }
}

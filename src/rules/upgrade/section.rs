//! The order in which an operator is told what an upgrade does.

use serde::{Deserialize, Serialize};

use super::{Impact, Observation, lifecycle};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Failures,
    Data,
    Values,
    Traffic,
    Access,
    Restarts,
    Images,
    #[default]
    Other,
}

impl Section {
    pub fn title(self) -> &'static str {
        match self {
            Self::Failures => "What will fail",
            Self::Data => "Data at risk",
            Self::Values => "Your values that stop working",
            Self::Traffic => "Traffic",
            Self::Access => "Access",
            Self::Restarts => "Restarts and hooks",
            Self::Images => "Images",
            Self::Other => "Other changes",
        }
    }

    pub fn of(observation: &Observation) -> Self {
        let is_loss_of = |kind: &str| lifecycle::loss(kind) == Some(observation.fault.consequence.as_str());
        let holders = ["PersistentVolumeClaim", "StatefulSet", "CustomResourceDefinition", "Namespace", "Secret"];
        match observation.rule.id {
            _ if observation.impact == Impact::Fails => Self::Failures,
            "upgrade-blocked" | "immutable-field-changed" | "values-now-fail" => Self::Failures,
            "data-at-risk" | "secret-key-removed" => Self::Data,
            _ if holders.into_iter().any(is_loss_of) => Self::Data,
            "value-removed" => Self::Values,
            "traffic-changed" => Self::Traffic,
            _ if is_loss_of("Service") => Self::Traffic,
            "permission-lost" | "permission-gained" | "privilege-gained" => Self::Access,
            "pods-restart" | "stale-config" => Self::Restarts,
            "image-changed" => Self::Images,
            _ => Self::Other,
        }
    }
}

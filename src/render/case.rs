//! One cell of the matrix, and what rendering it gave.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Override;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Objects};
use crate::kube::schema::{BuiltInKind, KubeMinor};

/// Name of the case that has no values of its own.
pub const DEFAULT_CASE: &str = "default";
/// No chart hard-codes this namespace, so whatever does not move to it is fixed.
pub const OTHER_NAMESPACE: &str = "chartgate-ns";

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Placement {
    pub namespace: String,
    pub release: String,
}

/// Values that the user declared. Each kind reaches helm through the flag of that name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ValuesSource {
    /// `parsed` is our reading of the file; helm gets the file itself.
    File {
        path: PathBuf,
        parsed: Arc<Value>,
    },
    Inline(Value),
    SetJson(String),
    Set(String),
    SetString(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum CaseKind {
    /// The chart's own values, plus those that apply to every case.
    Defaults,
    /// A file in `ci/`, or a case or axis of the config.
    Declared,
    /// Derived, from values whose shape the chart or Kubernetes documents.
    Derived,
    /// Derived, with a value whose shape is a guess. A failure here may be our own fault.
    Guessed,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Case {
    /// Names the values; the same values in another placement have the same name.
    pub name: String,
    pub kind: CaseKind,
    pub placement: Placement,
    pub values: Arc<[ValuesSource]>,
    /// Applied after `values`. Empty unless the case is derived.
    pub overrides: Vec<Override>,
    pub kube_version: String,
    pub api_versions: Vec<String>,
    /// The built-in kinds that templates ask for, such as `policy/v1/PodDisruptionBudget`. A cluster lists those that it
    /// serves, and `helm template` none unless it is told.
    pub asked_kinds: Arc<[String]>,
    /// The objects that `lookup` finds.
    pub lookup: Arc<[Value]>,
    /// The render has to fail with a message that contains this.
    pub must_fail: Option<String>,
}

impl Case {
    pub fn is_derived(&self) -> bool {
        self.kind >= CaseKind::Derived
    }

    /// This case with `overrides` instead of its own. Their order does not matter.
    pub fn derive(&self, mut overrides: Vec<Override>, kind: CaseKind) -> Case {
        overrides.sort_by_cached_key(Override::to_string);
        overrides.dedup();
        let name = overrides.iter().map(Override::label).collect::<Vec<_>>().join(" + ");
        Case { name, kind, overrides, must_fail: None, ..self.clone() }
    }

    /// This case with one more value, in place of any that it has there.
    pub fn with_value(&self, path: &[String], value: Value) -> Case {
        let kept = self.overrides.iter().filter(|own| own.path().is_none_or(|own| !own.starts_with(path))).cloned();
        self.derive(kept.chain([Override::Value(path.to_vec(), value)]).collect(), CaseKind::Derived)
    }

    /// The text holds one of the strings that exploration set in this case.
    pub fn has_invented_part(&self, text: &str) -> bool {
        let mut found = false;
        for setting in &self.overrides {
            if let Override::Value(_, value) = setting {
                value.for_each_scalar(&mut |_, part| found |= !part.text().is_empty() && text.contains(part.text()));
            }
        }
        found
    }

    /// The values that exploration set.
    pub fn invented_values(&self) -> impl Iterator<Item = &Value> {
        self.overrides.iter().filter_map(|setting| match setting {
            Override::Value(_, value) => Some(value),
            _ => None,
        })
    }

    pub fn effective_kube_version(&self) -> &str {
        let overridden = self.overrides.iter().find_map(|setting| match setting {
            Override::KubeVersion(version) => Some(version),
            _ => None,
        });
        overridden.unwrap_or(&self.kube_version)
    }

    pub fn effective_api_versions(&self) -> impl Iterator<Item = &String> {
        let minor = self.kube_minor();
        let is_served = move |name: &&String| BuiltInKind::asked_for(name).is_some_and(|kind| kind.is_served(minor));
        let added = self.overrides.iter().filter_map(|setting| match setting {
            Override::ApiVersion(version) => Some(version),
            _ => None,
        });
        self.api_versions.iter().chain(self.asked_kinds.iter().filter(is_served)).chain(added)
    }

    pub fn kube_minor(&self) -> KubeMinor {
        KubeMinor::parse(self.effective_kube_version()).unwrap_or(KubeMinor::NEWEST)
    }

    /// Exploration has chosen its Kubernetes version.
    pub fn has_derived_version(&self) -> bool {
        self.overrides.iter().any(|setting| matches!(setting, Override::KubeVersion(_)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FailureKind {
    /// `required`, `fail` or the chart's `kubeVersion`: the chart's own answer.
    Refused,
    /// values.schema.json does not allow the values: also the chart's own answer.
    Schema,
    /// A template does not parse, or stops with an error.
    Crash,
    InvalidYaml,
    /// Helm hung, was killed or gave no usable answer, so nothing is known about the case.
    Aborted,
}

/// Why helm did not render a case.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// As helm names it: `chart/templates/x.yaml`.
    pub template: Option<String>,
    pub line: Option<usize>,
}

impl Failure {
    pub fn is_charts_answer(&self) -> bool {
        matches!(self.kind, FailureKind::Refused | FailureKind::Schema)
    }
}

/// A case and what helm made of it.
#[derive(Debug, Clone)]
pub struct Render {
    pub case: Case,
    /// What the case's files, flags and overrides set, merged.
    pub supplied: Value,
    pub result: Result<Objects, Failure>,
}

impl Render {
    /// Empty if the case did not render.
    pub fn objects(&self) -> &[Arc<Manifest>] {
        self.result.as_deref().unwrap_or(&[])
    }
}

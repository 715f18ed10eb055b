//! A judgement, as the reports show it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Occurrence;
use super::fix::{Fix, Proposal};
use crate::base::value::digest;
use crate::render::Case;

/// Ordered worst first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It will break in a cluster, or it is an unaccepted change.
    #[default]
    Error,
    /// It probably will break.
    Warning,
    Info,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        }
    }
}

/// One cause, however many cases show it. Holds no secret, but any other text of the chart.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    pub chart: String,
    /// Where a report holds several releases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// `Kind/name`.
    pub object: Option<String>,
    pub message: String,
    /// From the working directory, with `/` between folders.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// In characters, from 1.
    #[serde(default)]
    pub columns: Option<std::ops::Range<usize>>,
    /// The first is the one that `reproduce` renders.
    pub cases: Vec<String>,
    pub reproduce: Option<String>,
    /// What happens in the cluster. May be empty, as may `fix`.
    pub consequence: String,
    pub fix: String,
    /// The text of `line`.
    pub excerpt: Option<String>,
    /// Lines that start with `-`, `+` or a space.
    pub diff: Option<String>,
    /// The same for the same cause, whatever its line, case, release or namespace.
    pub fingerprint: String,
    /// Further places that explain it, such as where a helper is included or a value is set.
    #[serde(default)]
    pub related: Vec<Span>,
    /// The lines of the rendered object round the field.
    #[serde(default)]
    pub rendered: Vec<ExplainedLine>,
    /// Every object that shows the cause. Empty for a finding about the config or a snapshot file.
    #[serde(default)]
    pub occurrences: Vec<Occurrence>,
    /// Where rule set 1 reported it, if that is not `file` and `line`. Ignore comments and suppressions written for
    /// that place still apply, and GitLab's fingerprint holds its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_place: Option<Span>,
    /// The edits that mend it, each confirmed by rendering the chart with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
    /// The edits that are still to be tried.
    #[serde(skip)]
    pub trial: Option<std::sync::Arc<(Case, Vec<Proposal>)>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// What the place has to do with the finding: "included from", "set here".
    pub label: String,
    pub file: String,
    pub line: Option<usize>,
    pub excerpt: Option<String>,
}

impl Span {
    pub const INCLUDED: &str = "included from here";
    /// The template's line, for a finding that points at a value.
    pub const PRINTED: &str = "printed here";
}

/// A line of a rendered object, with the template line and the values behind it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExplainedLine {
    pub text: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub values: Vec<ValueSource>,
    /// Such as `Release.Name`.
    pub built_ins: Vec<String>,
    /// It is the line that a finding is about.
    pub is_marked: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueSource {
    pub key: String,
    /// `default`, `file`, `flag or config`, `exploration` or `unset`.
    pub layer: String,
    pub file: Option<String>,
    pub line: Option<usize>,
}

impl Finding {
    pub fn fingerprint_of(chart: &str, rule: &str, cause: &[&str]) -> String {
        digest([chart, rule].iter().chain(cause))[..16].to_owned()
    }

    /// What the rules found comes before the differences, which are often its effects.
    pub fn order(&self) -> impl Ord + '_ {
        (
            self.severity,
            &self.chart,
            self.diff.is_some(),
            &self.file,
            self.line,
            &self.rule,
            &self.object,
            &self.message,
            &self.fingerprint,
        )
    }
}

/// A finding that a suppression, a template comment or the baseline accepts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suppressed {
    #[serde(flatten)]
    pub finding: Finding,
    pub reason: String,
}

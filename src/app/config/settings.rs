//! The keys of chartgate.yaml. The doc comments are the descriptions in its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::base::value::{Map, scalar_text};
use crate::kube::admission::Policy;
use crate::rules::policy::{Level, Suppression};
use crate::rules::{Assertion, Need};

pub const CONFIG_FILE: &str = "chartgate.yaml";
pub const CONFIG_VERSION: u32 = 1;

/// The config of chartgate. Paths start at its folder. A key marked "top level" is not allowed under `charts`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Top level. The format of this file: 1.
    pub version: Option<u32>,
    /// Top level. Rules and derived cases newer than this only warn. Without it, all of them count.
    pub rule_set: Option<u32>,
    /// Top level. Charts, or folders with charts below them. Default: chart-testing's `chart-dirs`, else this folder.
    pub paths: Vec<String>,
    /// Top level. Names or paths of charts to leave out; `*` matches any text.
    pub exclude: Vec<String>,
    /// Top level. The folder of the snapshots. Default: `snapshots`.
    pub snapshots: Option<String>,
    /// Top level. Settings for the charts with this name or path, added to those above; `*` matches any text.
    pub charts: BTreeMap<String, Settings>,
    /// Top level. For `chartgate plan`.
    pub plan: PlanSettings,

    /// Default: `default` and `chartgate-ns`.
    pub namespaces: Vec<String>,
    /// Release names. Default: `rel` and `second`.
    pub releases: Vec<String>,
    /// Default: 1.34.0.
    pub kube_version: Option<String>,
    /// Further versions of Kubernetes that every case has to work on.
    pub kube_versions: Vec<String>,
    /// Files, folders or charts with CRDs, or folders of JSON schemas, for kinds that the chart does not define.
    pub crds: Vec<String>,
    /// The folder with the source of the program in the image, or false for none. Default: the chart's repository.
    pub program: Option<ProgramSetting>,
    /// For a program that is not written in Go: a file with its `--help` text, by its image; `*` matches any text.
    pub help: BTreeMap<String, String>,
    /// Added to `.Capabilities.APIVersions`.
    pub api_versions: Vec<String>,
    /// Values files that every case needs.
    pub values_files: Vec<String>,
    /// Values that every case needs.
    pub values: Map,
    /// `--set` flags that every case needs.
    pub set: Vec<String>,
    /// Named cases, besides the defaults and `ci/*-values.yaml`.
    pub cases: BTreeMap<String, CaseSettings>,
    /// A case for each combination of variants.
    pub matrix: Option<Matrix>,
    /// Whether to derive cases from the chart. Default: true.
    pub explore: Option<bool>,
    /// The most cases to derive for a chart. Default: 2000.
    pub budget: Option<usize>,
    /// A program, with its arguments, that rewrites the manifests from standard input to standard output.
    pub post_renderer: Vec<String>,
    /// Objects that exist outside the chart, as `Kind/name`; `*` matches any text.
    pub external: Vec<String>,
    /// Further fields for the snapshot to hold, by `Kind/name`: `Service/*: spec.type`.
    pub track: BTreeMap<String, FieldPaths>,
    /// What workloads must, or must never, have.
    pub needs: Vec<Need>,
    /// Rules of your own in CEL, which every case has to keep.
    pub assert: Vec<Assertion>,
    /// Files or folders of ValidatingAdmissionPolicies, with their bindings and parameters.
    pub policies: Vec<String>,
    /// What is in `policies`, read with the config.
    #[serde(skip)]
    pub admission: Vec<Policy>,
    /// The severity of a rule's findings, by rule id.
    pub severity: BTreeMap<String, Level>,
    /// Findings to accept.
    pub suppress: Vec<Suppression>,
    /// Where a chart's section starts.
    #[serde(skip)]
    pub line: Option<usize>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ProgramSetting {
    Search(bool),
    Folder(String),
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PlanSettings {
    /// Files whose releases may change without being judged, from the repository's root; `*` matches any text.
    pub unresolved: Vec<String>,
    /// The helmfile environments. Default: all that a helmfile declares.
    pub environments: Vec<String>,
    /// The remote bases that kustomize may download, as the kustomizations write them.
    pub remote_bases: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum FieldPaths {
    One(String),
    Several(Vec<String>),
}

impl FieldPaths {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(path) => std::slice::from_ref(path),
            Self::Several(paths) => paths,
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct CaseSettings {
    pub values_files: Vec<String>,
    pub values: Map,
    /// `--set` flags, which type numbers differently from a file.
    pub set: Vec<String>,
    /// Only these namespaces.
    pub namespaces: Vec<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    /// The objects that `lookup` finds. `{release}` in a name is the release's.
    pub lookup: Vec<Map>,
    /// The chart has to refuse the case, with a message that contains this.
    pub must_fail: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Matrix {
    /// Each axis, with its variants by name.
    pub axes: BTreeMap<String, BTreeMap<String, CaseSettings>>,
    /// Combinations to leave out, as `axis: variant`.
    #[serde(deserialize_with = "combinations")]
    pub exclude: Vec<BTreeMap<String, String>>,
}

/// A variant may be called `on` or `3`, which YAML does not read as text.
fn combinations<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<BTreeMap<String, String>>, D::Error> {
    let as_text = |entry: Map| entry.iter().map(|(axis, variant)| (axis.clone(), scalar_text(variant))).collect();
    Ok(Vec::<Map>::deserialize(deserializer)?.into_iter().map(as_text).collect())
}

impl Settings {
    /// Adds the settings of one chart. Single settings and the lists of placements are replaced.
    pub(super) fn add(&mut self, more: Settings) {
        for (list, replacement) in [
            (&mut self.namespaces, more.namespaces),
            (&mut self.kube_versions, more.kube_versions),
            (&mut self.releases, more.releases),
            (&mut self.post_renderer, more.post_renderer),
        ] {
            if !replacement.is_empty() {
                *list = replacement;
            }
        }
        self.kube_version = more.kube_version.or(self.kube_version.take());
        self.matrix = more.matrix.or(self.matrix.take());
        self.explore = more.explore.or(self.explore);
        self.budget = more.budget.or(self.budget);
        self.program = more.program.or(self.program.take());
        self.help.extend(more.help);
        self.track.extend(more.track);
        self.crds.extend(more.crds);
        self.api_versions.extend(more.api_versions);
        self.values_files.extend(more.values_files);
        for (key, value) in more.values {
            crate::base::value::merge_into(self.values.entry(key).or_insert(crate::base::value::Value::Null), &value);
        }
        self.set.extend(more.set);
        self.cases.extend(more.cases);
        self.external.extend(more.external);
        self.needs.extend(more.needs);
        self.assert.extend(more.assert);
        self.policies.extend(more.policies);
        self.admission.extend(more.admission);
        self.severity.extend(more.severity);
        self.suppress.extend(more.suppress);
    }

    /// Objects that are already rendered have one case, and no program beside them.
    pub fn for_plain_objects(self, namespace: Option<&String>) -> Self {
        let Self { rule_set, kube_version, crds, external, needs, admission, severity, suppress, .. } = self;
        Self {
            namespaces: vec![namespace.map_or("default", String::as_str).to_owned()],
            releases: vec!["rel".to_owned()],
            explore: Some(false),
            program: Some(ProgramSetting::Search(false)),
            rule_set,
            kube_version,
            crds,
            external,
            needs,
            admission,
            severity,
            suppress,
            ..Self::default()
        }
    }

    /// Every file that these settings read.
    pub fn named_files(&self) -> impl Iterator<Item = &String> {
        let variants = self.matrix.iter().flat_map(|matrix| matrix.axes.values()).flat_map(BTreeMap::values);
        let of_cases = self.cases.values().chain(variants).flat_map(|case| &case.values_files);
        let of_needs = self.needs.iter().flat_map(|need| &need.role_file);
        self.values_files
            .iter()
            .chain(of_cases)
            .chain(of_needs)
            .chain(&self.crds)
            .chain(&self.policies)
            .chain(self.help.values())
    }
}

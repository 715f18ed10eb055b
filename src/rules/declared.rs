//! What the config tells the rules about a chart's surroundings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::pattern::matcher;
use crate::kube::admission::Policy;
use crate::kube::cel::Expression;

#[derive(Debug, Clone, Default)]
pub struct Declared {
    /// `Kind/name` patterns of objects that exist outside the chart.
    pub external: globset::GlobSet,
    pub needs: Vec<Need>,
    pub policies: Vec<Policy>,
}

/// A rule of the maintainer's own, in CEL. It is held against every case.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assertion {
    pub name: String,
    /// `Kind/name` of the objects that it is about, each as `object`; `*` matches any text. Without it, once for each case.
    pub objects: Option<String>,
    /// Only these declared cases; `*` matches any text.
    #[serde(default)]
    pub cases: Vec<String>,
    /// CEL: where it applies.
    pub when: Option<String>,
    /// CEL over `object`, `objects`, `values`, `release` and `notes`: what has to be true.
    pub that: String,
    #[serde(skip)]
    pub pattern: Option<Patterns>,
    #[serde(skip)]
    pub condition: Option<Expression>,
    #[serde(skip)]
    pub test: Option<Expression>,
    /// In the config.
    #[serde(skip)]
    pub line: Option<usize>,
}

/// Shows as nothing, since the cache's key is made of what the settings show.
#[derive(Clone)]
pub struct Patterns(globset::GlobSet);

impl std::fmt::Debug for Patterns {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}

impl Patterns {
    pub fn is_match(&self, id: String) -> bool {
        self.0.is_match(id)
    }
}

impl Assertion {
    /// The error has the key at fault.
    pub fn compile(&mut self) -> Result<(), (&'static str, String)> {
        let variables = ["objects", "values", "release", "notes", "object"];
        let variables = &variables[..variables.len() - usize::from(self.objects.is_none())];
        let failed = |key, cause| (key, format!("`{key}` of the assertion \"{}\": {cause}", self.name));
        let parse = |key, text: &String| Expression::parse(text, variables).map_err(|cause| failed(key, cause));
        if self.objects.as_ref().is_some_and(|objects| !objects.contains(['/', '*'])) {
            return Err(failed("objects", "expected Kind/name, such as Deployment/*".to_owned()));
        }
        let (condition, test) =
            (self.when.as_ref().map(|text| parse("when", text)).transpose()?, parse("that", &self.that)?);
        (self.condition, self.test) = (condition, Some(test));
        self.pattern = self.objects.as_ref().map(|objects| Patterns(matcher([objects])));
        Ok(())
    }
}

/// What a workload must, or must never, have. Checked in every case.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Need {
    /// `Kind/name` of the workload; `*` matches any text.
    pub workload: String,
    /// Requests it must be allowed, such as `list secrets cluster-wide` or `get,update leases.coordination.k8s.io`.
    #[serde(default)]
    pub can: Vec<String>,
    /// Requests it must never be allowed.
    #[serde(default)]
    pub cannot: Vec<String>,
    /// Env vars it must have, as `NAME` or `NAME=value`.
    #[serde(default)]
    pub env: Vec<String>,
    /// Flags it must have, as `--name` or `--name=value`.
    #[serde(default)]
    pub flags: Vec<String>,
    /// A file of Roles or ClusterRoles, such as a controller's generated role.yaml, whose rules it must all have.
    pub role_file: Option<String>,
    /// The objects in `role_file`, read with the config.
    #[serde(skip)]
    pub roles: Vec<crate::base::value::Value>,
    /// In the config.
    #[serde(skip)]
    pub line: Option<usize>,
}

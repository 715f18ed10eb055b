//! Expands the config and `ci/*-values.yaml` into cases.

use std::sync::Arc;

use itertools::Itertools;

use crate::app::config::{CaseSettings, Matrix, Settings};
use crate::base::error::{Error, Result};
use crate::base::value::Value;
use crate::render::{Case, CaseKind, DEFAULT_CASE, OTHER_NAMESPACE, Placement, ValuesSource};

const MAX_CASES: usize = 10_000;
/// Fixed, so that a new helm moves no snapshot.
const KUBE_VERSION: &str = "1.34.0";

pub struct Inputs<'a> {
    /// With the command line's placements and versions already in them.
    pub settings: &'a Settings,
    /// The files in `ci/`, by case name.
    pub ci_values: &'a [(String, ValuesSource)],
    /// The values of the command line, which win over all others.
    pub flags: &'a [ValuesSource],
    pub asked_kinds: Arc<[String]>,
    pub read_file: &'a dyn Fn(&str) -> Result<ValuesSource>,
}

/// Each set of values in each namespace, and in the last namespace under each further release name.
pub fn declared_cases(inputs: &Inputs) -> Result<Vec<Case>> {
    let settings = inputs.settings;
    let or = |given: &[String], default: [&str; 2]| {
        if given.is_empty() { default.map(str::to_owned).to_vec() } else { given.iter().unique().cloned().collect() }
    };
    let (namespaces, releases) =
        (or(&settings.namespaces, ["default", OTHER_NAMESPACE]), or(&settings.releases, ["rel", "second"]));
    let shared = CaseSettings {
        values_files: settings.values_files.clone(),
        values: settings.values.clone(),
        set: settings.set.clone(),
        ..CaseSettings::default()
    };
    let shared = sources(&shared, inputs)?;

    let mut named: Vec<(String, Vec<&CaseSettings>, Option<&ValuesSource>)> =
        vec![(DEFAULT_CASE.to_owned(), Vec::new(), None)];
    named.extend(inputs.ci_values.iter().map(|(name, source)| (name.clone(), Vec::new(), Some(source))));
    named.extend(settings.cases.iter().map(|(name, case)| (name.clone(), vec![case], None)));
    let combined = settings
        .matrix
        .iter()
        .flat_map(|matrix| matrix.axes.values())
        .fold(1usize, |count, axis| count.saturating_mul(axis.len()));
    if combined
        .saturating_add(named.len())
        .saturating_mul(namespaces.len() + releases.len() - 1 + settings.kube_versions.len())
        > MAX_CASES
    {
        return Err(Error::new(format!(
            "the matrix has more cases than the limit of {MAX_CASES}; use fewer axes, or let exploration cover them"
        )));
    }
    named.extend(settings.matrix.iter().flat_map(combinations).map(|(name, parts)| (name, parts, None)));

    let mut cases = Vec::new();
    for (name, parts, file) in named {
        let mut values = shared.clone();
        values.extend(file.cloned());
        for part in &parts {
            values.extend(sources(part, inputs)?);
        }
        let values: Arc<[ValuesSource]> = values.into_iter().chain(inputs.flags.iter().cloned()).collect();
        let namespaces = parts.iter().map(|part| &part.namespaces).rfind(|own| !own.is_empty()).unwrap_or(&namespaces);
        let in_namespaces = namespaces.iter().map(|namespace| (namespace, &releases[0]));
        let renamed = namespaces.last().into_iter().cartesian_product(&releases[1..]);
        let kube_version =
            parts.iter().rev().find_map(|part| part.kube_version.as_ref()).or(settings.kube_version.as_ref());
        cases.extend(in_namespaces.chain(renamed).map(|(namespace, release)| Case {
            kind: if name == DEFAULT_CASE { CaseKind::Defaults } else { CaseKind::Declared },
            name: name.clone(),
            placement: Placement { namespace: namespace.clone(), release: release.clone() },
            values: values.clone(),
            overrides: Vec::new(),
            kube_version: kube_version.map_or(KUBE_VERSION, String::as_str).to_owned(),
            api_versions:
                settings.api_versions.iter().chain(parts.iter().flat_map(|part| &part.api_versions)).cloned().collect(),
            asked_kinds: inputs.asked_kinds.clone(),
            lookup: parts.iter().flat_map(|part| &part.lookup).cloned().map(Value::Object).collect(),
            must_fail: parts.iter().find_map(|part| part.must_fail.clone()),
        }));
    }
    // Each further version gets every set of values that names none, in the first placement that it has.
    let own_version = settings.kube_version.as_deref().unwrap_or(KUBE_VERSION);
    let versions = settings.kube_versions.iter().unique().filter(|version| *version != own_version);
    let open = cases.iter().filter(|case| case.kube_version == own_version).unique_by(|case| &case.name);
    let further = versions.cartesian_product(open.collect_vec()).map(|(version, case)| Case {
        name: format!("{}@{version}", case.name),
        kube_version: version.clone(),
        ..case.clone()
    });
    Ok([cases.clone(), further.collect()].concat())
}

fn sources(case: &CaseSettings, inputs: &Inputs) -> Result<Vec<ValuesSource>> {
    let mut sources: Vec<ValuesSource> = case.values_files.iter().map(|file| (inputs.read_file)(file)).try_collect()?;
    if !case.values.is_empty() {
        sources.push(ValuesSource::Inline(Value::Object(case.values.clone())));
    }
    sources.extend(case.set.iter().cloned().map(ValuesSource::Set));
    Ok(sources)
}

fn combinations(matrix: &Matrix) -> Vec<(String, Vec<&CaseSettings>)> {
    let axes =
        matrix.axes.iter().map(|(axis, variants)| variants.iter().map(move |(variant, case)| (axis, variant, case)));
    let is_excluded = |chosen: &[(&String, &String, &CaseSettings)]| {
        matrix
            .exclude
            .iter()
            .any(|entry| entry.iter().all(|pair| chosen.iter().any(|(axis, variant, _)| (*axis, *variant) == pair)))
    };
    let kept = axes.multi_cartesian_product().filter(|chosen| !chosen.is_empty() && !is_excluded(chosen));
    kept.map(|chosen| {
        let name = chosen.iter().map(|(axis, variant, _)| format!("{axis}:{variant}")).join("/");
        (name, chosen.into_iter().map(|(.., case)| case).collect())
    })
    .collect()
}

//! The roles and CRDs that controller-gen writes, and the markers that it writes roles from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::{Place, read};
use crate::base::value::{Step, ValueExt};
use crate::base::yaml::Lines;
use crate::kube::manifest::{Manifest, parse_stream};
use crate::kube::rbac::PolicyRule;

/// The verbs that a program asks for on one resource.
#[derive(Debug)]
pub struct Demand {
    pub group: String,
    pub resource: String,
    pub verbs: Vec<String>,
    pub place: Place,
}

#[derive(Debug)]
pub struct GeneratedRole(pub Vec<Demand>);

pub struct GeneratedCrd {
    pub object: Arc<Manifest>,
    file: PathBuf,
    lines_before: usize,
}

impl GeneratedCrd {
    pub fn place_of(&self, path: &[Step]) -> Place {
        let line = Lines::of(&self.object.document).line(path).map(|line| line + self.lines_before);
        Place { file: self.file.clone(), line }
    }
}

fn objects_in(file: &Path) -> Vec<(Arc<Manifest>, usize)> {
    let text = read(file);
    let lines_before =
        |object: &Manifest| text.find(&*object.document).map_or(0, |at| text[..at].matches('\n').count());
    parse_stream(&text).unwrap_or_default().into_iter().map(|object| (object.clone(), lines_before(&object))).collect()
}

pub fn crds_in(file: &Path) -> Vec<GeneratedCrd> {
    let crds = objects_in(file).into_iter().filter(|(object, _)| object.kind == "CustomResourceDefinition");
    crds.map(|(object, lines_before)| GeneratedCrd { object, file: file.to_owned(), lines_before }).collect()
}

pub fn role_in(file: &Path) -> Option<GeneratedRole> {
    let mut demands = Vec::new();
    for (role, lines_before) in objects_in(file) {
        let lines = Lines::of(&role.document);
        for rule in PolicyRule::all_in(&role.body) {
            demands.extend(iproduct!(rule.groups(), rule.resources()).map(|(group, resource)| {
                let line = role.path_of(resource).and_then(|path| lines.line(&path)).map(|line| line + lines_before);
                Demand {
                    group: group.text().to_owned(),
                    resource: resource.text().to_owned(),
                    verbs: rule.verbs().iter().map(|verb| verb.text().to_owned()).collect(),
                    place: Place { file: file.to_owned(), line },
                }
            }));
        }
    }
    merged(demands)
}

pub fn role_of_markers(go_files: &[PathBuf]) -> Option<GeneratedRole> {
    let mut demands = Vec::new();
    for file in go_files {
        for (line, text) in (1..).zip(read(file).lines()) {
            let marker = text.trim().strip_prefix("//").and_then(|rest| rest.trim().strip_prefix("+kubebuilder:rbac:"));
            let Some(marker) = marker else { continue };
            let (groups, resources) = (listed(marker, "groups"), listed(marker, "resources"));
            demands.extend(iproduct!(&groups, &resources).map(|(group, resource)| Demand {
                group: if group == "core" { String::new() } else { group.clone() },
                resource: resource.clone(),
                verbs: listed(marker, "verbs"),
                place: Place { file: file.clone(), line: Some(line) },
            }));
        }
    }
    merged(demands)
}

/// A marker writes a list as `a;b` or as `{a,b}`.
fn listed(marker: &str, key: &str) -> Vec<String> {
    let Some((_, rest)) = marker.split_once(&format!("{key}=")) else { return Vec::new() };
    let list = rest.strip_prefix('{').map_or_else(|| rest.split(',').next(), |inner| inner.split('}').next());
    list.unwrap_or("").split([';', ',']).map(|item| item.trim().trim_matches('"').to_owned()).collect()
}

/// One demand for each resource. None if there is none.
fn merged(demands: Vec<Demand>) -> Option<GeneratedRole> {
    let sorted = demands.into_iter().sorted_by(|a, b| (&a.group, &a.resource).cmp(&(&b.group, &b.resource)));
    let mut joined: Vec<Demand> = Vec::new();
    for demand in sorted {
        match joined.last_mut().filter(|last| (&last.group, &last.resource) == (&demand.group, &demand.resource)) {
            Some(last) => last.verbs = last.verbs.drain(..).chain(demand.verbs).sorted().dedup().collect(),
            None => joined.push(demand),
        }
    }
    Some(GeneratedRole(joined)).filter(|role| !role.0.is_empty())
}

//! Tells apart the objects that share one cause, so that accepting one of them hides no other.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Rendering;
use crate::base::value::{Step, ValueExt};
use crate::base::yaml;
use crate::kube::manifest::Manifest;
use crate::render::{Case, CaseKind, Render};
use crate::rules::{Fault, Finding, Occurrence, Part, Rule, Site};

/// Finding a line takes a pass over the template, so further objects of one cause are told by their names alone.
const MOST_PLACED: usize = 100;

/// A fault, and the position of the render that has it.
pub type Sighting = (usize, Fault);

/// One object or container, under each name that the cases give it.
struct Group<'a> {
    parts: Vec<Part>,
    kind_line: Option<usize>,
    renders: BTreeSet<usize>,
    sightings: Vec<&'a Sighting>,
}

/// `finding` is what `sightings` were merged into.
pub fn of(
    rendering: &Rendering,
    rule: &Rule,
    finding: &Finding,
    sightings: &[Sighting],
    renders: &[Render],
) -> Vec<Occurrence> {
    let groups = groups(rendering, sightings, renders);
    let Some((_, first)) = sightings.first() else { return Vec::new() };
    let (template, kind) = first.site.template_and_kind();
    let (file, neighbours) = (rendering.loaded.place(template, None).file, neighbours(template, kind, renders));
    let is_single = groups.len() == 1;
    let occurrence = |(position, group): (usize, Group)| {
        let (object, container) = group.parts[0].clone();
        let rank = |(index, fault): &&&Sighting| (fault.severity, renders[*index].case.overrides.len());
        let alone = match group.sightings.iter().min_by_key(rank) {
            Some((index, fault)) if !is_single => {
                let shown_by = [index].into_iter().chain(&group.renders).map(|index| &renders[*index]).collect_vec();
                let mut fault = fault.clone();
                if position >= MOST_PLACED {
                    fault.site = Site::Source { template: template.to_owned(), line: None };
                }
                let own_name = group.sightings.iter().min_by_key(rank).and_then(|(_, fault)| fault.site.object());
                let (object, fingerprint) = (own_name.map(str::to_owned), finding.fingerprint.clone());
                Finding { object, fingerprint, ..super::finding(rendering, rule, fault, &shown_by) }
            }
            _ => finding.clone(),
        };
        let names = group.parts.iter().filter_map(|(name, _)| name.clone()).unique().skip(1);
        Occurrence {
            other_names: names.map(|name| rendering.secrets.redact(&name)).collect(),
            is_default: group.renders.iter().any(|index| renders[*index].case.kind == CaseKind::Defaults),
            fingerprint: finding.fingerprint.clone(),
            file: file.clone(),
            kind_line: group.kind_line,
            neighbours: neighbours.clone(),
            alone: Some(Box::new(Finding { occurrences: Vec::new(), ..alone })),
            object,
            container,
        }
    };
    groups.into_iter().enumerate().map(occurrence).collect()
}

/// Two names are one object if the same lines of the template print them, and no case has both.
fn groups<'a>(rendering: &Rendering, sightings: &'a [Sighting], renders: &[Render]) -> Vec<Group<'a>> {
    let mut by_part: Vec<(Part, Vec<&Sighting>)> = Vec::new();
    let mut positions: FxHashMap<Part, usize> = FxHashMap::default();
    let mut parts = FxHashMap::default();
    for sighting in sightings {
        let part = match &sighting.1.site {
            Site::Field { object, document, path, .. } => parts
                .entry((Arc::as_ptr(document), path))
                .or_insert_with(|| (Some(object.clone()), container_at(document, path)))
                .clone(),
            _ => (None, None),
        };
        let position = *positions.entry(part.clone()).or_insert(by_part.len());
        if position == by_part.len() {
            by_part.push((part, Vec::new()));
        }
        by_part[position].1.push(sighting);
    }
    let is_placed = (2..=2 * MOST_PLACED).contains(&by_part.len());
    // One helm call traces them all. If it fails, the objects are told apart by their names alone.
    let firsts = by_part.iter().filter(|_| is_placed).map(|(_, sightings)| &renders[sightings[0].0].case);
    drop(rendering.origins(&firsts.collect_vec()));
    let mut groups: Vec<Group> = Vec::new();
    for (part, sightings) in by_part {
        let (index, fault) = sightings[0];
        let kind_line = is_placed.then(|| kind_line(rendering, &fault.site, &renders[*index].case)).flatten();
        let shown_by: BTreeSet<usize> = sightings.iter().map(|(index, _)| *index).collect();
        let is_printed_alike = |group: &Group| group.kind_line.zip(kind_line).is_none_or(|(one, other)| one == other);
        let is_invented = |index: &usize| {
            [&part.0, &part.1].into_iter().flatten().any(|name| renders[*index].case.has_invented_part(name))
        };
        // One more turn of a loop, for an entry that exploration made up, is no object of the chart's.
        let is_extra_turn = shown_by.iter().all(is_invented);
        let is_same =
            |group: &&mut Group| is_printed_alike(group) && (is_extra_turn || group.renders.is_disjoint(&shown_by));
        match groups.iter_mut().find(is_same) {
            Some(group) => {
                group.parts.push(part);
                group.renders.extend(shown_by);
                group.sightings.extend(sightings);
            }
            None => groups.push(Group { parts: vec![part], kind_line, renders: shown_by, sightings }),
        }
    }
    groups
}

fn kind_line(rendering: &Rendering, site: &Site, case: &Case) -> Option<usize> {
    let Site::Field { template, document, .. } = site else { return None };
    let origins = rendering.origins_of(case)?;
    let written = origins.document(template, document)?.field(&[Step::Key("kind".to_owned())])?.written;
    let (file, offset) = written.includes.first().copied().unwrap_or((written.file, written.span.start));
    Some(rendering.loaded.sources().library.files[file].line_at(offset))
}

/// The name of the container that holds the field.
fn container_at(document: &str, path: &[Step]) -> Option<String> {
    let is_list = |step: &Step| matches!(step, Step::Key(key) if key == "containers" || key == "initContainers");
    let to_container = path.get(..path.iter().position(is_list)? + 2)?;
    let document = yaml::parse_first(document).ok()?;
    let container = to_container.iter().fold(&document.value, |value, step| match step {
        Step::Key(key) => &value[key],
        Step::Index(index) => &value[index],
    });
    container["name"].as_str().map(str::to_owned)
}

fn neighbours(template: &str, kind: &str, renders: &[Render]) -> Arc<[Part]> {
    let declared = renders.iter().filter(|render| !render.case.is_derived());
    let objects = declared.flat_map(|render| render.result.iter().flatten());
    let parts = |object: &Arc<Manifest>| {
        let workloads = object.workloads();
        let containers = workloads.iter().flat_map(|workload| workload.containers());
        let names = containers.map(|container| Some(container.body["name"].text().to_owned()));
        names.chain([None]).map(|container| (Some(object.id()), container)).collect_vec()
    };
    objects.filter(|object| object.kind == kind && object.template == template).flat_map(parts).unique().collect()
}

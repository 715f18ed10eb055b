//! Groups templates into the smallest parts that can be rendered apart, and says what each depends on.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::overlay::Change;
use crate::base::value::{Value, ValueExt};
use crate::chart::analysis::{Footprint, Path, Sources};

pub struct Unit {
    /// In helm's order.
    pub files: Vec<usize>,
    pub footprint: Footprint,
}

fn overlaps(paths: &BTreeSet<Path>, path: &[String]) -> bool {
    (0..path.len()).any(|length| paths.contains(&path[..length])) || has_below(paths, path)
}

fn has_below(paths: &BTreeSet<Path>, path: &[String]) -> bool {
    paths
        .range::<[String], _>((std::ops::Bound::Included(path), std::ops::Bound::Unbounded))
        .next()
        .is_some_and(|next| next.starts_with(path))
}

/// Each template is a unit, except that those that see one another's writes share one.
/// `values` are the merged values that the cases start from.
pub fn of(sources: &Sources, enabled: &[bool], values: &Value) -> Vec<Unit> {
    let (library, analysis) = (&sources.library, sources.analysis());
    let files = library.files.iter().positions(|file| enabled[file.scope] && !file.is_partial());
    let mut units =
        files.map(|file| Unit { files: vec![file], footprint: analysis.footprints[file].clone() }).collect_vec();
    // The analysis knows only the templates in the charts' own values, and not those from a user, a global or an import.
    let mut unseen = Vec::new();
    new_templates(values, &sources.chart.defaults, &mut Vec::new(), &mut unseen);
    for Unit { footprint, .. } in units.iter_mut().filter(|unit| unit.footprint.runs_values) {
        let is_read = |path: &[String]| overlaps(&footprint.whole, path) || has_below(&footprint.shallow, path);
        for (_, text) in unseen.iter().filter(|(path, _)| is_read(path)).collect_vec() {
            footprint.read_everything();
            footprint.lists_apis |= text.contains("APIVersions");
        }
    }
    let mut groups: Vec<usize> = (0..units.len()).collect();
    for (writer, reader) in (0..units.len()).filter(|unit| units[*unit].writes()).cartesian_product(0..units.len()) {
        let (from, to) = (groups[writer], groups[reader]);
        if writer < reader && from != to && units[reader].sees(&units[writer].footprint) {
            groups.iter_mut().filter(|group| **group == to).for_each(|group| *group = from);
        }
    }
    let grouped = groups.into_iter().zip(units).into_group_map().into_values();
    let joined = grouped.filter_map(|units| units.into_iter().reduce(Unit::join));
    joined.sorted_by_key(|unit| unit.files[0]).collect()
}

fn new_templates(value: &Value, known: &Value, path: &mut Vec<String>, found: &mut Vec<(Vec<String>, String)>) {
    for (key, child) in value.entries().filter(|(key, child)| known.get(key) != Some(child)) {
        path.push(key.clone());
        if child.is_object() && !key.contains("{{") {
            new_templates(child, &known[key], path, found);
        } else {
            found.extend(Some((path.clone(), format!("{key}{child}"))).filter(|(_, text)| text.contains("{{")));
        }
        path.pop();
    }
}

impl Unit {
    fn writes(&self) -> bool {
        self.footprint.changes_context || !self.footprint.writes.is_empty()
    }

    fn sees(&self, writer: &Footprint) -> bool {
        let Footprint { whole, shallow, .. } = &self.footprint;
        let sees_path = |path: &Path| {
            overlaps(whole, path) || has_below(shallow, path) || shallow.contains(&path[..path.len().saturating_sub(1)])
        };
        writer.changes_built_ins
            || (writer.changes_context && self.footprint.reads_added_context)
            || writer.writes.iter().any(sees_path)
    }

    fn join(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.footprint.absorb(other.footprint);
        self
    }

    pub fn depends_on(&self, change: &Change) -> bool {
        let Footprint { whole, shallow, .. } = &self.footprint;
        let path = &change.path;
        overlaps(whole, path)
            || has_below(shallow, path)
            || (change.alters_keys && shallow.contains(&path[..path.len() - 1]))
    }
}

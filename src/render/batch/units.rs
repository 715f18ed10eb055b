//! Groups templates into the smallest parts that can be rendered apart, and says what each depends on.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::overlay::Change;
use crate::chart::analysis::{Analysis, Footprint, Path};
use crate::chart::template::Library;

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
pub fn of(library: &Library, analysis: &Analysis, enabled: &[bool], supplied_has_templates: bool) -> Vec<Unit> {
    let files = library.files.iter().positions(|file| enabled[file.scope] && !file.is_partial());
    let mut units =
        files.map(|file| Unit { files: vec![file], footprint: analysis.footprints[file].clone() }).collect_vec();
    for unit in units.iter_mut().filter(|unit| supplied_has_templates && unit.footprint.runs_values) {
        unit.footprint.read_everything();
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

impl Unit {
    fn writes(&self) -> bool {
        self.footprint.changes_context || !self.footprint.writes.is_empty()
    }

    fn sees(&self, writer: &Footprint) -> bool {
        let Footprint { whole, shallow, .. } = &self.footprint;
        let sees_path = |path: &Path| {
            overlaps(whole, path) || has_below(shallow, path) || shallow.contains(&path[..path.len().saturating_sub(1)])
        };
        (writer.changes_context && self.footprint.reads_added_context) || writer.writes.iter().any(sees_path)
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

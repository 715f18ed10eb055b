//! What a chart's templates do with their values, found by walking them with symbols in place of values.
//!
//! The reads and writes have to be complete, since a batch renders a template again only when they say so.
//! Conditions and uses only steer exploration, and may be rough.

mod built_ins;
mod calls;
mod comments;
mod condition;
mod documented;
mod functions;
mod outline;
mod predicates;
mod sources;
mod symbol;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::chart::Chart;
use crate::chart::template::Library;
pub use condition::{Condition, Test};
pub use documented::{Documented, descend};
pub use sources::Sources;

/// Keys from the root of the values.
pub type Path = Arc<[String]>;
/// The key in a path that stands for any item of a list or map.
pub const ITEM: &str = "\0";

/// A file of the library, and an offset in it.
pub type Position = (usize, usize);

#[derive(Debug, Default)]
pub struct Analysis {
    /// For each file of the library. Empty for partials, which count where they are included.
    pub footprints: Vec<Footprint>,
    /// For each branch, the conditions under which its first few callers reach it.
    pub branches: Vec<Vec<Condition>>,
    /// Each `if` and `with`: when it is reached, and what it tests.
    pub decisions: BTreeMap<Position, (Condition, Condition)>,
    pub values: BTreeMap<Path, Usage>,
    /// When a `fail` or `required` stops the render.
    pub refusals: Vec<Refusal>,
    /// Fields of `.Release` by where they are first read.
    pub release_fields: BTreeMap<String, Position>,
}

/// What the output of one template can depend on, and what it can change for others. Paths stop before any `ITEM`.
#[derive(Debug, Clone, Default)]
pub struct Footprint {
    /// It depends on all that is below these.
    pub whole: BTreeSet<Path>,
    /// It depends on what these are, and on which keys they have.
    pub shallow: BTreeSet<Path>,
    pub writes: BTreeSet<Path>,
    /// It puts keys of its own into the context that the templates of a chart share.
    pub changes_context: bool,
    /// It changes `.Release`, `.Chart` or another part of the context that helm gives.
    pub changes_built_ins: bool,
    pub reads_added_context: bool,
    pub reads_release: bool,
    pub reads_capabilities: bool,
    /// It sees the API versions in another way than by `.APIVersions.Has` in a template file.
    pub lists_apis: bool,
    /// Fields of `.Chart`, each with its scope. An empty name stands for all.
    pub chart_fields: BTreeSet<(usize, String)>,
    /// How the paths start that it reads from `.Files`, each with its scope.
    pub files: BTreeSet<(usize, String)>,
    /// The names that it includes.
    pub includes: BTreeSet<String>,
    /// The walk lost track, so it may also read any file and include any name.
    pub is_unbounded: bool,
    /// It runs values as templates, so a value with `{{` in it can make it read anything.
    pub runs_values: bool,
}

impl Footprint {
    pub fn read_everything(&mut self) {
        self.whole.insert(Path::default());
        (self.reads_release, self.reads_capabilities, self.reads_added_context) = (true, true, true);
        self.is_unbounded = true;
    }

    pub fn absorb(&mut self, other: Self) {
        self.whole.extend(other.whole);
        self.shallow.extend(other.shallow);
        self.writes.extend(other.writes);
        self.changes_context |= other.changes_context;
        self.reads_added_context |= other.reads_added_context;
        self.reads_release |= other.reads_release;
        self.reads_capabilities |= other.reads_capabilities;
        self.runs_values |= other.runs_values;
        self.changes_built_ins |= other.changes_built_ins;
        self.lists_apis |= other.lists_apis;
        self.is_unbounded |= other.is_unbounded;
        self.chart_fields.extend(other.chart_fields);
        self.files.extend(other.files);
        self.includes.extend(other.includes);
    }
}

#[derive(Debug, Clone, Default)]
pub struct Usage {
    /// Where it is first read.
    pub position: Position,
    /// The conditions under which the first few of its readers run.
    pub guards: Vec<Condition>,
    pub uses: Vec<Use>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Use {
    Printed,
    /// Printed as YAML or JSON. `keys` are those above it in the output, innermost first.
    Serialised {
        keys: Vec<String>,
        is_direct: bool,
    },
    /// Printed as lines of YAML without `toYaml`, or parsed.
    Lines,
    /// Run by `tpl`.
    Template,
    Ranged {
        with_keys: bool,
    },
    Tested(Test),
    /// It has a fallback, so it may be left out.
    Optional,
    Number,
    /// Compared as it is with a float, which Go refuses to do for an integer.
    Float,
    List,
    Map,
}

#[derive(Debug, Clone)]
pub struct Refusal {
    pub when: Condition,
    /// The literal start of its message.
    pub message: String,
}

impl Analysis {
    pub fn of(chart: &Chart, library: &Library) -> Self {
        walk::analyse(chart, library)
    }

    pub fn uses(&self, path: &[String]) -> &[Use] {
        self.values.get(path).map_or(&[], |usage| &usage.uses)
    }

    /// The keys below `path` that templates name, and `ITEM`.
    pub fn children(&self, path: &[String]) -> Vec<&str> {
        let below =
            self.values.range(Path::from(path)..).map(|(read, _)| read).take_while(|read| read.starts_with(path));
        itertools::Itertools::dedup(below.filter_map(|read| Some(read.get(path.len())?.as_str()))).collect()
    }

    /// Whether some template may read the value at `path`, or one below it.
    pub fn reads(&self, path: &[String]) -> bool {
        let below = self.values.range(Path::from(path)..).next().is_some_and(|(read, _)| read.starts_with(path));
        below
            || self
                .footprints
                .iter()
                .any(|footprint| (0..path.len()).any(|length| footprint.whole.contains(&path[..length])))
    }
}

pub fn child(path: &[String], key: &str) -> Path {
    path.iter().cloned().chain([key.to_owned()]).collect()
}

#[cfg(test)]
mod tests;

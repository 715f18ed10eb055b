//! The parsed templates of a chart and its subcharts, under the names that helm gives them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Node, Template};
use crate::chart::Chart;

#[derive(Debug)]
pub struct SourceFile {
    /// `chart/charts/alias/templates/x.yaml`.
    pub name: String,
    /// `templates/x.yaml`.
    pub path: String,
    /// An index into `Chart::scopes`.
    pub scope: usize,
    pub text: Arc<str>,
    /// Empty if the text does not parse.
    pub template: Arc<Template>,
    pub parses: bool,
    /// The number in the whole library of its first branch. Aliases of one chart share their numbers.
    pub first_branch: usize,
    /// The offset of each line break.
    breaks: Arc<[usize]>,
}

impl SourceFile {
    pub fn is_partial(&self) -> bool {
        self.path.rsplit('/').next().is_some_and(|base| base.starts_with('_'))
    }

    /// Helm runs it, but its output is no manifest.
    pub fn is_notes(&self) -> bool {
        self.path.ends_with("NOTES.txt")
    }

    pub fn line_at(&self, offset: usize) -> usize {
        1 + self.breaks.partition_point(|at| *at < offset)
    }
}

#[derive(Debug, Default)]
pub struct Library {
    /// In the order in which helm parses and runs them.
    pub files: Vec<SourceFile>,
    pub branch_count: usize,
    /// A file's index, and that of the define in it unless the name is the file's own.
    named: HashMap<String, (usize, Option<usize>)>,
}

impl Library {
    pub fn parses(&self) -> bool {
        self.files.iter().all(|file| file.parses)
    }

    pub fn of(chart: &Chart) -> Self {
        let mut library = Self::default();
        let mut parsed: HashMap<(*const Chart, &str), usize> = HashMap::new();
        for (scope, place) in chart.scopes().iter().enumerate() {
            for (path, bytes) in place.chart.files.iter().filter(|(path, _)| path.starts_with("templates/")) {
                let (name, path_text) = (format!("{}/{path}", place.prefix), path.clone());
                let first = *parsed.entry((place.chart, path)).or_insert(library.files.len());
                let file = if let Some(first) = library.files.get(first) {
                    SourceFile {
                        name,
                        path: path_text,
                        scope,
                        text: first.text.clone(),
                        template: first.template.clone(),
                        breaks: first.breaks.clone(),
                        ..*first
                    }
                } else {
                    let text: Arc<str> = String::from_utf8_lossy(bytes).into();
                    let template = Template::parse(&text);
                    let (parses, template) =
                        (template.is_some() && str::from_utf8(bytes).is_ok(), Arc::new(template.unwrap_or_default()));
                    let first_branch = library.branch_count;
                    library.branch_count += template.branches.len();
                    let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
                    SourceFile { name, path: path_text, scope, text, template, parses, first_branch, breaks }
                };
                if file.is_partial() || !place.chart.is_library {
                    library.files.push(file);
                } else {
                    parsed.remove(&(place.chart as *const Chart, path.as_str()));
                }
            }
        }
        library.files.sort_by_cached_key(|file| Reverse((file.name.matches('/').count(), file.name.clone())));
        for (index, file) in library.files.iter().enumerate() {
            library.named.insert(file.name.clone(), (index, None));
            for (position, (name, nodes)) in file.template.defines.iter().enumerate() {
                // In Go an empty definition does not replace an earlier one.
                if !nodes.is_empty() || !library.named.contains_key(name) {
                    library.named.insert(name.clone(), (index, Some(position)));
                }
            }
        }
        library
    }

    /// What `include` finds under a name: the index of the file that holds it, and its nodes.
    pub fn lookup(&self, name: &str) -> Option<(usize, &[Node])> {
        let (index, define) = *self.named.get(name)?;
        let template = &self.files[index].template;
        Some((index, define.map_or(&template.nodes, |position| &template.defines[position].1)))
    }

    /// The file and the stretch of it that `lookup` takes the nodes from.
    pub fn span_of(&self, name: &str) -> Option<(usize, Range<usize>)> {
        let (index, define) = *self.named.get(name)?;
        let file = &self.files[index];
        Some((index, define.map_or(0..file.text.len(), |position| file.template.define_bodies[position].clone())))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(String::as_str)
    }
}

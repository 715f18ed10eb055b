//! The edits that might mend a fault. None is trusted until the chart has been rendered with it.

mod block;
mod layout;
mod line;
mod permission;
mod text;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Claim, Fault, Site};
use crate::base::value::Step;
use crate::chart::analysis::Sources;
use crate::render::origin::{Document, Origins};
use line::Line;

/// What a rule knows about the way to mend its fault.
#[derive(Debug, Clone)]
pub enum Remedy {
    /// The first text should be the second.
    Respell(String, String),
    /// The site should be printed as one of these fields is. If it is a map, it gains the key.
    Follow(String, Vec<Site>),
    /// The map at the site should have this key and text.
    Add(&'static str, String),
    /// The labels that the site is among should be printed as those of this selector are.
    SelectLike(Site),
    /// The edit belongs at another field than the fault's.
    At(Site, Box<Remedy>),
    /// The key stands twice, and one of the two adds nothing.
    DropRepeat,
    /// The next item of the list is the value of this flag.
    JoinNext,
    /// A number is compared with a literal of another type.
    ConvertNumber,
    /// The value of a `range` is printed where its key belongs.
    RangeKey,
    ReleaseNamespace,
    Quote,
    Unquote,
    /// White space has put it in the wrong place.
    Layout,
    /// A `default` has swallowed the value.
    DropDefault,
    /// The role at the site lacks this.
    Grant {
        group: String,
        resource: String,
        verbs: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TextEdit {
    /// An index into the library's files.
    pub file: usize,
    pub range: Range<usize>,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    pub description: String,
    pub edits: Vec<TextEdit>,
    pub grants: bool,
    /// The keys below which rendered objects may change. None allows no change in a case that rendered before.
    pub reach: Option<Vec<String>>,
}

/// A proposal that has been confirmed, as reports show it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fix {
    pub description: String,
    pub grants_permission: bool,
    /// Another fix of the finding is as right as this one, so `chartgate fix` makes neither.
    pub is_tied: bool,
    pub edits: Vec<Edit>,
    /// A unified diff.
    pub patch: String,
}

/// Lines and columns count from 1, in characters. The end is the first character that stays.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub text: String,
}

impl TextEdit {
    /// Without the start and the end that it leaves as they are.
    fn smallest(self, source: &str) -> Self {
        let old = &source[self.range.clone()];
        let same = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
        };
        let start = same(&mut old.chars().zip(self.text.chars()));
        let end = same(&mut old[start..].chars().rev().zip(self.text[start..].chars().rev()));
        let text = self.text[start..self.text.len() - end].to_owned();
        Self { file: self.file, range: self.range.start + start..self.range.end - end, text }
    }
}

impl Proposal {
    fn new(description: impl Into<String>, edits: Vec<TextEdit>) -> Self {
        Self { description: description.into(), edits, grants: false, reach: None }
    }

    pub fn size(&self) -> usize {
        self.edits.iter().map(|edit| edit.range.len() + edit.text.len()).sum()
    }
}

/// Where the chart's source stands behind the sites of one case.
#[derive(Clone, Copy)]
struct Source<'a> {
    sources: &'a Sources,
    origins: Option<&'a Origins>,
}

impl<'a> Source<'a> {
    fn line_of(self, site: &Site) -> Option<Line<'a>> {
        let library = &self.sources.library;
        let (file, offset) = match site {
            Site::Field { .. } => {
                self.origins?.field_at(site).map(|field| (field.written.file, field.written.span.start))?
            }
            Site::InvalidYaml { template } => {
                let (origin, _) = Document::first_invalid(self.origins?.text(template)?)?.stumbling_block()?;
                // A helper prints its text well enough for its other callers.
                origin.includes.first().copied().unwrap_or((origin.file, origin.span.start))
            }
            Site::Source { template, line } => {
                let (file, _) = library.lookup(template)?;
                (file, library.files[file].text.split_inclusive('\n').take((*line)? - 1).map(str::len).sum())
            }
            _ => return None,
        };
        Some(Line::at(file, &library.files[file].text, offset))
    }
}

/// `origins` are those of the case that shows the fault.
pub fn proposals(fault: &Fault, sources: &Sources, origins: Option<&Origins>) -> Vec<Proposal> {
    let is_of_layout = matches!(fault.site, Site::InvalidYaml { .. }) || fault.claim == Claim::Layout;
    let Some(remedy) = fault.remedy.as_ref().or(is_of_layout.then_some(&Remedy::Layout)) else { return Vec::new() };
    let (site, remedy) = if let Remedy::At(site, remedy) = remedy { (site, &**remedy) } else { (&fault.site, remedy) };
    let source = Source { sources, origins };
    let Some(line) = source.line_of(site) else { return Vec::new() };
    let found = match remedy {
        Remedy::Respell(old, new) => text::respell(source, site, line, old, new),
        Remedy::Follow(key, models) => text::follow(line, key, models.iter().filter_map(|model| source.line_of(model))),
        Remedy::Add(key, text) => text::write(line, key, text),
        Remedy::SelectLike(model) => {
            source.line_of(model).into_iter().flat_map(|model| block::select_like(line, model)).collect()
        }
        Remedy::At(..) => Vec::new(),
        Remedy::DropRepeat => block::drop_repeat(line),
        Remedy::JoinNext => text::join_next(line),
        Remedy::ConvertNumber => text::convert_number(line),
        Remedy::RangeKey => text::range_key(line),
        Remedy::ReleaseNamespace => text::release_namespace(sources, line),
        Remedy::Quote => text::quote(line),
        Remedy::Unquote => text::unquote(line),
        Remedy::DropDefault => text::drop_default(line),
        Remedy::Layout => [layout::shifts(line), block::align(line)].concat(),
        Remedy::Grant { group, resource, verbs } => permission::grant(source, site, group, resource, verbs),
    };
    let reach = match site {
        _ if matches!(remedy, Remedy::DropRepeat) => None,
        Site::Field { path, .. } => {
            let keys = path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.clone()) } else { None });
            let mut keys: Vec<String> = keys.collect();
            let is_key_at_fault = matches!(remedy, Remedy::Layout | Remedy::SelectLike(_))
                || matches!(remedy, Remedy::Respell(old, _) if keys.last() == Some(old));
            keys.truncate(if matches!(remedy, Remedy::Grant { .. }) {
                1
            } else {
                keys.len().saturating_sub(is_key_at_fault.into())
            });
            Some(keys)
        }
        Site::InvalidYaml { .. } => None,
        _ => Some(Vec::new()),
    };
    let finish = |proposal: Proposal| {
        let edits = proposal.edits.into_iter().map(|edit| (&sources.library.files[edit.file].text, edit));
        let edits = edits
            .map(|(text, edit)| edit.smallest(text))
            .filter(|edit| !edit.range.is_empty() || !edit.text.is_empty());
        Proposal { edits: edits.collect(), reach: reach.clone(), ..proposal }
    };
    let is_editable =
        |own: &Proposal| !own.edits.is_empty() && own.edits.iter().all(|edit| sources.is_own_file(edit.file));
    itertools::Itertools::unique_by(found.into_iter().map(finish).filter(is_editable), |own| own.edits.clone())
        .collect()
}

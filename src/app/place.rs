//! Finds the file and line that a fault's site stands for, and the further places that explain it.

use std::ops::Range;

use super::{LoadedChart, Rendering};
use crate::base::memo::Memo;
use crate::base::secrets::SourceText;
use crate::base::value::{Step, field_path_text};
use crate::base::{paths, yaml};
use crate::render::Case;
use crate::render::origin::{Document, Field, Layer, Origin};
use crate::rules::{Site, Span};

const MOST_INCLUDES: usize = 3;
const MOST_VALUES: usize = 3;

#[derive(Clone, Default)]
pub struct Place {
    pub file: Option<String>,
    pub line: Option<usize>,
    /// In characters, from 1.
    pub columns: Option<Range<usize>>,
    pub excerpt: Option<String>,
}

#[derive(Default)]
pub struct Located {
    pub place: Place,
    pub related: Vec<(String, Place)>,
    /// The template that helm names does not hold the text as it is.
    pub is_from_action: bool,
}

impl From<Place> for Located {
    fn from(place: Place) -> Self {
        Self { place, ..Self::default() }
    }
}

/// `case` is one that shows the site.
pub fn locate(rendering: &Rendering, site: &Site, case: Option<&Case>) -> Located {
    let loaded = rendering.loaded;
    let origins = || rendering.origins_of(case.or(loaded.cases.first())?);
    match site {
        Site::Field { template, document, path, .. } => {
            let field = || origins()?.field_at(site);
            let located = field().map(|field| of_field(loaded, &field, case.unwrap_or(&loaded.cases[0])));
            located.unwrap_or_else(|| loaded.in_plain_file(template, document, path).into())
        }
        Site::InvalidYaml { template } => {
            let origin =
                || Document::first_invalid(origins()?.text(template)?)?.stumbling_block().map(|(origin, _)| origin);
            let located = origin().map(|origin| Located { is_from_action: true, ..of_origin(loaded, &origin) });
            located.unwrap_or_else(|| loaded.place(template, None).into())
        }
        Site::Source { template, line } => loaded.place(template, *line).into(),
        Site::File { file, line } => Place { file: Some(file.clone()), line: *line, ..Place::default() }.into(),
        Site::Chart => Located::default(),
    }
}

fn of_origin(loaded: &LoadedChart, origin: &Origin) -> Located {
    let callers = origin.includes.iter().rev().enumerate();
    let callers = callers.filter(|(depth, _)| depth + 1 < MOST_INCLUDES || depth + 1 == origin.includes.len());
    let caller = |(_, &(file, offset))| (Span::INCLUDED.to_owned(), loaded.template_place(file, offset..usize::MAX));
    let span = if origin.is_literal { origin.span.start..usize::MAX } else { origin.span.clone() };
    let is_from_action = !origin.is_literal || !origin.includes.is_empty();
    Located { place: loaded.template_place(origin.file, span), related: callers.map(caller).collect(), is_from_action }
}

/// A field that the values spell out, key and all, is theirs. The template only passes it on.
fn of_field(loaded: &LoadedChart, field: &Field, case: &Case) -> Located {
    let mut located = of_origin(loaded, &field.written);
    let set_at = |path: &[Step]| loaded.value_place(path, case);
    let passed_on = field.written.flow.values.first().filter(|_| field.written.flow.is_serialised);
    let own = if field.key.values.is_empty() { field.value.values.first() } else { field.key.values.first() };
    if let Some(place) = passed_on.and(own).and_then(|path| set_at(path)) {
        let template = std::mem::replace(&mut located.place, place);
        located.related.insert(0, (Span::PRINTED.to_owned(), template));
    } else if field.is_only_values && field.value.values.len() <= MOST_VALUES {
        let places = field.value.values.iter().filter_map(|path| Some((field_path_text(path), set_at(path)?)));
        located.related.extend(places.map(|(key, place)| (format!("{key} is set here"), place)));
    }
    located
}

/// Each file is read once, however many findings are in it.
#[derive(Default)]
pub(super) struct LineIndex(Memo<String, Option<SourceText>>);

impl LineIndex {
    fn excerpt(&self, file: &str, text: impl FnOnce() -> Option<String>, line: usize) -> Option<String> {
        Option::as_ref(&self.0.get(file.to_owned(), || text().map(SourceText::new)))?.shown_line(line)
    }
}

impl LoadedChart<'_> {
    /// `template` is a file as helm names it.
    pub fn place(&self, template: &str, line: Option<usize>) -> Place {
        let Some((chart, file)) = self.chart.resolve(template) else { return Place::default() };
        let excerpt = line.and_then(|line| self.lines.excerpt(template, || Some(chart.text(file)?.into_owned()), line));
        Place { file: Some(chart.shown_file(file)), line: line.filter(|_| excerpt.is_some()), columns: None, excerpt }
    }

    /// The span is cut at the end of its first line.
    pub fn template_place(&self, file: usize, span: Range<usize>) -> Place {
        let file = &self.sources().library.files[file];
        let (before, rest) = file.text.split_at_checked(span.start).unwrap_or_default();
        let line = rest.lines().next().unwrap_or("").trim_end();
        // An action's span ends with its last operand.
        let closing = line.get(span.len()..).and_then(|after| after.find("}}")).map(|at| span.len() + at + 2);
        let column = before.rsplit('\n').next().unwrap_or("").chars().count() + 1;
        let columns = Some(column..column + line[..closing.unwrap_or(line.len())].chars().count());
        Place { columns, ..self.place(&file.name, Some(file.line_at(span.start))) }
    }

    /// None for a value that stands in no file.
    pub fn value_place(&self, path: &[Step], case: &Case) -> Option<Place> {
        match Layer::of(path, case, &self.chart) {
            Layer::Default(file, line) => Some(self.place(&file, line)),
            Layer::File(file) => {
                let text = yaml::decode(&std::fs::read(file).ok()?).ok()?;
                let (shown, line) = (paths::shown(file), yaml::line_of(&text, path));
                let excerpt = line.and_then(|line| self.lines.excerpt(&shown, || Some(text.to_string()), line));
                Some(Place { file: Some(shown), line, columns: None, excerpt })
            }
            _ => None,
        }
    }

    /// A file of `crds/` is printed as it is.
    fn in_plain_file(&self, template: &str, document: &str, path: &[Step]) -> Place {
        let text = self.chart.resolve(template).and_then(|(chart, file)| chart.text(file)).unwrap_or_default();
        let lines_before = text.find(document).map(|start| text[..start].matches('\n').count());
        self.place(template, lines_before.zip(yaml::line_of(document, path)).map(|(before, line)| before + line))
    }
}

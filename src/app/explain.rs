//! A rendered object, with the template line and the values behind each of its lines.

use std::ops::Range;

use itertools::Itertools;

use super::{Rendering, config};
use crate::base::error::{Error, Result};
use crate::base::secrets::{self, REDACTED};
use crate::base::value::{FieldPath, Step, field_path_text};
use crate::kube::manifest::Manifest;
use crate::render::origin::{Document, Layer, ValuePath};
use crate::render::{self, Case, Render};
use crate::report::{Explanation, REPORT_VERSION};
use crate::rules::{ExplainedLine, Site, ValueSource};

/// A finding shows so many lines on each side of its field.
const CONTEXT_LINES: usize = 4;
const MOST_VALUES: usize = 6;

/// `object` is a pattern for `Kind/name`.
pub fn explain(rendering: &Rendering, case: Option<&str>, object: &String, field: Option<&str>) -> Result<Explanation> {
    let (render, chart) = (first_render(rendering, case)?, &rendering.loaded.chart);
    let objects = render.result.iter().flatten().collect_vec();
    let pattern = config::matcher([object]);
    let is_wanted = |own: &Manifest| pattern.is_match(own.id()) || own.id().eq_ignore_ascii_case(object);
    let found = match objects.iter().filter(|own| is_wanted(own)).collect_vec()[..] {
        [only] => only,
        [] => {
            let nearest = objects.iter().map(|own| own.id()).sorted_by_key(|id| strsim::levenshtein(id, object));
            let cause = format!("these values render no {object}; the nearest are {}", nearest.take(5).join(", "));
            return Err(Error::in_file(&chart.shown, cause));
        }
        ref several if several.iter().map(|own| own.id()).all_equal() => several[0],
        ref several => {
            let cause = format!("{object} matches {}; name one", several.iter().map(|own| own.id()).join(", "));
            return Err(Error::in_file(&chart.shown, cause));
        }
    };
    let origins = rendering.origins_of(&render.case);
    let Some(document) = origins.as_ref().and_then(|origins| origins.of(found)) else {
        let file = rendering.loaded.place(&found.template, None).file.unwrap_or_else(|| chart.shown.clone());
        return Err(Error::in_file(file, format!("no template prints {}, so there is nothing to explain", found.id())));
    };
    let path = [found.root.clone(), field.map(parse_field).unwrap_or_default()].concat();
    let lacks_field = || Error::in_file(&chart.shown, format!("{} has no field {}", found.id(), field.unwrap_or("")));
    let range = document.lines_of(&path).ok_or_else(lacks_field)?;
    Ok(Explanation {
        version: REPORT_VERSION,
        command: "explain",
        chart: chart.name.clone(),
        object: found.id(),
        reproduce: render::reproduce(&render.case, &chart.shown, &rendering.secrets.redactor()),
        lines: lines(rendering, &render.case, &document, &found.kind, range),
    })
}

/// The named case, or else the first that renders.
fn first_render(rendering: &Rendering, name: Option<&str>) -> Result<Render> {
    let loaded = rendering.loaded;
    let cases = || loaded.cases.iter().filter(|case| case.must_fail.is_none()).unique_by(|case| &case.name);
    let mut first_failure = None;
    for case in cases().filter(|case| name.is_none_or(|name| name == case.name)) {
        let Some(render) = rendering.render(std::slice::from_ref(case))?.pop() else { continue };
        let Err(failure) = &render.result else { return Ok(render) };
        first_failure.get_or_insert(format!("case {} does not render: {}", case.name, failure.message));
    }
    let unknown =
        || format!("there is no case {}; there are {}", name.unwrap_or(""), cases().map(|case| &case.name).join(", "));
    Err(Error::in_file(&loaded.chart.shown, rendering.secrets.redact(&first_failure.unwrap_or_else(unknown))))
}

/// `spec.containers[0].env`, with `\.` for a dot in a key.
fn parse_field(text: &str) -> FieldPath {
    let escaped = text.replace("\\.", "\0");
    let parts = escaped.split(['.', '[']).filter(|part| !part.is_empty());
    let step = |part: &str| match part.strip_suffix(']').and_then(|index| index.parse().ok()) {
        Some(index) => Step::Index(index),
        None => Step::Key(part.replace('\0', ".")),
    };
    parts.map(step).collect()
}

/// The lines round a fault's field.
pub(super) fn around(rendering: &Rendering, site: &Site, case: &Case) -> Option<Vec<ExplainedLine>> {
    let Site::Field { template, document, kind, path, .. } = site else { return None };
    let origins = rendering.origins_of(case)?;
    let document = origins.document(template, document)?;
    let first = (0..=path.len()).rev().find_map(|length| document.lines_of(&path[..length]))?.start;
    let mut lines =
        lines(rendering, case, &document, kind, first.saturating_sub(CONTEXT_LINES)..first + CONTEXT_LINES + 1);
    lines.get_mut(first.min(CONTEXT_LINES))?.is_marked = true;
    Some(lines)
}

fn lines(
    rendering: &Rendering,
    case: &Case,
    document: &Document,
    kind: &str,
    range: Range<usize>,
) -> Vec<ExplainedLine> {
    let loaded = rendering.loaded;
    let source = |path: &ValuePath| {
        let place = loaded.value_place(path, case).unwrap_or_default();
        let layer = match Layer::of(path, case, &loaded.chart) {
            Layer::Default(..) => "default",
            Layer::File(_) => "file",
            Layer::Inline => "flag or config",
            Layer::Exploration(_) => "exploration",
            Layer::Unset => "unset",
        };
        let key = rendering.secrets.redact(&field_path_text(path));
        ValueSource { key, layer: layer.to_owned(), file: place.file, line: place.line }
    };
    let shown = secrets::SourceText::new(document.text());
    let explained = range.clone().zip(document.lines(range)).map(|(number, (_, origin, flow))| {
        let text = shown.shown_line(number + 1).unwrap_or_default();
        let place = origin.as_ref().map(|origin| loaded.template_place(origin.file, origin.span.clone()));
        let text = match document.secret_key_at(number).filter(|_| kind == "Secret") {
            Some(key) => format!("{key}{REDACTED}"),
            None => rendering.secrets.redact(&text),
        };
        let Some(place) = place else { return ExplainedLine { text, ..ExplainedLine::default() } };
        ExplainedLine {
            text,
            file: place.file,
            line: place.line,
            values: flow.values.iter().take(MOST_VALUES).map(source).collect(),
            built_ins: flow.built_ins.iter().map(ToString::to_string).collect(),
            is_marked: false,
        }
    });
    explained.collect()
}

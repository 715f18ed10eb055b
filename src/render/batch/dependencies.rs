//! Digests of all that the output of a unit can depend on, under which the store keeps it.

use std::ops::Range;

use itertools::Itertools;

use super::base_render::BaseRender;
use super::driver::Driver;
use super::units::Unit;
use crate::base::value::{Value, ValueExt, digest};
use crate::chart::analysis::{Footprint, Path, Sources};

/// What is the same for all cases of a session.
pub struct Dependencies {
    /// The templates and helpers that the unit reaches, and what they read of the chart's other files.
    pub code: String,
    /// What it reads of the values that the cases start from.
    pub values: String,
    /// The branches of those templates and helpers, by their numbers in the library.
    pub branches: Vec<usize>,
}

impl Dependencies {
    /// With `reads_anything`, for a case that brings a template of its own as a value.
    pub fn of(unit: &Unit, reads_anything: bool, base_render: &BaseRender, driver: &Driver) -> Self {
        let (Sources { chart, library, .. }, footprint) = (driver.sources, &unit.footprint);
        let is_unbounded = reads_anything || footprint.is_unbounded;
        let whole_file = |file: usize| (file, 0..library.files[file].text.len());
        let pieces: Vec<(usize, Range<usize>)> = match is_unbounded {
            true => (0..library.files.len()).map(whole_file).collect(),
            false => {
                let helpers = footprint.includes.iter().filter_map(|name| library.span_of(name));
                unit.files.iter().copied().map(whole_file).chain(helpers).collect()
            }
        };
        let mut branches = Vec::new();
        let texts = pieces.iter().map(|(index, span)| {
            let file = &library.files[*index];
            let own =
                file.template.branches.iter().positions(|branch| span.contains(&branch.opening_end)).collect_vec();
            branches.extend(own.iter().map(|number| file.first_branch + number));
            let pins = driver.pins[*index].iter().filter(|(range, _)| span.contains(&range.start));
            let pins = pins.map(|(_, text)| text).collect_vec();
            // A log counts defines and branches from the start of their file, and a crash names its line.
            let define = file.template.define_bodies.iter().position(|body| body == span);
            format!("{:?} {}", (index, define, own.first(), file.line_at(span.start), pins), &file.text[span.clone()])
        });
        let texts = texts.collect_vec();
        let layout = (
            &driver.helm.identity,
            driver.logs_origins,
            &unit.files,
            &base_render.enabled,
            library.files.iter().map(|file| &file.name).collect_vec(),
            library.names().sorted().collect_vec(),
        );
        let files = if is_unbounded { chart.digest() } else { files_read(footprint, driver.sources) };
        let values = match is_unbounded {
            true => digest([&base_render.values_json]),
            false => values_read(footprint, &base_render.values),
        };
        Self { code: digest([format!("{layout:?}"), files].into_iter().chain(texts)), values, branches }
    }
}

/// Through `.Files` and `.Chart`.
fn files_read(footprint: &Footprint, sources: &Sources) -> String {
    let scopes = sources.chart.scopes();
    let files = footprint.files.iter().flat_map(|(scope, start)| scopes[*scope].chart.readable_files(start));
    let fields = footprint.chart_fields.iter().flat_map(|(scope, field)| {
        let chart = scopes[*scope].chart;
        match field.as_str() {
            "Name" => vec![chart.name.as_bytes()],
            "Version" => vec![chart.version.as_bytes()],
            "AppVersion" => vec![chart.app_version.as_deref().unwrap_or("").as_bytes()],
            _ => ["Chart.yaml", "requirements.yaml"]
                .iter()
                .filter_map(|name| Some(&chart.files.get(*name)?[..]))
                .collect(),
        }
    });
    digest(files.flat_map(|(path, bytes)| [path.as_bytes(), bytes]).chain(fields))
}

fn values_read(footprint: &Footprint, values: &Value) -> String {
    let seen = |path: &Path, is_whole: bool| {
        // A path that leads nowhere still depends on where it ends.
        let (depth, value) = (0..=path.len()).rev().find_map(|depth| Some((depth, values.at(&path[..depth])?)))?;
        let content = match value {
            Value::Object(_) if depth < path.len() => String::new(),
            Value::Object(map) if !is_whole => format!("{:?}", map.keys().collect_vec()),
            _ => value.to_string(),
        };
        Some(format!("{path:?} {depth} {content}"))
    };
    let whole = footprint.whole.iter().filter_map(|path| seen(path, true));
    digest(whole.chain(footprint.shallow.iter().chain(&footprint.writes).filter_map(|path| seen(path, false))))
}

//! The copy of a chart that the driver runs in.

use std::path::Path;

use serde_json::json;

use crate::base::error::{InFile, Result};
use crate::chart::analysis::Sources;
use crate::chart::template::{Library, SourceFile, Template};
use crate::chart::{Chart, Files};
use crate::render::origin::instrument;
use crate::render::stabilise::{self, Edit};

/// Makes a template a partial, which helm runs only when the driver includes it.
pub const PARTIAL_MARK: &str = "_chartgate_as_";
pub const REACHED: &str = "chartgate-reached:";
const DRIVER: &str = include_str!("driver.tpl");

/// Partials get the mark too. Helm parses files in the order of their names, and the last definition of a name wins.
pub fn partial_name(file: &str) -> String {
    let (folder, base) = file.rsplit_once('/').unwrap_or(("", file));
    format!("{folder}/{PARTIAL_MARK}{base}")
}

/// The chart with the driver as its only template. `logging` gives the edits for the library's file at an index.
pub fn write_driven(
    chart: &Chart,
    library: &Library,
    pins: &[Vec<Edit>],
    logging: &dyn Fn(usize) -> Vec<Edit>,
    folder: &Path,
) -> Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder).in_file(folder)?;
    }
    let text_of = |index: usize| edited(&library.files[index], &pins[index], logging(index));
    chart.write_to(folder, &driven_files(chart, library, &text_of))
}

/// Gives the files of the copy, for the chart and for each of its subcharts.
fn driven_files<'a>(
    chart: &'a Chart,
    library: &'a Library,
    text_of: &'a dyn Fn(usize) -> String,
) -> impl Fn(&Chart) -> Files + 'a {
    let scopes = chart.scopes();
    let reads_files = library.files.iter().any(|file| file.text.contains("Files") || file.text.contains("tpl"));
    move |copied| {
        let mut files: Files = copied.files.clone();
        files.retain(|path, _| match path.as_str() {
            "Chart.yaml" | "requirements.yaml" => true,
            "values.yaml" | "values.schema.json" => false,
            _ => reads_files && !path.starts_with("templates/"),
        });
        // The driver brings the values, but no flag can stand for a subchart's own tags.
        if let Some(tags) = copied.values.get("tags").filter(|tags| tags.is_object()) {
            files.insert("values.yaml".to_owned(), format!("{}\n", json!({"tags": tags})).as_bytes().into());
        }
        for (index, file) in
            library.files.iter().enumerate().filter(|(_, file)| std::ptr::eq(scopes[file.scope].chart, copied))
        {
            files.insert(partial_name(&file.path), text_of(index).as_bytes().into());
        }
        if std::ptr::eq(copied, chart) {
            files.insert("templates/chartgate.tpl".to_owned(), driver(library).as_bytes().into());
        }
        files
    }
}

/// Each template stays known under its own name, for `include (print $.Template.BasePath "/x.yaml")`.
fn driver(library: &Library) -> String {
    let quoted = |name: &str| serde_json::Value::from(name).to_string();
    let aliases = library.files.iter().map(|file| {
        let (name, partial) = (quoted(&file.name), quoted(&partial_name(&file.name)));
        format!("{{{{ define {name} }}}}{{{{ template {partial} . }}}}{{{{ end }}}}")
    });
    [DRIVER.to_owned(), stabilise::HELPERS.to_owned(), instrument::HELPERS.to_owned()]
        .into_iter()
        .chain(aliases)
        .collect()
}

fn edited(file: &SourceFile, pins: &[Edit], logging: Vec<Edit>) -> String {
    stabilise::apply(&file.text, [pins.to_vec(), api_lookups(&file.template), logging].concat())
}

/// Each branch that is `watched` logs when it runs. `index` is that of the file in the library.
pub fn branch_logging(file: &SourceFile, index: usize, watched: &[bool]) -> Vec<Edit> {
    let branches = file.template.branches.iter().enumerate().filter(|(number, _)| watched[file.first_branch + number]);
    let log = |number| format!(" }}}}{{{{ $chartgate := required \"{REACHED}{index}.{number}\" \"\" ");
    branches.map(|(number, branch)| (branch.opening_end..branch.opening_end, log(number))).collect()
}

/// `helm lint` takes no `--api-versions`, so `Has` goes through a helper that the plan defines for each case.
fn api_lookups(template: &Template) -> Vec<Edit> {
    let mut edits = Vec::new();
    template.for_each_command(&mut |command| {
        let (span, end) = (&command[0].span, command[command.len() - 1].span.end);
        if command[0].asks_for_api() {
            edits.push((span.start..span.start, "list ".to_owned()));
            edits.push((span.end - ".Has".len()..span.end, String::new()));
            edits.push((end..end, r#" | include "chartgate.has" | eq "yes""#.to_owned()));
        }
    });
    edits
}

/// Why the driven copy would render this chart differently, whatever the case.
pub fn obstacle(sources: &Sources) -> Option<String> {
    let Sources { chart, library, .. } = sources;
    let defined: Vec<&String> =
        library.files.iter().flat_map(|file| &file.template.defines).map(|(name, _)| name).collect();
    if let Some(file) = library.files.iter().find(|file| defined.contains(&&file.name)) {
        return Some(format!("a `define` has the name of the file {}", file.name));
    }
    // A copy loses a .helmignore that would hide any of our own files.
    let lists_ignore_file = sources.analysis().footprints.iter().any(|footprint| {
        footprint.files.iter().any(|(scope, start)| *scope == 0 && ".helmignore".starts_with(start.as_str()))
    });
    let is_lost = || chart.is_ignore_in_the_way(&chart.flattened(&driven_files(chart, library, &|_| String::new())));
    (lists_ignore_file && is_lost()).then(|| "a template may read .helmignore, which the copy cannot keep".to_owned())
}

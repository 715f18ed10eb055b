//! The two copies of a chart that a batch needs.

use std::path::Path;

use crate::base::error::{InFile, Result};
use crate::chart::template::{Library, SourceFile, Template};
use crate::chart::{Chart, Files};
use crate::render::stabilise::{self, Edit};

/// Makes a template a partial, which helm runs only when the driver includes it.
pub const PARTIAL_MARK: &str = "_chartgate_as_";
pub const REACHED: &str = "chartgate-reached:";
const DRIVER: &str = include_str!("driver.tpl");
const PRINT_VALUES: &str = "# chartgate-values:{{ toJson .Values | b64enc }}\n";

pub fn partial_name(file: &str) -> String {
    match file.rsplit_once('/') {
        Some((folder, base)) if !base.starts_with('_') => format!("{folder}/{PARTIAL_MARK}{base}"),
        _ => file.to_owned(),
    }
}

/// A chart that prints its merged values and nothing else.
pub fn write_values_printer(chart: &Chart, folder: &Path) -> Result<()> {
    chart.write_to(folder, &|copied| {
        let mut files = copied.files.clone();
        files.retain(|path, _| matches!(path.as_str(), "Chart.yaml" | "requirements.yaml" | "values.yaml"));
        if std::ptr::eq(copied, chart) {
            files.insert("templates/values.yaml".to_owned(), PRINT_VALUES.as_bytes().into());
        }
        files
    })
}

/// The chart with the driver as its only template. Each branch that is `watched` logs when it runs.
pub fn write_driven(chart: &Chart, library: &Library, watched: &[bool], folder: &Path) -> Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder).in_file(folder)?;
    }
    let scopes = chart.scopes();
    let reads_files =
        library.files.iter().any(|file| file.text.contains("Files")) || chart.defaults.to_string().contains(".Files");
    chart.write_to(folder, &|copied| {
        let mut files: Files = copied.files.clone();
        files.retain(|path, _| match path.as_str() {
            "Chart.yaml" | "requirements.yaml" => true,
            "values.yaml" | "values.schema.json" => false,
            _ => reads_files && !path.starts_with("templates/"),
        });
        for file in library.files.iter().filter(|file| std::ptr::eq(scopes[file.scope].chart, copied)) {
            files.insert(partial_name(&file.path), edited(file, watched).as_bytes().into());
        }
        if std::ptr::eq(copied, chart) {
            files.insert("templates/chartgate.tpl".to_owned(), driver(library).as_bytes().into());
        }
        files
    })
}

/// Each template stays known under its own name, for `include (print $.Template.BasePath "/x.yaml")`.
fn driver(library: &Library) -> String {
    let quoted = |name: &str| serde_json::Value::from(name).to_string();
    let aliases = library.files.iter().filter(|file| !file.is_partial()).map(|file| {
        let (name, partial) = (quoted(&file.name), quoted(&partial_name(&file.name)));
        format!("{{{{ define {name} }}}}{{{{ template {partial} . }}}}{{{{ end }}}}")
    });
    [DRIVER.to_owned(), stabilise::HELPERS.to_owned()].into_iter().chain(aliases).collect()
}

fn edited(file: &SourceFile, watched: &[bool]) -> String {
    let mut edits = stabilise::edits(&file.template);
    edits.extend(api_lookups(&file.template));
    edits.extend(version_lookups(&file.template));
    for (number, branch) in (file.first_branch..).zip(&file.template.branches).filter(|(number, _)| watched[*number]) {
        let log = format!(" }}}}{{{{ $chartgate := required \"{REACHED}{number}\" \"\" ");
        edits.push((branch.opening_end..branch.opening_end, log));
    }
    stabilise::apply(&file.text, edits)
}

/// A template cannot make a list of API versions, so `Has` becomes a look-up in a map that the driver makes.
fn api_lookups(template: &Template) -> Vec<Edit> {
    const METHOD: &str = "APIVersions.Has";
    let mut edits = Vec::new();
    template.for_each_command(&mut |command| {
        let (fields, span) = (&command[0].fields, &command[0].span);
        if fields.ends_with(&["APIVersions".to_owned(), "Has".to_owned()]) {
            edits.push((span.start..span.start, "hasKey ".to_owned()));
            edits.push((span.end - METHOD.len()..span.end, "ChartgateApis".to_owned()));
        }
    });
    edits
}

/// `GitVersion` is a method that the driver's copy of the version has lost, and gives the same as `Version`.
fn version_lookups(template: &Template) -> Vec<Edit> {
    const METHOD: &str = "GitVersion";
    let mut edits = Vec::new();
    template.for_each_command(&mut |command| {
        let operands =
            command.iter().filter(|operand| operand.fields.ends_with(&["KubeVersion".into(), METHOD.into()]));
        edits.extend(operands.map(|operand| (operand.span.end - METHOD.len()..operand.span.end, "Version".to_owned())));
    });
    edits
}

/// Whether every use of the API versions is one that `api_lookups` rewrites.
pub fn can_add_apis(chart: &Chart, library: &Library) -> bool {
    let mut can = !chart.defaults.to_string().contains("APIVersions");
    for file in &library.files {
        file.template.for_each_command(&mut |command| {
            let mut operands = command
                .iter()
                .enumerate()
                .filter(|(_, operand)| operand.fields.iter().any(|field| field == "APIVersions"));
            can &= operands
                .all(|(position, operand)| position == 0 && operand.fields.last().is_some_and(|last| last == "Has"));
        });
    }
    can
}

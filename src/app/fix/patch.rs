//! Applies edits to a chart in memory, and words them for reports.

use itertools::Itertools;
use similar::TextDiff;

use crate::app::{LoadedChart, Rendering};
use crate::base::secrets::SourceText;
use crate::chart::Chart;
use crate::rules::fix::{Edit, Fix, Proposal, TextEdit};

fn applied<'e>(text: &str, edits: impl Iterator<Item = &'e TextEdit>) -> String {
    let (mut result, mut at) = (String::new(), 0);
    for edit in edits.sorted_by_key(|edit| (edit.range.start, edit.range.end)) {
        result.extend([text.get(at..edit.range.start).unwrap_or(""), &edit.text]);
        at = edit.range.end.max(at);
    }
    result + &text[at..]
}

/// For each file that has an edit: its path as reports show it, its text, and that text with the edits.
fn changed_files<'a>(loaded: &'a LoadedChart, edits: &[TextEdit]) -> Vec<(String, &'a str, String)> {
    let of_file = |file: usize| {
        let source = &loaded.sources().library.files[file];
        let new = applied(&source.text, edits.iter().filter(|edit| edit.file == file));
        Some((loaded.place(&source.name, None).file?, &*source.text, new))
    };
    edits.iter().map(|edit| edit.file).sorted().dedup().filter_map(of_file).collect()
}

pub fn edited(loaded: &LoadedChart, edits: &[TextEdit]) -> Chart {
    fn replace(chart: &mut Chart, files: &[(String, &str, String)]) {
        for path in chart.files.keys().cloned().collect_vec() {
            let new = files.iter().find(|(shown, ..)| *shown == chart.shown_file(&path));
            chart.files.extend(new.map(|(.., text)| (path, text.as_bytes().into())));
        }
        chart.subcharts.iter_mut().for_each(|subchart| replace(subchart, files));
    }
    let mut chart = Chart { location: None, ..Chart::clone(&loaded.chart) };
    replace(&mut chart, &changed_files(loaded, edits));
    chart
}

/// As `git apply` takes it.
pub fn unified(file: &str, old: &str, new: &str, context: usize) -> String {
    TextDiff::from_lines(old, new)
        .unified_diff()
        .context_radius(context)
        .header(&format!("a/{file}"), &format!("b/{file}"))
        .to_string()
}

pub fn fix_of(rendering: &Rendering, proposal: &Proposal, is_tied: bool) -> Fix {
    let (loaded, redactor) = (rendering.loaded, rendering.secrets.redactor());
    let placed = |edit: &TextEdit| {
        let source = &loaded.sources().library.files[edit.file];
        let column = |offset: usize| source.text[..offset].rsplit('\n').next().unwrap_or("").chars().count() + 1;
        Some(Edit {
            file: loaded.place(&source.name, None).file?,
            line: source.line_at(edit.range.start),
            column: column(edit.range.start),
            end_line: source.line_at(edit.range.end),
            end_column: column(edit.range.end),
            text: edit.text.clone(),
        })
    };
    let shown = |text: &str| {
        let source = SourceText::new(text.to_owned());
        (1..=text.lines().count())
            .filter_map(|line| source.shown_line(line))
            .map(|line| line + "\n")
            .collect::<String>()
    };
    let patches = changed_files(loaded, &proposal.edits)
        .into_iter()
        .map(|(file, old, new)| unified(&file, &shown(old), &shown(&new), 1));
    Fix {
        description: redactor.redact(&proposal.description),
        grants_permission: proposal.grants,
        is_tied,
        edits: proposal.edits.iter().filter_map(placed).collect(),
        patch: redactor.redact(&patches.collect::<String>()),
    }
}

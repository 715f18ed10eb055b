//! `helm template` does not print NOTES.txt, so a copy of the chart prints it as one more object.

use super::Render;
use crate::base::value::ValueExt;
use crate::chart::Chart;

const TEMPLATE: &str =
    "kind: ChartgateNotes\ntext: {{ include (print .Template.BasePath \"/NOTES.txt\") . | toJson }}\n";

/// None if the chart has no notes.
pub fn as_object(chart: &Chart) -> Option<Chart> {
    let mut copy =
        chart.files.contains_key("templates/NOTES.txt").then(|| Chart { location: None, ..chart.clone() })?;
    copy.files.insert("templates/chartgate-notes.yaml".to_owned(), TEMPLATE.as_bytes().into());
    Some(copy)
}

pub fn text(render: &Render) -> String {
    let notes = render.objects().iter().find(|object| object.kind == "ChartgateNotes");
    notes.map_or("", |notes| notes.body["text"].text()).to_owned()
}

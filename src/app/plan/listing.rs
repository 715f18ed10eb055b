//! `plan --list`: the releases of the work tree.

use itertools::Itertools;
use serde::Serialize;

use super::Plan;
use crate::base::printable::one_line;
use crate::base::secrets::{REDACTED, Redactor};
use crate::base::value::{Value, scalar_text};
use crate::gitops::{Content, Release, Tool};
use crate::report::{REPORT_VERSION, counted};

#[derive(Serialize)]
pub struct Listing {
    version: u32,
    releases: Vec<Listed>,
    unresolved: Vec<NotResolved>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    name: String,
    namespace: String,
    chart: String,
    chart_version: String,
    /// The repository, registry or folder that has the chart.
    source: String,
    cluster: String,
    tool: Tool,
    file: String,
    line: Option<usize>,
    /// Those that the repository gives, merged, and without credentials.
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Value>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct NotResolved {
    file: String,
    reason: String,
}

impl Plan<'_> {
    pub fn listing(&self, with_values: bool) -> Listing {
        let releases = self.releases(&self.new).map(|release| {
            let (file, line) = release.declared_at.locate(&self.new.tree, &Value::Null);
            Listed {
                name: release.name.clone(),
                namespace: release.namespace.clone(),
                chart: release.chart.name(),
                chart_version: release.chart.version(),
                source: release.chart.location(),
                cluster: release.cluster.clone(),
                tool: release.tool,
                file: self.shown(&file),
                line,
                values: with_values.then(|| shown_values(release)),
            }
        });
        let unresolved = self
            .unresolved(&self.new)
            .map(|own| NotResolved { file: self.shown(&own.place.file), reason: own.reason.clone() })
            .unique();
        Listing { version: REPORT_VERSION, releases: releases.collect(), unresolved: unresolved.collect() }
    }
}

fn shown_values(release: &Release) -> Value {
    /// `public` is what the layers that are no Secrets give at this place.
    fn hide<'v>(value: &'v mut Value, public: &Value, keys: &[&'v str], redactor: &Redactor) {
        match value {
            Value::Object(map) => {
                map.iter_mut().for_each(|(key, own)| hide(own, &public[key], &[keys, &[key]].concat(), redactor))
            }
            Value::Array(items) => {
                items.iter_mut().enumerate().for_each(|(at, item)| hide(item, &public[at], keys, redactor))
            }
            scalar if scalar != public || redactor.hides_at(keys, &scalar_text(scalar)) => *scalar = REDACTED.into(),
            Value::String(text) => *text = redactor.redact(text),
            _ => {}
        }
    }
    // A `targetPath` can set one field of a list's item, so the layers are merged together.
    let merged = |with_secrets: bool| {
        let layers = release.values.iter().filter(|layer| with_secrets || !layer.is_secret);
        crate::render::merged(
            layers.filter_map(|layer| if let Content::Given(own) = &layer.content { Some(own) } else { None }),
        )
    };
    let mut shown = merged(true);
    hide(&mut shown, &merged(false), &[], &Redactor::default());
    shown
}

impl Listing {
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        for releases in self.releases.chunk_by(|a, b| a.cluster == b.cluster) {
            lines.push(releases[0].cluster.clone());
            for Listed { name, namespace, chart, chart_version, file, .. } in releases {
                lines.push(format!(
                    "  {:40} {:40} {file}",
                    format!("{namespace}/{name}"),
                    format!("{chart} {chart_version}")
                ));
            }
        }
        lines
            .extend(self.unresolved.iter().map(|own| format!("not resolved: {}: {}", own.file, one_line(&own.reason))));
        lines.push(format!("{}, {} not resolved", counted(self.releases.len(), "release"), self.unresolved.len()));
        crate::base::printable::printable(&lines.join("\n")).to_string()
    }
}

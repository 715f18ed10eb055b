//! `plan --list`: the releases of the work tree.

use serde::Serialize;

use super::Plan;
use crate::base::printable::one_line;
use crate::base::value::Value;
use crate::gitops::Tool;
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
}

#[derive(Serialize)]
struct NotResolved {
    file: String,
    reason: String,
}

impl Plan<'_> {
    pub fn listing(&self) -> Listing {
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
            }
        });
        let unresolved = self
            .unresolved(&self.new)
            .map(|own| NotResolved { file: self.shown(&own.place.file), reason: own.reason.clone() });
        Listing { version: REPORT_VERSION, releases: releases.collect(), unresolved: unresolved.collect() }
    }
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

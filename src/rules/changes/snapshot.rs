//! The rules about a snapshot as a whole, and about its cases.

use std::path::Path;

use super::CHANGE;
use crate::base::paths;
use crate::contract::snapshot::store::Stored;
use crate::render::Failure;
use crate::rules::source::render_failure;
use crate::rules::{Fault, Finding, Rule, Site};

pub static CASE_CHANGED: Rule = Rule {
    id: "case-changed",
    summary: "A case is not in the snapshot, is no longer declared, or no longer renders",
    breaks: "A case that cannot be compared would let any change through, and values that the chart now refuses stop \
             the upgrade of whoever uses them.",
    example: "{{ required \"set a region\" .Values.region }}  # the defaults rendered before",
    ..CHANGE
};

pub fn case_undeclared(name: &str, cause: &str) -> Fault {
    let message = format!("the snapshot has the case {name}, which is no longer declared");
    Fault::new(CASE_CHANGED.severity, Site::Chart, cause, message).consequence("those values are no longer checked")
}

pub fn case_not_stored(name: &str, cause: &str) -> Fault {
    Fault::new(CASE_CHANGED.severity, Site::Chart, cause, format!("the case {name} is not in the snapshot"))
        .consequence("no change under those values can be seen")
}

pub fn case_refused(chart: &str, name: &str, cause: &str, failure: &Failure) -> Fault {
    let message = format!("the case {name} no longer renders: {}", failure.message);
    Fault { cause: cause.to_owned(), message, ..render_failure::fault(failure, chart) }
}

pub static SNAPSHOT_MISSING: Rule = Rule {
    id: "snapshot-missing",
    summary: "A chart has no snapshot",
    breaks: "There is nothing to compare the chart with, so no regression would be seen.",
    example: "charts/widget/Chart.yaml  # and no snapshots/widget.yaml",
    fix: "Run `chartgate update` and commit the snapshot.",
    ..CHANGE
};

pub fn missing(chart: &str, file: &Path) -> Fault {
    let message = format!("chart {chart} has no snapshot: {} is missing", file.display());
    let site = Site::Source { template: format!("{chart}/Chart.yaml"), line: None };
    Fault::new(SNAPSHOT_MISSING.severity, site, "", message)
        .consequence("no change to this chart can be seen")
        .fix("run `chartgate update` and commit the snapshot")
}

pub static SNAPSHOT_ORPHAN: Rule = Rule {
    id: "snapshot-orphan",
    summary: "A snapshot belongs to no chart",
    breaks: "Its chart was deleted, moved or excluded, and is no longer checked.",
    example: "snapshots/widget.yaml  # and no charts/widget",
    fix: "Bring the chart back, or run `chartgate update`, which deletes the snapshot.",
    ..CHANGE
};

/// There is no chart to place a fault in, so this is a finding from the start.
pub fn orphan_finding(orphan: &Stored) -> Finding {
    let name = orphan.file.file_name().unwrap_or_default().to_string_lossy();
    Finding {
        rule: SNAPSHOT_ORPHAN.id.to_owned(),
        severity: SNAPSHOT_ORPHAN.severity,
        chart: orphan.chart.clone(),
        message: format!("the snapshot {name} belongs to no chart"),
        file: Some(paths::shown(&orphan.file)),
        consequence: "its chart was deleted, renamed, excluded or made a library, and is no longer checked".to_owned(),
        fix: "bring the chart back, or run `chartgate update`, which deletes the snapshot".to_owned(),
        fingerprint: Finding::fingerprint_of(&orphan.chart, SNAPSHOT_ORPHAN.id, &[&name]),
        ..Finding::default()
    }
}

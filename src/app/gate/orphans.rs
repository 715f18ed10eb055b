//! Snapshots whose chart has gone.

use crate::app::{Context, Target};
use crate::base::error::Result;
use crate::base::paths;
use crate::chart::metadata_at;
use crate::contract::snapshot::store::{self, Stored};
use crate::rules::Finding;
use crate::rules::changes::SNAPSHOT_ORPHAN;

/// Unless `targets` are all the charts there are, another chart's snapshot is an orphan only if that chart has gone.
pub fn orphans(context: &Context, targets: &[Target], are_all: bool) -> Result<Vec<Stored>> {
    let (config, folder) = (&context.config, context.config.snapshots_folder()?);
    // Nothing is compared with the snapshot of a chart that has become a library.
    let is_library = |target: &&Target| metadata_at(&target.path, "").is_ok_and(|chart| chart["type"] == "library");
    let checked = targets.iter().filter(|target| !is_library(target));
    let known: Vec<_> = checked.map(|target| store::file_of(&folder, &target.key)).collect();
    let has_gone = |path: &String| {
        let chart = config.root.join(path);
        // A chart of this run that has another snapshot has been renamed.
        targets.iter().any(|target| target.path == chart) || !(chart.is_file() || chart.join("Chart.yaml").exists())
    };
    // A chart that cannot be read has no name to find its snapshot by.
    let is_unreadable = |path: &String| {
        targets.iter().any(|target| target.path == config.root.join(path) && metadata_at(&target.path, "").is_err())
    };
    let mut others = store::others(&folder, &known)?;
    others.retain(|other| are_all || other.chart_path.as_ref().is_some_and(has_gone));
    others.retain(|other| !other.chart_path.as_ref().is_some_and(is_unreadable));
    Ok(others)
}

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

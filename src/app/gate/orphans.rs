//! Snapshots whose chart has gone.

use crate::app::{Context, Target};
use crate::base::error::Result;
use crate::chart::metadata_at;
use crate::contract::snapshot::store::{self, Stored};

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

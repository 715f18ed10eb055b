//! `check`: the rules, then the snapshots. It writes nothing.

mod cells;
mod compare;
mod differences;
mod orphans;
mod recording;

use std::path::PathBuf;

use super::{Context, Rendering, Target, each_chart};
use crate::app;
use crate::base::error::Result;
use crate::base::paths;
use crate::contract::snapshot::{Snapshot, store};
use crate::report::Outcome;
use crate::rules::Finding;
use crate::rules::changes::snapshot::{SNAPSHOT_MISSING, missing, orphan_finding};
pub(super) use cells::Cells;
pub(super) use compare::{Compared, Comparison, State, contract_of};
pub(super) use differences::Difference;
pub(super) use orphans::orphans;

/// Without `paths`, on all of the config's charts.
pub fn check(context: &Context, paths: &[PathBuf]) -> Result<Outcome> {
    let targets = context.targets(paths)?;
    let inputs = |target: &Target| {
        let file = snapshot_file(context, target).ok()?;
        let bytes = store::read_bytes(&file).ok()?;
        Some([file.as_os_str().as_encoded_bytes(), &[u8::from(bytes.is_some())], &bytes.unwrap_or_default()].concat())
    };
    let mut outcome = each_chart(context, "check", &targets, inputs, check_chart)?;
    outcome.findings.extend(orphans(context, &targets, paths.is_empty())?.iter().map(orphan_finding));
    outcome.settle();
    Ok(outcome)
}

/// As messages show it, which is a path from the working directory.
pub(super) fn snapshot_file(context: &Context, target: &Target) -> Result<PathBuf> {
    Ok(paths::shown(&store::file_of(&context.config.snapshots_folder()?, &target.key)).into())
}

fn check_chart(rendering: &Rendering, outcome: &mut Outcome) -> Result<()> {
    let matrix = rendering.render_matrix()?;
    matrix.record(outcome);
    let file = snapshot_file(rendering.loaded.context, &rendering.loaded.target)?;
    let parse = |bytes: Vec<u8>| Snapshot::parse(&bytes).map_err(|unreadable| unreadable.in_file(&file));
    let snapshot = store::read_bytes(&file).and_then(|bytes| bytes.map(parse).transpose());
    let stored = snapshot.iter().flatten().flat_map(|own| recording::cases_to_trace(rendering, &matrix.renders, own));
    let mut findings =
        rendering.tracing_ahead(&stored.collect::<Vec<_>>(), || app::judge_chart(rendering, &matrix.renders))?;
    let compare = || -> Result<Vec<Finding>> {
        let Some(snapshot) = snapshot? else {
            let fault = missing(&rendering.loaded.chart.name, &file);
            return Ok(vec![app::finding(rendering, &SNAPSHOT_MISSING, fault, &[])]);
        };
        let comparison = Comparison::of(rendering, &matrix.renders, Some(&snapshot))?;
        comparison.record(outcome);
        Ok(comparison.differences(true).into_iter().map(|difference| difference.finding).collect())
    };
    // A snapshot that cannot be read does not hide what the rules found.
    let compared = compare().map(|differences| findings.extend(differences));
    app::fix::conclude(rendering, &matrix.renders, findings, outcome)?;
    compared
}

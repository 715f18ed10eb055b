//! Makes the snapshot of the present chart, and finds the facts that follow other values than they did.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cells::Cells;
use super::{Compared, Comparison, State};
use crate::app::Rendering;
use crate::base::error::Result;
use crate::base::paths;
use crate::contract::change::{self, Kind};
use crate::contract::snapshot::{Cell, FORMAT, Origin, Recorded, Snapshot};
use crate::contract::{Contract, Entry, realigned};
use crate::render::{Case, Render};

/// Origins show what follows a value, which spares some blocks and so may make others needed.
const MOST_PASSES: usize = 4;

pub struct Recording {
    pub snapshot: Snapshot,
    /// Helm gave the origins of every block.
    is_traced: bool,
}

/// Those of the matrix whose origins a comparison with this snapshot is going to ask for.
pub fn cases_to_trace(rendering: &Rendering, matrix: &[Render], snapshot: &Snapshot) -> Vec<Case> {
    let cells = Cells::new(rendering.loaded, matrix, FORMAT);
    let stored: FxHashSet<&Cell> = snapshot.cells().filter(|_| snapshot.format > 1).collect();
    let cases = matrix.iter().filter(|render| render.result.is_ok()).map(|render| &render.case);
    cases.filter(|case| cells.cell(case).is_some_and(|cell| stored.contains(&cell))).cloned().collect()
}

impl Comparison<'_> {
    /// None if no case has a contract. Only the cases that get a block are traced.
    pub fn recording(&self, contracts: &[(&Compared, &Contract)]) -> Result<Option<Recording>> {
        let loaded = self.rendering.loaded;
        let cells = Cells::new(loaded, self.matrix, FORMAT);
        let cell = |case: &Compared| match &case.case {
            Some(own) if self.format() < FORMAT => cells.cell(own),
            _ => Some(case.cell.clone()),
        };
        let cases = contracts.iter().filter_map(|(case, contract)| Some((cell(case)?, *case, *contract)));
        let cases =
            cases.sorted_by_key(|(cell, ..)| cell.placement.release != loaded.cases[0].placement.release).collect_vec();
        let origin = Origin {
            chart: loaded.chart.name.clone(),
            path: loaded.target.path.strip_prefix(&loaded.context.config.root).ok().map(paths::slashed),
            helm_major: loaded.context.helm.major,
            required: cells.required_keys(),
        };
        let mut traced: FxHashSet<Cell> = self.snapshot.iter().flat_map(|old| old.cells()).cloned().collect();
        let mut recording = None;
        for _ in 0..MOST_PASSES {
            let wanted = cases.iter().map(|(cell, case, _)| case.case.as_ref().filter(|_| traced.contains(cell)));
            let mut origins = self.rendering.origins(&wanted.clone().flatten().collect_vec())?.into_iter();
            let recorded = cases.iter().zip(wanted).map(|((cell, case, contract), wanted)| Recorded {
                cell,
                supplied: &case.supplied,
                contract,
                origins: wanted.and_then(|_| origins.next()?),
            });
            let recorded = recorded.collect_vec();
            let Some(snapshot) = Snapshot::of(origin.clone(), &recorded) else { break };
            let has_origins = |cell: &Cell| recorded.iter().any(|case| case.cell == cell && case.origins.is_some());
            let (is_traced, before) = (snapshot.cells().all(has_origins), traced.len());
            traced.extend(snapshot.cells().cloned());
            recording = Some(Recording { snapshot, is_traced });
            if traced.len() == before {
                break;
            }
        }
        Ok(recording)
    }

    /// A value that is written into a template in place of its key renders the same, and no longer obeys the user.
    pub(super) fn compare_followed_values(&mut self) -> Result<()> {
        let Some(old) = self.snapshot.filter(|old| old.format > 1) else { return Ok(()) };
        // A change in the base shows in all blocks, and `update` is due in any case.
        if self.cases.iter().any(|case| case.cell == *old.base() && !case.changes.is_empty()) {
            return Ok(());
        }
        let rendered = self.cases.iter().filter(|case| case.state == State::Rendered).map(|case| (case, &case.new));
        let Some(Recording { snapshot: new, is_traced: true }) = self.recording(&rendered.collect_vec())? else {
            return Ok(());
        };
        let redactor = self.rendering.secrets.redactor();
        let is_comparable = |case: &&mut Compared| {
            let is_whole = case.state == State::Rendered && case.changes.is_empty() && new.base() == old.base();
            is_whole && case.cell.values == old.base().values && old.cells().contains(&case.cell)
        };
        for case in self.cases.iter_mut().filter(is_comparable) {
            let with_keys = |snapshot: &Snapshot| {
                let placed = |entry: Arc<Entry>| {
                    let actual = case.new.objects.iter().find(|actual| actual.id == entry.id)?;
                    let (template, manifest) = (actual.template.clone(), actual.manifest.clone());
                    Some(Arc::new(Entry { template, manifest, ..Entry::clone(&entry) }))
                };
                let objects = snapshot.with_keys(&case.cell, &case.supplied).into_iter().filter_map(placed);
                Contract { objects: objects.collect(), access: Vec::new() }
            };
            let present = with_keys(&new);
            let mut changes = change::between(&realigned(&with_keys(old), &present, &redactor), &present);
            changes.retain(|change| !matches!(change.kind, Kind::Added | Kind::Removed));
            case.set_changes(changes);
        }
        Ok(())
    }
}

//! `update`: writes the present contracts as the snapshots.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::gate::{Compared, Comparison, Difference, State, orphans, snapshot_file};
use super::{Context, Rendering, each_chart};
use crate::app;
use crate::app::failures;
use crate::base::error::Result;
use crate::base::{paths, yaml};
use crate::contract::Contract;
use crate::contract::change::{self, Change};
use crate::contract::snapshot::{Origin, Recorded, Snapshot, Unreadable, store};
use crate::render::{Render, ValuesSource};
use crate::report::Outcome;
use crate::rules::changes::snapshot::orphan_finding;
use crate::rules::source::render_failure;
use crate::rules::{Finding, Severity};

/// Which changes to accept. The default is all.
#[derive(Default)]
pub struct Choice<'a> {
    /// Only these cases, and those derived from them.
    pub cases: &'a [String],
    /// Asked about each change.
    pub review: Option<&'a (dyn Fn(&Finding) -> bool + Sync)>,
}

/// What became of one snapshot.
pub struct Accepted {
    pub file: String,
    pub summary: String,
    pub changes: Vec<String>,
    /// The names of `Choice::cases` that the chart has.
    matched: Vec<String>,
}

/// The outcome's findings are the declared cases that did not render. Those of other rules are only counted.
pub fn update(context: &Context, paths: &[PathBuf], choice: &Choice) -> Result<(Vec<Accepted>, Outcome)> {
    let targets = context.targets(paths)?;
    let all = Mutex::new(BTreeMap::new());
    let work = |rendering: &Rendering, outcome: &mut Outcome| {
        let matrix = rendering.render_matrix()?;
        matrix.record(outcome);
        let mut judged = Outcome::default();
        rendering.loaded.conclude(app::judge_chart(rendering, &matrix.renders)?, &mut judged);
        let is_declared = |name: &String| matrix.renders.iter().any(|r| !r.case.is_derived() && r.case.name == *name);
        let is_failure =
            |finding: &Finding| finding.rule == render_failure::RULE.id && finding.cases.iter().any(is_declared);
        let (failures, others): (Vec<_>, Vec<_>) = judged.findings.into_iter().partition(is_failure);
        outcome.findings.extend(failures);
        let errors = others.iter().filter(|finding| finding.severity == Severity::Error).count();
        if errors > 0 {
            let (chart, errors) = (&rendering.loaded.chart.shown, counted(errors, "error"));
            outcome
                .notes
                .push(format!("{chart}: `check` still fails with {errors}: a snapshot accepts no rule's finding"));
        }
        let accepted = accept(rendering, &matrix.renders, choice)?;
        all.lock().unwrap_or_else(PoisonError::into_inner).insert(accepted.file.clone(), accepted);
        Ok(())
    };
    let mut outcome = each_chart(context, "update", &targets, |_| None, work)?;
    let mut all: Vec<Accepted> = all.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect();

    for name in choice.cases.iter().filter(|name| all.iter().all(|accepted| !accepted.matched.contains(name))) {
        outcome.errors.push(format!("--case {name}: no chart has such a case; a finding of `check` lists its cases"));
    }
    // A chart that could not be read may have lost only its name.
    if choice.cases.is_empty() && outcome.errors.is_empty() {
        store::remove_stale_drafts(&context.config.snapshots_folder()?)?;
        for orphan in orphans(context, &targets, paths.is_empty())? {
            if choice.review.is_none_or(|review| review(&orphan_finding(&orphan))) {
                store::remove(&orphan.file)?;
                let (file, summary) = (paths::shown(&orphan.file), "deleted, as it belongs to no chart".to_owned());
                all.push(Accepted { file, summary, changes: Vec::new(), matched: Vec::new() });
            }
        }
    }
    Ok((all, outcome))
}

/// Writes the snapshot of one chart from its matrix.
pub fn accept(rendering: &Rendering, matrix: &[Render], choice: &Choice) -> Result<Accepted> {
    let file = snapshot_file(rendering.loaded.context, &rendering.loaded.target)?;
    let bytes = store::read_bytes(&file)?;
    let old = match bytes.as_deref().map(Snapshot::parse).transpose() {
        Err(Unreadable::Damaged(_)) if needs_nothing_stored(rendering, matrix, choice) => None,
        parsed => parsed.map_err(|unreadable| unreadable.in_file(&file))?,
    };
    let mut comparison = Comparison::of_all_cases(rendering, matrix, old.as_ref())?;
    let matched =
        choice.cases.iter().filter(|name| comparison.cases.iter().any(|case| is_named(case, name))).cloned().collect();
    let is_chosen = |case: &Compared| choice.cases.is_empty() || choice.cases.iter().any(|name| is_named(case, name));
    let (chosen, others): (Vec<_>, Vec<_>) = comparison.cases.into_iter().partition(is_chosen);
    comparison.cases = chosen;
    let is_accepted = |difference: &Difference| choice.review.is_none_or(|review| review(&difference.finding));
    let (accepted, refused): (Vec<_>, Vec<_>) = comparison.differences().into_iter().partition(is_accepted);
    let refused_causes: BTreeSet<&String> = refused.iter().flat_map(|difference| &difference.causes).collect();

    let chosen = comparison.cases.iter().map(|case| (case, contract_to_store(case, &refused_causes)));
    let others = others.iter().map(|case| (case, case.is_stored.then(|| case.old.clone())));
    let mut cases: Vec<_> = chosen.chain(others).filter_map(|(case, contract)| Some((case, contract?))).collect();
    cases.sort_by_key(|(case, _)| case.cell.placement.release != matrix[0].case.placement.release);
    let recorded = |(case, contract): (&Compared, _)| Recorded {
        cell: case.cell.clone(),
        files: files_of(rendering, case),
        contract,
    };
    let new = Snapshot::of(origin(rendering), cases.into_iter().map(recorded).collect());

    let mut summary = match new {
        Some(new) => write(&file, new, old.as_ref(), bytes.as_deref())?,
        None => "left as it is, as no case gave anything to store".to_owned(),
    };
    if !refused.is_empty() {
        summary += &format!("; {} not accepted", counted(refused.len(), "change"));
    }
    let changes = accepted.into_iter().map(|Difference { finding, .. }| match finding.cases.first() {
        Some(case) if *case != matrix[0].case.name => format!("{} [{case}]", finding.message),
        _ => finding.message,
    });
    Ok(Accepted { file: file.to_string_lossy().into_owned(), summary, changes: changes.collect(), matched })
}

/// Only then may a damaged snapshot, such as one with a merge conflict, be written anew.
fn needs_nothing_stored(rendering: &Rendering, matrix: &[Render], choice: &Choice) -> bool {
    let has_contract = |render: &Render| {
        render.result.is_ok()
            || render.case.is_derived()
            || render.case.must_fail.is_some()
            || failures::may_skip(rendering.loaded, render, matrix)
    };
    choice.cases.is_empty() && choice.review.is_none() && matrix.iter().all(has_contract)
}

fn is_named(case: &Compared, name: &str) -> bool {
    let has_override = |label: &str| case.cell.overrides.iter().any(|setting| setting.label() == label);
    case.cell.values == name || name.split(" + ").all(has_override)
}

/// None if the snapshot is to be without the case.
fn contract_to_store(case: &Compared, refused: &BTreeSet<&String>) -> Option<Contract> {
    let old = || case.is_stored.then(|| case.old.clone());
    if case.state == State::Failed || case.own_cause().is_some_and(|cause| refused.contains(&cause)) {
        return old();
    }
    let accepted = case.changes.iter().filter(|(_, cause)| !refused.contains(cause));
    let accepted: Vec<&Change> = accepted.map(|(change, _)| change).collect();
    if accepted.len() < case.changes.len() {
        return Some(change::apply(&case.old, &accepted));
    }
    (case.state == State::Rendered && case.is_current).then(|| case.new.clone())
}

fn origin(rendering: &Rendering) -> Origin {
    let path =
        rendering.loaded.target.path.strip_prefix(&rendering.loaded.context.config.root).ok().map(paths::slashed);
    Origin { chart: rendering.loaded.chart.name.clone(), path, helm_major: rendering.loaded.context.helm.major }
}

fn files_of(rendering: &Rendering, case: &Compared) -> Vec<String> {
    let declared = case.render.iter().filter(|render| !render.case.is_derived());
    let file = |source: &ValuesSource| {
        let ValuesSource::File { path, .. } = source else { return None };
        let near = [&rendering.loaded.target.path, &rendering.loaded.context.config.root]
            .into_iter()
            .find_map(|folder| path.strip_prefix(folder).ok());
        Some(paths::slashed(near.or(path.file_name().map(Path::new))?))
    };
    declared.flat_map(|render| render.case.values.iter()).filter_map(file).collect()
}

/// Says what it did.
fn write(file: &Path, mut new: Snapshot, old: Option<&Snapshot>, bytes: Option<&[u8]>) -> Result<String> {
    let text = new.to_string();
    let count = counted(new.cells().count(), "case");
    let Some(old) = old else {
        store::write(file, &text)?;
        return Ok(format!(
            "{}, with {count}",
            if bytes.is_some() { "was damaged, and is written anew" } else { "created" }
        ));
    };
    // Neither the other helm nor a checkout's line ends make a diff.
    new.origin.helm_major = old.origin.helm_major;
    if bytes.and_then(|bytes| yaml::decode(bytes).ok()).is_some_and(|old| old == new.to_string()) {
        return Ok("unchanged".to_owned());
    }
    store::write(file, &text)?;
    let before = old.cells().count();
    Ok(if before == new.cells().count() { "updated".to_owned() } else { format!("updated, from {before} to {count}") })
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

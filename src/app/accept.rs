//! `update`: writes the present contracts as the snapshots.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::gate::{Compared, Comparison, Difference, State, contract_of, orphans, snapshot_file};
use super::{Context, Rendering, each_chart};
use crate::app;
use crate::app::failures;
use crate::base::error::Result;
use crate::base::paths;
use crate::contract::Contract;
use crate::contract::change::{self, Change};
use crate::contract::snapshot::{FORMAT, Origin, Snapshot, Unreadable, store};
use crate::render::Render;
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
    let mut comparison = Comparison::of(rendering, matrix, old.as_ref())?;
    let matched =
        choice.cases.iter().filter(|name| comparison.cases.iter().any(|case| is_named(case, name))).cloned().collect();
    let is_chosen = |case: &Compared| choice.cases.is_empty() || choice.cases.iter().any(|name| is_named(case, name));
    let (chosen, others): (Vec<_>, Vec<_>) = comparison.cases.into_iter().partition(is_chosen);
    comparison.cases = chosen;
    let is_accepted = |difference: &Difference| choice.review.is_none_or(|review| review(&difference.finding));
    let differences = comparison.differences(choice.review.is_some());
    let (accepted, refused): (Vec<_>, Vec<_>) = differences.into_iter().partition(is_accepted);
    let refused_causes: BTreeSet<&String> = refused.iter().flat_map(|difference| &difference.causes).collect();

    let mut newest = rendering.loaded.contracts(FORMAT);
    let mut contracts = Vec::new();
    let chosen = comparison.cases.iter().map(|case| (case, Some(&refused_causes)));
    for (case, refused) in chosen.chain(others.iter().map(|case| (case, None))) {
        let contract = match (partly_accepted(case, comparison.format(), refused), &case.render) {
            (Some(contract), _) => {
                (comparison.speaks_for(case) && (old.is_some() || case.state != State::Failed)).then_some(contract)
            }
            (None, Some(render)) => contract_of(rendering, &mut newest, render)?,
            (None, None) => None,
        };
        contracts.extend(contract.map(|contract| (case, contract)));
    }
    let is_unchanged = |new: &Snapshot, old: &Snapshot| {
        let is_whole = comparison.cases.iter().all(|case| case.state != State::Skipped && !case.hides_otherwise);
        let is_same_chart = new.origin == Origin { helm_major: new.origin.helm_major, ..old.origin.clone() };
        accepted.is_empty() && is_whole && is_same_chart
    };
    let recording = comparison.recording(&contracts.iter().map(|(case, contract)| (*case, contract)).collect_vec())?;
    let mut summary = match (recording.map(|recording| recording.snapshot), &old) {
        (None, _) => "left as it is, as no case gave anything to store".to_owned(),
        (Some(new), Some(old)) if old.format == FORMAT && is_unchanged(&new, old) => "unchanged".to_owned(),
        (Some(new), _) => {
            store::write(&file, &new.text(&sections(rendering)))?;
            let count = counted(new.cells().count(), "block");
            match &old {
                None if bytes.is_some() => format!("was damaged, and is written anew, with {count}"),
                None => format!("created, with {count}"),
                Some(old) if old.format == FORMAT => "updated".to_owned(),
                Some(old) if is_unchanged(&new, old) => format!("only the format changed, to {FORMAT}"),
                Some(_) => format!("updated, and now in format {FORMAT}"),
            }
        }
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
    let overrides = case.case.iter().flat_map(|case| &case.overrides);
    let has_override = |label: &str| overrides.clone().any(|setting| setting.label() == label);
    case.cell.values == name || name.split(" + ").all(has_override)
}

/// The contract to store if that is not simply the present one. Without `refused`, all changes are.
fn partly_accepted(case: &Compared, format: u64, refused: Option<&BTreeSet<&String>>) -> Option<Contract> {
    let is_refused = |cause: &String| refused.is_none_or(|refused| refused.contains(cause));
    let is_passed_over = refused.is_none() && case.state == State::Skipped;
    if case.state == State::Failed || is_passed_over || case.own_cause(format).is_some_and(|cause| is_refused(&cause)) {
        return Some(case.old.clone());
    }
    let accepted: Vec<&Change> =
        case.changes.iter().filter(|(_, cause)| !is_refused(cause)).map(|(own, _)| own).collect();
    (accepted.len() < case.changes.len()).then(|| change::apply(&case.old, &accepted))
}

/// The top-level keys of values.yaml, in their order.
fn sections(rendering: &Rendering) -> Vec<String> {
    let chart = &rendering.loaded.chart;
    let text = chart.text("values.yaml").unwrap_or_default();
    let keys = text.lines().filter_map(|line| Some(line.split_once(':')?.0.trim_matches(['"', '\''])));
    keys.filter(|key| chart.values.get(key).is_some()).unique().map(str::to_owned).collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

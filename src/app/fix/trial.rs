//! Keeps an edit only if, with it, the finding is gone, no new one has come and nothing else has changed.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::patch::{edited, fix_of};
use crate::app::{Rendering, faults, judge_chart, judge_source};
use crate::base::error::Result;
use crate::base::value::{Value, ValueExt};
use crate::render::{Case, Render};
use crate::rules::fix::{Proposal, TextEdit};
use crate::rules::source::render_failure;
use crate::rules::{self, Check, Finding, Severity};

/// Each costs a helm start.
const MOST_TRIED: usize = 120;
/// Where the edits fail together, so many are tried alone, each over the whole matrix.
const MOST_TRIED_ALONE: usize = 8;
/// A report only shows the edits, so it spends no more renders than this on those trials.
const MOST_RENDERS_FOR_A_REPORT: usize = 1500;

struct Candidate<'a> {
    /// Its position among the findings.
    finding: usize,
    proposal: &'a Proposal,
    is_tied: bool,
}

/// Gives each finding its fixes, and gives the edits of those that have only one. `all` has the findings that the
/// config accepts, too.
pub fn confirm(
    rendering: &Rendering,
    matrix: &[Render],
    all: &[Finding],
    open: &mut [Finding],
    is_for_report: bool,
) -> Result<Vec<TextEdit>> {
    let trials = open
        .iter()
        .enumerate()
        .filter_map(|(position, finding)| Some((position, finding.trial.clone()?)))
        .collect_vec();
    let tries =
        trials.iter().flat_map(|(position, trial)| trial.1.iter().map(move |proposal| (*position, &trial.0, proposal)));
    let tries = tries.take(MOST_TRIED).collect_vec();
    if tries.is_empty() || rendering.loaded.chart.is_packed {
        return Ok(Vec::new());
    }
    let shown = rendering.render(&tries.iter().map(|(_, case, _)| (*case).clone()).collect_vec())?;
    let results = tries
        .par_iter()
        .zip(&shown)
        .map(|((position, _, proposal), before)| in_own_case(rendering, &open[*position], proposal, before));
    let results: Vec<Option<Vec<Value>>> = results.collect::<Result<_>>()?;
    let passed = tries
        .iter()
        .zip(results)
        .filter_map(|((position, _, proposal), objects)| Some((*position, *proposal, objects?)));
    // Edits that render the same are one fix, and the smallest stands for it.
    let distinct = passed
        .sorted_by_key(|(position, proposal, _)| (*position, proposal.size()))
        .unique_by(|(position, _, objects)| (*position, objects.clone()));
    let mut candidates =
        distinct.map(|(finding, proposal, _)| Candidate { finding, proposal, is_tied: false }).collect_vec();

    let cases = matrix
        .iter()
        .chain(&shown)
        .filter(|render| render.case.must_fail.is_none())
        .unique_by(|render| &render.case)
        .cloned()
        .collect_vec();
    let holds = |chosen: &[&Candidate]| over_matrix(rendering, &cases, all, open, chosen);
    let counts = candidates.iter().counts_by(|own| own.finding);
    let together = without_clashes(candidates.iter().filter(|own| counts[&own.finding] == 1));
    let sound: BTreeSet<usize> = match together.len() > 1 && holds(&together)? {
        true => together.iter().map(|own| own.finding).collect(),
        false => BTreeSet::new(),
    };
    let affordable = if is_for_report { MOST_RENDERS_FOR_A_REPORT / cases.len().max(1) } else { MOST_TRIED_ALONE };
    let mut room = 0..affordable.clamp(1, MOST_TRIED_ALONE);
    let kept = candidates.iter().map(|own| Ok(sound.contains(&own.finding) || room.next().is_some() && holds(&[own])?));
    let mut kept = kept.collect::<Result<Vec<bool>>>()?.into_iter();
    candidates.retain(|_| kept.next() == Some(true));
    let counts = candidates.iter().counts_by(|own| own.finding);
    candidates.iter_mut().for_each(|own| own.is_tied = counts[&own.finding] > 1);

    for Candidate { finding, proposal, is_tied } in &candidates {
        open[*finding].fixes.push(fix_of(rendering, proposal, *is_tied));
    }
    let made = without_clashes(candidates.iter().filter(|own| !own.is_tied));
    Ok(made.iter().flat_map(|own| &own.proposal.edits).unique().cloned().collect())
}

/// Of two edits to one stretch of text, the later waits for another pass.
fn without_clashes<'c, 'a>(candidates: impl Iterator<Item = &'c Candidate<'a>>) -> Vec<&'c Candidate<'a>> {
    let clash = |(one, other): (&TextEdit, &TextEdit)| {
        let are_insertions =
            one.range.is_empty() && other.range.is_empty() && one.text.contains('\n') && other.text.contains('\n');
        one != other
            && one.file == other.file
            && one.range.start <= other.range.end
            && other.range.start <= one.range.end
            && !are_insertions
    };
    let mut kept: Vec<&Candidate> = Vec::new();
    for candidate in candidates {
        let earlier = kept.iter().flat_map(|own| &own.proposal.edits);
        if !earlier.cartesian_product(&candidate.proposal.edits).any(clash) {
            kept.push(candidate);
        }
    }
    kept
}

/// The objects of the finding's own case with the edit. None if that already shows it to be wrong.
fn in_own_case(
    rendering: &Rendering,
    finding: &Finding,
    proposal: &Proposal,
    before: &Render,
) -> Result<Option<Vec<Value>>> {
    let loaded = rendering.loaded.with_chart(edited(rendering.loaded, &proposal.edits));
    if !loaded.sources().library.parses() {
        return Ok(None);
    }
    let trial = Rendering::of(&loaded);
    let after = trial.render(std::slice::from_ref(&before.case))?;
    let seen = |loaded, render: &[Render]| {
        let faults = faults::of_renders(loaded, render, render).concat().into_iter();
        faults
            .filter(|(_, fault)| fault.severity < Severity::Info)
            .map(|(rule, fault)| faults::key(rule, &fault))
            .collect::<BTreeSet<_>>()
    };
    let (old, new) = (seen(rendering.loaded, std::slice::from_ref(before)), seen(&loaded, &after));
    let files = proposal.edits.iter().map(|edit| &loaded.sources().library.files[edit.file].name).collect_vec();
    // What a failed render hid in other templates is not the edit's doing.
    let is_new = |key: &&faults::Key| before.result.is_ok() || files.contains(&&key.1);
    let is_gone = match rules::by_id(&finding.rule).map(|rule| rule.check) {
        Some(Check::Chart(_)) => true,
        Some(Check::Source(_)) => judge_source(&trial).iter().all(|own| own.fingerprint != finding.fingerprint),
        _ => old.difference(&new).any(|key| key.0 == finding.rule),
    };
    let is_sound =
        is_gone && !new.difference(&old).any(|key| is_new(&key)) && stays_in_reach(before, &after[0], &[proposal]);
    Ok(is_sound.then(|| after[0].objects().iter().map(|object| object.body.clone()).collect()))
}

fn over_matrix(
    rendering: &Rendering,
    before: &[Render],
    all: &[Finding],
    open: &[Finding],
    chosen: &[&Candidate],
) -> Result<bool> {
    let proposals = chosen.iter().map(|own| own.proposal).collect_vec();
    let edits = proposals.iter().flat_map(|own| &own.edits).unique().cloned().collect_vec();
    let loaded = rendering.loaded.with_chart(edited(rendering.loaded, &edits));
    let trial = Rendering::of(&loaded);
    let after = trial.render(&before.iter().map(|render| render.case.clone()).collect::<Vec<Case>>())?;
    if !before.iter().zip(&after).all(|(before, after)| stays_in_reach(before, after, &proposals)) {
        return Ok(false);
    }
    let (mended, found) = (chosen.iter().map(|own| &open[own.finding]).collect_vec(), judge_chart(&trial, &after)?);
    let was_hidden = |finding: &Finding| {
        let is_edited = |edit: &TextEdit| loaded.template_place(edit.file, 0..0).file == finding.file;
        mended.iter().any(|own| own.rule == render_failure::RULE.id) && !edits.iter().any(is_edited)
    };
    let is_known = |finding: &Finding| {
        all.iter().any(|old| {
            old.severity <= finding.severity && old.fingerprints().any(|own| finding.fingerprints().contains(own))
        })
    };
    let remains = |finding: &Finding| mended.iter().any(|own| own.fingerprint == finding.fingerprint);
    let mut serious = found.iter().filter(|finding| finding.severity < Severity::Info);
    Ok(serious.all(|finding| !remains(finding) && (is_known(finding) || was_hidden(finding))))
}

fn stays_in_reach(before: &Render, after: &Render, proposals: &[&Proposal]) -> bool {
    let (Ok(old), Ok(new)) = (&before.result, &after.result) else { return before.result.is_err() };
    let reaches = proposals.iter().filter_map(|own| own.reach.as_deref()).collect_vec();
    // A switch that a template had misread may bring whole objects.
    reaches.iter().any(|reach| reach.is_empty())
        || old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| is_same_outside(&old.body, &new.body, &reaches))
}

fn is_same_outside(old: &Value, new: &Value, reaches: &[&[String]]) -> bool {
    match (old, new) {
        _ if reaches.iter().any(|reach| reach.is_empty()) || old == new => true,
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same_outside(old, new, reaches))
        }
        (Value::Object(_), Value::Object(_)) => old.entries().chain(new.entries()).all(|(key, _)| {
            let below = reaches.iter().filter_map(|reach| reach.split_first().filter(|(first, _)| *first == key));
            is_same_outside(&old[key], &new[key], &below.map(|(_, rest)| rest).collect_vec())
        }),
        _ => false,
    }
}

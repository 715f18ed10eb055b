//! Merges what the rules saw in all cases into causes, then has each judged, shrunk and confirmed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::faults::{self, Key, Seen, key};
use super::occurrences::{self, Sighting};
use super::{Rendering, assertions, trials};
use crate::base::error::Result;
use crate::render::{Case, FailureKind, Render};
use crate::rules::{Check, Claim, Fault, Finding, Rule, Span};

/// Of the cases that show one cause, so many go before the judge.
const MOST_DECLARED_TRIALS: usize = 40;
const MOST_DERIVED_TRIALS: usize = 6;

type Sightings = (&'static Rule, Vec<Sighting>);

/// One cause, with the simplest case that shows it at its worst.
struct Cause {
    rule: &'static Rule,
    fault: Fault,
    render: Render,
    sightings: Vec<Sighting>,
}

/// The findings of all the rules that need no baseline.
pub fn judge(rendering: &Rendering, renders: &[Render]) -> Result<Vec<Finding>> {
    let mut seen: BTreeMap<Key, Sightings> = BTreeMap::new();
    let (aimed, unexercised) = assertions::aim(rendering, renders)?;
    let faults =
        [faults::of_renders(rendering.loaded, renders, renders), faults::of_assertions(rendering.loaded, &aimed)];
    assertions::check_cost(rendering.loaded)?;
    let renders: &[Render] = &if aimed.is_empty() { Cow::Borrowed(renders) } else { [renders, &aimed].concat().into() };
    for (index, faults) in faults.into_iter().flatten().enumerate() {
        for (rule, fault) in faults {
            seen.entry(key(rule, &fault)).or_insert((rule, Vec::new())).1.push((index, fault));
        }
    }
    let mut causes = standing(rendering, seen, renders)?;
    shrink(rendering, &mut causes, renders)?;
    let confirmed = confirm(rendering, causes, renders)?;
    let printed = confirmed.iter().filter(|cause| cause.fault.site.is_printed());
    rendering.origins(&printed.map(|cause| &cause.render.case).collect_vec())?;
    let findings = confirmed.into_iter().map(|cause| {
        let others = cause.sightings.iter().map(|(index, _)| *index).dedup().map(|index| &renders[index]);
        // One place has one fault of layout, whatever passes through it.
        let text = if cause.fault.claim == Claim::Layout { String::new() } else { cause.fault.cause.clone() };
        let shown_by = [&cause.render].into_iter().chain(others).collect_vec();
        let mut finding = super::finding(rendering, cause.rule, cause.fault, &shown_by);
        finding.occurrences = occurrences::of(rendering, cause.rule, &finding, &cause.sightings, renders);
        (finding, text)
    });
    Ok([
        merge_by_place(findings.collect()),
        super::needs::needs_without_workload(rendering, renders),
        judge_source(rendering),
        unexercised,
    ]
    .concat())
}

/// The findings of the rules that need no render.
pub fn judge_source(rendering: &Rendering) -> Vec<Finding> {
    // What a template that does not parse reads is unknown.
    if !rendering.loaded.sources().library.parses() {
        return Vec::new();
    }
    let seen = faults::of_each_rule(|check, faults| {
        if let Check::Source(check) = check {
            check(rendering.loaded.sources(), faults);
        }
    });
    let findings = seen.into_iter().map(|(rule, fault)| super::finding(rendering, rule, fault, &[]));
    findings.unique_by(|finding| finding.fingerprint.clone()).collect()
}

/// The positions of the sightings that stand for all: each set of declared values, and the simplest derived cases.
fn representatives(sightings: &[Sighting], renders: &[Render]) -> Vec<usize> {
    let case = |position: &usize| &renders[sightings[*position].0].case;
    let rank = |position: &usize| (case(position).overrides.len(), sightings[*position].1.severity);
    let (derived, declared): (Vec<_>, Vec<_>) =
        (0..sightings.len()).sorted_by_key(rank).partition(|position| case(position).is_derived());
    // Hundreds of cases may share one object, and with it the verdict.
    let distinct = |position: &usize| {
        let fault = &sightings[*position].1;
        (fault.severity, fault.site.document_address(), fault.message.clone())
    };
    let declared = declared.into_iter().unique_by(|position| (&case(position).name, distinct(position)));
    let simplest = derived.iter().copied().take(2);
    let derived = simplest.chain(derived.iter().copied().unique_by(distinct)).unique().take(MOST_DERIVED_TRIALS);
    declared.take(MOST_DECLARED_TRIALS).chain(derived).collect()
}

/// The causes that the judge lets stand, without the sightings that it has turned down.
fn standing(rendering: &Rendering, seen: BTreeMap<Key, Sightings>, renders: &[Render]) -> Result<BTreeMap<Key, Cause>> {
    let tried = seen.values().map(|(_, sightings)| representatives(sightings, renders)).collect_vec();
    let accused = seen.values().zip(&tried).flat_map(|((rule, sightings), tried)| {
        tried.iter().map(|position| (*rule, &sightings[*position].1, &renders[sightings[*position].0]))
    });
    let mut verdicts = trials::verdicts(rendering, &accused.collect_vec(), renders)?.into_iter();
    let cause = |((key, (rule, sightings)), tried): ((Key, Sightings), Vec<usize>)| {
        let verdicts: BTreeMap<usize, _> = tried.into_iter().zip(verdicts.by_ref()).collect();
        let case = |position: usize| &renders[sightings[position].0].case;
        let upheld = verdicts.iter().filter_map(|(position, verdict)| Some(((*verdict)?, *position)));
        let (severity, best) =
            upheld.min_by_key(|(severity, position)| (*severity, case(*position).overrides.len()))?;
        // A sighting that was not tried gets the verdict of the largest tried case that is a part of its own.
        let verdict_of = |position: usize| {
            let is_part = |part: &Case, whole: &Case| {
                part.values == whole.values && part.overrides.iter().all(|own| whole.overrides.contains(own))
            };
            let parts = verdicts.iter().filter(|(tried, _)| is_part(case(**tried), case(position)));
            let nearest = parts
                .max_by_key(|(tried, verdict)| (**tried == position, case(**tried).overrides.len(), verdict.is_some()));
            nearest.map_or(Some(severity), |(_, verdict)| *verdict)
        };
        let kept = sightings.iter().enumerate().filter_map(|(position, (index, fault))| {
            Some((*index, Fault { severity: fault.severity.max(verdict_of(position)?), ..fault.clone() }))
        });
        let (index, fault) = &sightings[best];
        let (fault, render) = (Fault { severity, ..fault.clone() }, renders[*index].clone());
        Some((key, Cause { rule, fault, render, sightings: kept.collect() }))
    };
    Ok(seen.into_iter().zip(tried).filter_map(cause).collect())
}

/// Drops one override at a time for as long as the fault stays as bad. All causes take each step together.
fn shrink(rendering: &Rendering, causes: &mut BTreeMap<Key, Cause>, all: &[Render]) -> Result<()> {
    let mut open: Vec<(&Key, &mut Cause)> = causes.iter_mut().collect();
    loop {
        open.retain(|(_, cause)| cause.render.case.overrides.len() > 1);
        let smaller = |cause: &Cause| {
            let case = cause.render.case.clone();
            let subsets = case.overrides.clone().into_iter().combinations(case.overrides.len() - 1);
            subsets.map(move |overrides| case.derive(overrides, case.kind))
        };
        let cases = open.iter().flat_map(|(_, cause)| smaller(cause)).unique().collect_vec();
        if cases.is_empty() {
            return Ok(());
        }
        let renders = rendering.render(&cases)?;
        let tried: FxHashMap<&Case, (&Render, Vec<Seen>)> =
            cases.iter().zip(renders.iter().zip(faults::of_renders(rendering.loaded, &renders, all))).collect();
        let still_shown = |(position, (wanted, cause)): (usize, &(&Key, &mut Cause))| {
            let shown = smaller(cause).filter_map(|case| {
                let (render, faults) = tried.get(&case)?;
                let (rule, fault) = faults.iter().find(|(rule, fault)| key(rule, fault) == **wanted)?;
                Some((position, (*rule, fault, *render)))
            });
            shown.collect_vec()
        };
        let (positions, accused): (Vec<_>, Vec<_>) = open.iter().enumerate().flat_map(still_shown).unzip();
        let mut has_shrunk = vec![false; open.len()];
        for ((position, (_, fault, render)), verdict) in
            positions.into_iter().zip(&accused).zip(trials::verdicts(rendering, &accused, all)?)
        {
            let cause = &mut open[position].1;
            if let Some(severity) = verdict.filter(|own| *own <= cause.fault.severity && !has_shrunk[position]) {
                (cause.fault, cause.render) = (Fault { severity, ..(*fault).clone() }, (*render).clone());
                has_shrunk[position] = true;
            }
        }
        let mut has_shrunk = has_shrunk.into_iter();
        open.retain(|_| has_shrunk.next() == Some(true));
    }
}

/// Keeps the causes that a plain `helm template` of the untouched chart shows too.
fn confirm(rendering: &Rendering, causes: BTreeMap<Key, Cause>, all: &[Render]) -> Result<Vec<Cause>> {
    if rendering.loaded.chart.plain_objects.is_some() {
        return Ok(causes.into_values().collect());
    }
    let renderer = rendering.renderer()?;
    let cases = causes.values().map(|cause| &cause.render.case).unique().collect_vec();
    let renders: Vec<Render> = cases.par_iter().with_max_len(1).map(|case| renderer.render_untouched(case)).collect();
    let shown: FxHashMap<_, _> = cases
        .iter()
        .copied()
        .cloned()
        .zip(renders.iter().zip(faults::of_renders(rendering.loaded, &renders, all)))
        .collect();
    let confirmed = causes.into_par_iter().filter_map(|(wanted, mut cause)| {
        let (render, faults) = &shown[&cause.render.case];
        // A random name can be part of a cause.
        let is_same = |found: Key| {
            found == wanted || (renderer.has_random_output() && (found.0, &found.1) == (wanted.0, &wanted.1))
        };
        let is_unanswered = render.result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Aborted);
        let Some((_, fault)) = faults.iter().find(|(rule, fault)| is_same(key(rule, fault))) else {
            return is_unanswered.then_some(cause);
        };
        if render.result.is_err() {
            cause.fault = Fault { severity: cause.fault.severity, ..fault.clone() };
        }
        Some(cause)
    });
    Ok(confirmed.collect())
}

/// A helper's fault shows in every template that includes it, and is still one finding.
pub(super) fn merge_by_place(mut findings: Vec<(Finding, String)>) -> Vec<Finding> {
    findings.sort_by_key(|(finding, _)| (finding.severity, finding.reproduce.as_ref().map(String::len)));
    let is_shared =
        |finding: &Finding| finding.related.iter().any(|span| [Span::INCLUDED, Span::PRINTED].contains(&&*span.label));
    let place = |(finding, cause): &(Finding, String)| {
        (
            finding.rule.clone(),
            finding.file.clone(),
            finding.line.ok_or_else(|| finding.fingerprint.clone()),
            finding.columns.clone(),
            // Each caller has the field at a path of its own.
            if is_shared(finding) { cause.rsplit('.').next().unwrap_or(cause) } else { cause }.to_owned(),
        )
    };
    let (mut merged, mut positions) = (Vec::<Finding>::new(), FxHashMap::default());
    for found in findings {
        let position = *positions.entry(place(&found)).or_insert(merged.len());
        match merged.get_mut(position) {
            Some(first) => first.occurrences.extend(found.0.occurrences),
            None => merged.push(found.0),
        }
    }
    merged
}

//! Runs the rules on every case, then merges, shrinks and confirms what they saw.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rendering;
use crate::app;
use crate::app::failures;
use crate::app::occurrences::{self, Sighting};
use crate::base::error::Result;
use crate::kube::manifest::Manifest;
use crate::render::{Case, CaseKind, FailureKind, Override, Render};
use crate::rules::{self, Check, Fault, Finding, Rule, Severity};

/// A rule's id, the template, the object's kind and the fault's cause.
type Key = (&'static str, String, String, String);
type Seen = (&'static Rule, Fault);

/// One cause, with the simplest case that shows it at its worst.
struct Cause {
    rule: &'static Rule,
    fault: Fault,
    render: Render,
    sightings: Vec<Sighting>,
}

fn key((rule, fault): &Seen) -> Key {
    let (template, kind) = fault.site.template_and_kind();
    (rule.id, template.to_owned(), kind.to_owned(), fault.cause.clone())
}

fn address(object: &Arc<Manifest>) -> usize {
    Arc::as_ptr(object) as usize
}

fn object_faults(object: &Manifest) -> Vec<Seen> {
    let mut seen = Vec::new();
    for rule in rules::all() {
        if let Check::Object(check) = rule.check {
            let mut faults = Vec::new();
            check(object, &mut faults);
            seen.extend(faults.into_iter().map(|fault| (rule, fault)));
        }
    }
    seen
}

/// The findings of all the rules that need no baseline.
pub fn judge(rendering: &Rendering, renders: &[Render]) -> Result<Vec<Finding>> {
    let mut causes: BTreeMap<Key, Cause> = BTreeMap::new();
    for (index, faults) in faults_of(rendering, renders, renders).into_iter().enumerate() {
        for seen in faults {
            let (key, (rule, fault), render) = (key(&seen), seen, &renders[index]);
            let rank = |fault: &Fault, render: &Render| (fault.severity, render.case.overrides.len());
            let known = causes.entry(key).or_insert_with(|| Cause {
                rule,
                fault: fault.clone(),
                render: render.clone(),
                sightings: Vec::new(),
            });
            if rank(&fault, render) < rank(&known.fault, &known.render) {
                (known.fault, known.render) = (fault.clone(), render.clone());
            }
            known.sightings.push((index, fault));
        }
    }
    shrink(rendering, &mut causes, renders)?;
    let confirmed = confirm(rendering, causes, renders)?;
    let printed = confirmed.iter().filter(|cause| cause.fault.site.is_printed());
    rendering.origins(&printed.map(|cause| &cause.render.case).collect_vec())?;
    let findings = confirmed.into_iter().map(|cause| {
        let others = cause.sightings.iter().map(|(index, _)| *index).dedup().map(|index| &renders[index]);
        let text = cause.fault.cause.clone();
        let shown_by = [&cause.render].into_iter().chain(others).collect_vec();
        let mut finding = super::finding(rendering, cause.rule, cause.fault, &shown_by);
        finding.occurrences = occurrences::of(rendering, cause.rule, &finding, &cause.sightings, renders);
        (finding, text)
    });
    Ok([
        merge_by_place(findings.collect()),
        super::needs::needs_without_workload(rendering, renders),
        judge_source(rendering),
    ]
    .concat())
}

/// The findings of the rules that need no render.
pub fn judge_source(rendering: &Rendering) -> Vec<Finding> {
    // What a template that does not parse reads is unknown.
    if !rendering.loaded.sources().library.parses() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for rule in rules::all() {
        if let Check::Source(check) = rule.check {
            let mut faults = Vec::new();
            check(rendering.loaded.sources(), &mut faults);
            findings.extend(faults.into_iter().map(|fault| app::finding(rendering, rule, fault, &[])));
        }
    }
    findings.into_iter().unique_by(|finding| finding.fingerprint.clone()).collect()
}

/// For each of `renders`. `all` is the whole matrix.
fn faults_of(rendering: &Rendering, renders: &[Render], all: &[Render]) -> Vec<Vec<Seen>> {
    // A derived case that changes no object has nothing new to show.
    let mut distinct = FxHashSet::default();
    let is_new = |render: &Render| match &render.result {
        Ok(objects) => {
            distinct.insert((render.case.placement.clone(), objects.iter().map(address).collect_vec()))
                || !render.case.is_derived()
        }
        Err(_) => true,
    };
    let is_judged: Vec<bool> =
        if std::ptr::eq(renders, all) { renders.iter().map(is_new).collect() } else { vec![true; renders.len()] };
    let objects = renders
        .iter()
        .flat_map(|render| render.result.iter().flatten())
        .unique_by(|object| address(object))
        .collect_vec();
    let of_object: FxHashMap<usize, Vec<Seen>> =
        objects.par_iter().map(|object| (address(object), object_faults(object))).collect();

    let of_render = |render: &Render| {
        let mut seen: Vec<Seen> = failures::failure_fault(rendering.loaded, render, all).into_iter().collect();
        let Some(release) = rendering.loaded.release(render).filter(|_| render.case.must_fail.is_none()) else {
            return seen;
        };
        seen.extend(release.objects.iter().flat_map(|object| &of_object[&address(object)]).cloned());
        let mut faults = Vec::new();
        for rule in rules::all() {
            if let Check::Release(check) = rule.check {
                check(&release, &mut faults);
                seen.extend(faults.drain(..).map(|fault| (rule, fault)));
            }
        }
        seen.retain(|(_, fault)| !fault.is_explorations_own(&render.case));
        seen
    };
    let judged = |(render, is_judged): (&Render, bool)| {
        let mut seen = if is_judged && render.case.kind != CaseKind::Guessed { of_render(render) } else { Vec::new() };
        if !seen.is_empty() && sets_undocumented_key(rendering, &render.case) {
            seen.iter_mut().for_each(|(_, fault)| fault.severity = fault.severity.max(Severity::Warning));
        }
        seen
    };
    renders.par_iter().zip(is_judged).map(judged).collect()
}

/// Nothing tells a user of a key that only the templates mention, so what it breaks is no error.
fn sets_undocumented_key(rendering: &Rendering, case: &Case) -> bool {
    let is_usual = |path: &[String]| path.last().is_some_and(|key| key.ends_with("Override"));
    case.overrides
        .iter()
        .filter_map(Override::path)
        .any(|path| !is_usual(path) && !rendering.loaded.sources().documents(path))
}

/// Drops one override at a time for as long as the fault stays. All causes take each step together.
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
        let tried: FxHashMap<&str, (&Render, Vec<Seen>)> = renders
            .iter()
            .zip(faults_of(rendering, &renders, all))
            .map(|(render, faults)| (render.case.name.as_str(), (render, faults)))
            .collect();
        open.retain_mut(|(wanted, cause)| {
            let kept = smaller(cause).find_map(|case| {
                let (render, faults) = tried.get(case.name.as_str())?;
                let seen =
                    faults.iter().find(|seen| key(seen) == **wanted && seen.1.severity <= cause.fault.severity)?;
                Some(((*render).clone(), seen.1.clone()))
            });
            kept.map(|(render, fault)| (cause.render, cause.fault) = (render, fault)).is_some()
        });
    }
}

/// Keeps the causes that a plain `helm template` of the untouched chart shows too.
fn confirm(rendering: &Rendering, causes: BTreeMap<Key, Cause>, all: &[Render]) -> Result<Vec<Cause>> {
    let renderer = rendering.renderer()?;
    let cases = causes.values().map(|cause| &cause.render.case).unique().collect_vec();
    let renders: Vec<Render> = cases.par_iter().with_max_len(1).map(|case| renderer.render_untouched(case)).collect();
    let shown: FxHashMap<_, _> =
        cases.iter().copied().cloned().zip(renders.iter().zip(faults_of(rendering, &renders, all))).collect();
    let confirmed = causes.into_par_iter().filter_map(|(wanted, mut cause)| {
        let (render, faults) = &shown[&cause.render.case];
        // A random name can be part of a cause.
        let is_same = |found: Key| {
            found == wanted || (renderer.has_random_output() && (found.0, &found.1) == (wanted.0, &wanted.1))
        };
        let is_unanswered = render.result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Aborted);
        let Some((_, fault)) = faults.iter().find(|seen| is_same(key(seen))) else {
            return is_unanswered.then_some(cause);
        };
        if render.result.is_err() {
            cause.fault = fault.clone();
        }
        Some(cause)
    });
    Ok(confirmed.collect())
}

/// A helper's fault shows in every template that includes it, and is still one finding.
fn merge_by_place(mut findings: Vec<(Finding, String)>) -> Vec<Finding> {
    findings.sort_by_key(|(finding, _)| (finding.severity, finding.reproduce.as_ref().map(String::len)));
    let place = |(finding, cause): &(Finding, String)| {
        (
            finding.rule.clone(),
            finding.file.clone(),
            finding.line.ok_or_else(|| finding.fingerprint.clone()),
            cause.clone(),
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

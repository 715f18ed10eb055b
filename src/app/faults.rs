//! Runs the rules on rendered cases.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::versions::VersionPolicy;
use super::{LoadedChart, assertions, failures};
use crate::kube::manifest::Manifest;
use crate::kube::schema::KubeMinor;
use crate::render::{CaseKind, Render};
use crate::rules::stated::assertion::{FAILED, Verdict};
use crate::rules::{self, Check, Fault, Rule};

/// A rule's id, the template, the object's kind and the fault's cause.
pub type Key = (&'static str, String, String, String);
pub type Seen = (&'static Rule, Fault);

pub fn key(rule: &'static Rule, fault: &Fault) -> Key {
    let (template, kind) = fault.site.template_and_kind();
    (rule.id, template.to_owned(), kind.to_owned(), fault.cause.clone())
}

fn address(object: &Arc<Manifest>) -> usize {
    Arc::as_ptr(object) as usize
}

/// `run` is called with each rule's check, and adds its faults.
pub fn of_each_rule(mut run: impl FnMut(Check, &mut Vec<Fault>)) -> Vec<Seen> {
    let (mut seen, mut faults) = (Vec::new(), Vec::new());
    for rule in rules::all() {
        run(rule.check, &mut faults);
        seen.extend(faults.drain(..).map(|fault| (rule, fault)));
    }
    seen
}

/// For each of `renders`. `all` is the whole matrix.
pub fn of_renders(loaded: &LoadedChart, renders: &[Render], all: &[Render]) -> Vec<Vec<Seen>> {
    // A derived case that changes no object has nothing new to show.
    let mut distinct = FxHashSet::default();
    let is_new = |render: &Render| match &render.result {
        Ok(objects) if render.case.kind != CaseKind::Guessed => {
            let version = render.case.effective_kube_version().to_owned();
            distinct.insert((render.case.placement.clone(), version, objects.iter().map(address).collect_vec()))
                || !render.case.is_derived()
        }
        _ => render.case.kind != CaseKind::Guessed,
    };
    let is_judged: Vec<bool> =
        if std::ptr::eq(renders, all) { renders.iter().map(is_new).collect() } else { vec![true; renders.len()] };
    let judged = renders.iter().zip(&is_judged).filter(|(_, is_judged)| **is_judged);
    let objects =
        judged.flat_map(|(render, _)| render.result.iter().flatten().map(|own| (own, render.case.kube_minor())));
    let objects = objects.unique_by(|(object, minor)| (address(object), *minor)).collect_vec();
    let of_object = |object: &Manifest, minor: KubeMinor| {
        of_each_rule(|check, faults| match check {
            Check::Object(check) => check(object, faults),
            Check::Versioned(check) => check(object, minor, faults),
            _ => {}
        })
    };
    let by_object: FxHashMap<_, Vec<Seen>> =
        objects.par_iter().map(|(object, minor)| ((address(object), *minor), of_object(object, *minor))).collect();
    let versions = VersionPolicy::of(loaded, all);

    let of_render = |render: &Render| {
        let mut seen: Vec<Seen> = failures::failure_fault(loaded, render, all).into_iter().collect();
        let Some(release) = loaded.release(render).filter(|_| render.case.must_fail.is_none()) else { return seen };
        for object in release.objects {
            let own = by_object[&(address(object), render.case.kube_minor())].iter();
            seen.extend(
                own.filter_map(|(rule, fault)| Some((*rule, versions.weigh(rule, fault, object, &render.case)?))),
            );
        }
        seen.extend(of_each_rule(|check, faults| match check {
            Check::Release(check) => check(&release, faults),
            Check::Case(check) => check(&release, &loaded.declared, faults),
            _ => {}
        }));
        seen
    };
    let judged = |(render, is_judged): (&Render, bool)| if is_judged { of_render(render) } else { Vec::new() };
    let seen: Vec<Vec<Seen>> = renders.par_iter().zip(is_judged).map(judged).collect();
    // A value that changes no object is just what an assertion may be about.
    seen.into_iter()
        .zip(of_assertions(loaded, renders))
        .map(|(of_rules, asserted)| [of_rules, asserted].concat())
        .collect()
}

pub fn of_assertions(loaded: &LoadedChart, renders: &[Render]) -> Vec<Vec<Seen>> {
    let failures = |verdicts: Vec<Verdict>| {
        verdicts.into_iter().flat_map(|own| own.faults).map(|fault| (&FAILED, fault)).collect()
    };
    assertions::verdicts(loaded, renders).into_iter().map(failures).collect()
}

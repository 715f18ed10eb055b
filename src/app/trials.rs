//! Gathers what the judge needs for many faults at once: their origins, and renders that supply what they lack.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Rendering;
use super::faults::{self, key};
use crate::base::error::Result;
use crate::explore::Alternatives;
use crate::render::{Case, Render};
use crate::rules::{Alternative, Fault, Rule, Severity, Trial};

pub type Accused<'a> = (&'static Rule, &'a Fault, &'a Render);

/// The severity of each, or None if it is not to be shown. `all` is the whole matrix.
pub fn verdicts(rendering: &Rendering, accused: &[Accused], all: &[Render]) -> Result<Vec<Option<Severity>>> {
    let sources = rendering.loaded.sources();
    let printed = accused.iter().filter(|(_, fault, _)| fault.site.is_printed());
    let cases = printed.map(|(.., render)| &render.case).unique().collect_vec();
    let origins: FxHashMap<&Case, _> = cases.iter().copied().zip(rendering.origins(&cases)?).collect();
    let trials = accused.iter().map(|(_, fault, render)| Trial {
        fault,
        render,
        origins: origins.get(&render.case).and_then(Option::as_deref),
        sources,
    });
    let trials = trials.collect_vec();
    let severities: Vec<Option<Severity>> = trials.par_iter().map(Trial::severity).collect();

    let mut alternatives = Alternatives::new(sources);
    let to_try = |(trial, severity): (&Trial, &Option<Severity>)| match (&trial.fault.lack, severity) {
        (Some(lack), Some(_)) => {
            alternatives.printing(&lack.marks, trial.render, trial.fault.site.template_and_kind().0)
        }
        _ => Vec::new(),
    };
    let to_try = trials.iter().zip(&severities).map(to_try).collect_vec();
    let cases = to_try.iter().flatten().map(|(_, case)| case.clone()).unique().collect_vec();
    let renders = rendering.render(&cases)?;
    let tried: FxHashMap<&Case, _> =
        cases.iter().zip(renders.iter().zip(faults::of_renders(rendering.loaded, &renders, all))).collect();
    let verdict = |position: usize| {
        let (rule, fault, _) = accused[position];
        let without_fault = to_try[position].iter().filter_map(|(changes, case)| {
            let (render, seen) = &tried[case];
            let is_gone = seen.iter().all(|(other, own)| other.id != rule.id || key(other, own) != key(rule, fault));
            (render.result.is_ok() && is_gone).then_some(Alternative { changes, render })
        });
        trials[position].weigh_absence(severities[position]?, &without_fault.collect_vec())
    };
    Ok((0..accused.len()).into_par_iter().map(verdict).collect())
}

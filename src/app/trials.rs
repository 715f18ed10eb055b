//! Gathers what the judge needs for many faults at once: their origins, and renders of their cases with small changes.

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
    let to_try = |(trial, severity): (&Trial, &Option<Severity>)| {
        let (template, _) = trial.fault.site.template_and_kind();
        let lack = trial.fault.lack.as_ref().filter(|_| severity.is_some());
        let supplying = lack.map(|lack| alternatives.printing(&lack.marks, trial.render, template));
        let completing =
            severity.filter(|own| trial.may_await_value(*own)).map(|_| alternatives.completing(trial.render, template));
        [supplying, completing].map(Option::unwrap_or_default)
    };
    let to_try = trials.iter().zip(&severities).map(to_try).collect_vec();
    let cases = to_try.iter().flatten().flatten().map(|(_, case)| case.clone()).unique().collect_vec();
    let renders = rendering.render(&cases)?;
    let tried: FxHashMap<&Case, _> =
        cases.iter().zip(renders.iter().zip(faults::of_renders(rendering.loaded, &renders, all))).collect();
    let verdict = |position: usize| {
        let ((rule, fault, _), trial) = (accused[position], &trials[position]);
        let [supplying, completing] = to_try[position].each_ref().map(|changed| {
            let without_fault = changed.iter().filter_map(|(changes, case)| {
                let (render, seen) = &tried[case];
                let is_gone =
                    seen.iter().all(|(other, own)| other.id != rule.id || key(other, own) != key(rule, fault));
                (render.result.is_ok() && is_gone).then_some(Alternative { changes, render })
            });
            without_fault.collect_vec()
        });
        trial.weigh_blanks(trial.weigh_absence(severities[position]?, &supplying)?, &completing)
    };
    Ok((0..accused.len()).into_par_iter().map(verdict).collect())
}

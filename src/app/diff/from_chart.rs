//! The evidence when the old side is a chart too.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cases::{Both, render_both};
use super::evidence::{Evidence, Step, contracts_of};
use super::moved_values::{dropped_keys, interface, own_values};
use super::reuse;
use crate::app;
use crate::app::Rendering;
use crate::base::error::{Error, Result};
use crate::base::value::{Value, ValueExt};
use crate::render::{CaseKind, Render};
use crate::report::Outcome;
use crate::rules::upgrade::values::{self, Dropped};
use crate::rules::upgrade::{Impact, metadata};

/// Gives the keys that the new version has dropped.
pub fn compare(old: &Rendering, new: &Rendering, outcome: &mut Outcome) -> Result<Vec<Dropped>> {
    let of_old = old.render_matrix()?.renders;
    let of_new = match new.render_matrix() {
        Ok(matrix) => {
            outcome.notes.extend(matrix.notes);
            matrix.renders
        }
        // That the new version needs values which the old one did not is a change to report.
        Err(_) => new.render(&new.loaded.cases)?,
    };
    let mut all = render_both(old, new, of_old, of_new)?;
    let as_upgrade = Both::as_upgrade(old, new, &all[0])?;
    all.extend(as_upgrade);
    outcome.cases += all.iter().unique_by(|both| (&both.new.case.name, &both.new.case.placement.namespace)).count();
    let (base, before, after) = (&all[0], interface(old), interface(new));
    let own = &own_values(new, &base.new);
    let dropped = dropped_keys((old, &base.old), (new, &base.new), false)?;
    let mut about_values = dropped.iter().map(|key| key.observation(&after)).collect_vec();
    about_values.extend(values::changed_defaults(&before, &after, own));
    about_values.extend(metadata::compare(&old.loaded.chart, &new.loaded.chart));
    about_values.extend(reuse::crash(old, new, &base.new)?);
    let switches = Some(values::new_switches(&before, &after).join(", ")).filter(|names| !names.is_empty());
    let named =
        |names| metadata::observation(&new.loaded.chart, Impact::Safe, "switches", format!("new switches: {names}"));
    about_values.extend(switches.map(named));

    let not_compared = unrendered(old, new, &all)?;
    let steps = steps(old, new, &all, own);
    // A failure that is reported as a change, or that comes from the other side's case, is no finding of this side.
    let of_new = all
        .iter()
        .zip(&steps)
        .filter(|(both, step)| both.new.result.is_ok() || (both.is_news && step.failure.is_none()));
    let of_old = all.iter().filter(|both| both.is_olds || both.old.result.is_ok() || both.new.result.is_err());
    let evidence = Evidence {
        old_version: Some(old.loaded.chart.version.clone()),
        old_app_version: old.loaded.chart.app_version.clone(),
        new_findings: app::judge(new, &of_new.map(|(both, _)| both.new.clone()).collect_vec())?,
        old_findings: app::judge(old, &of_old.map(|both| both.old.clone()).collect_vec())?,
        about_values,
        is_old_random: false,
        installer: None,
        not_compared,
        steps,
    };
    evidence.conclude(new, &|text| old.secrets.redact(text), outcome);
    Ok(dropped)
}

/// Names the declared cases that the old version does not render. An error if the user's own values are among them,
/// or if no case is left.
fn unrendered(old: &Rendering, new: &Rendering, all: &[Both]) -> Result<Vec<String>> {
    let options = &new.loaded.context.options;
    let has_flags = !options.values.is_empty() || !old.loaded.context.options.values.is_empty();
    let none_renders = all.iter().all(|both| both.old.result.is_err());
    let declared = all.iter().filter(|both| !both.old.case.is_derived() && both.old.case.must_fail.is_none());
    let mut not_compared = Vec::new();
    for Both { old: render, new: after, is_olds, .. } in declared {
        let Err(failure) = &render.result else { continue };
        let is_base = render.case.kind == CaseKind::Defaults;
        // With --since the flags are for many charts, and a file of ci/ may give what one of them requires.
        let is_own =
            if failure.is_charts_answer() { has_flags && options.since.is_none() } else { render.supplied.is_truthy() };
        let fails_now = if is_own { after.result.is_err() } else { all.iter().all(|both| both.new.result.is_err()) };
        let is_fatal = failure.is_charts_answer() || fails_now;
        if is_base && is_fatal && (is_own || none_renders) {
            let what = if is_own { "your values do not render" } else { "no case renders" };
            let cause = format!("{what}, so nothing was compared: {}", failure.message);
            return Err(Error::in_file(&old.loaded.chart.shown, cause));
        }
        if *is_olds && !(is_base && failure.is_charts_answer() && !has_flags) {
            let (name, message) = (&render.case.name, &failure.message);
            not_compared.push(format!("case {name}, as the old version does not render it: {message}"));
        }
    }
    Ok(not_compared.into_iter().unique().collect())
}

fn steps<'a>(old: &Rendering, new: &Rendering, all: &'a [Both], own: &Value) -> Vec<Step<'a>> {
    let mut contracts = contracts_of(old);
    let mut old_renders = FxHashSet::default();
    let step = |both: &'a Both| {
        let (case, mut step) =
            (&both.new.case, Step { old: None, comparable: None, new: &both.new, worst: Impact::Fails, failure: None });
        let Some(release) = old.loaded.release(&both.old).filter(|_| case.must_fail.is_none()) else { return step };
        let set = paths_set(&both.new, own);
        let sets_new_value = set.iter().any(|path| new.loaded.reads(path) && !old.loaded.reads(path));
        let sets_removed_value = set.iter().any(|path| old.loaded.reads(path) && !new.loaded.reads(path));
        // No release has a value that only the new version knows, and a removed value is a change of its own.
        if (sets_new_value && !both.is_olds) || (sets_removed_value && case.is_derived()) {
            return step;
        }
        // Where the old version made nothing of these values, the new one only begins to do what they ask.
        let had_effect = old_renders.insert(release.objects.iter().map(Arc::as_ptr).collect_vec());
        if case.kind == CaseKind::Guessed || sets_removed_value || (case.is_derived() && !had_effect) {
            step.worst = Impact::Risky;
        }
        match &both.new.result {
            Ok(_) => step.old = Some(contracts.of(&release)),
            // A crash in one of the new chart's own cases is a rule's finding.
            Err(failure) if both.is_news && !failure.is_charts_answer() => {}
            Err(_) if !both.is_olds => {}
            Err(failure) => step.failure = values::now_failing(&new.loaded.chart.name, case, failure, own.is_truthy()),
        }
        step
    };
    all.iter().map(step).collect()
}

/// The values that the case sets besides the user's own.
fn paths_set(render: &Render, own: &Value) -> Vec<Vec<String>> {
    values::leaves(&render.supplied).map(|(path, _)| path).filter(|path| own.at(path).is_none()).collect()
}

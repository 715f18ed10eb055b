//! Runs one verb over many charts, from one queue.

use std::sync::{Mutex, PoisonError};

use super::last_run::LastRun;
use super::review::review_config;
use super::selection::Selection;
use super::{Context, LoadedChart, Rendering, Target};
use crate::base::error::Result;
use crate::base::value::digest;
use crate::report::{ChartSummary, Outcome};

/// `inputs` gives whatever `work` reads besides the chart, such as a snapshot, or None if its result must not be cached.
/// An error in one chart is recorded in the outcome, and the others go on.
pub fn each_chart(
    context: &Context,
    command: &str,
    targets: &[Target],
    inputs: impl Fn(&Target) -> Option<Vec<u8>> + Sync,
    work: impl Fn(&Rendering, &mut Outcome) -> Result<()> + Sync,
) -> Result<Outcome> {
    let Selection { charts: chosen, is_narrowed, shard, notes } = context.select(command, targets)?;
    let outcome = Outcome { shard, notes, ..Outcome::new(command, context.options.fail_on) };

    context.start_progress(chosen.len());
    let (queue, shared) = (Mutex::new(chosen.iter()), Mutex::new(outcome));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    // These threads only steer: helm runs in the one pool that they share.
    std::thread::scope(|scope| {
        for _ in 0..context.jobs.min(chosen.len()) {
            let worker = std::thread::Builder::new().stack_size(super::STACK_BYTES).spawn_scoped(scope, || {
                while let Some(target) = next() {
                    context.progress.set_message(crate::base::printable::printable(&target.shown).to_string());
                    let part = one_chart(context, command, target, &inputs, &work);
                    shared.lock().unwrap_or_else(PoisonError::into_inner).absorb(part);
                    context.progress.inc(1);
                }
            });
            worker.map_err(|cause| crate::base::error::Error::new(format!("cannot start a thread: {cause}")))?;
        }
        Ok(())
    })?;
    context.progress.finish_and_clear();
    context.cache.trim();

    let mut outcome = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
    if context.shard.is_none() && !is_narrowed {
        outcome.refuse_if_empty();
    }
    review_config(context, targets, is_narrowed, &mut outcome);
    outcome.settle();
    Ok(outcome)
}

fn one_chart(
    context: &Context,
    command: &str,
    target: &Target,
    inputs: impl Fn(&Target) -> Option<Vec<u8>>,
    work: impl Fn(&Rendering, &mut Outcome) -> Result<()>,
) -> Outcome {
    let mut outcome = Outcome::new(command, context.options.fail_on);
    let loaded = match LoadedChart::open(context, target) {
        Ok(loaded) => loaded,
        Err(error) => return Outcome { errors: vec![error.to_string()], ..outcome },
    };
    if loaded.chart.is_library {
        outcome.notes.push(format!("{}: passed over, as a library chart renders nothing by itself", target.shown));
        return outcome;
    }
    let key = cache_key(&loaded)
        .zip(inputs(target))
        .map(|(chart, inputs)| digest([command.as_bytes(), chart.as_bytes(), &inputs]));
    if let Some(known) = key.as_ref().and_then(|key| context.cache.get(key)) {
        return known;
    }
    let rendering = Rendering::of(&loaded).after(LastRun::of(&loaded, command));
    if let Err(error) = rendering.tracing_ahead(&rendering.last_run.traced, || work(&rendering, &mut outcome)) {
        outcome.errors.push(rendering.secrets.redact(&error.to_string()));
    }
    rendering.as_last_run().save(&loaded, command);
    rendering.record(&mut outcome);
    outcome.charts.push(ChartSummary {
        name: rendering.loaded.chart.name.clone(),
        path: target.shown.clone(),
        cases: outcome.cases,
    });
    if let Some(key) = key.filter(|_| outcome.errors.is_empty() && rendering.is_repeatable()) {
        context.cache.put(&key, &outcome);
    }
    outcome
}

/// Stands for everything that decides this chart's result. None if a program of the user's has a say.
fn cache_key(loaded: &LoadedChart) -> Option<String> {
    let LoadedChart { context: Context { helm, config, options, .. }, settings, target, notes, .. } = loaded;
    let values: Vec<_> = itertools::Itertools::dedup(loaded.cases.iter().map(|case| &case.values)).collect();
    let inputs = format!("{:?}", (settings, options, values, &config.file, &config.baseline, &target.key, notes));
    settings
        .post_renderer
        .is_empty()
        .then(|| digest([&helm.identity, &loaded.chart.digest(), &loaded.surroundings.digest(), &inputs]))
}

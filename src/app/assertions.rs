//! Holds the config's assertions against cases, and derives the cases that put each to the test.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{LoadedChart, Rendering};
use crate::base::error::{Error, Result};
use crate::base::value::{Step, Value, ValueExt};
use crate::explore::FreeValues;
use crate::kube::cel::{COST_LIMIT, Expression, Read};
use crate::render::origin::value_at;
use crate::render::{Case, CaseKind, Override, Render, as_templates_see};
use crate::rules::stated::assertion::{self, UNEXERCISED, Verdict};
use crate::rules::{Assertion, Finding};

/// For each assertion and round.
const MOST_AIMED: usize = 64;
/// Of the cases that exercise an assertion, so many are the start of further ones.
const MOST_STARTS: usize = 3;

type Setting = (Vec<String>, Value);

fn config_file<'a>(loaded: &'a LoadedChart) -> &'a str {
    loaded.context.config.file.as_deref().unwrap_or("")
}

/// For each render, one for each assertion. None for a case that has no objects to speak of.
pub fn verdicts(loaded: &LoadedChart, renders: &[Render]) -> Vec<Vec<Verdict>> {
    let assertions = &loaded.settings.assert;
    let is_judged = |render: &Render| {
        !assertions.is_empty()
            && render.result.is_ok()
            && render.case.must_fail.is_none()
            && render.case.kind != CaseKind::Guessed
    };
    let has_notes = assertions.iter().any(|own| own.uses("notes"));
    let notes = if has_notes {
        loaded.notes_of(&renders.iter().map(|render| render.case.clone()).collect_vec())
    } else {
        Vec::new()
    };
    let of_render = |(position, render): (usize, &Render)| {
        let (values, notes) =
            (|| as_templates_see(&loaded.chart, &render.supplied), notes.get(position).map_or("", String::as_str));
        if is_judged(render) {
            assertion::verdicts(assertions, render, values, notes, config_file(loaded))
        } else {
            Vec::new()
        }
    };
    renders.par_iter().enumerate().map(of_render).collect()
}

/// The further cases that the assertions call for, and a warning for each that nothing has exercised even then.
pub fn aim(rendering: &Rendering, matrix: &[Render]) -> Result<(Vec<Render>, Vec<Finding>)> {
    let loaded = rendering.loaded;
    let (assertions, Some(start)) = (&loaded.settings.assert, matrix.first()) else { return Ok(Default::default()) };
    if assertions.is_empty() {
        return Ok(Default::default());
    }
    let (mut renders, mut judged) = (matrix.to_vec(), verdicts(loaded, matrix));
    let mut tried: FxHashSet<Case> = matrix.iter().map(|render| render.case.clone()).collect();
    let free = FreeValues::new(loaded.sources(), start);
    for is_first in [true, false].into_iter().filter(|_| loaded.settings.explore != Some(false)) {
        let mut cases = Vec::new();
        for (index, assertion) in assertions.iter().enumerate().filter(|(_, own)| own.cases.is_empty()) {
            let simplest = |is_wanted: fn(&Verdict) -> bool| {
                let wanted = renders.iter().zip(&judged).filter(|(_, own)| own.get(index).is_some_and(is_wanted));
                let cases = wanted.map(|(render, _)| &render.case).filter(|case| case.values == start.case.values);
                cases
                    .sorted_by_key(|case| case.overrides.len())
                    .unique_by(|case| &case.name)
                    .take(MOST_STARTS)
                    .collect_vec()
            };
            let aimed = match is_first {
                true => meeting_when(assertion, simplest(|own| own.has_object), &free),
                false => {
                    moving_that(assertion, simplest(|own| own.is_exercised), matrix, &free, &loaded.chart.defaults)
                }
            };
            cases.extend(aimed.into_iter().filter(|case| tried.insert(case.clone())).take(MOST_AIMED));
        }
        let mut new = rendering.render(&cases)?;
        new.retain(|render| render.result.is_ok());
        judged.extend(verdicts(loaded, &new));
        renders.extend(new);
    }
    let mut findings = Vec::new();
    for (index, assertion) in assertions.iter().enumerate() {
        let own = judged.iter().filter_map(|verdicts| verdicts.get(index)).collect_vec();
        // At the top of a config with several charts, it need not be about each of them.
        let is_for_others = || {
            !own.iter().any(|verdict| verdict.has_object)
                && loaded.context.config.settings.assert.iter().any(|shared| shared.line == assertion.line)
                && assertion.objects.as_deref().and_then(|objects| objects.split_once('/')).is_some_and(
                    |(kind, name)| {
                        name == "*" && crate::kube::rbac::Resource::all().iter().any(|known| known.kind == kind)
                    },
                )
                && loaded.context.targets(&[]).is_ok_and(|charts| charts.len() > 1)
        };
        if !own.is_empty() && !own.iter().any(|verdict| verdict.is_exercised) && !is_for_others() {
            findings.push(super::finding(
                rendering,
                &UNEXERCISED,
                assertion::unexercised(assertion, &own, config_file(loaded)),
                &[],
            ));
        }
    }
    Ok((renders.split_off(matrix.len()), findings))
}

/// An expression that has passed its limit has checked nothing.
pub fn check_cost(loaded: &LoadedChart) -> Result<()> {
    let limit = format!("takes more than the limit of {COST_LIMIT} steps; use fewer nested loops");
    if let Some(policy) = loaded.declared.policies.iter().find(|policy| policy.is_too_costly()) {
        return Err(Error::in_file(&policy.file, format!("the policy {} {limit}", policy.name)));
    }
    match loaded.settings.assert.iter().find(|own| own.expressions().any(Expression::is_too_costly)) {
        Some(own) => {
            Err(Error::at_line(config_file(loaded), own.line, format!("the assertion \"{}\" {limit}", own.name)))
        }
        None => Ok(()),
    }
}

fn values_path((variable, path): &Read) -> Option<Vec<String>> {
    let keys = path.iter().map_while(|step| if let Step::Key(key) = step { Some(key.clone()) } else { None });
    Some(keys.collect_vec()).filter(|keys| variable == "values" && !keys.is_empty())
}

fn values_read(expression: &Expression) -> Vec<Vec<String>> {
    expression.reads().iter().filter_map(values_path).unique().collect()
}

/// A template may follow one key of a map and not the next, so each is also moved by itself.
fn with_keys_below(path: Vec<String>, defaults: &Value) -> Vec<Vec<String>> {
    let entries = defaults.at(&path).into_iter().flat_map(Value::entries);
    let below = entries.flat_map(|(key, _)| with_keys_below([&path[..], std::slice::from_ref(key)].concat(), defaults));
    [path.clone()].into_iter().chain(below).collect()
}

/// For each of the values that the expression reads, those worth trying.
fn settings(expression: &Expression, paths: Vec<Vec<String>>, free: &FreeValues) -> Vec<Vec<Setting>> {
    let compared = expression.satisfying_values();
    let of_path = |path: Vec<String>| {
        let named = compared
            .iter()
            .filter(|(read, _)| values_path(read).as_ref() == Some(&path))
            .map(|(_, value)| value.clone());
        let mut values = named.collect_vec();
        match free.of(&path) {
            Value::Bool(_) => values.extend([true, false].map(Value::from)),
            // The template may take no other word than those that it is compared with.
            Value::String(_) if values.iter().any(ValueExt::is_truthy) => {}
            Value::Number(number) => values.push(number.as_i64().unwrap_or(0).saturating_add(1).into()),
            value => values.push(value),
        }
        values.into_iter().chain(free.choices(&path)).unique().map(|value| (path.clone(), value)).collect_vec()
    };
    paths.into_iter().map(of_path).collect()
}

/// `starts` have the objects. Each gets every combination of the values that `when` reads.
fn meeting_when(assertion: &Assertion, starts: Vec<&Case>, free: &FreeValues) -> Vec<Case> {
    let choices = assertion.condition.iter().flat_map(|condition| settings(condition, values_read(condition), free));
    let choices = choices.map(|settings| [None].into_iter().chain(settings.into_iter().map(Some)).collect_vec());
    let combined = choices.multi_cartesian_product().take(MOST_AIMED * MOST_AIMED);
    let combined =
        combined.map(|chosen| chosen.into_iter().flatten().collect_vec()).filter(|chosen| !chosen.is_empty());
    let with = |(start, chosen): (&Case, Vec<Setting>)| {
        chosen.into_iter().fold(start.clone(), |case, (path, value)| case.with_value(&path, value))
    };
    starts.into_iter().cartesian_product(combined.collect_vec()).map(with).collect()
}

/// `starts` exercise it. Each gets the values that `that` reads, and those that change the fields that it reads.
fn moving_that(
    assertion: &Assertion,
    starts: Vec<&Case>,
    matrix: &[Render],
    free: &FreeValues,
    defaults: &Value,
) -> Vec<Case> {
    let Some(test) = &assertion.test else { return Vec::new() };
    let reads = test.reads();
    let fields = |render: &Render| -> Vec<Value> {
        let objects = render
            .objects()
            .iter()
            .filter(|object| assertion.pattern.as_ref().is_some_and(|own| own.is_match(object.id())));
        let paths = reads.iter().filter(|(variable, _)| variable == "object").collect_vec();
        objects.cartesian_product(paths).map(|(object, (_, path))| value_at(&object.body, path).clone()).collect()
    };
    let sound = matrix.iter().filter(|render| render.result.is_ok() && render.case.kind == CaseKind::Derived);
    let mut seen: FxHashSet<Vec<Value>> =
        matrix.iter().filter(|render| !render.case.is_derived()).map(fields).collect();
    let reaching =
        sound.sorted_by_key(|render| render.case.overrides.len()).filter(|render| seen.insert(fields(render)));
    let reaching = reaching.map(|render| {
        let values = render.case.overrides.iter().filter_map(|own| match own {
            Override::Value(path, value) => Some((path.clone(), value.clone())),
            _ => None,
        });
        values.collect_vec()
    });
    let paths = values_read(test).into_iter().flat_map(|path| with_keys_below(path, defaults));
    let own = settings(test, paths.unique().collect(), free).into_iter().flatten();
    let (own, below): (Vec<_>, Vec<_>) = own.partition(|(path, _)| values_read(test).contains(path));
    let alone = |settings: Vec<Setting>| settings.into_iter().map(|setting| vec![setting]);
    let changes = alone(own).chain(reaching).chain(alone(below)).collect_vec();
    let with = |(start, chosen): (&Case, &Vec<Setting>)| {
        chosen.iter().fold(start.clone(), |case, (path, value)| case.with_value(path, value.clone()))
    };
    starts.into_iter().cartesian_product(changes.iter().filter(|chosen| !chosen.is_empty())).map(with).collect()
}

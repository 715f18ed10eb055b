//! Renders every case of either side on both.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::app::Rendering;
use crate::base::error::Result;
use crate::render::{Case, CaseKind, Override, Render, ValuesSource};

/// One case on both sides.
pub struct Both {
    pub old: Render,
    pub new: Render,
    /// The old chart declares it, or it was derived from the old chart; likewise for the new one.
    pub is_olds: bool,
    pub is_news: bool,
}

impl Both {
    /// The base case with `.Release.IsUpgrade`, if a template can tell. A chart that always refuses that, as it looks up
    /// its passwords in a cluster, says nothing.
    pub fn as_upgrade(old: &Rendering, new: &Rendering, base: &Self) -> Result<Option<Self>> {
        let fields = &new.loaded.sources().analysis().release_fields;
        if !fields.contains_key("IsUpgrade") && !fields.contains_key("IsInstall") {
            return Ok(None);
        }
        let render = |side: &Rendering, base: &Render| {
            let case =
                Case { name: Override::Upgrade.label(), overrides: vec![Override::Upgrade], ..base.case.clone() };
            side.render(&[case]).map(|mut renders| renders.remove(0))
        };
        let both = Self { old: render(old, &base.old)?, new: render(new, &base.new)?, is_olds: true, is_news: true };
        Ok(both.old.result.is_ok().then_some(both))
    }
}

/// The new side's base case first, then the declared cases, then the derived ones from the smallest.
pub fn render_both(old: &Rendering, new: &Rendering, of_old: Vec<Render>, of_new: Vec<Render>) -> Result<Vec<Both>> {
    let mut only_old: FxHashMap<Case, (usize, Render)> =
        of_old.into_iter().enumerate().map(|(order, render)| (essence(&render.case, old), (order, render))).collect();
    let names: BTreeSet<String> = of_new.iter().map(|render| render.case.name.clone()).collect();
    let partners: Vec<Option<Render>> =
        of_new.iter().map(|render| Some(only_old.remove(&essence(&render.case, new))?.1)).collect();

    let unknown_to_old = of_new.iter().zip(&partners).filter(|(_, partner)| partner.is_none());
    let cases: Vec<Case> = unknown_to_old.map(|(render, _)| carried(&render.case, new, old)).collect();
    let mut guests = old.render(&cases)?.into_iter();
    let mut all: Vec<Both> = Vec::new();
    for (new, partner) in of_new.into_iter().zip(partners) {
        let is_olds = partner.is_some();
        let Some(mut old) = partner.or_else(|| guests.next()) else { continue };
        // A case that the rules passed over on one side alone would make old findings look new, or fixed.
        old.case.kind = new.case.kind;
        all.push(Both { old, new, is_olds, is_news: true });
    }

    let mut only_old: Vec<(usize, Render)> = only_old.into_values().collect();
    only_old.sort_by_key(|(order, _)| *order);
    let for_new = |(_, render): &(usize, Render)| {
        let mut case = carried(&render.case, old, new);
        if names.contains(&case.name) {
            case.name.push_str(" (as it was)");
        }
        case
    };
    let guests = new.render(&only_old.iter().map(for_new).collect::<Vec<_>>())?;
    all.extend(only_old.into_iter().zip(guests).map(|((_, old), new)| Both {
        old,
        new,
        is_olds: true,
        is_news: false,
    }));
    all.sort_by_key(|both| (both.new.case.kind.min(CaseKind::Derived), both.new.case.overrides.len()));
    Ok(all)
}

/// The case's values without those of the command line, which come last and may differ between the sides.
fn own_values<'c>(case: &'c Case, side: &Rendering) -> &'c [ValuesSource] {
    &case.values[..case.values.len().saturating_sub(side.loaded.context.options.values.len())]
}

/// Equal for the same case of both sides, wherever its files lie.
fn essence(case: &Case, side: &Rendering) -> Case {
    let content = |source: &ValuesSource| match source {
        ValuesSource::File { parsed, .. } => ValuesSource::Inline((**parsed).clone()),
        other => other.clone(),
    };
    let values = own_values(case, side).iter().map(content).collect();
    Case { values, kind: case.kind.min(CaseKind::Derived), ..case.clone() }
}

fn carried(case: &Case, from: &Rendering, to: &Rendering) -> Case {
    // A file of a fetched chart is gone by the time that someone runs the `reproduce` command.
    let lasting = |source: &ValuesSource| match source {
        ValuesSource::File { path, parsed } if path.starts_with(&from.loaded.target.path) => {
            ValuesSource::Inline((**parsed).clone())
        }
        other => other.clone(),
    };
    let values = own_values(case, from).iter().map(lasting).chain(to.loaded.context.options.values.iter().cloned());
    Case { values: values.collect(), ..case.clone() }
}

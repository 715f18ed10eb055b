//! The evidence when the old side is a saved manifest or a snapshot.

use std::io::Read;
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Evidence, Step};
use super::moved_values::interface;
use crate::app;
use crate::app::Rendering;
use crate::app::gate::Cells;
use crate::base::error::{Error, InFile, Result};
use crate::base::process::MAX_OUTPUT_BYTES;
use crate::base::secrets::Redactor;
use crate::base::value::ValueExt;
use crate::base::yaml;
use crate::chart::source::Source;
use crate::contract::snapshot::{self, Snapshot};
use crate::contract::{Contract, Contracts};
use crate::kube::manifest::{self, Manifest, Objects};
use crate::render::RenderedCase;
use crate::render::{Case, Placement, Render};
use crate::report::Outcome;
use crate::rules::upgrade::{Impact, Installed, Installer, Observation, values};

pub fn compare(old: &Source, installer: Option<Installer>, new: &Rendering, outcome: &mut Outcome) -> Result<()> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(&old.path).in_file(&old.shown)?;
    if file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).in_file(&old.shown)? as u64 == MAX_OUTPUT_BYTES {
        return Err(Error::in_file(&old.shown, format!("is larger than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20)));
    }
    let text = yaml::decode(&bytes).map_err(|error| error.in_file(&old.shown))?;
    if snapshot::is_snapshot(&text) {
        let snapshot = Snapshot::parse(&bytes).map_err(|error| error.in_file(old.shown.as_ref()))?;
        return from_snapshot(&snapshot, &old.shown, new, outcome);
    }
    let objects = manifest::parse_stream(&text).map_err(|error| error.in_file(&old.shown))?;
    if objects.is_empty() || objects.iter().any(|object| object.kind.is_empty()) {
        let cause =
            "is no chart, snapshot or manifest: expected Kubernetes objects, as `helm get manifest` prints them";
        return Err(Error::in_file(&old.shown, cause));
    }
    let declares_release = |object: &Arc<Manifest>| {
        matches!(
            (object.group(), &*object.kind),
            ("helm.toolkit.fluxcd.io", "HelmRelease") | ("argoproj.io", "Application")
        )
    };
    if objects.iter().any(|object| declares_release(object) && object.template.is_empty()) {
        return Err(Error::in_file(
            &old.shown,
            "declares a release, and is not its manifest; `chartgate plan` compares those",
        ));
    }
    from_manifest(objects, installer, new, outcome)
}

fn from_manifest(
    mut objects: Objects,
    installer: Option<Installer>,
    new: &Rendering,
    outcome: &mut Outcome,
) -> Result<()> {
    let installed = Installed::of(&objects, &new.loaded.chart.name);
    let options = &new.loaded.context.options;
    let base = new.loaded.cases.clone().into_iter().next().ok_or_else(|| Error::new("the matrix has no case"))?;
    let placement = Placement {
        namespace: options
            .namespaces
            .first()
            .cloned()
            .or(installed.namespace)
            .unwrap_or(base.placement.namespace.clone()),
        release: options.release.clone().or(installed.release).unwrap_or(base.placement.release.clone()),
    };
    let mut not_compared = vec![format!(
        "other cases, defaults and fixed findings, which a manifest does not hold; it was taken for release {} in \
         namespace {}, with the values given here",
        placement.release, placement.namespace
    )];
    let renders = new.render(&[Case { placement, ..base }])?;
    let Some(render) = renders.first() else { return Ok(()) };
    outcome.cases += 1;

    let mut redactor = Redactor::default();
    objects.iter().for_each(|object| redactor.learn_object(object));
    // What the manifest leaves out is taken from the new side, so that it shows as no change.
    let is_hook: fn(&Manifest) -> bool = |object| object.hook.is_some();
    let parts = [("hooks", is_hook), ("crds/", Manifest::is_in_crds_folder)];
    for (name, is_part) in parts {
        let is_absent = |part: &Manifest| !objects.iter().any(|object| object.id() == part.id());
        let absent =
            render.result.iter().flatten().filter(|object| is_part(object) && is_absent(object)).cloned().collect_vec();
        if !absent.is_empty() && !objects.iter().any(|object| is_part(object)) {
            not_compared.push(format!("{name}, which `helm get manifest` leaves out"));
            objects.extend(absent);
        }
    }
    let is_old_random = new.renderer()?.has_random_output();
    not_compared.extend(is_old_random.then(|| "Secret values, as the chart draws some at random".to_owned()));

    let old = Render { result: Ok(objects), ..render.clone() };
    let versions =
        installed.version.iter().chain(&installed.app_version).chain(&new.loaded.versions).map(String::as_str);
    let contract = RenderedCase::of(&old, &new.loaded.chart.defaults, &new.loaded.declared.external)
        .map(|release| Contracts::new(versions, &new.loaded.chart.defaults).of(&release));
    let step = step(new, contract, render);
    let is_judged = step.failure.is_none();
    let evidence = Evidence {
        // Only those come back that the new chart confirms, which are all that matter here.
        old_findings: if is_judged { app::judge(new, std::slice::from_ref(&old))? } else { Vec::new() },
        new_findings: if is_judged { app::judge(new, &renders)? } else { Vec::new() },
        about_values: unread_values(new, render),
        old_version: installed.version.clone(),
        old_app_version: installed.app_version.clone(),
        steps: vec![step],
        is_old_random,
        installer,
        not_compared,
    };
    evidence.conclude(new, &|text| redactor.redact(text), outcome);
    Ok(())
}

fn from_snapshot(snapshot: &Snapshot, shown: &str, new: &Rendering, outcome: &mut Outcome) -> Result<()> {
    let explores = new.loaded.settings.explore != Some(false);
    let mut defaults = new.render(&new.loaded.cases[..1])?;
    if explores && !snapshot.origin.required.is_empty() {
        defaults = new.render_matrix()?.renders;
    }
    let translation = Cells::new(new.loaded, &defaults, snapshot.format);
    let (mut cells, mut cases, mut gone) = (Vec::new(), Vec::new(), Vec::new());
    // Format 2 names a declared case only where its conditions do not predict it.
    let declared =
        new.loaded.cases.iter().filter(|case| snapshot.format > 1 && case.placement == snapshot.base().placement);
    let declared = declared.filter_map(|case| translation.cell(case)).collect_vec();
    let stored = snapshot.cells().chain(&declared).unique().filter(|cell| explores || cell.terms.is_empty());
    for cell in stored.sorted_by_key(|cell| cell.terms.len()) {
        let Some(case) = translation.case(cell) else {
            gone.push(&cell.values);
            continue;
        };
        cases.push(if snapshot.format == 1 { Case { asked_kinds: [].into(), ..case } } else { case });
        cells.push(cell);
    }
    if cases.is_empty() {
        return Err(Error::in_file(shown, format!("has no case that {} declares", new.loaded.chart.shown)));
    }
    let renders = new.render(&cases)?;
    outcome.cases += renders.len();
    let (mut contracts, mut present) = (snapshot.contracts(), new.loaded.contracts(snapshot.format));
    let steps = cells.iter().zip(&renders).map(|(cell, render)| {
        let is_read =
            render.case.overrides.iter().filter_map(|setting| setting.path()).all(|path| new.loaded.reads(path));
        let old = is_read.then(|| contracts.of(cell, &render.supplied));
        let actual = new.loaded.release(render).zip(old.as_ref());
        let actual =
            actual.map(|(release, old)| contracts.comparable(cell, &render.supplied, &present.of(&release), old));
        Step { comparable: actual, ..step(new, old, render) }
    });
    let steps = steps.collect_vec();
    let judged = steps.iter().filter(|step| step.failure.is_none()).map(|step| step.new.clone()).collect_vec();
    let mut not_compared = vec![
        "Secret keys, CRD versions, images, defaults and other fields, which a snapshot does not hold".to_owned(),
        "rule findings: a snapshot has none, so all of the new version's count as new".to_owned(),
    ];
    not_compared.extend(gone.iter().unique().map(|name| format!("case {name}, which is no longer declared")));
    let about_values = unread_values(new, &renders[0]);
    let evidence =
        Evidence { new_findings: app::judge(new, &judged)?, steps, about_values, not_compared, ..Evidence::default() };
    evidence.conclude(new, &str::to_owned, outcome);
    Ok(())
}

fn unread_values(new: &Rendering, render: &Render) -> Vec<Observation> {
    let dropped = values::dropped(None, &interface(new), &render.supplied, &render.supplied);
    dropped.iter().map(|key| key.observation(&interface(new))).collect()
}

fn step<'a>(new: &Rendering, old: Option<Contract>, render: &'a Render) -> Step<'a> {
    let refusal = render.result.as_ref().err().filter(|failure| failure.is_charts_answer() && old.is_some());
    let has_own_values = render.supplied.is_truthy();
    let failure =
        refusal.and_then(|failure| values::now_failing(&new.loaded.chart.name, &render.case, failure, has_own_values));
    Step { old, comparable: None, new: render, worst: Impact::Fails, failure }
}

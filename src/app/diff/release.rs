//! Judges one release of a GitOps repository, as `diff --deployed` does.

use std::path::PathBuf;

use super::deployed::{self, Deployed};
use crate::app::{Context, LoadedChart, Rendering, Target};
use crate::base::error::{Error, Result};
use crate::kube::manifest::Objects;
use crate::kube::schema::DefinitionSource;
use crate::render::{PostRender, ValuesSource};
use crate::report::{ChartSummary, Outcome};
use crate::rules::upgrade::Installer;

pub struct ReleaseChange {
    /// Tells the release from all others of the report, such as `prod/payments/web`.
    pub label: String,
    pub name: String,
    pub namespace: String,
    /// None for a first install.
    pub old: Option<ReleaseSide>,
    /// None for an uninstall.
    pub new: Option<ReleaseSide>,
    pub installer: Installer,
}

#[derive(Clone, Default)]
pub struct ReleaseSide {
    /// A chart's folder or archive.
    pub chart: PathBuf,
    /// How reports name the chart.
    pub shown: String,
    pub values: Vec<ValuesSource>,
    pub post_render: Option<PostRender>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    /// The objects that the cluster gets from elsewhere. Without a namespace, one is in reach from all.
    pub beside: Objects,
}

pub struct JudgedRelease {
    /// The findings and one entry of `upgrades`, all with the release's label. Why it could not be judged is in `errors`.
    pub outcome: Outcome,
    pub deployed: Deployed,
}

pub fn judge_release(context: &Context, change: &ReleaseChange) -> JudgedRelease {
    let mut outcome = Outcome::new("plan", context.options.fail_on);
    let deployed = judge(context, change, &mut outcome).unwrap_or_else(|error| {
        outcome.errors.push(format!("{}: {error}", change.label));
        Default::default()
    });
    let release = Some(change.label.clone());
    let accepted = outcome.suppressed.iter_mut().map(|entry| &mut entry.finding);
    outcome.findings.iter_mut().chain(accepted).for_each(|finding| finding.release = release.clone());
    outcome.upgrades.iter_mut().for_each(|upgrade| upgrade.release = release.clone());
    JudgedRelease { outcome, deployed }
}

fn judge(context: &Context, change: &ReleaseChange, outcome: &mut Outcome) -> Result<Deployed> {
    let sides = [change.old.as_ref(), change.new.as_ref()];
    let contexts = sides.map(|side| side.map(|side| (side, context_of(context, change, side))));
    let [old, new] = contexts.each_ref().map(|side| side.as_ref().map(|(side, context)| load(context, change, side)));
    let loaded = [old.transpose()?, new.transpose()?];
    let [old, new] = [0, 1].map(|side| {
        let rendering = Rendering::of(loaded[side].as_ref()?);
        Some(rendering.with_post_render(sides[side]?.post_render.clone()))
    });
    let objects = deployed::compare(old.as_ref(), new.as_ref(), change.installer, outcome);
    let renderings = || old.iter().chain(&new);
    renderings().for_each(|rendering| rendering.record(outcome));
    if let Some(Rendering { loaded, .. }) = renderings().last() {
        let (name, path) = (loaded.chart.name.clone(), loaded.target.shown.clone());
        outcome.charts.push(ChartSummary { name, path, cases: outcome.cases });
    }
    objects.map_err(|error| Error::new(renderings().fold(error.to_string(), |text, side| side.secrets.redact(&text))))
}

fn context_of(context: &Context, change: &ReleaseChange, side: &ReleaseSide) -> Context {
    let mut context = context.clone();
    context.options.namespaces = vec![change.namespace.clone()];
    context.options.release = Some(change.name.clone());
    context.options.values = side.values.clone();
    (context.options.explore, context.options.no_program) = (false, true);
    context.options.kube_version = context.options.kube_version.or(side.kube_version.clone());
    context.options.api_versions.extend_from_slice(&side.api_versions);
    let in_reach =
        side.beside.iter().filter(|object| object.namespace.as_ref().is_none_or(|own| *own == change.namespace));
    context
        .config
        .settings
        .external
        .extend(in_reach.flat_map(|object| object.provides()).map(|(kind, name)| format!("{kind}/{name}")));
    context
}

fn load<'c>(context: &'c Context, change: &ReleaseChange, side: &ReleaseSide) -> Result<LoadedChart<'c>> {
    // Two releases of one chart must not share fingerprints.
    let loaded =
        LoadedChart::open(context, &Target { key: change.label.clone(), ..Target::alone(&side.chart, &side.shown)? })?;
    loaded.definitions.add_crds(side.beside.iter(), DefinitionSource::Given);
    Ok(loaded)
}

//! Turns a declared release into a chart on disk and its values.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::Revision;
use crate::app::Context;
use crate::app::diff::release::ReleaseSide;
use crate::base::error::{Error, InFile, Result};
use crate::base::yaml;
use crate::chart::source::Source;
use crate::chart::source::remote::Remote;
use crate::gitops::{ChartSource, Content, Object, Release};
use crate::kube::manifest::{Objects, parse_document};
use crate::render::{PostRender, ValuesSource};

/// Each chart once, however many releases have it.
pub(super) struct Downloads<'a> {
    context: &'a Context,
    charts: BTreeMap<&'a Remote, Result<Source>>,
}

impl<'a> Downloads<'a> {
    pub fn of(context: &'a Context, releases: impl Iterator<Item = &'a Release>) -> Self {
        let remote = |release: &'a Release| match &release.chart {
            ChartSource::Remote(remote) => Some((remote, release.login.as_ref())),
            ChartSource::Local { .. } => None,
        };
        let wanted = releases.filter_map(remote).unique_by(|(remote, _)| *remote).collect_vec();
        let charts = wanted
            .into_par_iter()
            .map(|(remote, login)| (remote, remote.fetch(&context.helm.program, login, &context.cache)));
        Self { context, charts: charts.collect() }
    }

    pub fn side(&self, revision: &Revision, release: &Release) -> Result<ReleaseSide> {
        let shown = release.chart.shown();
        let chart = match &release.chart {
            ChartSource::Local { folder, .. } => revision.tree.real_path(folder)?,
            ChartSource::Remote(remote) => self.charts[remote].as_ref().in_file(&shown)?.path.clone(),
        };
        let mut values = Vec::new();
        for layer in &release.values {
            let (bytes, path, is_optional) = match &layer.content {
                Content::Given(source) => {
                    values.push(source.clone());
                    continue;
                }
                Content::InChart { path, is_optional } => {
                    let files = crate::chart::unpack(&std::fs::read(&chart).in_file(&shown)?, &shown)?;
                    (files.get(path).map(|bytes| bytes.to_vec()), path, is_optional)
                }
                Content::InGit { url, revision, path, is_optional } => {
                    let remote = Remote::Git { url: url.clone(), revision: revision.clone(), path: path.clone() };
                    let file = remote.fetch(&self.context.helm.program, None, &self.context.cache);
                    let file = if *is_optional { file.ok() } else { Some(file.in_file(remote.location())?) };
                    (file.and_then(|file| std::fs::read(&file.path).ok()), path, is_optional)
                }
            };
            match bytes {
                Some(bytes) => values
                    .push(ValuesSource::Inline(yaml::read_values(&bytes, true).map_err(|error| error.in_file(path))?)),
                None if *is_optional => {}
                None => return Err(Error::new(format!("the values file {path} does not exist"))),
            }
        }
        let beside = revision.inventory.objects.get(&release.cluster).into_iter().flatten();
        Ok(ReleaseSide {
            chart,
            shown,
            values,
            post_render: release.patches.as_ref().map(|patches| PostRender {
                rewrite: patches.apply.clone(),
                takes_crds: patches.takes_crds,
                takes_hooks: patches.takes_hooks,
            }),
            kube_version: release.behaviour.kube_version.clone(),
            api_versions: release.behaviour.api_versions.clone(),
            beside: beside
                .map(|(object, _)| object)
                .filter(|object| object.is_in_reach_of(release))
                .flat_map(manifests)
                .collect(),
        })
    }
}

pub(super) fn manifests(object: &Object) -> Objects {
    parse_document("", &object.body.to_string()).unwrap_or_default()
}

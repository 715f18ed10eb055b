//! A release together with the case and the values that rendered it.

use std::ops::Deref;

use globset::GlobSet;

use super::{Case, Override, Render};
use crate::base::value::Value;
use crate::kube::release::Release;

pub struct RenderedCase<'a> {
    pub release: Release<'a>,
    pub case: &'a Case,
    pub supplied: &'a Value,
    /// The chart's values.yaml, with those of its subcharts under their names.
    pub defaults: &'a Value,
    /// Every chart and app version of the chart and its subcharts.
    pub versions: &'a [String],
}

impl<'a> RenderedCase<'a> {
    /// None if the case did not render.
    pub fn of(render: &'a Render, defaults: &'a Value, external: &'a GlobSet) -> Option<Self> {
        let Render { case, supplied, result } = render;
        let mut release = Release::of(result.as_ref().ok()?, &case.placement.namespace).beside(external);
        (release.name, release.is_upgrade) = (&case.placement.release, case.overrides.contains(&Override::Upgrade));
        Some(Self { release, case, supplied, defaults, versions: &[] })
    }
}

impl<'a> Deref for RenderedCase<'a> {
    type Target = Release<'a>;

    fn deref(&self) -> &Release<'a> {
        &self.release
    }
}

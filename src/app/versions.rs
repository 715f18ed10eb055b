//! Weighs the faults that depend on the version of Kubernetes by who chose that version.

use rustc_hash::FxHashSet;

use super::LoadedChart;
use crate::base::value::Step;
use crate::kube::manifest::Manifest;
use crate::kube::schema::KubeMinor;
use crate::render::{Case, Render};
use crate::rules::schema::unserved_api::{self, DEPRECATED, WITHOUT_SUCCESSOR};
use crate::rules::{Check, Fault, REFUSED, Rule, Severity, Site};

pub struct VersionPolicy<'a> {
    loaded: &'a LoadedChart<'a>,
    /// The templates, with the API versions that they print for the Kubernetes that the user chose.
    usual: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> VersionPolicy<'a> {
    pub fn of(loaded: &'a LoadedChart, matrix: &'a [Render]) -> Self {
        let renders = matrix.iter().filter(|render| !render.case.has_derived_version());
        let objects = renders.flat_map(|render| render.result.iter().flatten());
        Self { loaded, usual: objects.map(|object| (&*object.template, &*object.api_version)).collect() }
    }

    /// None if the fault does not count in this case.
    pub fn weigh(&self, rule: &Rule, fault: &Fault, object: &Manifest, case: &Case) -> Option<Fault> {
        let is_about_api = rule.id == unserved_api::RULE.id;
        // `helm template` has APIs that a cluster has not, so a template that asks gets the right answer only there.
        let asks = |api: &String| {
            api.strip_prefix(&object.api_version).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let best = match rule.check {
            Check::Versioned(_) if is_about_api && self.loaded.asked_apis.iter().any(asks) => return None,
            // The tables do not say what such a cluster takes.
            _ if case.has_derived_version() && !KubeMinor::all().any(|known| known == case.kube_minor()) => {
                return None;
            }
            Check::Versioned(_) if case.has_derived_version() => {
                let is_chosen = !self.usual.contains(&(&*object.template, &*object.api_version));
                let is_claimed = is_about_api && !self.loaded.chart.kube_version.is_empty();
                (rule.id != DEPRECATED.id && (is_chosen || is_claimed)).then_some(Severity::Warning)?
            }
            _ if is_about_api && case.is_derived() && fault.cause.ends_with(WITHOUT_SUCCESSOR) => Severity::Info,
            _ => Severity::Error,
        };
        let mut fault = Fault { severity: fault.severity.max(best), ..fault.clone() };
        if fault.consequence == REFUSED && is_checked_later(&fault.site, case.kube_minor()) {
            fault.consequence = "the API server refuses the object, or its pods, jobs or claims".to_owned();
        }
        Some(fault)
    }
}

/// The server looks at some templates only when a controller makes an object from them.
fn is_checked_later(site: &Site, minor: KubeMinor) -> bool {
    const CHECKS_STATEFUL_SETS: KubeMinor = KubeMinor(34);
    let Site::Field { kind, path, .. } = site else { return false };
    let keys = path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None });
    match keys.take(3).collect::<Vec<_>>()[..] {
        ["spec", "jobTemplate" | "volumeClaimTemplates", "metadata"] => true,
        ["spec", "template" | "volumeClaimTemplates" | "serviceName", ..] => {
            kind == "StatefulSet" && minor < CHECKS_STATEFUL_SETS
        }
        _ => false,
    }
}

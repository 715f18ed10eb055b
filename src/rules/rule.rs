//! What a rule is.

use super::Fault;
use crate::chart::analysis::Sources;
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::kube::schema::KubeMinor;
use crate::render::RenderedCase;
use crate::rules::{Declared, Severity, Shown, WholeChart};

#[derive(Debug)]
pub struct Rule {
    /// Never changes once released: configs and CI jobs name it.
    pub id: &'static str,
    /// The worst that it reports.
    pub severity: Severity,
    /// The rule set that introduced it.
    pub since: u32,
    /// One line.
    pub summary: &'static str,
    /// What happens in the cluster, and what the rule leaves alone.
    pub breaks: &'static str,
    /// A few lines of YAML or template that have the fault.
    pub example: &'static str,
    pub fix: &'static str,
    pub check: Check,
}

#[derive(Debug, Clone, Copy)]
pub enum Check {
    /// Needs one object alone, so it runs once for all the cases that share the object.
    Object(fn(&Manifest, &mut Vec<Fault>)),
    /// As `Object`, for a rule whose answer depends on the version of Kubernetes.
    Versioned(fn(&Manifest, KubeMinor, &mut Vec<Fault>)),
    /// Runs on every case that renders.
    Release(fn(&Release, &mut Vec<Fault>)),
    /// As `Release`, for a rule that also reads the case's values or the config.
    Case(fn(&RenderedCase, &Declared, &mut Vec<Fault>)),
    /// Reads the templates and values, and no render.
    Source(fn(&Sources, &mut Vec<Fault>)),
    /// Compares the cases of a chart with each other, or with its program.
    Chart(fn(&WholeChart, &mut Vec<Shown>)),
    /// A later stage raises it, from a failed render, a comparison or the config.
    Raised,
}

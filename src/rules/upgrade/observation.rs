//! One change as one case shows it.

use crate::base::value::Value;
use crate::kube::manifest::Manifest;
use crate::rules::upgrade::Class;
use crate::rules::{Fault, Rule, Severity, Site};

/// Ordered worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Impact {
    /// `helm upgrade` stops with an error, whatever the version number says.
    Fails,
    Breaking,
    Risky,
    Safe,
}

impl Impact {
    pub fn class(self) -> Class {
        match self {
            Self::Fails | Self::Breaking => Class::Breaking,
            Self::Risky => Class::Risky,
            Self::Safe => Class::Safe,
        }
    }

    pub fn severity(self, is_breaking_allowed: bool) -> Severity {
        match self {
            Self::Breaking if is_breaking_allowed => Severity::Warning,
            Self::Fails | Self::Breaking => Severity::Error,
            Self::Risky => Severity::Warning,
            Self::Safe => Severity::Info,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Observation {
    pub rule: &'static Rule,
    pub impact: Impact,
    /// Its severity is set last, from the impact and the version bump.
    pub fault: Fault,
}

impl Observation {
    pub fn new(rule: &'static Rule, impact: Impact, site: Site, cause: &str, message: String) -> Self {
        Self { rule, impact, fault: Fault::new(Severity::Info, site, cause, message) }
    }

    /// `field` is a reference into `object.body`.
    pub fn at(
        rule: &'static Rule,
        impact: Impact,
        object: &Manifest,
        field: &Value,
        cause: &str,
        message: String,
    ) -> Self {
        Self::new(rule, impact, Site::field(object, field), cause, message)
    }

    pub fn mended_by(self, fix: String) -> Self {
        Self { fault: self.fault.fix(fix), ..self }
    }

    /// Rule set 1 did not know it.
    pub fn since_set_2(self) -> Self {
        Self { fault: Fault { since: 2, ..self.fault }, ..self }
    }

    pub fn because(self, consequence: &str) -> Self {
        Self { fault: self.fault.consequence(consequence), ..self }
    }
}

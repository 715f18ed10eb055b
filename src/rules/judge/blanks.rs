//! Weighs a fault of a derived case by whether it stays once the blanks of the feature are filled.

use super::values::keys;
use super::{Alternative, Claim, Trial};
use crate::chart::analysis::{Test, Use};
use crate::render::Override;
use crate::render::origin::Document;
use crate::rules::{Severity, Site};

impl Trial<'_> {
    /// Whether it is worth rendering the case with its blanks filled.
    pub fn may_await_value(&self, severity: Severity) -> bool {
        self.render.case.is_derived()
            && match self.fault.claim {
                Claim::Stated | Claim::Version | Claim::Layout | Claim::Repeat | Claim::Literal => false,
                Claim::Form => severity < Severity::Info,
                _ => severity == Severity::Error || self.render.result.is_err(),
            }
    }

    /// `completed` are the cases in which the fault is gone. None if it is not to be shown.
    pub fn weigh_blanks(&self, severity: Severity, completed: &[Alternative]) -> Option<Severity> {
        let weigh = |severity: Severity, other: &Alternative| {
            let mut filled = other.changes.iter().filter_map(Override::path);
            // Whoever turns a section on also fills it in.
            let belongs_with_it = filled.all(|path| self.values_of_case().is_in_explored_section(path));
            Some(severity.max(match self.fault.claim {
                _ if belongs_with_it && self.render.result.is_err() && !self.may_skip_crash(other) => return None,
                Claim::Form if belongs_with_it => Severity::Info,
                _ => Severity::Warning,
            }))
        };
        completed.iter().filter(|other| self.keeps_site(other) && self.fills_lines(other)).try_fold(severity, weigh)
    }

    /// A value that only leads past the lines with invalid YAML does not mend them.
    fn fills_lines(&self, other: &Alternative) -> bool {
        let (Some(origins), Site::InvalidYaml { template }) = (self.origins, &self.fault.site) else { return true };
        let lines = origins.text(template).and_then(Document::first_invalid).and_then(|own| own.stumbling_block());
        let filled = || other.changes.iter().filter_map(Override::path);
        let overlaps = |one: &[String], other: &[String]| one.starts_with(other) || other.starts_with(one);
        lines.is_none_or(|(origin, flow)| {
            filled().any(|path| flow.values.iter().any(|read| overlaps(&keys(read), path)))
                && !filled().any(|path| origin.guards.iter().any(|guard| keys(guard) == path))
        })
    }

    /// A crash has no origins, and a value that a template tests may lead past it.
    fn may_skip_crash(&self, other: &Alternative) -> bool {
        let is_tested = |path: &[String]| self.sources.analysis().uses(path).contains(&Use::Tested(Test::Truthy));
        !matches!(self.fault.site, Site::InvalidYaml { .. })
            && other.changes.iter().filter_map(Override::path).all(is_tested)
    }
}

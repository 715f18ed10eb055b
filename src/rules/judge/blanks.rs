//! Weighs a fault of a derived case by whether it stays once the blanks of the feature are filled.

use super::{Alternative, Claim, Trial};
use crate::render::Override;
use crate::rules::Severity;

impl Trial<'_> {
    /// Whether it is worth rendering the case with its blanks filled.
    pub fn may_await_value(&self, severity: Severity) -> bool {
        self.render.case.is_derived()
            && match self.fault.claim {
                Claim::Stated | Claim::Version | Claim::Layout | Claim::Literal => false,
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
                _ if belongs_with_it && self.render.result.is_err() => return None,
                Claim::Form if belongs_with_it => Severity::Info,
                _ => Severity::Warning,
            }))
        };
        completed.iter().filter(|other| self.keeps_site(other)).try_fold(severity, weigh)
    }
}

//! Weighs a fault by the conditions that kept out what it lacks.

use super::{Trial, Weight};
use crate::base::value::{Value, ValueExt};
use crate::render::{Override, Render};
use crate::rules::{Severity, Site};

/// The case with a few values changed, in which the fault is gone.
pub struct Alternative<'a> {
    pub changes: &'a [Override],
    pub render: &'a Render,
}

impl Trial<'_> {
    /// `severity` is what `Trial::severity` gave. None if the fault is not to be shown.
    pub fn weigh_absence(&self, severity: Severity, alternatives: &[Alternative]) -> Option<Severity> {
        let Some(lack) = &self.fault.lack else { return Some(severity) };
        let gains = |other: &Alternative, marks: &[String]| {
            let count = |render: &Render| -> usize {
                let texts = itertools::iproduct!(render.objects(), marks);
                texts.map(|(object, mark)| object.document.matches(mark).count()).sum()
            };
            marks.is_empty() || count(other.render) > count(self.render)
        };
        let supplies_it = |other: &&Alternative| {
            gains(other, &lack.marks) && gains(other, lack.content.as_slice()) && self.keeps_site(other)
        };
        let mut supplying = alternatives.iter().filter(supplies_it);
        supplying.try_fold(severity, |severity, other| Some(severity.max(self.weigh(lack.weight, other)?)))
    }

    pub(super) fn keeps_site(&self, other: &Alternative) -> bool {
        let Site::Field { template, kind, .. } = &self.fault.site else { return true };
        let count = |render: &Render| {
            render.objects().iter().filter(|object| (&object.template, &object.kind) == (template, kind)).count()
        };
        count(other.render) >= count(self.render)
    }

    fn weigh(&self, weight: Weight, other: &Alternative) -> Option<Severity> {
        let changes = || {
            other
                .changes
                .iter()
                .filter_map(|own| if let Override::Value(path, value) = own { Some((path, value)) } else { None })
        };
        let is_default = |(path, value): (&Vec<String>, &Value)| {
            let default = self.sources.chart.defaults.at(path).unwrap_or(&Value::Null);
            default == value || !default.is_truthy() && !value.is_truthy()
        };
        let was_switched_off = changes().count() == other.changes.len() && changes().all(is_default);
        let is_by_switches = changes().all(|(_, value)| value.is_boolean());
        // The user did not ask for this, so they may like to know.
        let unless_chosen = (!was_switched_off && !self.render.case.is_derived()).then_some(Severity::Info);
        let is_left_to_user = || is_by_switches && self.only_adds_objects(other);
        // Whoever fills a section also turns it on.
        let is_of_filled_section = |(switch, value): (&Vec<String>, &Value)| {
            *value == true && self.values_of_case().has_filled_section_of(switch)
        };
        let is_other_way = |(switch, value): (&Vec<String>, &Value)| {
            *value == true && self.values_of_case().has_turned_off_beside(switch)
        };
        match weight {
            // Whoever turns one way off may be meant to turn another on.
            _ if !was_switched_off && changes().all(is_other_way) && is_by_switches && changes().next().is_some() => {
                unless_chosen
            }
            Weight::Required if self.render.case.is_derived() && !is_by_switches && !was_switched_off => None,
            Weight::Required => Some(Severity::Error),
            Weight::Leftover => unless_chosen,
            _ if is_by_switches && !was_switched_off && changes().any(is_of_filled_section) => None,
            // The chart waits for a value that belongs with the others.
            _ if !was_switched_off && !is_by_switches => unless_chosen,
            _ if self.is_name_open() => unless_chosen,
            Weight::Needed if is_left_to_user() => unless_chosen,
            Weight::Essential if is_left_to_user() => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }

    /// The switch does nothing but create objects, as `secret.create` does: no pod comes or goes, or runs differently.
    fn only_adds_objects(&self, other: &Alternative) -> bool {
        let pods = |render: &Render| -> Vec<(Value, Value)> {
            let lasting = render.objects().iter().filter(|object| object.hook.is_none());
            let workloads = lasting.flat_map(|object| object.workloads()).filter(|own| own.object.kind != "Job");
            workloads.map(|own| (own.spec()["containers"].clone(), own.spec()["volumes"].clone())).collect()
        };
        pods(other.render) == pods(self.render)
    }
}

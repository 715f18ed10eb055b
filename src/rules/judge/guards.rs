//! What the switches round the two ends of a fault say about it.

use std::collections::BTreeSet;

use super::Trial;
use crate::base::value::{Step, ValueExt};
use crate::render::origin::{Field, Flow, Origin, Origins, ValuePath, value_at};
use crate::rules::Severity;

impl Trial<'_> {
    fn counterpart_guards(&self, origins: &Origins) -> BTreeSet<ValuePath> {
        let fields = self.fault.counterparts.iter().filter_map(|site| origins.field_at(site));
        fields.flat_map(|field| field.written.guards.to_vec()).collect()
    }

    /// As with `serviceAccount.name` and `serviceAccount.create`: a switch beside the name has made the counterpart.
    pub(super) fn is_promised(&self, origins: &Origins, name: &[Step]) -> bool {
        let section = &name[..name.len().saturating_sub(1)];
        let is_switch_beside = |guard: &ValuePath| {
            guard.len() == name.len() && guard.starts_with(section) && *self.values(origins).at(guard) == true
        };
        self.counterpart_guards(origins).iter().any(is_switch_beside)
    }

    /// The value has a name as its default, and the chart always makes the counterpart under a name that it writes out.
    pub(super) fn is_left_behind(&self, origins: &Origins, name: &[Step], counterpart: &Flow) -> bool {
        value_at(&self.sources.chart.defaults, name).is_truthy()
            && !self.fault.counterparts.is_empty()
            && counterpart.inputs().next().is_none()
            && self.counterpart_guards(origins).is_empty()
    }

    /// Pairs of values that are on, of which each guards one end alone and exploration has set at least one.
    fn explored_guards(
        &self,
        origins: &Origins,
        own: &Origin,
        other: BTreeSet<ValuePath>,
    ) -> Vec<(ValuePath, ValuePath)> {
        let (values, own) = (self.values(origins), BTreeSet::from_iter(own.guards.to_vec()));
        let is_on = |path: &&ValuePath| values.at(path).is_truthy();
        itertools::iproduct!(own.difference(&other).filter(is_on), other.difference(&own).filter(is_on))
            .filter(|(one, other)| values.is_explored(one) || values.is_explored(other))
            .map(|(one, other)| (one.clone(), other.clone()))
            .collect()
    }

    /// Exploration has turned on one end, and values.yaml speaks of that switch and the other end's together.
    pub(super) fn sets_exclusive_switches(&self, origins: &Origins, field: &Field) -> bool {
        let values = self.values(origins);
        let are_exclusive = |(one, other): &(ValuePath, ValuePath)| {
            values.comment_names(one, other) || values.comment_names(other, one)
        };
        self.render.case.is_derived()
            && self.explored_guards(origins, &field.written, self.counterpart_guards(origins)).iter().any(are_exclusive)
    }

    /// Each end has a switch of its own, so whoever turns one on may be meant to turn the other off.
    pub(super) fn may_be_alternatives(&self, origins: &Origins, field: &Field) -> bool {
        !self.explored_guards(origins, &field.written, self.counterpart_guards(origins)).is_empty()
    }

    /// A user can take a key out of the values, and can turn off either of two switches that each print it.
    pub(super) fn of_repeated_key(&self, origins: &Origins, keys: &[(Origin, Flow)]) -> Option<Severity> {
        let mut printed = keys.iter().flat_map(|(_, flow)| &flow.values).peekable();
        let has_two_switches = matches!(keys, [(first, _), .., (last, _)]
            if !self.explored_guards(origins, first, last.guards.iter().cloned().collect()).is_empty());
        let is_open = has_two_switches || self.render.case.is_derived() && printed.peek().is_some();
        let is_ours = printed.any(|path| self.values(origins).is_explored(path));
        (!is_ours).then_some(if is_open { Severity::Warning } else { Severity::Error })
    }
}

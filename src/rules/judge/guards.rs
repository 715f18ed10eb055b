//! What the switches round the two ends of a fault say about it.

use std::collections::BTreeSet;

use super::Trial;
use crate::base::value::{Step, ValueExt};
use crate::render::origin::{Field, Flow, Origins, ValuePath, value_at};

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
    fn explored_guards(&self, origins: &Origins, field: &Field) -> Vec<(ValuePath, ValuePath)> {
        let values = self.values(origins);
        let (own, other) = (BTreeSet::from_iter(field.written.guards.to_vec()), self.counterpart_guards(origins));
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
        self.render.case.is_derived() && self.explored_guards(origins, field).iter().any(are_exclusive)
    }

    /// Each end has a switch of its own, so whoever turns one on may be meant to turn the other off.
    pub(super) fn may_be_alternatives(&self, origins: &Origins, field: &Field) -> bool {
        !self.explored_guards(origins, field).is_empty()
    }
}

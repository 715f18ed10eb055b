//! Compares the two sides case by case, and keeps each change once.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{self, Circumstances};
use super::folded::{Folded, Noise};
use super::pairing::{self, Pair, template_in_chart};
use super::{
    Impact, Observation, crds, data, grid, images, immutable, lifecycle, privileges, rollout, secret_keys, traffic,
};
use crate::contract::Contract;
use crate::contract::change::{self, Change, Kind, latest};
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::render::Case;
use crate::render::RenderedCase;
use crate::rules::Site;
use crate::rules::changes::{causes, fault_of, rule_of};
use crate::rules::upgrade::PermissionGrid;

/// Beyond this many, more derived cases tell the reader nothing.
const MOST_DERIVED_CASES: usize = 3;

/// One change, with the cases that show it.
#[derive(Debug)]
pub struct Merged {
    pub observation: Observation,
    /// The first is the one that `observation` describes. None for a change that is about no render.
    pub cases: Vec<usize>,
    is_derived: bool,
}

/// One case on both sides. Declared cases come first, and derived ones in the order of their size.
pub struct Round<'a> {
    /// How the caller knows the case.
    pub number: usize,
    pub old: &'a Contract,
    pub new: &'a Contract,
    pub release: &'a RenderedCase<'a>,
    /// Nothing that this case alone shows is worse than this.
    pub worst: Impact,
}

#[derive(Default)]
pub struct Comparison {
    pub changes: Vec<Merged>,
    pub grids: Vec<PermissionGrid>,
    pub folded: Folded,
    noise: Noise,
    has_new_app_version: bool,
    by_cause: FxHashMap<(&'static str, String), usize>,
    /// None where the two objects are equal.
    by_pair: FxHashMap<(usize, usize), Option<Rc<[Observation]>>>,
}

impl Comparison {
    pub fn new(noise: Noise, has_new_app_version: bool) -> Self {
        Self { noise, has_new_app_version, ..Self::default() }
    }

    pub fn compare(&mut self, round: &Round) {
        self.compare_contracts(round);
        self.compare_manifests(round);
    }

    /// Adds a change that the caller saw, in a case or in the chart's source.
    pub fn add(&mut self, observation: Observation, case: Option<(usize, &Case)>) {
        let key = (observation.rule.id, observation.fault.cause.clone());
        self.merge(key, observation.impact, case, || observation);
    }

    /// True if the change is new.
    fn merge(
        &mut self,
        key: (&'static str, String),
        impact: Impact,
        case: Option<(usize, &Case)>,
        describe: impl FnOnce() -> Observation,
    ) -> bool {
        let described = |cause: &str| {
            let mut observation = Observation { impact, ..describe() };
            observation.fault.cause = cause.to_owned();
            let is_derived = case.is_some_and(|(_, case)| case.is_derived());
            Merged { observation, cases: case.iter().map(|(number, _)| *number).collect(), is_derived }
        };
        let Some(&position) = self.by_cause.get(&key) else {
            self.changes.push(described(&key.1));
            self.by_cause.insert(key, self.changes.len() - 1);
            return true;
        };
        let known = &mut self.changes[position];
        if impact < known.observation.impact {
            *known = described(&key.1);
        } else if let Some((number, case)) = case
            && impact == known.observation.impact
            && (!case.is_derived() || (known.is_derived && known.cases.len() < MOST_DERIVED_CASES))
        {
            known.cases.push(number);
        }
        false
    }

    fn compare_contracts(&mut self, round: &Round) {
        let changes = change::between(round.old, round.new);
        let circumstances =
            Circumstances { old: round.old, new: round.new, has_new_app_version: self.has_new_app_version };
        let mut holders = FxHashSet::default();
        for (change, cause) in changes.iter().zip(causes(&changes)) {
            // The upgrade does not add it, as the manifests' comparison says.
            if change.kind == Kind::Added
                && latest(&change.entry).manifest.as_ref().is_some_and(|it| it.is_in_crds_folder())
            {
                continue;
            }
            let (impact, consequence) = classes::judge(change, &circumstances);
            let (rule, case) = (rule_of(change), round.release.case);
            let is_new = self.merge((rule.id, cause), impact.max(round.worst), Some((round.number, case)), || {
                let observation = Observation { rule, impact, fault: fault_of(change, "", round.release) };
                explained(observation, change, consequence, round.new)
            });
            if is_new && change.is_access() && holders.insert(&latest(&change.entry).id) {
                let mut grid = grid::grid(change, round.new, round.release.namespace());
                if round.number > 0 {
                    grid.workload = format!("{}, with {}", grid.workload, case.name);
                }
                self.grids.push(grid);
            }
        }
    }

    fn compare_manifests(&mut self, round: &Round) {
        let case = round.release.case;
        let (mut to_fold, mut seen) = (Vec::new(), Vec::new());
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        for pair in pairing::pairs(round.old, round.new) {
            let is_known = self.by_pair.contains_key(&pair.addresses());
            let Some(observations) = self.by_pair.entry(pair.addresses()).or_insert_with(|| observe(pair)).clone()
            else {
                continue;
            };
            to_fold.extend((!is_known || !case.is_derived()).then_some(pair));
            seen.extend(observations.iter().cloned());
        }
        // A snapshot has no manifests.
        let old_objects: Option<Vec<_>> = round.old.objects.iter().map(|entry| entry.manifest.clone()).collect();
        if let Some(objects) = old_objects.filter(|_| !to_fold.is_empty() || !seen.is_empty() || !case.is_derived()) {
            let old = Release::of(&objects, round.release.namespace());
            seen.extend(rollout::compare(&old, round.release, !case.is_derived()));
            seen.extend(traffic::first_policies(&old, round.release));
        }
        for observation in seen {
            let Site::Field { template, kind, .. } = &observation.fault.site else { continue };
            // A real upgrade looks up the values that the install drew.
            let is_about_data = immutable::is_about_data(&observation) || observation.rule.id == data::DATA_AT_RISK.id;
            let is_about_secret = (kind == "Secret" && is_about_data) || observation.fault.cause == "Secret";
            if self.noise.is_old_random && is_about_secret {
                continue;
            }
            // Names vary between cases, so objects of one template are told apart by their order.
            let cause = format!("{} {kind} {}", template_in_chart(template), observation.fault.cause);
            let count = counts.entry(format!("{} {cause}", observation.rule.id)).or_default();
            *count += 1;
            let (key, impact) =
                ((observation.rule.id, format!("{cause} #{count}")), observation.impact.max(round.worst));
            self.merge(key, impact, Some((round.number, case)), || observation.clone());
        }
        self.folded.add(case, &to_fold, &self.noise);
    }
}

fn explained(mut observation: Observation, change: &Change, consequence: Option<&str>, new: &Contract) -> Observation {
    let workloads = if change.is_access() { grid::workloads_of(change, new) } else { String::new() };
    if !workloads.is_empty() {
        observation.fault.message.push_str(&format!("; used by {workloads}"));
    }
    observation.fault.fix =
        "undo it, raise the version as the verdict says, or pass --acknowledge with a reason".into();
    match consequence {
        Some(consequence) => observation.because(consequence),
        None => observation,
    }
}

/// What counts under any name.
fn compare_purpose(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    images::compare(old, new, found);
    if !new.is_test() {
        [data::compare, traffic::compare, privileges::compare].iter().for_each(|compare| compare(old, new, found));
    }
}

/// What only whole manifests show. None if the objects are equal.
fn observe(pair: Pair) -> Option<Rc<[Observation]>> {
    let mut found = Vec::new();
    match pair {
        Pair::Same(old, new) if old.body == new.body && lifecycle::is_managed(old) == lifecycle::is_managed(new) => {
            return None;
        }
        Pair::Same(old, new) => {
            lifecycle::compare(old, new, &mut found);
            if lifecycle::is_managed(old) && lifecycle::is_managed(new) {
                if !lifecycle::is_recreated(new) {
                    immutable::compare(old, new, &mut found);
                }
                secret_keys::compare(old, new, &mut found);
            }
            crds::compare(old, new, &mut found);
            compare_purpose(old, new, &mut found);
        }
        Pair::Replaced(old, new) => compare_purpose(old, new, &mut found),
        Pair::Added(new) if new.is_in_crds_folder() => {
            found.push(crds::not_upgraded(new, "is new in crds/, which Helm reads only on the first install"));
        }
        Pair::Added(_) | Pair::Removed(_) => {}
    }
    Some(found.into())
}

//! Finds the fewest overrides that make a condition hold.

use std::cell::Cell;

use itertools::Itertools;

use super::candidates::Candidate;
use super::draft::{Draft, with_entries_named};
use super::samples::{Samples, Trust};
use super::verdicts::{Sections, Verdict, Verdicts};
use crate::base::value::{Value, ValueExt, merge_into, set_at};
use crate::base::version;
use crate::chart::analysis::{Condition, ITEM, Sources};
use crate::kube::schema::{BuiltInKind, KubeMinor, Minors};
use crate::render::{Case, Override};

/// How many alternatives are kept at each step.
const WIDTH: usize = 4;
/// How many conditions one search may look at.
const FUEL: usize = 40_000;
/// Each time that all searches have spent this much, the next ones get half as much, so that no chart takes minutes.
const HALVING_FUEL: usize = 5_000_000;
const MOST_HALVINGS: usize = 6;
/// What it costs to rely on a condition that we cannot read.
const UNKNOWN_COST: u32 = 15;
const STEP_COST: u32 = 10;
/// The groups that end like those of custom resources, and that a bare helm does not know.
const ADD_ON_GROUPS: [&str; 5] =
    ["gateway.networking.k8s.io", "snapshot.storage.k8s.io", "autoscaling.k8s.io", "metrics.k8s.io", "x-k8s.io"];

pub struct Solver<'a> {
    pub samples: Samples<'a>,
    /// The defaults with the user's values over them.
    pub base: Value,
    supplied: &'a Value,
    start: &'a Case,
    subcharts: Vec<Vec<String>>,
    at_start: Verdicts,
    fuel: Cell<usize>,
    /// By all searches so far.
    spent: Cell<usize>,
}

impl<'a> Solver<'a> {
    pub fn new(sources: &'a Sources, start: &'a Case, supplied: &'a Value) -> Self {
        let mut base = sources.chart.defaults.clone();
        let scopes = sources.chart.scopes();
        for scope in &scopes[1..] {
            let Some(mut global) = scope.chart.values.get("global").filter(|global| global.is_object()).cloned() else {
                continue;
            };
            merge_into(
                &mut global,
                base.get("global").filter(|global| global.is_object()).unwrap_or(&serde_json::json!({})),
            );
            set_at(&mut base, &["global"], global);
        }
        merge_into(&mut base, supplied);
        Self {
            samples: Samples::new(sources),
            base,
            supplied,
            start,
            subcharts: scopes.into_iter().skip(1).map(|scope| scope.values_path).collect(),
            at_start: Verdicts::default(),
            fuel: Cell::new(0),
            spent: Cell::new(0),
        }
    }

    /// It may also change what the user has set.
    pub fn free_of_the_users_values(self) -> Self {
        Self { supplied: &Value::Null, ..self }
    }

    /// A subchart's globals are set at the root.
    fn shared<'p>(&self, path: &'p [String]) -> &'p [String] {
        let subchart = self
            .subcharts
            .iter()
            .find(|subchart| path.starts_with(subchart) && path.get(subchart.len()).is_some_and(|key| key == "global"));
        &path[subchart.map_or(0, Vec::len)..]
    }

    pub fn get<'d>(&'d self, draft: &'d Draft, path: &[String]) -> Option<std::borrow::Cow<'d, Value>> {
        draft.get(&self.base, self.shared(path))
    }

    /// None if we cannot tell.
    pub fn holds(&self, condition: &Condition, draft: &Draft) -> Option<bool> {
        let Verdict { truth, cost } = self.verdict(condition, draft, Sections::of_draft(draft));
        self.fuel.set(self.fuel.get().saturating_sub(cost));
        truth
    }

    /// `changed` has the sections of the draft.
    fn verdict(&self, condition: &Condition, draft: &Draft, changed: Sections) -> Verdict {
        let at_start = || self.worked_out(condition, &Draft::default(), Sections::default());
        let known = self.at_start.unless_changed(condition, changed, |path| self.shared(path), at_start);
        known.unwrap_or_else(|| self.worked_out(condition, draft, changed))
    }

    fn worked_out(&self, condition: &Condition, draft: &Draft, changed: Sections) -> Verdict {
        let mut cost = 1;
        let mut of_part = |part: &Condition| {
            let verdict = self.verdict(part, draft, changed);
            cost += verdict.cost;
            verdict.truth
        };
        let truth = match condition {
            Condition::Is(truth) => Some(*truth),
            Condition::Unknown => None,
            Condition::Value(path, test) => test.holds(self.get(draft, path).as_deref()),
            Condition::HasApi(api) => Some(
                is_built_in(api)
                    || self.is_served(api, draft)
                    || self.start.api_versions.contains(api)
                    || draft.others.contains(&Override::ApiVersion(api.clone())),
            ),
            Condition::Kube(constraint) => {
                let overridden = draft.others.iter().find_map(|setting| {
                    if let Override::KubeVersion(version) = setting { Some(version) } else { None }
                });
                version::satisfies(overridden.unwrap_or(&self.start.kube_version), constraint)
            }
            Condition::Upgrade => Some(draft.others.contains(&Override::Upgrade)),
            Condition::Not(inner) => of_part(inner).map(|truth| !truth),
            Condition::All(parts, _) => {
                let mut all = Some(true);
                for truth in parts.iter().map(of_part).take_while_inclusive(|truth| *truth != Some(false)) {
                    all = if truth == Some(false) { truth } else { all.and(truth) };
                }
                all
            }
        };
        Verdict { truth, cost }
    }

    fn allows(&self, kube_version: &str) -> bool {
        version::satisfies(kube_version, &self.samples.sources.chart.kube_version) != Some(false)
    }

    fn is_served(&self, api: &String, draft: &Draft) -> bool {
        let case = Case { overrides: draft.others.clone(), ..self.start.clone() };
        self.start.asked_kinds.contains(api) && case.effective_api_versions().any(|served| served == api)
    }

    /// Drafts in which `goal` may hold, cheapest first.
    pub fn solve(&self, goal: &Condition, from: &Draft) -> Vec<Draft> {
        let fuel = FUEL >> (self.spent.get() / HALVING_FUEL).min(MOST_HALVINGS);
        self.fuel.set(fuel);
        let found = self.search(goal, true, from);
        self.spent.set(self.spent.get() + fuel - self.fuel.get());
        found
    }

    fn search(&self, condition: &Condition, wanted: bool, draft: &Draft) -> Vec<Draft> {
        if self.holds(condition, draft) == Some(wanted) {
            return vec![draft.clone()];
        }
        if self.fuel.get() == 0 {
            return Vec::new();
        }
        let with = |setting: Override| {
            let kept = draft
                .others
                .iter()
                .filter(|old| !matches!((old, &setting), (Override::KubeVersion(_), Override::KubeVersion(_))));
            Draft {
                others: kept.cloned().chain([setting.clone()]).collect(),
                cost: draft.cost + STEP_COST,
                ..draft.clone()
            }
        };
        let found = match condition {
            Condition::Not(inner) => return self.search(inner, !wanted, draft),
            Condition::Unknown => vec![Draft { cost: draft.cost + UNKNOWN_COST, ..draft.clone() }],
            // A built-in kind comes and goes with the version of Kubernetes.
            Condition::HasApi(api) if self.start.asked_kinds.contains(api) => {
                let served = BuiltInKind::asked_for(api).and_then(|kind| kind.served);
                let minors = served.into_iter().flat_map(|Minors(first, last)| [last.0, first.0 - 1, last.0 + 1]);
                let versions =
                    minors.map(KubeMinor).filter(|minor| KubeMinor::all().contains(minor)).map(KubeMinor::version);
                versions
                    .filter(|version| self.allows(version))
                    .map(|version| with(Override::KubeVersion(version)))
                    .collect()
            }
            Condition::HasApi(api) if wanted => vec![with(Override::ApiVersion(api.clone()))],
            Condition::Upgrade if wanted => vec![with(Override::Upgrade)],
            Condition::Kube(constraint) => {
                let is_allowed = |version: &String| {
                    version.starts_with("1.") && !version.starts_with("1.99") && self.allows(version)
                };
                version::near_bounds(constraint)
                    .into_iter()
                    .filter(is_allowed)
                    .map(|version| with(Override::KubeVersion(version)))
                    .collect()
            }
            Condition::Value(path, test) => {
                let candidates =
                    self.samples.candidates(self.shared(path), test, wanted, self.get(draft, path).as_deref());
                candidates.into_iter().filter_map(|candidate| self.assign(draft, path, candidate)).collect()
            }
            Condition::All(parts, _) if wanted => {
                let mut drafts = vec![draft.clone()];
                // The second pass fixes what a later part undid.
                for (part, is_second) in
                    parts.iter().map(|part| (part, false)).chain(parts.iter().map(|part| (part, true)))
                {
                    let next = drafts.into_iter().flat_map(|draft| {
                        if is_second && self.holds(part, &draft) != Some(false) {
                            vec![draft]
                        } else {
                            self.search(part, true, &draft)
                        }
                    });
                    drafts = best(next.collect());
                }
                drafts
            }
            Condition::All(parts, _) => parts.iter().flat_map(|part| self.search(part, false, draft)).collect(),
            _ => Vec::new(),
        };
        best(found.into_iter().filter(|draft| self.holds(condition, draft) != Some(!wanted)).collect())
    }

    /// None if the user has set that value, or a scalar is in the way.
    pub fn assign(&self, draft: &Draft, path: &[String], Candidate { value, trust, cost }: Candidate) -> Option<Draft> {
        let (path, named) = (self.shared(path), with_entries_named(&self.base, self.shared(path)));
        let plain = &named[..named.iter().position(|key| key == ITEM).unwrap_or(named.len())];
        let is_blocked = |length: usize| {
            self.get(draft, &plain[..length]).is_some_and(|above| !above.is_object() && above.is_truthy())
        };
        let is_users = (1..=plain.len()).any(|length| {
            self.supplied.at(&plain[..length]).is_some_and(|given| length == plain.len() || !given.is_object())
        });
        if plain.is_empty() || is_users || plain.iter().any(String::is_empty) || (1..plain.len()).any(is_blocked) {
            return None;
        }
        let mut next = Draft { trust: draft.trust.min(trust), cost: draft.cost + cost, ..draft.clone() };
        let mut whole = self
            .get(draft, plain)
            .filter(|_| plain.len() < path.len())
            .map(|whole| whole.into_owned())
            .unwrap_or_default();
        self.put(&mut whole, path, plain.len(), value, &mut next)?;
        if self.base.at(plain).is_some_and(|default| has_other_shape(default, &whole)) {
            next.trust = Trust::Guess;
        }
        next.set(&self.base, plain, whole);
        Some(next)
    }

    /// Sets `path[depth..]` in `place`, and fills each empty collection on the way.
    fn put(&self, place: &mut Value, path: &[String], depth: usize, value: Value, draft: &mut Draft) -> Option<()> {
        let Some(key) = path.get(depth) else {
            *place = value;
            return Some(());
        };
        if !place.is_truthy() {
            let (sample, trust) = self.samples.of(&path[..depth]);
            (*place, draft.trust) = (sample, draft.trust.min(trust));
        }
        let inner = match (place, key.as_str()) {
            (Value::Array(items), ITEM) => items.first_mut()?,
            (Value::Object(map), ITEM) => map.values_mut().next()?,
            (Value::Object(map), _) if value.is_null() && depth + 1 == path.len() => return map.remove(key).map(drop),
            (Value::Object(map), _) => map.entry(key).or_insert(Value::Null),
            _ => return None,
        };
        self.put(inner, path, depth + 1, value, draft)
    }
}

/// The default shows a collection where the value has a scalar, at the top or among a list's items.
fn has_other_shape(default: &Value, value: &Value) -> bool {
    match (default, value) {
        (Value::Array(shown), Value::Array(items)) => {
            shown.first().zip(items.first()).is_some_and(|(shown, item)| has_other_shape(shown, item))
        }
        (Value::Array(_) | Value::Object(_), Value::String(_) | Value::Number(_)) => {
            default.is_truthy() && value.is_truthy()
        }
        _ => false,
    }
}

fn best(mut drafts: Vec<Draft>) -> Vec<Draft> {
    drafts.sort_by_key(|draft| draft.cost);
    let mut kept: Vec<Draft> = Vec::new();
    for draft in drafts {
        if kept.len() < WIDTH && !kept.iter().any(|known| known.has_same_overrides(&draft)) {
            kept.push(draft);
        }
    }
    kept
}

/// Whether `helm template` has this API version without being told.
fn is_built_in(api: &str) -> bool {
    match api.split('/').collect_vec()[..] {
        ["v1"] => true,
        [group, version] if group != "v1" && version.starts_with('v') => {
            !group.contains('.')
                || (group.ends_with(".k8s.io") && !ADD_ON_GROUPS.iter().any(|add_on| group.ends_with(add_on)))
        }
        _ => false,
    }
}

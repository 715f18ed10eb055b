//! The cases that a chart's values and conditions call for.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::candidates::{BLANK, Candidate};
use super::draft::Draft;
use super::samples::{Kind, Trust, words};
use super::solver::Solver;
use crate::base::value::{Value, ValueExt};
use crate::base::version;
use crate::chart::analysis::{Condition, ITEM, Path, Sources, Test, Use};
use crate::kube::schema::KubeMinor;
use crate::render::Override;

/// Of a longer enum, or a condition with more parts, only these are tried.
const MOST_VARIANTS: usize = 8;

/// A draft, and what it is there for, which a repair must keep.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub draft: Draft,
    pub goal: Condition,
    /// The value that it is about, if it is about one.
    pub subject: Option<Path>,
    pub repairs: usize,
    /// The draft before its blanks were filled.
    pub unfilled: Option<Draft>,
}

impl Attempt {
    pub fn new(draft: Draft, goal: Condition) -> Self {
        Self { draft, goal, subject: None, repairs: 0, unfilled: None }
    }
}

pub struct Goals<'a> {
    pub sources: &'a Sources,
    pub solver: &'a Solver<'a>,
    /// What every case needs in order to render.
    pub root: &'a Draft,
}

impl Goals<'_> {
    /// Each value changed, under each of the conditions in which templates read it.
    pub fn for_values(&self) -> Vec<Attempt> {
        let (analysis, scopes) = (self.sources.analysis(), self.sources.chart.scopes());
        let foreign = scopes
            .iter()
            .zip(self.sources.own_scopes.iter())
            .filter(|(_, is_own)| !**is_own)
            .map(|(scope, _)| &scope.values_path)
            .collect_vec();
        let is_own = |path: &Path| {
            !foreign.iter().any(|subchart| path.starts_with(subchart)) || self.sources.chart.values.at(path).is_some()
        };
        let mut attempts = Vec::new();
        for (path, usage) in analysis.values.iter().filter(|(path, _)| !path.is_empty() && is_own(path)) {
            let changes = self.changes(path);
            if changes.is_empty() && !usage.uses.contains(&Use::Float) {
                continue;
            }
            let guards = usage.guards.iter().filter(|guard| !mentions(guard, path));
            let guards = if guards.clone().next().is_none() { vec![&Condition::Is(true)] } else { guards.collect() };
            let mut starts: Vec<(Draft, &Condition)> = Vec::new();
            for guard in guards {
                let start = self
                    .solver
                    .solve(guard, self.root)
                    .into_iter()
                    .next()
                    .filter(|start| start.cost < self.root.cost + 2 * BLANK);
                starts.extend(
                    start
                        .filter(|start| !starts.iter().any(|(known, _)| known.has_same_overrides(start)))
                        .map(|start| (start, guard)),
                );
            }
            for ((start, guard), change) in starts.iter().cartesian_product(&changes) {
                let goal = guard.and(&Condition::Value(path.clone(), Test::Equals(change.value.clone())));
                let draft = self.solver.assign(start, path, change.clone());
                attempts
                    .extend(draft.map(|draft| Attempt { subject: Some(path.clone()), ..Attempt::new(draft, goal) }));
            }
            for (start, guard) in
                starts.iter().filter(|_| usage.uses.contains(&Use::Float) && !path.contains(&ITEM.to_owned()))
            {
                let mut draft = start.clone();
                draft.values.remove(&path[..]);
                draft.others.push(Override::Integer(path.to_vec(), 600));
                attempts.push(Attempt::new(draft, (*guard).clone()));
            }
        }
        attempts
    }

    fn changes(&self, path: &Path) -> Vec<Candidate> {
        let samples = &self.solver.samples;
        let present = self.solver.get(self.root, path).map(|value| value.into_owned()).unwrap_or_default();
        let (uses, kind) = (samples.analysis.uses(path), samples.kind(path));
        let is_leaf = samples.analysis.children(path).iter().all(|key| *key == ITEM)
            || uses.iter().any(|how| matches!(how, Use::Serialised { .. }));
        let key = words::last_key(path).to_lowercase();
        let mut changes = samples
            .choices(path)
            .into_iter()
            .take(MOST_VARIANTS)
            .map(|choice| samples.exactly(path, choice))
            .collect_vec();
        match &present {
            Value::Bool(is_on) if *is_on || samples.may_be_true(path) => {
                changes.push(samples.exactly(path, (!is_on).into()))
            }
            Value::Null if kind == Kind::Switch => {
                let tells_false = uses.iter().any(|how| *how != Use::Tested(Test::Truthy));
                changes.extend(
                    [true, false]
                        .into_iter()
                        .filter(|is_on| *is_on || tells_false)
                        .map(|is_on| samples.exactly(path, is_on.into())),
                );
            }
            Value::Number(count) if key.ends_with("replicas") && !key.starts_with("m") || key == "replicacount" => {
                changes.extend(Some(samples.exactly(path, 2.into())).filter(|_| count.as_f64() < Some(2.0)));
            }
            // That namespace is the cluster's choice, not the user's.
            Value::String(name) if name == "kube-system" => {}
            Value::String(name)
                if !name.is_empty() && !name.contains("{{") && changes.is_empty() && words::is_name(path) =>
            {
                changes.push(Candidate { trust: Trust::MadeUp, ..samples.exactly(path, words::name(path).into()) });
            }
            empty
                if !empty.is_truthy() && is_leaf && !uses.is_empty() && (changes.is_empty() || kind != Kind::Text) =>
            {
                changes.push(samples.filled(path));
            }
            Value::Array(items)
                if !items.is_empty() && uses.iter().any(|how| matches!(how, Use::Tested(_) | Use::Ranged { .. })) =>
            {
                changes.push(Candidate { trust: Trust::MadeUp, ..samples.exactly(path, Value::Array(Vec::new())) });
            }
            _ => {}
        }
        // `{{ if $value }}` in a map of flags also drops a zero.
        let is_flag_value =
            path.last().is_some_and(|last| last == ITEM) && samples.kind(&path[..path.len() - 1]) == Kind::Map;
        if is_flag_value && uses.contains(&Use::Tested(Test::Truthy)) && uses.contains(&Use::Printed) {
            changes.push(Candidate { trust: Trust::MadeUp, ..samples.exactly(path, 0.into()) });
        }
        changes.retain(|change| change.value != present);
        changes
    }

    /// Each way to make a condition true, and from the first of them, each part that makes it false again.
    pub fn for_decisions(&self) -> Vec<Attempt> {
        let mut attempts = Vec::new();
        let decisions =
            self.sources.analysis().decisions.iter().filter(|((file, _), _)| self.sources.is_own_file(*file));
        for (guard, condition) in decisions.map(|(_, decision)| decision) {
            let goal = guard.and(condition);
            let drafts = self.solver.solve(&goal, self.root);
            let Some(first) = drafts.first().cloned() else { continue };
            let is_fair = |draft: &Draft, from: &Draft| draft.cost < from.cost + BLANK && draft.trust > Trust::Guess;
            let mut leaves = Vec::new();
            condition.for_each_leaf(true, &mut |leaf, _| leaves.push(leaf));
            for leaf in leaves.iter().filter(|_| leaves.len() > 1).take(MOST_VARIANTS) {
                let flipped = if self.solver.holds(leaf, &first) == Some(true) { leaf.not() } else { (*leaf).clone() };
                let goal = Condition::all([flipped, guard.clone(), condition.not()]);
                let draft = self.solver.solve(&goal, &first).into_iter().next().filter(|draft| is_fair(draft, &first));
                attempts.extend(draft.map(|draft| Attempt::new(draft, goal)));
            }
            // An `else if` hides its branch when the earlier test holds too, and `IsInstall` hides one from upgrades.
            let mut hiding = Vec::new();
            guard.for_each_leaf(true, &mut |leaf, wanted| hiding.extend((!wanted).then(|| leaf.and(condition))));
            hiding.extend(leaves.contains(&&Condition::Upgrade).then(|| guard.and(&Condition::Upgrade)));
            for goal in hiding.into_iter().rev().take(MOST_VARIANTS) {
                let draft = self.solver.solve(&goal, &first).into_iter().next().filter(|draft| is_fair(draft, &first));
                attempts.extend(draft.map(|draft| Attempt::new(draft, goal)));
            }
            let ways = drafts.into_iter().take(if leaves.len() > 1 { MOST_VARIANTS } else { 1 });
            let ways = ways.filter(|draft| draft.cost <= first.cost + 4 && draft.trust > Trust::Guess);
            attempts.extend(ways.map(|draft| Attempt::new(draft, goal.clone())));
        }
        attempts
    }

    /// The defaults on the oldest Kubernetes that Chart.yaml claims.
    pub fn for_oldest_kubernetes(&self) -> Option<Attempt> {
        let claim = Some(&self.sources.chart.kube_version).filter(|claim| !claim.is_empty())?;
        let is_claimed = |version: &String| version::satisfies(version, claim) == Some(true);
        let oldest = KubeMinor::all().map(KubeMinor::version).find(is_claimed)?;
        let draft = self.root.join(&Draft { others: vec![Override::KubeVersion(oldest)], ..Draft::default() })?;
        Some(Attempt::new(draft, Condition::Is(true)))
    }

    /// The ways to reach a branch, best first.
    pub fn for_branch(&self, branch: usize) -> Vec<Attempt> {
        let guards = &self.sources.analysis().branches[branch];
        let ways = guards.iter().flat_map(|guard| {
            self.solver.solve(guard, self.root).into_iter().map(|draft| Attempt::new(draft, guard.clone()))
        });
        ways.sorted_by_key(|attempt| attempt.draft.cost).collect()
    }

    /// The branches of the chart's own templates.
    pub fn own_branches(&self) -> BTreeSet<usize> {
        let files = self.sources.library.files.iter().filter(|file| self.sources.own_scopes[file.scope]);
        files.flat_map(|file| file.first_branch..file.first_branch + file.template.branches.len()).collect()
    }
}

/// The guard depends on this very value, so it cannot hold both before and after a change.
fn mentions(guard: &Condition, path: &Path) -> bool {
    let mut found = false;
    guard.for_each_leaf(true, &mut |leaf, _| found |= matches!(leaf, Condition::Value(tested, _) if tested == path));
    found
}

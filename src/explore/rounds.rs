//! Derives cases in rounds, each steered by what the earlier ones rendered and reached.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blame;
use super::draft::Draft;
use super::goals::{Attempt, Goals};
use super::pairs::{self, Effect};
use super::repair::Repairer;
use super::samples::Trust;
use super::solver::Solver;
use crate::base::error::Result;
use crate::chart::analysis::{Condition, Sources};
use crate::render::{Case, CaseKind, FailureKind, Override, Render};

/// How many ways to a branch each of the last rounds tries.
const WAYS_PER_ROUND: [usize; 3] = [1, 3, 0];

/// Renders cases, and gives the branches that each reaches.
pub type Tracer<'a> = &'a mut dyn FnMut(&[Case]) -> Result<Vec<(Render, Vec<usize>)>>;

#[derive(Default)]
pub struct Exploration {
    pub renders: Vec<Render>,
    /// How many cases the budget had no room for.
    pub left_out: usize,
}

struct Explorer<'a> {
    start: &'a Case,
    solver: &'a Solver<'a>,
    repairer: Repairer<'a>,
    trace: Tracer<'a>,
    budget: usize,
    reached: BTreeSet<usize>,
    tried: FxHashSet<String>,
    /// One for each render.
    attempts: Vec<Attempt>,
    /// Drafts that break a template. A case that includes one would only break the same way.
    broken: Vec<Draft>,
    /// Repairs of the cases that the last round saw refused.
    retries: Vec<Attempt>,
    done: Exploration,
}

/// `start` is the render of the chart's defaults, and `reached` holds the branches that the declared cases reach.
pub fn explore(
    sources: &Sources,
    start: &Render,
    reached: BTreeSet<usize>,
    budget: usize,
    trace: Tracer,
) -> Result<Exploration> {
    let solver = Solver::new(sources, &start.case, &start.supplied);
    let mut explorer = Explorer {
        start: &start.case,
        solver: &solver,
        repairer: Repairer::new(&solver),
        trace,
        budget,
        reached,
        tried: FxHashSet::from_iter([String::new()]),
        attempts: Vec::new(),
        broken: Vec::new(),
        retries: Vec::new(),
        done: Exploration::default(),
    };
    let Some((root, root_render)) = explorer.find_root(start)? else { return Ok(explorer.done) };
    explorer.repairer.learn_from_rendered(&root);
    let goals = Goals { sources, solver: &solver, root: &root };
    let wanted = goals.for_oldest_kubernetes().into_iter().chain(goals.for_values()).chain(goals.for_decisions());
    let wanted = wanted.map(|attempt| explorer.repairer.prepare(attempt));
    let (single, several): (Vec<_>, Vec<_>) = wanted
        .sorted_by_key(|attempt| attempt.draft.size())
        .partition(|attempt| attempt.draft.size() <= root.size() + 1);

    // The later rounds are few cases of much worth, so the early ones leave them room.
    explorer.round(single, budget * 6 / 10)?;
    explorer.round(several, budget * 7 / 10)?;
    for (round, ways) in WAYS_PER_ROUND.into_iter().enumerate() {
        let mut attempts = Vec::new();
        for branch in goals.own_branches().difference(&explorer.reached).filter(|_| ways > 0) {
            let prepared = goals.for_branch(*branch).into_iter().map(|attempt| explorer.repairer.prepare(attempt));
            attempts.extend(prepared.filter(|attempt| explorer.is_worth_trying(attempt)).take(ways));
        }
        if round == 1 {
            attempts.extend(explorer.pairs(&root_render));
        }
        explorer.round(attempts, if round == 0 { budget * 8 / 10 } else { budget })?;
    }
    Ok(explorer.done)
}

impl Explorer<'_> {
    /// The draft that makes the chart render, which is empty unless the defaults are refused.
    fn find_root(&mut self, start: &Render) -> Result<Option<(Draft, Render)>> {
        let bare = Attempt::new(Draft::default(), Condition::Is(true));
        let Err(failure) = &start.result else { return Ok(Some((bare.draft, start.clone()))) };
        let first = match failure.kind {
            FailureKind::Refused => self.repairer.answer(&bare, &failure.message),
            FailureKind::Schema => Some(Attempt { draft: self.repairer.satisfy_schema(&[], Draft::default()), ..bare }),
            _ => None,
        };
        self.retries.extend(first.map(|attempt| self.repairer.prepare(attempt)));
        while !self.retries.is_empty() {
            self.round(Vec::new(), self.budget)?;
            if let Some((render, attempt)) =
                self.done.renders.last().zip(self.attempts.last()).filter(|(render, _)| render.result.is_ok())
            {
                let trust = if attempt.draft.trust == Trust::Guess { Trust::Undocumented } else { Trust::Documented };
                return Ok(Some((Draft { trust, ..attempt.draft.clone() }, render.clone())));
            }
        }
        Ok(None)
    }

    fn case_of(&self, draft: &Draft) -> Case {
        self.start
            .derive(draft.overrides(), if draft.trust == Trust::Guess { CaseKind::Guessed } else { CaseKind::Derived })
    }

    fn is_worth_trying(&self, attempt: &Attempt) -> bool {
        !self.broken.iter().any(|broken| attempt.draft.includes(broken))
            && !self.tried.contains(&self.case_of(&attempt.draft).name)
    }

    /// Renders the retries and `attempts`, up to `limit` cases in all rounds so far.
    fn round(&mut self, attempts: Vec<Attempt>, limit: usize) -> Result<()> {
        let (mut chosen, mut cases) = (Vec::new(), Vec::new());
        for attempt in std::mem::take(&mut self.retries).into_iter().chain(attempts) {
            let case = self.case_of(&attempt.draft);
            if self.broken.iter().any(|broken| attempt.draft.includes(broken)) || !self.tried.insert(case.name.clone())
            {
                continue;
            }
            if self.done.renders.len() + cases.len() >= limit {
                self.done.left_out += 1;
                continue;
            }
            cases.push(case);
            chosen.push(attempt);
        }
        if cases.is_empty() {
            return Ok(());
        }
        for (attempt, (mut render, reached)) in chosen.into_iter().zip((self.trace)(&cases)?) {
            self.reached.extend(reached);
            match &render.result {
                Err(failure) if failure.kind == FailureKind::Refused => {
                    self.retries.extend(
                        self.repairer.answer(&attempt, &failure.message).map(|retry| self.repairer.prepare(retry)),
                    );
                }
                Err(failure) if failure.kind != FailureKind::Schema => {
                    self.broken.push(attempt.draft.clone());
                    if blame::is_ours(failure, &render.case, attempt.draft.trust) {
                        render.case.kind = CaseKind::Guessed;
                        // If it also fails without what we filled in, it is the chart's fault after all.
                        self.retries
                            .extend(attempt.unfilled.clone().map(|draft| Attempt::new(draft, attempt.goal.clone())));
                    }
                }
                _ => {}
            }
            self.attempts.push(attempt);
            self.done.renders.push(render);
        }
        Ok(())
    }

    fn pairs(&mut self, root: &Render) -> Vec<Attempt> {
        let rendered = self.done.renders.iter().chain([root]).filter(|render| render.result.is_ok());
        let by_overrides: FxHashMap<&[Override], &Render> =
            rendered.map(|render| (&render.case.overrides[..], render)).collect();
        let singles =
            self.attempts.iter().zip(&self.done.renders).filter(|(_, render)| render.case.kind == CaseKind::Derived);
        let effects = singles.filter_map(|(attempt, render)| {
            let subject = attempt.subject.as_ref()?;
            let (own, others): (Vec<Override>, Vec<Override>) = render
                .case
                .overrides
                .iter()
                .cloned()
                .partition(|setting| setting.path().is_some_and(|path| subject.starts_with(path)));
            let before = by_overrides.get(&others[..]).unwrap_or(&root);
            let is_switch = matches!(&own[..], [Override::Value(path, value)] if value.is_boolean() || self.solver.samples.choices(path).contains(value));
            Some((attempt, Effect::between(before.result.as_ref().ok()?, render.result.as_ref().ok()?, is_switch)))
        });
        let effects = effects
            .unique_by(|(attempt, _)| {
                attempt
                    .subject
                    .clone()
                    .map(|path| self.solver.get(&attempt.draft, &path).map(|value| (path, value.into_owned())))
            })
            .collect_vec();
        let only_effects = effects.iter().map(|(_, effect)| effect).collect_vec();
        let mut joined = pairs::of(&only_effects).filter_map(|(a, b)| {
            let (a, b) = (effects[a].0, effects[b].0);
            let (draft, goal) = (a.draft.join(&b.draft)?, a.goal.and(&b.goal));
            (self.solver.holds(&goal, &draft) != Some(false)).then(|| Attempt::new(draft, goal))
        });
        let room = self.budget.saturating_sub(self.done.renders.len());
        let attempts = joined
            .by_ref()
            .map(|attempt| self.repairer.prepare(attempt))
            .filter(|attempt| self.is_worth_trying(attempt))
            .take(room)
            .collect();
        let left_out = joined.count();
        self.done.left_out += left_out;
        attempts
    }
}

//! Gives a case the further values that a user would give with it.

use super::draft::Draft;
use super::goals::Attempt;
use super::samples::{Kind, Trust};
use super::solver::Solver;
use crate::base::value::{Value, ValueExt};
use crate::chart::analysis::{Condition, ITEM, Path, Refusal, Use, child};

const MOST_REPAIRS: usize = 12;

pub struct Repairer<'a> {
    solver: &'a Solver<'a>,
    /// Empty values that templates print without asking, each with the conditions under which they do.
    blanks: Vec<(&'a Path, &'a [Condition])>,
    foreseeable: Vec<&'a Refusal>,
}

impl<'a> Repairer<'a> {
    pub fn new(solver: &'a Solver<'a>) -> Self {
        let (samples, defaults) = (&solver.samples, Draft::default());
        let blanks = samples.analysis.values.iter().filter(|(path, usage)| {
            let present = solver.get(&defaults, path);
            let is_blank = present.as_deref().is_none_or(|value| value.is_null() || value == "");
            // A key that is missing beside others is the chart's slip, and not the user's to fill.
            let is_expected = samples.key_trust(path) == Trust::Documented
                || !solver
                    .get(&defaults, &path[..path.len().saturating_sub(1)])
                    .is_some_and(|parent| parent.is_truthy());
            let is_printed = usage.uses.iter().any(|how| matches!(how, Use::Printed | Use::Template | Use::Number));
            // What the defaults print as a blank can stay one.
            let by_default = || usage.guards.iter().map(|guard| solver.holds(guard, &defaults));
            let may_stay = || by_default().any(|read| read == Some(true)) || by_default().all(|read| read.is_none());
            is_blank
                && is_expected
                && is_printed
                && !may_stay()
                && samples.is_needed(path)
                && !path.contains(&ITEM.to_owned())
        });
        let blanks = blanks.map(|(path, usage)| (path, &usage.guards[..])).collect();
        Self { solver, blanks, foreseeable: samples.analysis.refusals.iter().collect() }
    }

    /// A refusal that we expect for a draft that renders is one that we have misread.
    pub fn learn_from_rendered(&mut self, draft: &Draft) {
        self.foreseeable.retain(|refusal| self.solver.holds(&refusal.when, draft) != Some(true));
    }

    /// Fills the blanks that the draft brings into use, and answers each refusal that we can foresee.
    pub fn prepare(&self, mut attempt: Attempt) -> Attempt {
        let (solver, defaults) = (self.solver, Draft::default());
        for _ in 0..MOST_REPAIRS {
            let refusals = self.foreseeable.iter();
            let mut foreseen = refusals.filter(|refusal| solver.holds(&refusal.when, &attempt.draft) == Some(true));
            let Some(draft) = foreseen.find_map(|refusal| self.avoid(&attempt, refusal)) else { break };
            attempt.draft = draft;
        }
        let unfilled = attempt.draft.clone();
        for (path, guards) in &self.blanks {
            let comes_into_use = |guard: &Condition| {
                solver.holds(guard, &attempt.draft) != Some(false) && solver.holds(guard, &defaults) == Some(false)
            };
            if guards.iter().any(comes_into_use)
                && !solver.get(&attempt.draft, path).is_some_and(|value| value.is_truthy())
            {
                let filled = Some(solver.samples.filled(path)).filter(|filled| filled.trust > Trust::Guess);
                attempt.draft =
                    filled.and_then(|filled| solver.assign(&attempt.draft, path, filled)).unwrap_or(attempt.draft);
            }
        }
        Attempt { unfilled: Some(unfilled).filter(|draft| !draft.has_same_overrides(&attempt.draft)), ..attempt }
    }

    /// Another try at a case that the chart refused with this message.
    pub fn answer(&self, attempt: &Attempt, message: &str) -> Option<Attempt> {
        let refusals = self.solver.samples.analysis.refusals.iter().filter(|refusal| {
            message.starts_with(refusal.message.trim_end_matches(" ..."))
                && self.solver.holds(&refusal.when, &attempt.draft) != Some(false)
        });
        let likeliest =
            itertools::Itertools::sorted_by_key(refusals, |refusal| std::cmp::Reverse(refusal.message.len()));
        let draft = likeliest.into_iter().find_map(|refusal| self.avoid(attempt, refusal))?;
        (attempt.repairs < MOST_REPAIRS).then(|| Attempt { draft, repairs: attempt.repairs + 1, ..attempt.clone() })
    }

    fn avoid(&self, attempt: &Attempt, refusal: &Refusal) -> Option<Draft> {
        let drafts = self.solver.solve(&refusal.when.not().and(&attempt.goal), &attempt.draft);
        let keeps_overrides = |draft: &Draft| {
            attempt.draft.values.keys().all(|path| draft.values.keys().any(|kept| path.starts_with(kept)))
        };
        drafts.into_iter().find(|draft| !draft.has_same_overrides(&attempt.draft) && keeps_overrides(draft))
    }

    /// Supplies what the schema demands at and below `path`.
    pub fn satisfy_schema(&self, path: &[String], mut draft: Draft) -> Draft {
        let solver = self.solver;
        let Some(schema) = solver.samples.documented.schema(path) else { return draft };
        for (key, _) in schema["properties"].entries() {
            let path = child(path, key);
            let (present, own) = (
                solver.get(&draft, &path).map(|value| Kind::of(&value).map(|kind| (kind, value.is_truthy()))),
                solver.samples.documented.schema(&path).unwrap_or(&Value::Null),
            );
            let is_missing = match present.flatten() {
                Some((Kind::Map, _)) => {
                    draft = self.satisfy_schema(&path, draft);
                    false
                }
                Some((_, is_filled)) => !is_filled && (own["minLength"].is_truthy() || own["minItems"].is_truthy()),
                None => schema["required"].items().iter().any(|required| required == key) && own["type"].is_string(),
            };
            if is_missing {
                draft = solver.assign(&draft, &path, solver.samples.filled(&path)).unwrap_or(draft);
            }
        }
        draft
    }
}

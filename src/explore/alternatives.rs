//! Small changes to a case that might take a fault away: those that print what it lacks, and those that fill a blank.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::samples::{Kind, Trust};
use super::solver::Solver;
use crate::base::value::{Value, ValueExt};
use crate::chart::analysis::{Condition, ITEM, Path, Sources, Usage};
use crate::render::{Case, CaseKind, Override, Render, supplied};

const MOST_ALTERNATIVES: usize = 8;
const MOST_CHANGES: usize = 3;
const MOST_BLANKS: usize = 12;

pub struct Alternatives<'a> {
    sources: &'a Sources,
    /// For a text, the innermost branch round each place where a template has it.
    branches: FxHashMap<String, Vec<usize>>,
}

impl<'a> Alternatives<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, branches: FxHashMap::default() }
    }

    /// Each as the changes and the case with them. `template` is the one near which they are likeliest to be.
    pub fn printing(&mut self, marks: &[String], render: &Render, template: &str) -> Vec<(Vec<Override>, Case)> {
        let sources = self.sources;
        let solver = Solver::new(sources, &render.case, &render.supplied).free_of_the_users_values();
        let others = render.case.overrides.iter().filter(|setting| setting.path().is_none()).cloned().collect();
        let start = Draft { others, ..Draft::default() };
        let of_mark =
            |mark: &String| self.branches.entry(mark.clone()).or_insert_with(|| branches_with(sources, mark)).clone();
        let nearness = |branch: &usize| {
            let holds = |file: &&_| branch_range(file).contains(branch);
            let name = sources.library.files.iter().find(holds).map_or("", |file| &file.name);
            Reverse(name.bytes().zip(template.bytes()).take_while(|(one, other)| one == other).count())
        };
        let branches = marks.iter().flat_map(of_mark).unique().sorted_by_cached_key(nearness);
        let conditions = branches.flat_map(|branch| &sources.analysis().branches[branch]);
        let unmet = conditions.filter(|condition| solver.holds(condition, &start) != Some(true));
        let drafts = unmet.flat_map(|condition| solver.solve(condition, &start).into_iter().take(2));
        let changes = drafts
            .filter(|draft| draft.trust > Trust::Guess)
            .map(|draft| draft.overrides().into_iter().filter(|setting| !start.others.contains(setting)).collect_vec());
        let solved = changes.filter(|changes| (1..=MOST_CHANGES).contains(&changes.len())).unique();
        let solved = solved.take(4 * MOST_ALTERNATIVES).sorted_by_key(Vec::len).take(MOST_ALTERNATIVES);
        let switched = self.restoring(render).into_iter().take(MOST_ALTERNATIVES).chain(enabling(&solver, render));
        let all = switched.chain(solved).unique();
        all.map(|changes| (changes.clone(), changed(&render.case, changes))).collect()
    }

    /// Fills the blanks that the overrides have brought into use: those that templates take for granted, with one more or
    /// with the rest of the section.
    pub fn completing(&self, render: &Render, template: &str) -> Vec<(Vec<Override>, Case)> {
        let (sources, case) = (self.sources, &render.case);
        let solver = Solver::new(sources, case, &render.supplied).free_of_the_users_values();
        let declared = supplied(&Case { overrides: Vec::new(), ..case.clone() });
        let (before, nothing) = (Solver::new(sources, case, &declared), Draft::default());
        let start = Draft {
            others: case.overrides.iter().filter(|own| own.path().is_none()).cloned().collect(),
            ..Draft::default()
        };
        let explored = || case.overrides.iter().filter_map(Override::path);
        let is_blank = |path: &[String]| {
            let is_leaf = sources.analysis().children(path).iter().all(|key| *key == ITEM);
            is_leaf
                && !solver.get(&start, path).is_some_and(|own| own.is_truthy())
                && solver.samples.kind(path) != Kind::Switch
        };
        // A made-up list or map may lack any key. Elsewhere a user knows only the documented ones.
        let is_for_user = |path: &[String]| match explored().find(|own| path.starts_with(own)) {
            Some(own) => own.len() < path.len(),
            None => sources.documents(path) && !path.contains(&ITEM.to_owned()),
        };
        // To turn an option off opens no section.
        let opened = case.overrides.iter().filter(|own| !matches!(own, Override::Value(_, Value::Bool(false))));
        let sections = opened.filter_map(|own| Some(own.path()?.split_last()?.1)).filter(|own| !own.is_empty());
        let sections = sections.collect_vec();
        let is_in_section = |path: &[String]| sections.iter().any(|section| path.starts_with(section));
        let is_new = |path: &[String], guards: &[Condition]| {
            is_in_section(path) || guards.iter().all(|guard| before.holds(guard, &nothing) == Some(false))
        };
        let blanks = sources.analysis().values.iter().filter(|(path, Usage { guards, .. })| {
            let is_read = || guards.iter().any(|guard| solver.holds(guard, &start) != Some(false));
            !path.is_empty() && is_new(path, guards) && is_read() && is_for_user(path) && is_blank(path)
        });
        let is_elsewhere = |usage: &Usage| sources.library.files[usage.position.0].name != template;
        let nearness = |path: &[String]| {
            let shared = |own: &[String]| own.iter().zip(path).take_while(|(one, other)| one == other).count();
            Reverse(explored().map(shared).max())
        };
        let blanks = blanks
            .sorted_by_key(|(path, usage)| (!solver.samples.is_needed(path), nearness(path), is_elsewhere(usage)));
        let blanks = blanks.map(|(path, _)| path).take(MOST_BLANKS).collect_vec();
        let fill =
            |draft: Draft, path: &&Path| solver.assign(&draft, path, solver.samples.filled(path)).unwrap_or(draft);
        let needed = blanks.iter().filter(|path| solver.samples.is_needed(path)).fold(nothing.clone(), fill);
        // A comment's example may hold the very entry that the feature needs.
        let from_example = |path: &&Path| {
            let example = sources.documented().example(path).filter(|own| own.is_truthy())?;
            solver.assign(&needed, path, solver.samples.exactly(path, example.clone()))
        };
        let drafts = blanks.iter().map(|path| fill(needed.clone(), path)).chain(blanks.iter().filter_map(from_example));
        let of_sections = blanks.iter().filter(|path| is_in_section(path)).fold(needed.clone(), fill);
        let changes = [needed.clone(), of_sections].into_iter().chain(drafts).map(|draft| draft.overrides());
        changes
            .filter(|own| !own.is_empty())
            .unique()
            .map(|changes| (changes.clone(), changed(case, changes)))
            .collect()
    }

    /// The analysis cannot read every condition, so each switch that the case has moved is also put back.
    fn restoring(&self, render: &Render) -> Vec<Vec<Override>> {
        let mut found = Vec::new();
        render.supplied.for_each_scalar(&mut |keys, value| {
            let default = self.sources.chart.defaults.at(keys).filter(|default| *default != value);
            if let (Some(default @ Value::Bool(_)), true) = (default, value.is_boolean()) {
                found.push(vec![Override::Value(keys.iter().map(|key| (*key).to_owned()).collect(), default.clone())]);
            }
        });
        found
    }
}

/// Turns on each section in which exploration has turned on an option, since the mark may be no literal text.
fn enabling(solver: &Solver, render: &Render) -> Vec<Vec<Override>> {
    let switch_beside = |setting: &Override| {
        let Override::Value(option, Value::Bool(true)) = setting else { return None };
        let switch = [option.split_last()?.1, &["enabled".to_owned()]].concat();
        (solver.base.at(&switch)? == false).then(|| vec![Override::Value(switch, true.into())])
    };
    render.case.overrides.iter().filter_map(switch_beside).collect()
}

fn branch_range(file: &crate::chart::template::SourceFile) -> std::ops::Range<usize> {
    file.first_branch..file.first_branch + file.template.branches.len()
}

fn branches_with(sources: &Sources, mark: &str) -> Vec<usize> {
    let mut found = Vec::new();
    for file in sources.library.files.iter().filter(|file| !mark.is_empty() && !file.is_notes()) {
        for (offset, _) in file.text.match_indices(mark) {
            let round = branch_range(file).zip(&file.template.branches).filter(|(_, own)| own.span.contains(&offset));
            found.extend(round.min_by_key(|(_, own)| own.span.len()).map(|(number, _)| number));
        }
    }
    found
}

fn changed(case: &Case, changes: Vec<Override>) -> Case {
    let is_replaced = |old: &Override| {
        changes.iter().any(|new| match (old.path(), new.path()) {
            (Some(old), Some(new)) => old.starts_with(new),
            _ => matches!((old, new), (Override::KubeVersion(_), Override::KubeVersion(_))),
        })
    };
    let kept = case.overrides.iter().filter(|old| !is_replaced(old)).cloned().collect_vec();
    case.derive([kept, changes].concat(), CaseKind::Derived)
}

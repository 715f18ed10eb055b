//! Merges what the cases of a comparison show into one finding for each cause.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{Compared, Comparison, State, snapshot_file};
use crate::app;
use crate::contract::Topic;
use crate::contract::change::{Change, Kind, latest};
use crate::render::Render;
use crate::rules::changes::snapshot::{CASE_CHANGED, case_not_stored, case_refused, case_undeclared};
use crate::rules::changes::{OBJECT_CHANGED, fault_of, rule_of};
use crate::rules::{Fault, Finding, Site};

/// A message names this many permissions; its diff has them all.
const MOST_NAMED: usize = 3;
/// Finding a line takes a pass over its template, and nobody reads more changes than this one by one.
const MOST_PLACED: usize = 200;

const CRASHED: &str = "crashed";

pub struct Difference {
    pub finding: Finding,
    /// Those of `Compared::changes` and `Compared::own_cause` that it stands for.
    pub causes: Vec<String>,
}

/// One cause of a change, with the simplest case that shows it first.
struct Merged<'c> {
    change: &'c Change,
    fault: Fault,
    renders: Vec<&'c Render>,
}

impl Compared<'_> {
    /// The cause, if the case as a whole has come, gone or stopped rendering.
    pub fn own_cause(&self, format: u64) -> Option<String> {
        let (is_declared, values) = (self.cell.terms.is_empty(), &self.cell.values);
        match (self.state, self.render.as_deref().map(|render| &render.result)) {
            (State::Undeclared, _) => Some(format!("undeclared {values}")),
            (State::Rendered, _) if format == 1 && is_declared && !self.is_stored => Some(format!("new {values}")),
            (State::Refused, Some(Err(failure))) if self.is_stored => {
                Some(format!("{} {}", if failure.is_charts_answer() { "refused" } else { CRASHED }, failure.message))
            }
            _ => None,
        }
    }
}

impl Comparison<'_> {
    /// Finding their lines takes further renders, which `are_placed` asks for.
    pub fn differences(&self, are_placed: bool) -> Vec<Difference> {
        let Some(snapshot) = self.snapshot else { return Vec::new() };
        let mut fix = "if this is intended, run `chartgate update` and commit the snapshot".to_owned();
        let (then, now) = (snapshot.origin.helm_major, self.rendering.loaded.context.helm.major);
        if then != now {
            fix = format!(
                "the snapshot was made with Helm {then} and this is Helm {now}, which reads some values differently: check with Helm {then} first; {fix}"
            );
        }
        let mut differences = self.of_cases();
        differences.extend(self.of_contracts(are_placed));
        for Difference { finding, causes } in &mut differences {
            if !causes[0].starts_with(CRASHED) {
                finding.fix = fix.clone();
            }
            let snapshot = || snapshot_file(self.rendering.loaded.context, &self.rendering.loaded.target).ok();
            finding.file = finding.file.take().or_else(|| Some(snapshot()?.to_string_lossy().into_owned()));
        }
        differences.sort_by(|a, b| a.finding.order().cmp(&b.finding.order()));
        differences
    }

    fn of_cases(&self) -> Vec<Difference> {
        let by_cause =
            self.cases.iter().filter_map(|case| Some((case.own_cause(self.format())?, case))).into_group_map();
        let difference = |(cause, mut cases): (String, Vec<&Compared>)| {
            cases.sort_by_key(|case| case.cell.terms.len());
            let renders: Vec<&Render> = cases.iter().filter_map(|case| case.render.as_deref()).collect();
            let values = &cases[0].cell.values;
            let chart = &self.rendering.loaded.chart.name;
            let fault = match renders.first().map(|render| &render.result) {
                None => case_undeclared(values, &cause),
                Some(Ok(_)) => case_not_stored(values, &cause),
                Some(Err(failure)) => case_refused(chart, &renders[0].case.name, &cause, failure),
            };
            Difference { finding: app::finding(self.rendering, &CASE_CHANGED, fault, &renders), causes: vec![cause] }
        };
        by_cause.into_iter().map(difference).collect()
    }

    fn of_contracts(&self, are_placed: bool) -> Vec<Difference> {
        let mut merged: BTreeMap<&str, Merged> = BTreeMap::new();
        let mut unplaced: BTreeSet<&String> = BTreeSet::new();
        let stored = self.cases.iter().filter(|case| self.speaks_for(case) && !case.changes.is_empty());
        for case in stored.sorted_by_key(|case| case.cell.terms.len()) {
            let Some(render) = case.render.as_deref() else { continue };
            let Some(release) = self.rendering.loaded.release(render) else { continue };
            for (change, cause) in &case.changes {
                if merged.len() >= MOST_PLACED && !merged.contains_key(cause.as_str()) {
                    unplaced.insert(cause);
                    continue;
                }
                let first = || Merged { change, fault: fault_of(change, cause, &release), renders: Vec::new() };
                let Merged { fault, renders, .. } = merged.entry(cause).or_insert_with(first);
                // Format 1 would have let it pass.
                let is_news = !case.is_stored || change.fact().is_some_and(|fact| fact.key.topic == Topic::Field);
                fault.since = if is_news && (renders.is_empty() || fault.since > 0) { 2 } else { 0 };
                renders.push(render);
            }
        }
        let groups = merged.into_values().into_group_map_by(folding_key);
        let rest = (!unplaced.is_empty()).then(|| self.rest(unplaced.into_iter().cloned().collect()));
        let firsts = groups.values().filter(|_| are_placed).map(|group| &group[0].renders[0].case);
        // One helm call traces them all. If it fails, the findings have no line.
        drop(self.rendering.origins(&firsts.collect_vec()));
        groups.into_values().map(|group| self.difference(&group, are_placed)).chain(rest).collect()
    }

    fn rest(&self, causes: Vec<String>) -> Difference {
        let message = format!("{} more changes are not listed; the snapshot's diff has them all", causes.len());
        let fault = Fault::new(OBJECT_CHANGED.severity, Site::Chart, crate::base::value::digest(&causes), message);
        Difference { finding: app::finding(self.rendering, &OBJECT_CHANGED, fault, &[]), causes }
    }

    fn difference(&self, group: &[Merged], is_placed: bool) -> Difference {
        let Merged { change, fault, renders } = &group[0];
        let causes: Vec<String> = group.iter().map(|merged| merged.fault.cause.clone()).collect();
        let namespace = &renders[0].case.placement.namespace;
        let others = group[1..].iter().filter_map(|merged| match &merged.change.kind {
            Kind::PermissionLost(access) | Kind::PermissionGained(access) => Some(access.text(namespace)),
            _ => None,
        });
        let more = (group.len() > MOST_NAMED).then(|| format!("and {} more", group.len() - MOST_NAMED));
        let message = [fault.message.clone()].into_iter().chain(others).take(MOST_NAMED).chain(more).join(", ");
        let site = if is_placed { fault.site.clone() } else { Site::Chart };
        let fault = Fault { message, site, cause: causes.join(", "), ..fault.clone() };
        let mut finding = app::finding(self.rendering, rule_of(change), fault, renders);
        let diff: String = group.iter().filter_map(|merged| merged.change.diff()).collect();
        finding.diff = (!diff.is_empty()).then(|| self.rendering.secrets.redact(&diff));
        finding.object = finding.object.or_else(|| Some(latest(&change.entry).id.to_string()));
        Difference { finding, causes }
    }
}

/// The permissions that one holder loses, or gains, at one line have one cause, such as a binding that has gone.
fn folding_key(merged: &Merged) -> String {
    let (Kind::PermissionLost(access) | Kind::PermissionGained(access)) = &merged.change.kind else {
        return merged.fault.cause.clone();
    };
    let place = match &merged.fault.site {
        Site::Field { object, path, .. } => Some((object, path)),
        _ => None,
    };
    let holder = &latest(&merged.change.entry).id;
    format!("{:?}", (rule_of(merged.change).id, holder, access.concern, place, &merged.renders[0].case.name))
}

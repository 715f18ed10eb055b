//! The evidence for one deployed release: its own values, name and namespace, and no other case.

use super::evidence::{Evidence, Step, contracts_of};
use super::moved_values::{dropped_keys, interface};
use super::reuse;
use crate::app::{self, Rendering};
use crate::base::error::{Error, Result};
use crate::kube::manifest::Objects;
use crate::render::{Override, Render};
use crate::report::Outcome;
use crate::rules::upgrade::values::{self, Dropped};
use crate::rules::upgrade::{Impact, Installer, Tool, metadata};
use crate::rules::{self, Check, Finding, Severity};

#[derive(Default)]
pub struct Deployed {
    /// Empty if the release is removed, or does not render.
    pub objects: Objects,
    /// The user's keys that the new version does not read.
    pub dropped: Vec<Dropped>,
}

/// Without `old` it is a first install, and without `new` an uninstall.
pub fn compare(
    old: Option<&Rendering>,
    new: Option<&Rendering>,
    installer: Installer,
    outcome: &mut Outcome,
) -> Result<Deployed> {
    let Some(subject) = new.or(old) else { return Ok(Deployed::default()) };
    outcome.cases += 1;
    let mut evidence = Evidence { installer: Some(installer), ..Evidence::default() };
    let before = old.map(|old| render(old, false)).transpose()?;
    let mut after = render(subject, old.is_some() && installer.tool != Tool::Apply)?;
    if new.is_none() {
        after.result = Ok(Vec::new());
    } else if let Some(old) = old.filter(|_| after.result.is_err() && installer.tool != Tool::Apply)
        && render(old, true)?.result.is_err()
    {
        after = render(subject, false)?;
        evidence.not_compared.push("what only an upgrade renders, as both versions need a cluster for that".to_owned());
    }
    let mut step = Step { old: None, comparable: None, new: &after, worst: Impact::Fails, failure: None };
    let mut dropped = Vec::new();
    if let (Some(old), Some(before)) = (old, &before) {
        if let Err(failure) = &before.result {
            let cause = format!("your values do not render, so nothing was compared: {}", failure.message);
            return Err(Error::in_file(&old.loaded.chart.shown, cause));
        }
        step.old = old.loaded.release(before).map(|release| contracts_of(old).of(&release));
        let failure = after.result.as_ref().err();
        step.failure = failure.and_then(|it| values::now_failing(&subject.loaded.chart.name, &after.case, it, true));
        evidence.old_version = Some(old.loaded.chart.version.clone()).filter(|version| !version.is_empty());
        evidence.old_app_version = old.loaded.chart.app_version.clone();
        if let Some(new) = new {
            dropped = dropped_keys((old, before), (new, &after), true)?;
            evidence.about_values.extend(dropped.iter().map(|key| key.observation(&interface(new))));
            evidence.about_values.extend(metadata::compare(&old.loaded.chart, &new.loaded.chart));
            if installer.tool == Tool::Helm {
                evidence.about_values.extend(reuse::crash(old, new, &after)?);
            }
        }
    }
    if let Some(new) = new.filter(|_| step.failure.is_none()) {
        evidence.new_findings = findings(new, &after)?;
        if let (Some(old), Some(before)) = (old, &before) {
            evidence.old_findings = findings(old, before)?;
        }
    }
    evidence.steps.push(step);
    evidence.conclude(subject, &|text| old.unwrap_or(subject).secrets.redact(text), outcome);
    if let Some(upgrade) = outcome.upgrades.last_mut().filter(|_| new.is_none()) {
        upgrade.new_version = None;
    }
    Ok(Deployed { objects: after.result.unwrap_or_default(), dropped })
}

fn render(side: &Rendering, is_upgrade: bool) -> Result<Render> {
    let mut case = side.loaded.cases[0].clone();
    case.overrides.extend(is_upgrade.then_some(Override::Upgrade));
    Ok(side.render(&[case])?.remove(0))
}

/// What is wrong in the chart's source alone is its author's concern.
fn findings(side: &Rendering, render: &Render) -> Result<Vec<Finding>> {
    let mut findings = app::judge(side, std::slice::from_ref(render))?;
    findings.retain(|finding| !rules::by_id(&finding.rule).is_some_and(|rule| matches!(rule.check, Check::Source(_))));
    // These values are final, so a field that the server refuses is no longer the user's to fill or correct.
    let is_refused = |finding: &&mut Finding| {
        let is_pinned = side.loaded.settings.rule_set.is_some_and(|pinned| pinned < rules::RULE_SET);
        finding.severity == Severity::Warning
            && !is_pinned
            && rules::is_refusal(finding, side.loaded.context.helm.major)
    };
    findings.iter_mut().filter(is_refused).for_each(|finding| finding.severity = Severity::Error);
    Ok(findings)
}

//! The evidence for one deployed release: its own values, name and namespace, and no other case.

use super::evidence::{Evidence, Step, contracts_of};
use super::from_chart::interface;
use crate::app::{self, Rendering};
use crate::base::error::{Error, Result};
use crate::kube::manifest::Objects;
use crate::render::{Override, Render};
use crate::report::Outcome;
use crate::rules::upgrade::{Impact, Installer, Tool, values};
use crate::rules::{self, Check, Finding};

#[derive(Default)]
pub struct Deployment {
    pub installer: Installer,
    /// The objects that the cluster gets from elsewhere, before and after.
    #[expect(dead_code)]
    pub beside: [Objects; 2],
}

/// Gives the objects of both sides.
pub fn compare(
    old: Option<&Rendering>,
    new: Option<&Rendering>,
    deployment: &Deployment,
    outcome: &mut Outcome,
) -> Result<[Objects; 2]> {
    let Some(subject) = new.or(old) else { return Ok(Default::default()) };
    outcome.cases += 1;
    let is_upgrade = old.is_some() && deployment.installer.tool == Tool::Helm;
    let before = old.map(|old| render(old, false)).transpose()?;
    let after = match new {
        Some(new) => render(new, is_upgrade)?,
        None => Render { result: Ok(Vec::new()), ..render(subject, false)? },
    };
    let mut evidence = Evidence { is_deployed: true, ..Evidence::default() };
    let mut step = Step { old: None, comparable: None, new: &after, worst: Impact::Fails, failure: None };
    if let (Some(old), Some(before)) = (old, &before) {
        if let Err(failure) = &before.result {
            let cause = format!("your values do not render, so nothing was compared: {}", failure.message);
            return Err(Error::in_file(&old.loaded.chart.shown, cause));
        }
        step.old = old.loaded.release(before).map(|release| contracts_of(old).of(&release));
        let failure = after.result.as_ref().err();
        step.failure = failure.and_then(|it| values::now_failing(&subject.loaded.chart.name, &after.case, it, true));
        evidence.old_version = Some(old.loaded.chart.version.clone());
        evidence.old_app_version = old.loaded.chart.app_version.clone();
        evidence.about_values = values::compare(Some(&interface(old)), &interface(subject), &after.supplied);
        evidence.about_values.retain(|observation| observation.impact <= Impact::Breaking);
    }
    if let Some(new) = new.filter(|_| step.failure.is_none()) {
        evidence.new_findings = findings(new, &after)?;
        if let (Some(old), Some(before)) = (old, &before) {
            evidence.old_findings = findings(old, before)?;
        }
    }
    evidence.steps.push(step);
    evidence.conclude(subject, &|text| old.unwrap_or(subject).secrets.redact(text), outcome);
    Ok([before.and_then(|render| render.result.ok()).unwrap_or_default(), after.result.unwrap_or_default()])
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
    Ok(findings)
}

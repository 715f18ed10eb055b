//! From what the two sides showed to the upgrade's report and its verdict.

use std::collections::HashMap;

use itertools::Itertools;

use super::one_release;
use crate::app;
use crate::app::Rendering;
use crate::contract::{Contract, Contracts};
use crate::render::Render;
use crate::report::Outcome;
use crate::rules::schema::unserved_api;
use crate::rules::upgrade::{
    Bump, Comparison, IMAGE_CHANGED, Impact, Installer, Merged, Noise, ObjectDiff, Observation, Round, Section,
    Upgrade, UpgradeChange,
};
use crate::rules::{self, Fault, Finding, Severity};

/// One case, as the old side had it and as the new one renders it.
pub struct Step<'a> {
    /// None if the case is not to be compared.
    pub old: Option<Contract>,
    pub new: &'a Render,
    /// The new side's contract, where a snapshot as the old side calls for its own form.
    pub comparable: Option<Contract>,
    /// Nothing that this case alone shows is worse than this.
    pub worst: Impact,
    /// The case rendered before and does not now.
    pub failure: Option<Observation>,
}

#[derive(Default)]
pub struct Evidence<'a> {
    /// Set where one deployed release is judged.
    pub installer: Option<Installer>,
    pub old_version: Option<String>,
    pub old_app_version: Option<String>,
    /// The old side was installed for real, with passwords and certificates drawn at random.
    pub is_old_random: bool,
    pub steps: Vec<Step<'a>>,
    pub about_values: Vec<Observation>,
    pub old_findings: Vec<Finding>,
    pub new_findings: Vec<Finding>,
    pub not_compared: Vec<String>,
}

impl Evidence<'_> {
    /// `redact_old` removes the secrets that only the old side has.
    pub fn conclude(self, new: &Rendering, redact_old: &dyn Fn(&str) -> String, outcome: &mut Outcome) {
        let mut comparison = self.compare(new);
        let is_deployed = self.installer.is_some();
        if let Some(installer) = &self.installer {
            let has_new_program =
                comparison.changes.iter().any(|change| change.observation.rule.id == IMAGE_CHANGED.id);
            comparison.changes = one_release::for_operator(comparison.changes, installer, has_new_program);
        }
        let mut sections = HashMap::new();
        let bump = Bump { old: self.old_version.as_deref(), new: &new.loaded.chart.version };
        let judge = |Merged { observation, cases, .. }: &Merged| {
            let Observation { rule, impact, fault } = observation.clone();
            let severity = impact.severity(bump.allows_breaking() && !is_deployed);
            let renders = cases.iter().map(|number| self.steps[*number].new).collect_vec();
            let finding = redacted(app::finding(new, rule, Fault { severity, ..fault }, &renders), redact_old);
            sections.insert(finding.fingerprint.clone(), Section::of(observation));
            (impact, finding)
        };
        let printed = comparison.changes.iter().filter(|change| change.observation.fault.site.is_printed());
        // One helm call traces them all. If it fails, the findings have no line.
        drop(
            new.origins(&printed.filter_map(|change| Some(&self.steps[*change.cases.first()?].new.case)).collect_vec()),
        );
        let mut changes = comparison.changes.iter().map(judge).collect_vec();
        // Changes of one rule stay together. Of the safe ones, a new image is what most readers look for.
        let rules = changes.iter().map(|(_, finding)| finding.rule.clone()).unique().collect_vec();
        changes.sort_by_key(|(impact, finding)| {
            (
                sections.get(&finding.fingerprint).copied().filter(|_| is_deployed),
                *impact,
                finding.rule != IMAGE_CHANGED.id,
                rules.iter().position(|rule| *rule == finding.rule),
            )
        });

        let introduced = absent_from(&self.old_findings, &self.new_findings, |old, new| old <= new);
        let fixed = absent_from(&self.new_findings, &self.old_findings, |_, _| true);
        let serious = changes.iter().filter(|(impact, _)| *impact != Impact::Safe).map(|(_, finding)| finding);
        new.loaded.conclude(introduced.iter().chain(serious).cloned().collect(), outcome);

        let redact = |text: &str| new.secrets.redact(&redact_old(text));
        let is_open = |finding: &Finding| outcome.findings.iter().any(|open| open.fingerprint == finding.fingerprint);
        let open = |wanted| changes.iter().filter(|(impact, finding)| *impact == wanted && is_open(finding)).count();
        let errors = || introduced.iter().filter(|finding| finding.severity == Severity::Error && is_open(finding));
        let stops_helm =
            |own: &&Finding| own.rule == unserved_api::RULE.id || rules::is_refusal(own, new.loaded.context.helm.major);
        let refusals = errors().filter(stops_helm).count();
        let errors = errors().count();
        let refused = self.steps.first().filter(|step| step.failure.is_some());
        let refused = refused.map(|_| "the objects, as the new version does not render these values".to_owned());
        let upgrade = Upgrade {
            release: None,
            chart: new.loaded.chart.name.clone(),
            old_version: self.old_version.clone(),
            new_version: Some(new.loaded.chart.version.clone()).filter(|version| !version.is_empty()),
            is_deployed,
            verdict: match is_deployed {
                true => one_release::verdict(
                    open(Impact::Fails) + refusals,
                    open(Impact::Breaking),
                    errors,
                    open(Impact::Risky),
                ),
                false => bump.verdict(open(Impact::Fails), open(Impact::Breaking), errors),
            },
            needed_version: bump
                .needed()
                .filter(|_| open(Impact::Breaking) > 0 && !bump.allows_breaking() && !is_deployed),
            changes: changes.into_iter().map(|change| as_change(sections[&change.1.fingerprint], change)).collect(),
            fixed: fixed.into_iter().map(|finding| redacted(finding, &redact)).collect(),
            permissions: comparison.grids,
            diffs: comparison
                .folded
                .diffs
                .into_iter()
                .map(|diff| ObjectDiff { diff: redact(&diff.diff), ..diff })
                .collect(),
            noise: comparison.folded.noise,
            not_compared: self.not_compared.iter().chain(&refused).map(|text| redact(text)).collect(),
        };
        outcome.upgrades.push(upgrade);
    }

    fn compare(&self, new: &Rendering) -> Comparison {
        let app_versions = self.old_app_version.clone().zip(new.loaded.chart.app_version.clone());
        let has_new_app_version = app_versions.as_ref().is_some_and(|(old, new)| old != new);
        let versions =
            self.old_version.clone().map(|old| (old, new.loaded.chart.version.clone())).into_iter().chain(app_versions);
        let noise = Noise { versions: versions.collect(), is_old_random: self.is_old_random };
        let mut comparison = Comparison::new(noise, has_new_app_version);
        let mut contracts = contracts_of(new);
        for (number, step) in self.steps.iter().enumerate() {
            if let Some(failure) = &step.failure {
                comparison.add(failure.clone(), Some((number, &step.new.case)));
            } else if let (Some(old), Some(release)) = (&step.old, new.loaded.release(step.new)) {
                let (redactor, new) =
                    (new.secrets.redactor(), step.comparable.clone().unwrap_or_else(|| contracts.of(&release)));
                let old = &crate::contract::realigned(old, &new, &redactor);
                comparison.compare(&Round { number, old, new: &new, release: &release, worst: step.worst });
            }
        }
        self.about_values.iter().for_each(|observation| comparison.add(observation.clone(), None));
        comparison
    }
}

/// An upgrade has its own rules for the fields that format 2 adds.
pub fn contracts_of(side: &Rendering) -> Contracts {
    side.loaded.contracts(1)
}

/// Those of `findings` that `others` lacks. A finding stays the same one when its template moves.
fn absent_from(others: &[Finding], findings: &[Finding], counts: impl Fn(Severity, Severity) -> bool) -> Vec<Finding> {
    let is_same = |a: &Finding, b: &Finding| {
        a.fingerprint == b.fingerprint || (&a.rule, &a.object, &a.message) == (&b.rule, &b.object, &b.message)
    };
    let is_known = |finding: &Finding| {
        others.iter().any(|other| is_same(other, finding) && counts(other.severity, finding.severity))
    };
    findings.iter().filter(|finding| !is_known(finding)).cloned().collect()
}

fn redacted(finding: Finding, redact: &dyn Fn(&str) -> String) -> Finding {
    Finding {
        message: redact(&finding.message),
        reproduce: finding.reproduce.as_deref().map(redact),
        excerpt: finding.excerpt.as_deref().map(redact),
        ..finding
    }
}

fn as_change(section: Section, (impact, finding): (Impact, Finding)) -> UpgradeChange {
    let Finding { rule, object, message, cases, fingerprint, .. } = finding;
    UpgradeChange { class: impact.class(), section, rule, object, message, cases, fingerprint }
}

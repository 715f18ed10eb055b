//! Joins an upgrade's changes with the findings that stand for them, so that a report says each thing once.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::wording::counted;
use crate::render::DEFAULT_CASE;
use crate::report::Outcome;
use crate::rules::Finding;
use crate::rules::upgrade::{Class, Section, Upgrade, UpgradeChange};

pub struct JudgedChange<'a> {
    pub change: &'a UpgradeChange,
    pub finding: Option<&'a Finding>,
    /// The reason that the user gave for accepting it.
    pub acknowledged: Option<&'a str>,
}

pub fn judged_changes<'a>(upgrade: &'a Upgrade, outcome: &'a Outcome) -> Vec<JudgedChange<'a>> {
    let open = outcome.findings.iter().map(|finding| (finding, None));
    let accepted = outcome.suppressed.iter().map(|entry| (&entry.finding, Some(entry.reason.as_str())));
    let by_fingerprint: HashMap<_, _> = accepted.chain(open).map(|entry| (&entry.0.fingerprint, entry)).collect();
    let judge = |change: &'a UpgradeChange| {
        let (finding, acknowledged) = by_fingerprint.get(&change.fingerprint).copied().unzip();
        JudgedChange { change, finding, acknowledged: acknowledged.flatten() }
    };
    upgrade.changes.iter().map(judge).collect()
}

/// For one release: the changes to tell, in the order of their sections, and the safe ones that can be folded away.
pub fn told_and_folded<'a>(
    upgrade: &'a Upgrade,
    outcome: &'a Outcome,
) -> (Vec<JudgedChange<'a>>, Vec<JudgedChange<'a>>) {
    judged_changes(upgrade, outcome).into_iter().partition(|JudgedChange { change, .. }| {
        change.class != Class::Safe
            || matches!(change.section, Section::Restarts | Section::Images)
            || change.rule == "chart-changed"
    })
}

/// The findings that no list of changes shows: all of them, unless the verb is `diff`.
pub fn findings_besides_changes(outcome: &Outcome) -> Vec<&Finding> {
    let changes = outcome.upgrades.iter().flat_map(|upgrade| &upgrade.changes);
    let shown: HashSet<_> = changes.map(|change| &change.fingerprint).collect();
    let mut findings = outcome.findings.iter().filter(|finding| !shown.contains(&finding.fingerprint)).collect_vec();
    if !outcome.upgrades.is_empty() {
        // What hits every release leads, and the findings of one rule stay together.
        let is_optional = |finding: &Finding| !finding.cases.iter().any(|case| case == DEFAULT_CASE);
        let rules = findings.iter().map(|finding| &finding.rule).unique().collect_vec();
        let rank = |finding: &Finding| rules.iter().position(|rule| **rule == finding.rule);
        findings.sort_by_key(|finding| (finding.severity, is_optional(finding), rank(finding)));
    }
    findings
}

pub fn class_name(class: Class) -> &'static str {
    match class {
        Class::Breaking => "breaking",
        Class::Risky => "risky",
        Class::Safe => "safe",
    }
}

/// `widget 1.0.4 → 1.0.5`.
pub fn title(upgrade: &Upgrade) -> String {
    let absent = if upgrade.release.is_some() { "none" } else { "?" };
    let [old, new] = [&upgrade.old_version, &upgrade.new_version].map(|version| version.as_deref().unwrap_or(absent));
    if upgrade.old_version.is_none() && upgrade.new_version.is_none() {
        return upgrade.chart.clone();
    }
    let release = upgrade.release.as_ref().map(|release| format!("{release}: ")).unwrap_or_default();
    format!("{release}{} {old} → {new}", upgrade.chart)
}

pub fn noise(upgrade: &Upgrade) -> Option<String> {
    let fields = counted(upgrade.noise, "changed field");
    (upgrade.noise > 0).then(|| format!("{fields} (version labels, checksums, random secrets)"))
}

pub fn is_unchanged(upgrade: &Upgrade) -> bool {
    upgrade.changes.is_empty() && upgrade.diffs.is_empty() && upgrade.fixed.is_empty()
}

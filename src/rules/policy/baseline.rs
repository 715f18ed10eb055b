//! The findings that a repository had when it adopted the gate.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::yaml;
use crate::rules::{Finding, Occurrence, Severity};

pub const BASELINE_FILE: &str = "chartgate-baseline.yaml";

const HEADER: &str = "# Findings that were there before the gate. They are counted, but only new ones fail.\n\
                      # Delete an entry once it is fixed. `chartgate init --baseline` writes this file again.\n";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Baseline {
    pub findings: Vec<Entry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Unchecked>,
}

/// A chart that could not be checked. It is passed over, with a note, until it has a snapshot.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unchecked {
    /// From the config's folder.
    pub path: String,
    pub reason: String,
}

/// One object's fault. The chart, rule and message are only for the reader.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Entry {
    pub chart: String,
    pub rule: String,
    pub severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// The default install had the fault. Rule set 1 wrote no such key, and one entry for all objects of a template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_defaults: Option<bool>,
    pub message: String,
    pub fingerprint: String,
}

pub(super) struct Index<'a>(FxHashMap<&'a str, Vec<&'a Entry>>);

pub(super) struct Coverage {
    /// For each occurrence.
    pub is_covered: Vec<bool>,
    pub note: Option<String>,
}

impl Entry {
    fn names(&self, occurrence: &Occurrence) -> bool {
        let is_other_name = self.object.as_ref().is_some_and(|name| occurrence.other_names.contains(name));
        self.object == occurrence.object || is_other_name
    }

    /// A warning that has become an error is new, and so is a fault that has reached the default install.
    fn is_as_bad_as(&self, finding: &Finding, occurrence: &Occurrence) -> bool {
        occurrence.reports(finding).next().is_some_and(|report| self.severity <= report.severity)
            && (self.in_defaults != Some(false) || !occurrence.is_default)
    }
}

impl Index<'_> {
    pub fn coverage(&self, finding: &Finding, occurrences: &[Occurrence]) -> Coverage {
        let entries = finding.fingerprints().unique().filter_map(|fingerprint| self.0.get(fingerprint.as_str()));
        let (of_all, mut spare): (Vec<&Entry>, Vec<&Entry>) =
            entries.flatten().partition(|entry| entry.in_defaults.is_none());
        let mut own: Vec<Option<&Entry>> = vec![None; occurrences.len()];
        let is_named = |entry: &Entry, each: &Occurrence| entry.names(each) && entry.container == each.container;
        let was_renamed = |entry: &Entry, each: &Occurrence| {
            !each.neighbours.iter().any(|(object, container)| (object, container) == (&entry.object, &entry.container))
        };
        for is_for in [is_named, was_renamed] {
            for (occurrence, own) in occurrences.iter().zip(&mut own).filter(|(_, own)| own.is_none()) {
                let fits = |entry: &&Entry| entry.fingerprint == occurrence.fingerprint && is_for(entry, occurrence);
                *own = spare.iter().position(fits).map(|position| spare.remove(position));
            }
        }
        let is_covered = |(occurrence, own): (&Occurrence, Option<&Entry>)| {
            own.iter().chain(&of_all).any(|entry| entry.is_as_bad_as(finding, occurrence))
        };
        let unnamed = occurrences.iter().filter(|each| of_all.iter().all(|entry| !entry.names(each)));
        let note = of_all.first().filter(|_| occurrences.len() > 1).and_then(|entry| {
            let other = unnamed.filter_map(|each| each.object.as_ref()).next()?;
            Some(format!(
                "{BASELINE_FILE}: the entry {} stands for every object of its template, {other} too; \
                 run `chartgate init --baseline` to record each by itself",
                entry.fingerprint
            ))
        });
        Coverage { is_covered: occurrences.iter().zip(own).map(is_covered).collect(), note }
    }
}

impl Baseline {
    pub(super) fn by_fingerprint(&self) -> Index<'_> {
        let mut index: FxHashMap<&str, Vec<&Entry>> = FxHashMap::default();
        self.findings.iter().for_each(|entry| index.entry(&entry.fingerprint).or_default().push(entry));
        Index(index)
    }

    pub fn add(&mut self, findings: &[Finding]) {
        for finding in findings {
            for occurrence in finding.each_occurrence().iter() {
                let report = occurrence.reports(finding).next().unwrap_or(finding);
                self.findings.push(Entry {
                    chart: finding.chart.clone(),
                    rule: finding.rule.clone(),
                    severity: report.severity,
                    object: occurrence.object.clone(),
                    container: occurrence.container.clone(),
                    in_defaults: Some(occurrence.is_default),
                    message: report.message.clone(),
                    fingerprint: occurrence.fingerprint.clone(),
                });
            }
        }
        let key = |entry: &Entry| {
            let Entry { chart, rule, fingerprint, object, container, .. } = entry.clone();
            (chart, rule, fingerprint, object, container)
        };
        self.findings.sort_by_cached_key(key);
        self.findings.dedup_by_key(|entry| key(entry));
    }

    pub fn text(&self) -> Result<String> {
        Ok(format!("{HEADER}{}", yaml::to_string(self).map_err(|error| error.in_file(BASELINE_FILE))?))
    }
}

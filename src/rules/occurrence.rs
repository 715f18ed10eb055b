//! One object, or one container of it, among those that show a finding.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Finding;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Occurrence {
    /// `Kind/name`, in the first case that shows it.
    pub object: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// What other release names and values call the object.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<String>,
    /// The template that renders the object, also where the finding's line is in a helper or in values.
    pub file: Option<String>,
    /// The default install shows it.
    pub is_default: bool,
    /// The finding's fingerprint if this template alone showed it.
    pub fingerprint: String,
    /// The line of `file` that has the object's `kind`. Only looked for where a finding has several objects.
    #[serde(skip)]
    pub kind_line: Option<usize>,
    /// Each object and container that the template renders with this kind, whether or not it has the fault.
    #[serde(skip)]
    pub neighbours: std::sync::Arc<[Part]>,
    /// The finding as it would read if nothing else showed it. None where that is the finding itself.
    #[serde(skip)]
    pub alone: Option<Box<Finding>>,
}

/// An object's `Kind/name`, and one of its containers.
pub type Part = (Option<String>, Option<String>);

impl Occurrence {
    /// It is the one whose message and line the finding shows.
    pub fn leads(&self, finding: &Finding) -> bool {
        self.alone.as_ref().is_none_or(|alone| (&alone.object, &alone.message) == (&finding.object, &finding.message))
    }

    /// The findings that have been, or would be, reported for it.
    pub fn reports<'a>(&'a self, finding: &'a Finding) -> impl Iterator<Item = &'a Finding> {
        self.leads(finding).then_some(finding).into_iter().chain(self.alone.as_deref())
    }

    /// Each file and line at which it is reported, or was in rule set 1.
    pub fn places<'a>(&'a self, finding: &'a Finding) -> Vec<(&'a String, Option<usize>)> {
        let of = |report: &'a Finding| {
            let former = report.former_place.iter().map(|place| (&place.file, place.line));
            report.file.iter().map(|file| (file, report.line)).chain(former)
        };
        self.reports(finding).flat_map(of).collect()
    }
}

impl Finding {
    /// At least one: a finding about no object is its own occurrence.
    pub fn each_occurrence(&self) -> Cow<'_, [Occurrence]> {
        if !self.occurrences.is_empty() {
            return Cow::Borrowed(&self.occurrences);
        }
        let (object, fingerprint) = (self.object.clone(), self.fingerprint.clone());
        Cow::Owned(vec![Occurrence { object, fingerprint, is_default: true, ..Occurrence::default() }])
    }

    /// Its own, and those of the other templates that include the same helper.
    pub fn fingerprints(&self) -> impl Iterator<Item = &String> {
        [&self.fingerprint].into_iter().chain(self.occurrences.iter().map(|occurrence| &occurrence.fingerprint))
    }

    /// The finding of some of its occurrences, told by the worst of them.
    pub fn narrowed_to(&self, occurrences: Vec<Occurrence>) -> Self {
        let worst = occurrences.iter().filter_map(|each| each.reports(self).next()).min_by_key(|told| told.severity);
        Self { occurrences: occurrences.clone(), ..worst.unwrap_or(self).clone() }
    }
}

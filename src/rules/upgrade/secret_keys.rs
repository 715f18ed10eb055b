//! Keys that a Secret loses.

use std::collections::BTreeSet;

use super::{Impact, Observation};
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Rule, Severity};

pub static SECRET_KEY_REMOVED: Rule = Rule {
    id: "secret-key-removed",
    severity: Severity::Error,
    since: 1,
    summary: "A Secret of the chart loses a key",
    breaks: "The upgrade deletes the value. A generated password is gone for good, and pods of other releases that \
        read the key cannot start. A key that was empty is a warning.",
    example: "stringData:\n  admin-password: {{ .Values.password }}   # was `password`",
    fix: "Keep the old key beside the new one until the next major version.",
    check: Check::Raised,
};

/// Each key, with whether it holds anything.
fn keys(secret: &Manifest) -> impl Iterator<Item = (&str, bool)> {
    let entries = secret.body["data"].entries().chain(secret.body["stringData"].entries());
    entries.map(|(key, value)| (key.as_str(), value.is_truthy()))
}

pub fn holds_data(secret: &Manifest) -> bool {
    keys(secret).any(|(_, is_filled)| is_filled)
}

pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    if new.kind != "Secret" {
        return;
    }
    let names = |secret| keys(secret).map(|(key, _)| key).collect::<BTreeSet<&str>>();
    let (before, after) = (names(old), names(new));
    let added: Vec<&str> = after.difference(&before).copied().collect();
    for (key, is_filled) in keys(old).filter(|(key, _)| !after.contains(key)) {
        let likeness = |other: &str| strsim::jaro_winkler(&key.to_lowercase(), &other.to_lowercase());
        let nearest = added.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let message = match nearest.filter(|other| added.len() == 1 || likeness(other) > 0.8) {
            Some(other) => format!("key {key} is removed; it probably became {other}"),
            None => format!("key {key} is removed"),
        };
        let impact = if is_filled { Impact::Breaking } else { Impact::Risky };
        let observation =
            Observation::at(&SECRET_KEY_REMOVED, impact, new, &new.body["metadata"]["name"], key, message);
        found.push(observation.because("its value is deleted, and whatever reads the key cannot start"));
    }
}

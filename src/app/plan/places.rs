//! Points the findings of a release at the user's repository, and keeps its unknown and secret values out of them.

use super::{Plan, Sides};
use crate::base::secrets::REDACTED;
use crate::base::value::{Value, ValueExt, values_path_text};
use crate::gitops::{ChartSource, Content, Release, unknown};
use crate::render;
use crate::report::Outcome;
use crate::rules::Span;
use crate::rules::upgrade::values::{Dropped, VALUE_REMOVED};

/// A shorter value of a Secret is a switch or a word, and would be found all over a report.
const SHORTEST_SECRET: usize = 6;

impl Plan<'_> {
    pub(super) fn place_in_repository(&self, outcome: &mut Outcome, (old, new): Sides, dropped: &[Dropped]) {
        let Some((release, revision)) = new.zip(Some(&self.new)).or(old.zip(self.old.as_ref())) else { return };
        let has_new_version = old.is_some_and(|old| old.chart.version() != release.chart.version());
        let of_change = match has_new_version {
            true => release.version_at.locate(&revision.tree, &release.chart.version().into()),
            false => release.declared_at.locate(&revision.tree, &Value::Null),
        };
        let of_key = |key: &Dropped| {
            release.values.iter().rev().find_map(|layer| {
                let Content::Given(source) = &layer.content else { return None };
                let value = render::merged([source].into_iter()).at(&key.path)?.clone();
                Some(layer.place.below(&key.path).locate(&revision.tree, &value))
            })
        };
        outcome.findings.retain(|finding| !unknown::is_in(&finding.message) || finding.rule == "values-now-fail");
        for finding in outcome.findings.iter_mut().chain(outcome.suppressed.iter_mut().map(|own| &mut own.finding)) {
            // The values would stand in it, and the chart is not on the reader's disk.
            (finding.reproduce, finding.occurrences) = (None, Vec::new());
            let own_file = finding
                .file
                .as_ref()
                .filter(|file| matches!(release.chart, ChartSource::Local { .. }) && revision.tree.is_file(file));
            if let Some(file) = own_file {
                finding.file = Some(self.shown(file));
                continue;
            }
            let is_about = |key: &&Dropped| {
                finding.rule == VALUE_REMOVED.id
                    && finding.message.starts_with(&format!("{} ", values_path_text(&key.path)))
            };
            let (file, line) = dropped.iter().find(is_about).and_then(of_key).unwrap_or_else(|| of_change.clone());
            let in_chart = finding.file.replace(self.shown(&file));
            let (line, excerpt) = (std::mem::replace(&mut finding.line, line), finding.excerpt.take());
            finding.columns = None;
            finding
                .related
                .splice(..0, in_chart.map(|file| Span { label: "in the chart".to_owned(), file, line, excerpt }));
        }
        outcome.upgrades.iter_mut().flat_map(|upgrade| &mut upgrade.fixed).for_each(|finding| finding.reproduce = None);
    }
}

pub(super) fn without_secrets<'r>(outcome: Outcome, releases: impl Iterator<Item = &'r Release>) -> Outcome {
    let mut secrets = Vec::new();
    for layer in releases.flat_map(|release| &release.values).filter(|layer| layer.is_secret) {
        let Content::Given(source) = &layer.content else { continue };
        render::merged([source].into_iter())
            .for_each_scalar(&mut |_, value| secrets.extend(value.text().lines().map(str::to_owned)));
    }
    secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
    if secrets.is_empty() {
        return outcome;
    }
    let mut report = serde_json::to_value(&outcome).unwrap_or_default();
    redact(&mut report, &secrets);
    let unreadable = |_| Outcome {
        errors: vec!["a value of a Secret could not be kept out of the report".to_owned()],
        ..Outcome::default()
    };
    serde_json::from_value(report).unwrap_or_else(unreadable)
}

fn redact(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) => *text = secrets.iter().fold(text.clone(), |text, secret| text.replace(secret, REDACTED)),
        Value::Array(items) => items.iter_mut().for_each(|item| redact(item, secrets)),
        Value::Object(map) => {
            let texts = map.iter_mut().filter(|(key, _)| {
                !["severity", "class", "section", "rule", "fail_on", "file"].contains(&key.as_str())
            });
            texts.for_each(|(_, child)| redact(child, secrets));
        }
        _ => {}
    }
}

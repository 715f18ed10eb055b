//! Values that are no longer read, and defaults that changed.

use std::borrow::Cow;

use super::new_name::{self, Key};
use super::{Impact, Observation, shown};
use crate::base::value::{Step, Value, ValueExt, values_path_text};
use crate::base::yaml;
use crate::render::{Case, CaseKind, Failure, FailureKind};
use crate::rules::{Check, Rule, Severity, Site};

pub static VALUE_REMOVED: Rule = Rule {
    id: "value-removed",
    severity: Severity::Error,
    since: 1,
    summary: "The new version no longer reads a value",
    breaks: "Helm ignores the key without a word, so the setting falls back to its default. \
        It is breaking for a value that you set or that had an effect, and a warning for the other keys of values.yaml.",
    example: "replicas: {{ .Values.replicaCount }}   # was .Values.replicas",
    fix: "Move the setting to the new key. In the chart, read the old key as a fallback until the next major version.",
    check: Check::Raised,
};

pub static VALUES_NOW_FAIL: Rule = Rule {
    id: "values-now-fail",
    severity: Severity::Error,
    since: 1,
    summary: "Values that the old version rendered are refused by the new one",
    breaks: "`helm upgrade` stops at a `required`, a `fail` or the schema. With your own values the upgrade fails; \
        with the defaults or a file of ci/ it is breaking; with derived values it is a warning.",
    example: "host: {{ required \"set host\" .Values.host }}   # was optional",
    fix: "Change the values as the message says. In the chart, give the value a default until the next major version.",
    check: Check::Raised,
};

pub static DEFAULT_CHANGED: Rule = Rule {
    id: "default-changed",
    severity: Severity::Warning,
    since: 1,
    summary: "A default in values.yaml changed",
    breaks: "Releases that do not set the value change with the upgrade. A switch that flips is a warning; \
        other defaults are safe changes, and what they do to the objects is judged by the other rules.",
    example: "metrics:\n  enabled: false   # was true",
    fix: "Set the value yourself to keep the old behaviour.",
    check: Check::Raised,
};

type Reads<'a> = Box<dyn Fn(&[String]) -> bool + 'a>;

/// What one version of a chart makes of values.
pub struct Interface<'a> {
    pub chart: &'a str,
    pub defaults: &'a Value,
    /// The text of values.yaml.
    pub text: Cow<'a, str>,
    /// Whether a template may read this path, or something below it.
    pub reads: Reads<'a>,
}

impl Interface<'_> {
    fn site(&self, path: &[String]) -> Site {
        let line = self
            .defaults
            .at(path)
            .and_then(|_| yaml::line_of(&self.text, &path.iter().cloned().map(Step::Key).collect::<Vec<_>>()));
        Site::Source { template: format!("{}/values.yaml", self.chart), line }
    }
}

/// Every key of `values`, each before those below it.
pub fn keys(values: &Value) -> Vec<Key<'_>> {
    fn collect<'a>(values: &'a Value, parent: &[String], found: &mut Vec<Key<'a>>) {
        for (key, value) in values.entries() {
            let path = [parent, std::slice::from_ref(key)].concat();
            found.push((path.clone(), value));
            collect(value, &path, found);
        }
    }
    let mut found = Vec::new();
    collect(values, &[], &mut found);
    found
}

pub fn leaves(values: &Value) -> impl Iterator<Item = Key<'_>> {
    keys(values).into_iter().filter(|(_, value)| value.entries().next().is_none())
}

pub type Path = Vec<String>;

/// A key that the new version does not read.
#[derive(Debug, Default)]
pub struct Dropped {
    pub path: Path,
    /// The user sets it.
    pub is_own: bool,
    /// The old version read it.
    pub was_read: bool,
    /// What it may be called now, the likeliest first.
    pub guesses: Vec<Path>,
    /// The guess that reaches the same rendered field.
    pub successor: Option<Path>,
    /// Another value for it changed what the old version rendered.
    pub had_effect: bool,
}

/// `own` is what the user sets for the new version, and `earlier` for the old one. Without `old`, only the user's keys
/// can be judged.
pub fn dropped(old: Option<&Interface>, new: &Interface, own: &Value, earlier: &Value) -> Vec<Dropped> {
    let was_read = |path: &[String]| old.is_some_and(|old| (old.reads)(path));
    let is_dropped =
        |path: &[String]| !(new.reads)(path) && (old.is_none() || was_read(path) || earlier.at(path).is_none());
    let mut paths: Vec<Path> = Vec::new();
    for (mut path, _) in leaves(own).filter(|(path, _)| is_dropped(path)) {
        // The user's own keys below a map such as podLabels are one setting.
        let is_setting =
            |length: &usize| old.and_then(|old| old.defaults.at(&path[..*length])).is_some_and(|v| !v.is_truthy());
        let length = (1..path.len()).filter(is_setting).find(|length| is_dropped(&path[..*length]));
        path.truncate(length.unwrap_or(path.len()));
        paths.push(path);
    }
    paths.dedup();
    let (own_count, mut settled): (usize, Option<Path>) = (paths.len(), None);
    for (path, _) in old.iter().flat_map(|old| keys(old.defaults)) {
        if settled.as_ref().is_none_or(|parent| !path.starts_with(parent)) && was_read(&path) && !(new.reads)(&path) {
            paths.extend((!paths[..own_count].iter().any(|own| own.starts_with(&path))).then(|| path.clone()));
            settled = Some(path);
        }
    }
    let is_new = |path: &[String]| old.is_some_and(|old| !(old.reads)(path));
    let candidates: Vec<Key> = keys(new.defaults).into_iter().filter(|(path, _)| is_new(path)).collect();
    let dropped = paths.into_iter().enumerate().map(|(position, path)| Dropped {
        guesses: old.map(|old| guesses(&path, old.defaults, new, &candidates)).unwrap_or_default(),
        is_own: position < own_count,
        was_read: was_read(&path),
        path,
        ..Dropped::default()
    });
    dropped.collect()
}

impl Dropped {
    pub fn observation(&self, new: &Interface) -> Observation {
        let (name, is_lost) = (values_path_text(&self.path), self.was_read && (self.is_own || self.had_effect));
        let what = match (self.is_own, self.was_read) {
            (true, true) => "is set, but no longer read",
            (true, false) => "is set, but not read",
            (false, _) => "is no longer read",
        };
        let successor = self.successor.as_ref().map(|other| values_path_text(other));
        let hint = successor.as_ref().map(|other| format!("; it is probably {other} now")).unwrap_or_default();
        let (impact, site) = (
            if is_lost { Impact::Breaking } else { Impact::Risky },
            new.site(self.successor.as_ref().unwrap_or(&self.path)),
        );
        let observation = Observation::new(&VALUE_REMOVED, impact, site, &name, format!("{name} {what}{hint}"))
            .because("helm ignores the key without a word, so the setting is lost");
        match successor {
            _ if !self.is_own => observation.since_set_2(),
            Some(other) => observation.mended_by(format!("move it to {other}; --migrate-values does that")),
            None => observation,
        }
    }
}

pub fn changed_defaults(old: &Interface, new: &Interface, own: &Value) -> Vec<Observation> {
    let open = leaves(old.defaults).filter(|(path, _)| own.at(path).is_none() && (new.reads)(path));
    open.filter_map(|(path, before)| {
        changed_default(new, &path, before, new.defaults.at(&path).unwrap_or(&Value::Null))
    })
    .collect()
}

/// The switches that only the new version has.
pub fn new_switches(old: &Interface, new: &Interface) -> Vec<String> {
    let is_new = |(path, value): &Key| value.is_boolean() && (new.reads)(path) && !(old.reads)(path);
    leaves(new.defaults).filter(is_new).map(|(path, _)| values_path_text(&path)).collect()
}

/// Starts with the outermost key that is gone, as a whole block may have been renamed.
fn guesses(path: &[String], old_defaults: &Value, new: &Interface, candidates: &[Key]) -> Vec<Path> {
    let renamed = (1..=path.len()).filter(|length| !(new.reads)(&path[..*length])).flat_map(|length| {
        let (gone, rest) = path.split_at(length);
        let likeliest = new_name::likeliest(gone, old_defaults.at(gone).unwrap_or(&Value::Null), candidates);
        likeliest.map(move |renamed| [renamed, rest].concat())
    });
    // A list has no keys to move a value to.
    let is_below_list =
        |path: &Path| (1..path.len()).any(|length| new.defaults.at(&path[..length]).is_some_and(Value::is_array));
    itertools::Itertools::unique(renamed.filter(|path| (new.reads)(path) && !is_below_list(path))).collect()
}

fn changed_default(new: &Interface, path: &[String], before: &Value, after: &Value) -> Option<Observation> {
    let is_same = before == after || before.as_f64().is_some_and(|number| Some(number) == after.as_f64());
    let is_empty = |value: &Value| !value.is_truthy() && !value.is_number();
    if is_same || (is_empty(before) && is_empty(after)) {
        return None;
    }
    let name = values_path_text(path);
    let show = |value: &Value| match value {
        Value::Null => "unset".to_owned(),
        value => shown::brief(&shown::without_credentials(path.last().map_or("", String::as_str), value)),
    };
    let message = match (show(before), show(after)) {
        (before, after) if before == after => format!("the default of {name} changes"),
        (before, after) => format!("the default of {name} changes from {before} to {after}"),
    };
    let impact = if before.is_boolean() && after.is_boolean() { Impact::Risky } else { Impact::Safe };
    let observation = Observation::new(&DEFAULT_CHANGED, impact, new.site(path), &name, message);
    Some(observation.because("releases that do not set it change with the upgrade"))
}

/// The old version rendered `case`. None if the failure says nothing about the chart.
pub fn now_failing(chart: &str, case: &Case, failure: &Failure, has_own_values: bool) -> Option<Observation> {
    let (impact, whose) = match case.kind {
        _ if failure.kind == FailureKind::Aborted => return None,
        CaseKind::Defaults if has_own_values => (Impact::Fails, "your values"),
        CaseKind::Defaults => (Impact::Breaking, "the defaults"),
        CaseKind::Declared => (Impact::Breaking, "declared values"),
        CaseKind::Derived => (Impact::Risky, "derived values"),
        CaseKind::Guessed => return None,
    };
    let fallback = if failure.kind == FailureKind::Schema { "values.schema.json" } else { "Chart.yaml" };
    let template = failure.template.clone().unwrap_or_else(|| format!("{chart}/{fallback}"));
    // A message may quote the values, so the same line is the same cause.
    let cause = failure.line.map_or_else(|| failure.message.clone(), |line| format!("{template}:{line}"));
    let message = format!("{whose} rendered before, and fail now: {}", failure.message);
    let observation =
        Observation::new(&VALUES_NOW_FAIL, impact, Site::Source { template, line: failure.line }, &cause, message);
    Some(observation.because("`helm upgrade` stops before it changes anything"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn messages(old: Value, new: Value, own: Value) -> Vec<(Impact, String)> {
        let reads = |defaults: &Value, path: &[String]| {
            leaves(defaults).any(|(leaf, _)| leaf.starts_with(path) || path.starts_with(&leaf))
        };
        let (reads_old, reads_new) = (|path: &[String]| reads(&old, path), |path: &[String]| reads(&new, path));
        let old = Interface { chart: "c", defaults: &old, text: "".into(), reads: Box::new(reads_old) };
        let new = Interface { chart: "c", defaults: &new, text: "".into(), reads: Box::new(reads_new) };
        let confirmed = |key: Dropped| Dropped { successor: key.guesses.first().cloned(), ..key }.observation(&new);
        let dropped = dropped(Some(&old), &new, &own, &own).into_iter().map(confirmed);
        changed_defaults(&old, &new, &own)
            .into_iter()
            .chain(dropped)
            .map(|found| (found.impact, found.fault.message))
            .collect()
    }

    #[test]
    fn follows_a_renamed_block_to_the_users_key() {
        let block = json!({"enabled": false, "port": 80});
        assert_eq!(
            messages(
                json!({"metrics": block}),
                json!({"monitoring": block}),
                json!({"metrics": {"port": 1}, "typo": 1})
            ),
            [(Impact::Breaking, "metrics.port is set, but no longer read; it is probably monitoring.port now".into())]
        );
    }

    #[test]
    fn a_default_that_the_user_overrides_does_not_matter() {
        let old = json!({"a": true, "b": 1, "c": 1, "password": "one", "psp": {"x": 1, "y": 2}});
        let new = json!({"a": false, "b": 2, "c": 2, "password": "two"});
        assert_eq!(
            messages(old, new, json!({"c": 5})),
            [
                (Impact::Risky, "the default of a changes from true to false".into()),
                (Impact::Safe, "the default of b changes from 1 to 2".into()),
                (Impact::Safe, "the default of password changes".into()),
                (Impact::Risky, "psp is no longer read".into()),
            ]
        );
    }
}

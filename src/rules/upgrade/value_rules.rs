//! What an upgrade does to the values that users have written.

use crate::rules::{Check, Rule, Severity};

pub static VALUE_REMOVED: Rule = Rule {
    id: "value-removed",
    severity: Severity::Error,
    since: 1,
    summary: "The new version no longer reads a value",
    breaks: "Helm ignores the key without a word, so the setting falls back to its default. \
        It is breaking for a value that you set, and a warning for the other keys of the old values.yaml.",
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

//! Turns a fault into a finding: its line, its cases and its command, with no secret in any.

use std::sync::Arc;

use itertools::Itertools;

use super::place::{Located, Place, locate};
use super::{Rendering, explain};
use crate::explore;
use crate::render::{self, Case, Render};
use crate::rules::fix::proposals;
use crate::rules::{Fault, Finding, Rule, Severity, Span};

const MOST_DERIVED_CASES: usize = 10;

/// The first of `renders` is the one that the fault is from.
pub fn finding(rendering: &Rendering, rule: &Rule, fault: Fault, renders: &[&Render]) -> Finding {
    let cases: Vec<&Case> = renders.iter().map(|render| &render.case).collect();
    let since = rule.since.max(fault.since).max(cases.iter().map(|case| explore::since(case)).min().unwrap_or(0));
    let is_newer = rendering.loaded.settings.rule_set.is_some_and(|pinned| pinned < since);
    let case = cases.first().copied();
    let Located { place, mut related, is_from_action } = locate(rendering, &fault.site, case);
    related.extend(fault.related.iter().map(|(label, site)| (label.clone(), locate(rendering, site, case).place)));
    let rendered = case.and_then(|case| explain::around(rendering, &fault.site, case)).unwrap_or_default();
    let redactor = &rendering.secrets.redactor();
    let related = related.into_iter().filter_map(|(label, Place { file, line, excerpt, .. })| {
        let excerpt = excerpt.map(|line| redactor.redact(&line));
        Some(Span { label: redactor.redact(&label), file: file?, line, excerpt })
    });
    let related = related.collect_vec();
    let (template, kind) = fault.site.template_and_kind();
    let is_pinned_before_origins = rendering.loaded.settings.rule_set == Some(1);
    // Rule set 1 pointed at the template's line for a value, and at no line for much that an action printed.
    let file = rendering.loaded.place(template, None).file;
    let had_no_line = is_pinned_before_origins && (is_from_action || rule.id == "duplicate-object");
    let former_place = match related.iter().find(|span| span.label == Span::PRINTED) {
        Some(printed) if !had_no_line || file.as_ref() != Some(&printed.file) => Some(printed.clone()),
        _ => file.filter(|_| had_no_line).map(|file| Span { label: String::new(), file, line: None, excerpt: None }),
    };
    let trial = (rendering.loaded.context.options.proposes_fixes && fault.severity < Severity::Info).then(|| {
        let case = case.unwrap_or(&rendering.loaded.cases[0]);
        let origins = fault.site.is_printed().then(|| rendering.origins_of(case)).flatten();
        Arc::new((case.clone(), proposals(&fault, rendering.loaded.sources(), origins.as_deref())))
    });
    Finding {
        fixes: Vec::new(),
        trial: trial.filter(|trial| !trial.1.is_empty()),
        related,
        fingerprint: Finding::fingerprint_of(&rendering.loaded.target.key, rule.id, &[template, kind, &fault.cause]),
        occurrences: Vec::new(),
        former_place,
        rule: rule.id.to_owned(),
        severity: if is_newer { fault.severity.max(Severity::Warning) } else { fault.severity },
        chart: rendering.loaded.chart.name.clone(),
        object: fault.site.object().map(str::to_owned),
        rendered,
        columns: place.columns,
        message: redactor.redact(&fault.message),
        file: place.file,
        line: place.line,
        cases: telling_names(&cases).iter().map(|name| redactor.redact(name)).collect(),
        reproduce: case
            .filter(|_| rendering.loaded.chart.plain_objects.is_none())
            .map(|case| render::reproduce(case, &rendering.loaded.chart.shown, redactor)),
        consequence: redactor.redact(&fault.consequence),
        fix: redactor.redact(&fault.fix),
        excerpt: place.excerpt.map(|line| redactor.redact(&line)),
        diff: None,
        release: None,
    }
}

/// The plain `helm template` of a case, with no credential in it.
pub fn command_for(rendering: &Rendering, case: &Case) -> String {
    render::reproduce(case, &rendering.loaded.chart.shown, &rendering.secrets.redactor())
}

/// A derived case tells nothing where a declared case, or one with fewer overrides, shows the same.
fn telling_names(cases: &[&Case]) -> Vec<String> {
    let has_declared = cases.iter().any(|case| !case.is_derived());
    let mut telling: Vec<&Case> =
        cases.iter().take(1).chain(cases.iter().filter(|case| !case.is_derived())).copied().collect();
    for case in cases.iter().filter(|_| !has_declared).sorted_by_key(|case| case.overrides.len()) {
        let is_implied = |simpler: &&Case| simpler.overrides.iter().all(|setting| case.overrides.contains(setting));
        if telling.len() < MOST_DERIVED_CASES && !telling.iter().any(is_implied) {
            telling.push(case);
        }
    }
    telling.into_iter().map(|case| case.name.clone()).unique().collect()
}

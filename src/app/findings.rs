//! Turns a fault into a finding: its line, its cases and its command, with no secret in any.

use itertools::Itertools;

use super::Subject;
use crate::base::{secrets, yaml};
use crate::explore;
use crate::render::{self, Case, Render, locate};
use crate::rules::{Fault, Finding, Rule, Severity, Site};

const MOST_DERIVED_CASES: usize = 10;

#[derive(Default)]
pub(super) struct Place {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub excerpt: Option<String>,
}

impl Subject<'_> {
    /// The first of `renders` is the one that the fault is from.
    pub fn finding(&self, rule: &Rule, fault: Fault, renders: &[&Render]) -> Finding {
        let (template, kind) = fault.site.template_and_kind();
        let fingerprint = Finding::fingerprint_of(&self.target.key, rule.id, &[template, kind, &fault.cause]);
        let (object, place) = self.object_and_place(&fault.site);
        let cases: Vec<&Case> = renders.iter().map(|render| &render.case).collect();
        let needs_exploration = !cases.is_empty() && cases.iter().all(|case| case.is_derived());
        let since = rule.since.max(if needs_exploration { explore::EXPLORATION_SINCE } else { 0 });
        let is_newer = self.settings.rule_set.is_some_and(|pinned| pinned < since);
        let redactor = &self.seen().redactor;
        Finding {
            rule: rule.id.to_owned(),
            severity: if is_newer { fault.severity.max(Severity::Warning) } else { fault.severity },
            chart: self.chart.name.clone(),
            object: object.map(str::to_owned),
            message: redactor.redact(&fault.message),
            file: place.file,
            line: place.line,
            cases: telling_names(&cases).iter().map(|name| redactor.redact(name)).collect(),
            reproduce: cases.first().map(|case| render::reproduce(case, &self.chart.shown, redactor)),
            consequence: redactor.redact(&fault.consequence),
            fix: redactor.redact(&fault.fix),
            excerpt: place.excerpt.map(|line| redactor.redact(&line)),
            diff: None,
            fingerprint,
        }
    }

    /// The plain `helm template` of a case, with no credential in it.
    pub fn command_for(&self, case: &Case) -> String {
        render::reproduce(case, &self.chart.shown, &self.seen().redactor)
    }

    pub(super) fn object_and_place<'s>(&self, site: &'s Site) -> (Option<&'s str>, Place) {
        match site {
            Site::Field { object, template, document, path, .. } => {
                (Some(object.as_str()), self.printed_at(template, document, yaml::line_of(document, path)))
            }
            Site::Printed { template, document, line } => (None, self.printed_at(template, document, Some(*line))),
            Site::Source { template, line } => (None, self.place(template, *line)),
            Site::Chart => (None, Place::default()),
        }
    }

    fn printed_at(&self, template: &str, document: &str, line: Option<usize>) -> Place {
        if let Some((file, line)) =
            line.and_then(|line| locate::source_of(&self.sources().library, template, document, line))
        {
            return self.place(&file.name, Some(line));
        }
        // A file of `crds/` is printed as it is.
        let text = self.chart.resolve(template).and_then(|(chart, file)| chart.text(file)).unwrap_or_default();
        let lines_before = text.find(document).map(|start| text[..start].matches('\n').count());
        self.place(template, lines_before.zip(line).map(|(before, line)| before + line))
    }

    /// `template` is a file as helm names it.
    pub(super) fn place(&self, template: &str, line: Option<usize>) -> Place {
        let Some((chart, file)) = self.chart.resolve(template) else { return Place::default() };
        let excerpt = line.and_then(|line| secrets::shown_line(&chart.text(file)?, line));
        Place { file: Some(chart.shown_file(file)), line: line.filter(|_| excerpt.is_some()), excerpt }
    }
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

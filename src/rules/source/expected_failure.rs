use crate::render::Failure;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub static RULE: Rule = Rule {
    id: "expected-failure",
    severity: Severity::Error,
    since: 1,
    summary: "A case that has to fail renders, or fails with another message",
    breaks: "The guard that the case tests is gone, so users can install values that the chart was meant to refuse.",
    example: "cases:\n  no-host:\n    values: {ingress: {enabled: true}}\n    mustFail: ingress.host is required",
    fix: "Restore the `fail`, `required` or schema rule, or change the case's `mustFail`.",
    check: Check::Raised,
};

pub fn check(case: &str, expected: &str, failure: Option<&Failure>) -> Option<Fault> {
    // A failure's message is on one line.
    let expected = expected.split_whitespace().collect::<Vec<_>>().join(" ");
    let (site, happened) = match failure {
        Some(failure) if failure.message.contains(&expected) => return None,
        Some(Failure { template: Some(template), line, message, .. }) => {
            (Site::Source { template: template.clone(), line: *line }, format!("fails with: {message}"))
        }
        Some(failure) => (Site::Chart, format!("fails with: {}", failure.message)),
        None => (Site::Chart, "renders".to_owned()),
    };
    let message = format!("case {case} has to fail with \"{expected}\", but it {happened}");
    Some(Fault::new(RULE.severity, site, case, message).fix("restore the guard, or change the case's `mustFail`"))
}

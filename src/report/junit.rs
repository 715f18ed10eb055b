//! JUnit XML: a suite per chart, a test per finding.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Options, place, wording};
use crate::base::error::{Error, Result};
use crate::base::printable::{clipped, one_line, printable};
use crate::report::{FailOn, Outcome};
use crate::rules::{Finding, Severity};

pub fn render(outcome: &Outcome, options: &Options) -> Result<String> {
    let mut suites: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    for finding in &outcome.findings {
        let file = place::file_of(finding, outcome, options);
        suites.entry(&finding.chart).or_default().push(finding_test(finding, &file, outcome.fail_on));
    }
    for entry in &outcome.suppressed {
        let mut status = TestCaseStatus::skipped();
        status.set_message(one_line(&entry.reason));
        suites.entry(&entry.finding.chart).or_default().push(TestCase::new(test_name(&entry.finding), status));
    }
    for chart in &outcome.charts {
        let name = format!("chartgate {}", one_line(&outcome.command));
        suites.entry(&chart.name).or_insert_with(|| vec![TestCase::new(name, TestCaseStatus::success())]);
    }
    for error in &outcome.errors {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(one_line(error)).set_description(printable(error));
        let name = format!("not checked: {}", clipped(&one_line(error), 120));
        suites.entry("chartgate").or_default().push(TestCase::new(name, status));
    }
    let mut report = Report::new("chartgate");
    for (chart, tests) in suites {
        let mut suite = TestSuite::new(one_line(chart));
        for mut test in tests {
            test.set_classname(one_line(chart));
            suite.add_test_case(test);
        }
        report.add_test_suite(suite);
    }
    let xml = report.to_string().map_err(|cause| Error::new(format!("cannot write JUnit XML: {cause}")))?;
    // Jenkins validates against a schema that allows this attribute on a suite, but not on the root.
    Ok(xml.replacen(&format!(r#" skipped="{}""#, report.skipped), "", 1))
}

/// Consumers merge tests of one name and follow a test by it, so it has the fingerprint and no line.
fn test_name(finding: &Finding) -> String {
    let object = finding.object.as_ref().map(|object| format!(" {object}")).unwrap_or_default();
    one_line(&format!("{}{object} ({})", finding.rule, finding.fingerprint))
}

fn finding_test(finding: &Finding, file: &str, fail_on: FailOn) -> TestCase {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let text = printable(&format!("{file}{line}: {}: {}", finding.severity.name(), wording::description(finding)));
    let least_failing = if fail_on == FailOn::Warning { Severity::Warning } else { Severity::Error };
    if finding.severity > least_failing {
        let mut test = TestCase::new(test_name(finding), TestCaseStatus::success());
        test.set_system_out(text);
        return test;
    }
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(one_line(&finding.rule)).set_message(one_line(&finding.message)).set_description(text);
    TestCase::new(test_name(finding), status)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn a_warning_fails_its_test_only_when_it_fails_the_gate() {
        let failures = |fail_on| {
            render(&Outcome { fail_on, ..sample::check() }, &Options::default()).unwrap().matches("<failure ").count()
        };
        assert_eq!([failures(FailOn::Error), failures(FailOn::Warning)], [2, 3]);
    }

    #[test]
    fn a_clean_chart_is_one_passing_test() {
        let xml = render(&sample::clean(), &Options::default()).unwrap();
        assert_eq!(xml.matches("<testcase ").count(), 1);
        assert!(xml.contains(r#"<testsuites name="chartgate" tests="1" failures="0" errors="0">"#), "{xml}");
    }

    #[test]
    fn markup_is_escaped() {
        let xml = render(&sample::with_every_text(sample::MARKUP), &Options::default()).unwrap();
        assert!(xml.contains("&lt;img") && !xml.contains("<img"));
    }
}

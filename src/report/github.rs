//! GitHub Actions workflow commands, which annotate the lines of a pull request.

use super::{Options, place, wording};
use crate::base::printable::printable;
use crate::report::Outcome;
use crate::rules::Severity;

/// GitHub shows ten of each level per step, so the order is worst first.
pub fn render(outcome: &Outcome, options: &Options) -> String {
    let mut report = String::new();
    for error in &outcome.errors {
        report += &format!("::error title=chartgate could not check this::{}\n", data(error));
    }
    for finding in &outcome.findings {
        let command = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let file = property(&place::file_of(finding, outcome, options));
        let line = finding.line.map(|line| format!(",line={line}")).unwrap_or_default();
        let columns = finding.columns.as_ref().map(|own| format!(",col={},endColumn={}", own.start, own.end));
        let line = line + &columns.unwrap_or_default();
        let (title, text) = (property(&finding.rule), data(&wording::description(finding)));
        report += &format!("::{command} file={file}{line},title={title}::{text}\n");
    }
    report + &format!("chartgate {}: {}\n", wording::status(outcome), wording::tally(outcome))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;
    use crate::rules::Finding;

    #[test]
    fn a_finding_is_one_command_whatever_its_text() {
        let finding = Finding {
            rule: "a-rule".into(),
            message: "100%0A\nnext".into(),
            file: Some("a,line=1::b.yaml".into()),
            line: Some(7),
            ..Finding::default()
        };
        let report = render(&Outcome { findings: vec![finding], ..sample::clean() }, &Options::default());
        assert_eq!(
            report,
            "::error file=a%2Cline=1%3A%3Ab.yaml,line=7,title=a-rule::100%250A%0Anext\n\
             chartgate failed: 1 error in 1 chart, 12 cases\n"
        );
    }
}

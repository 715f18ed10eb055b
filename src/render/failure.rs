//! Reads helm's error messages, which differ between Helm 3 and 4.

use std::sync::LazyLock;

use regex::Regex;

use crate::render::{Failure, FailureKind};

const LONGEST_MESSAGE: usize = 600;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub fn new(kind: FailureKind, message: &str, template: Option<&str>, line: Option<usize>) -> Failure {
    let mut message = message.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((cut, _)) = message.char_indices().nth(LONGEST_MESSAGE) {
        // A word that is cut in two could be half a secret, which no longer looks like one.
        message.replace_range(message[..cut].rfind(' ').unwrap_or(0).., " ...");
    }
    Failure { kind, message, template: template.map(str::to_owned), line }
}

pub fn aborted(message: impl AsRef<str>) -> Failure {
    new(FailureKind::Aborted, message.as_ref(), None, None)
}

/// `stderr` is that of a failed `helm template`.
pub fn parse(stderr: &str) -> Failure {
    if stderr.lines().any(|line| line.starts_with("fatal error: ") && line.contains(" memory")) {
        return aborted("helm ran out of memory; on Linux one render may take 4 GiB");
    }
    let start = if stderr.starts_with("Error: ") { Some(0) } else { stderr.find("\nError: ").map(|at| at + 1) };
    let Some(start) = start else { return aborted(format!("helm failed without an error message: {}", stderr.trim())) };
    let error = &stderr[start + "Error: ".len()..];
    let end = ["\n\nUse --debug flag", "\nhelm.go:", "\nlevel="].iter().filter_map(|end| error.find(end)).min();
    classify(&error[..end.unwrap_or(error.len())])
}

pub fn classify(error: &str) -> Failure {
    static PLACED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)\A(execution|parse) error (?:at|in) \((.*?)(?::(\d+)(?::\d+)?)?\): (.*)"));
    static YAML: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\AYAML parse error on (.*?): (.*)"));
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)(?:^|template: )([^\n:"]*/templates/[^\n:]+):(\d+):\d+"#));
    static CAUSE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"executing "[^"]*" at (<(?s:.*?)>):"#));

    if let Some(found) = PLACED.captures(error) {
        let kind = if &found[1] == "parse" { FailureKind::Crash } else { FailureKind::Refused };
        return new(kind, &found[4], Some(&found[2]), found.get(3).and_then(|line| line.as_str().parse().ok()));
    }
    if let Some(found) = YAML.captures(error) {
        let message = found[2].trim_start_matches("error converting YAML to JSON: ").trim_start_matches("yaml: ");
        return new(FailureKind::InvalidYaml, message, Some(&found[1]), None);
    }
    if let Some(frame) = FRAME.captures_iter(error).last() {
        let message = match CAUSE.captures_iter(error).last().and_then(|cause| Some((cause.get(0)?.end(), cause))) {
            Some((end, cause)) => format!("at {}: {}", &cause[1], &error[end..]),
            None => error.to_owned(),
        };
        return new(FailureKind::Crash, &message, Some(frame[1].trim()), frame[2].parse().ok());
    }
    if error.starts_with("values don't meet the specifications") {
        // Helm lists the faults in a random order.
        let (faults, heads): (Vec<&str>, Vec<&str>) =
            error.lines().partition(|line| line.trim_start().starts_with("- "));
        let lines: Vec<&str> = heads.into_iter().chain(itertools::sorted(faults)).collect();
        return new(FailureKind::Schema, &lines.join("\n"), None, None);
    }
    let kind = match error {
        _ if error.starts_with("chart requires kubeVersion") || error.starts_with("type mismatch on") => {
            FailureKind::Refused
        }
        _ if error.starts_with("template: ") || error.starts_with("rendering template") => FailureKind::Crash,
        _ => return aborted(format!("helm: {error}")),
    };
    new(kind, error, None, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_helms_give_the_innermost_frame() {
        let three = "Error: template: c/templates/a.yaml:1:3: executing \"c/templates/a.yaml\" at <include \"h\" .>: error calling \
            include: template: c/templates/_h.tpl:7:13: executing \"h\" at <.Values.x.y>: nil pointer evaluating interface {}.y\n\n\
            Use --debug flag to render out invalid YAML\n";
        let four = "level=ERROR msg=x\nError: c/templates/a.yaml:1:3\n  executing \"c/templates/a.yaml\" at <include \"h\" .>:\n    \
            error calling include:\nc/templates/_h.tpl:7:13\n  executing \"h\" at <.Values.x.y>:\n    nil pointer evaluating interface {}.y\n";
        let message = "at <.Values.x.y>: nil pointer evaluating interface {}.y";
        let expected = new(FailureKind::Crash, message, Some("c/templates/_h.tpl"), Some(7));
        assert_eq!((parse(three), parse(four)), (expected.clone(), expected));
    }
}

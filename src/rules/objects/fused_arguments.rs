use std::sync::LazyLock;

use regex::Regex;

use super::support::words::program_words;
use crate::base::value::ValueExt;
use crate::kube::container::is_flag;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "fused-arguments",
    severity: Severity::Error,
    since: 1,
    summary: "One item of args holds two arguments",
    breaks: "Each item of `command` and `args` is one argument, whatever spaces it holds. When `-}}` or a wrong indent \
             joins two items, the second flag is lost in the value of the first. Scripts, and flags whose value is a \
             list of flags for another program, are left alone.",
    example: "args:\n  - --service={{ .Values.service -}}\n  - --logtostderr=true",
    fix: "Give each argument its own list item, and do not trim the line break between them.",
    check: Check::Object(check),
};

/// The dash of a list item that lost its line, a space, or nothing; then a flag.
static SECOND_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:(- ["']?)|\s)(--[a-zA-Z][\w.-]*)|[^\s-](--[a-zA-Z][\w.-]*)="#).expect("a valid pattern")
});

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
        let program = &container.body["command"][0];
        if let Some((name, _)) = program.text().split_once(" -") {
            let message = "command has the program and its flags in one item";
            let fault = Fault::new(Severity::Error, Site::field(object, program), name, message)
                .consequence("the container does not start, as no program has all of that for its name")
                .fix("make each word an item of its own");
            faults.push(fault);
        }
        let words = program_words(&container);
        let joins_with_equals = words.iter().any(|word| split_flag(word.text()).is_some_and(|(_, by, _)| by == "="));
        for field in words {
            let Some((flag, separator, value)) = split_flag(field.text()) else { continue };
            let fault = |severity, message| Fault::new(severity, Site::field(object, field), flag, message);
            let passes_flags_on = separator == "=" && value.trim_start_matches(['"', '\'']).starts_with('-');
            let second =
                field.text()[flag.len()..].contains("--").then(|| SECOND_FLAG.captures(field.text())).flatten();
            if let Some(second) = second.filter(|second| second.get(1).is_some() || !passes_flags_on) {
                let name = second.get(2).or(second.get(3)).map_or("", |name| name.as_str());
                let severity = if second.get(1).is_some() { Severity::Error } else { Severity::Warning };
                faults.push(
                    fault(severity, format!("{flag} and {name} are fused into one argument"))
                        .at_text(name)
                        .remedy(Remedy::Layout)
                        .consequence(format!(
                            "the program takes {name} for a part of {flag}: one is wrong and the other is lost"
                        ))
                        .fix(format!(
                            "start a new list item at {name}; look for a `-}}}}` or an indent that joins the lines"
                        )),
                );
            // A program that is given all its flags in this form, as redis-server is, reads them so. A flag of one
            // letter takes the rest of its word as its value.
            } else if separator == " " && flag.len() > 2 && joins_with_equals && !value.trim().is_empty() {
                faults.push(
                    fault(
                        Severity::Warning,
                        format!("{flag} and its value are one argument, with a space between them"),
                    )
                    .consequence("most programs read all of it as the name of a flag, and exit with \"unknown flag\"")
                    .fix(format!("write {flag}=VALUE, or make the value an item of its own")),
                );
            }
        }
    }
}

/// The flag, the `=` or space after it, and the rest.
fn split_flag(word: &str) -> Option<(&str, &str, &str)> {
    let end = word.find(['=', ' ']).filter(|_| is_flag(word))?;
    Some((&word[..end], &word[end..=end], &word[end + 1..]))
}

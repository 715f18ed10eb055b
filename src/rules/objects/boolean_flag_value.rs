use super::support::words::raw_words;
use crate::container::{CommandLine, Flag, Word, is_boolean_flag, is_flag, parse_boolean};
use crate::manifest::Manifest;
use crate::model::{Severity, Value, ValueExt};
use crate::release::Release;
use crate::rules::{Check, Fault, Rule, Site};

pub const RULE: Rule = Rule {
    id: "boolean-flag-value",
    severity: Severity::Error,
    since: 1,
    summary: "A boolean flag gets its value as a separate argument, or a value that is no boolean",
    breaks: "A Go boolean flag never takes the next argument. `--leader-elect false` turns the flag on, and the stray \
             `false` either stops the program or ends its reading of flags. `$(VAR)` is expanded first. It is an \
             error for the flags of the Kubernetes libraries, which are known to be boolean, and a warning for any \
             other flag that is followed by `true` or `false`.",
    example: "args:\n  - --enable-leader-election\n  - \"false\"",
    fix: "Join the flag and its value: `--enable-leader-election=false`.",
    check: Check::Release(check),
};

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let is_of_interest = |word: &Value| {
        let name = word.text().trim_start_matches('-').split('=').next().unwrap_or("");
        name.starts_with("$(") || is_boolean_word(name) || is_boolean_flag(name)
    };
    for workload in &release.workloads {
        for container in workload.containers().filter(|container| raw_words(container).any(is_of_interest)) {
            let line = CommandLine::of(release, workload, &container);
            for pair in line.words.windows(2) {
                faults.extend(separate_value(workload.object, &pair[0], &pair[1], &line));
            }
            faults.extend(line.flags.iter().filter_map(|flag| invalid_value(workload.object, flag)));
        }
    }
}

fn is_boolean_word(text: &str) -> bool {
    text.len() > 1 && parse_boolean(text).is_some()
}

fn separate_value(object: &Manifest, flag: &Word, next: &Word, line: &CommandLine) -> Option<Fault> {
    let (spelling, value) = (flag.text.as_ref(), next.text.as_ref());
    if !is_flag(spelling) || spelling.contains(['=', ' ']) || spelling.len() == 2 {
        return None;
    }
    let is_known = is_boolean_flag(spelling.trim_start_matches('-'));
    let is_meant_as_value = parse_boolean(value).is_some()
        || matches!(value, "yes" | "no")
        || value.starts_with("$(") && value.ends_with(')');
    if !(is_boolean_word(value) || is_known && is_meant_as_value) {
        return None;
    }
    let is_last = line.words.last().is_some_and(|last| std::ptr::eq(last, next));
    let is_on = parse_boolean(value) == Some(true);
    let severity = if is_known && !(is_on && is_last) { Severity::Error } else { Severity::Warning };
    let written = next.field.as_str().unwrap_or(value);
    let shown = if written == value { format!("\"{value}\"") } else { format!("{written}, which is \"{value}\",") };
    let (message, condition) = if is_known {
        (format!("{spelling} is a boolean flag, but {shown} follows it as a separate argument"), "the")
    } else {
        (
            format!("{spelling} looks like a boolean flag, but {shown} follows it as a separate argument"),
            "in a Go program the",
        )
    };
    let fault = Fault::new(severity, Site::field(object, flag.field), spelling, message)
        .consequence(format!(
            "{condition} flag is always on, and the program exits at the stray word or ignores the flags after it"
        ))
        .fix(format!("write one argument: {spelling}={written}"));
    Some(fault.made_of(spelling))
}

fn invalid_value(object: &Manifest, flag: &Flag) -> Option<Fault> {
    let value = flag.exact_value().filter(|_| is_boolean_flag(flag.name()) && flag.is_on().is_none())?;
    // Other rules report a reference that stays unexpanded, quotes and fused arguments.
    if !value.chars().all(char::is_alphanumeric) {
        return None;
    }
    let message = format!("{} is a boolean flag, but its value is \"{value}\"", flag.spelling);
    let fault = Fault::new(Severity::Error, Site::field(object, flag.field), flag.spelling.as_ref(), message)
        .consequence("the program exits at start with \"invalid boolean value\"")
        .fix("pass true or false, or leave the flag out");
    Some(fault.made_of(value))
}

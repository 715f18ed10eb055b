use super::support::words::raw_words;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::{
    CommandLine, Flag, Parser, Word, is_boolean_flag, is_flag, is_prometheus_switch, parse_boolean,
};
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "boolean-flag-value",
    severity: Severity::Error,
    since: 1,
    summary: "A boolean flag gets its value as a separate argument, or a value that is no boolean",
    breaks: "A Go boolean flag never takes the next argument. `--leader-elect false` turns the flag on, and the stray \
             `false` either stops the program or ends its reading of flags. `$(VAR)` is expanded first. It is an \
             error for the flags of the Kubernetes libraries, which are known to be boolean, and a warning for any \
             other flag that is followed by `true` or `false`. The switches of Prometheus take no value at all: it \
             exits at `--web.enable-lifecycle=true`.",
    example: "args:\n  - --enable-leader-election\n  - \"false\"",
    fix: "Pass the flag alone, or leave it out. A program on Go's `flag` or pflag also takes \
          `--enable-leader-election=false`, and one on kingpin, such as Prometheus, `--no-web.enable-lifecycle`.",
    check: Check::Release(check),
};

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let is_of_interest = |word: &Value| {
        let name = word.text().trim_start_matches('-').split('=').next().unwrap_or("");
        name.starts_with("$(") || is_boolean_word(name) || is_switch(name)
    };
    for workload in &release.workloads {
        for container in workload.containers().filter(|container| raw_words(container).any(is_of_interest)) {
            let line = CommandLine::of(release, workload, &container);
            let parser = Parser::of(&container, &line);
            for pair in line.words.windows(2) {
                faults.extend(separate_value(workload.object, &pair[0], &pair[1], &line, parser));
            }
            faults.extend(line.flags.iter().filter_map(|flag| {
                if is_prometheus_switch(flag.name()) && parser != Some(Parser::GoFlag) {
                    joined_value(workload.object, flag, parser)
                } else {
                    invalid_value(workload.object, flag, parser)
                }
            }));
        }
    }
}

fn is_switch(name: &str) -> bool {
    is_boolean_flag(name) || is_prometheus_switch(name)
}

/// Advice that works with this parser, or with any if it is unknown.
fn advice(spelling: &str, written: &str, parser: Option<Parser>) -> String {
    let alone = format!("pass {spelling} alone to turn it on");
    match (parser, spelling.strip_prefix("--").filter(|name| !name.starts_with("no-"))) {
        (Some(Parser::GoFlag), _) => format!("write one argument: {spelling}={written}"),
        (Some(Parser::Kingpin), Some(name)) => format!("{alone}, and --no-{name} to turn it off"),
        _ => format!("{alone}, and otherwise leave it out; if it is on by default, see the program's --help"),
    }
}

fn is_boolean_word(text: &str) -> bool {
    text.len() > 1 && parse_boolean(text).is_some()
}

fn separate_value(
    object: &Manifest,
    flag: &Word,
    next: &Word,
    line: &CommandLine,
    parser: Option<Parser>,
) -> Option<Fault> {
    let (spelling, value) = (flag.text.as_ref(), next.text.as_ref());
    if !is_flag(spelling) || spelling.contains(['=', ' ']) || spelling.len() == 2 {
        return None;
    }
    let is_known = is_switch(spelling.trim_start_matches('-'));
    let is_meant_as_value = parse_boolean(value).is_some()
        || matches!(value, "yes" | "no")
        || value.starts_with("$(") && value.ends_with(')');
    if !(is_boolean_word(value) || is_known && is_meant_as_value) {
        return None;
    }
    let is_last = line.words.last().is_some_and(|last| std::ptr::eq(last, next));
    let is_on = parse_boolean(value) == Some(true);
    let may_be_harmless = is_on && is_last && parser != Some(Parser::Kingpin);
    let severity = if is_known && !may_be_harmless { Severity::Error } else { Severity::Warning };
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
        .fix(advice(spelling, written, parser));
    Some(fault.remedy((parser == Some(Parser::GoFlag)).then_some(Remedy::JoinNext)))
}

fn joined_value(object: &Manifest, flag: &Flag, parser: Option<Parser>) -> Option<Fault> {
    let spelling = flag.spelling.as_ref();
    let value = flag.value.as_ref().filter(|value| std::ptr::eq(value.field, flag.field))?;
    // Another rule reports a flag and a word that are fused.
    if !flag.in_script && flag.field.text().starts_with(&format!("{spelling} ")) {
        return None;
    }
    let severity = if parser.is_some() { Severity::Error } else { Severity::Warning };
    let message = format!("{spelling} takes no value in Prometheus, but is given \"{}\"", value.text);
    let fault = Fault::new(severity, Site::field(object, flag.field), spelling, message)
        .consequence("Prometheus takes the value for a stray argument, and exits at start")
        .fix(advice(spelling, &value.text, parser));
    Some(fault)
}

fn invalid_value(object: &Manifest, flag: &Flag, parser: Option<Parser>) -> Option<Fault> {
    let value = flag.exact_value().filter(|_| is_boolean_flag(flag.name()) && flag.is_on().is_none())?;
    // Other rules report a reference that stays unexpanded, quotes and fused arguments.
    if !value.chars().all(char::is_alphanumeric) {
        return None;
    }
    let message = format!("{} is a boolean flag, but its value is \"{value}\"", flag.spelling);
    let fault = Fault::new(Severity::Error, Site::field(object, flag.field), flag.spelling.as_ref(), message)
        .consequence("the program exits at start with \"invalid boolean value\"")
        .fix(match parser {
            Some(Parser::GoFlag) => "pass true or false, or leave the flag out".to_owned(),
            _ => advice(&flag.spelling, value, parser),
        });
    Some(fault)
}

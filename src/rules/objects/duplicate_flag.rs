use super::support::words::program_words;
use crate::base::value::ValueExt;
use crate::kube::container::{is_boolean_flag, parse_boolean};
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "duplicate-flag",
    severity: Severity::Warning,
    since: 1,
    summary: "A flag that takes one value is passed twice",
    breaks: "Most programs use the last and silently drop the first; those of the Prometheus family exit with \"flag \
             cannot be repeated\". Many flags are meant to repeat, so this covers exact repeats, switches, and flags \
             for a log level, a port or an address to listen on.",
    example: "args:\n  - --log-level={{ .Values.logLevel }}\n  - --log-level=info",
    fix: "Render the flag once.",
    check: Check::Object(check),
};

const SINGLE_ENDINGS: [&str; 6] = ["level", "log-format", "log.format", "bind-address", "secure-port", "config.file"];

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
        let words = program_words(&container);
        let mut seen = rustc_hash::FxHashMap::default();
        // What follows `--` is for another program.
        for field in words.into_iter().take_while(|word| *word != "--").filter(|word| word.text().starts_with("--")) {
            let (flag, value) = field.text().split_once('=').unwrap_or((field.text(), ""));
            let is_switch = is_boolean_flag(&flag[2..]) || value.len() > 1 && parse_boolean(value).is_some();
            let Some(earlier) = seen.insert(flag, field).filter(|_| is_switch || !value.is_empty()) else { continue };
            if earlier == field || is_switch || SINGLE_ENDINGS.iter().any(|ending| flag.ends_with(ending)) {
                let how = if earlier == field { "" } else { ", with different values" };
                let message = format!("container \"{}\" gets {flag} twice{how}", container.name());
                let fault = Fault::new(RULE.severity, Site::field(object, field), flag, message)
                    .consequence("the program uses only the last, or exits with \"flag cannot be repeated\"")
                    .fix("render the flag once");
                faults.push(fault.against(object, earlier).related("the first is here", Site::field(object, earlier)));
            }
        }
    }
}

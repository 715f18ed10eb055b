use super::support::words::program_words;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::is_flag;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "literal-quotes",
    severity: Severity::Warning,
    since: 1,
    summary: "Quotes inside an argument or env value reach the program",
    breaks: "No shell stands between `args` and the program, and YAML removes quotes only round a whole item. \
             `--level=\"debug\"` gives the program a level of seven characters, which most programs refuse. Scripts, \
             and quotes inside a longer value, are left alone.",
    example: "args:\n  - --loglevel={{ .Values.logLevel | quote }}",
    fix: "Drop `quote`, or quote the whole item: `- \"--loglevel={{ .Values.logLevel }}\"`.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    let mut report = |field: &Value, name: &str, what: String| {
        let message = format!("the value of {what} has quotes round it that reach the program");
        let fault = Fault::new(Severity::Warning, Site::field(object, field), name, message)
            .consequence("no shell removes them, so the program gets the quotes as part of the value")
            .fix("remove the inner quotes or the `quote` call; if YAML needs quotes, put them round the whole item");
        // It is the quote that is at fault, whatever stands between the two.
        faults.push(fault.remedy(Remedy::Unquote).at_text(if field.text().ends_with('"') { "\"" } else { "'" }));
    };
    for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
        for field in program_words(&container) {
            if let Some((flag, value)) = field.text().split_once('=')
                && is_flag(flag)
                && !flag.contains(' ')
                && is_quoted(value)
            {
                report(field, flag, flag.to_owned());
            }
        }
        for variable in container.body["env"].items().iter().filter(|variable| is_quoted(variable["value"].text())) {
            let name = variable["name"].text();
            report(&variable["value"], name, format!("env {name}"));
        }
    }
}

fn is_quoted(value: &str) -> bool {
    ['"', '\''].into_iter().any(|quote| {
        value.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)).is_some_and(|inner| !inner.contains(quote))
    })
}

use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "empty-argument",
    severity: Severity::Warning,
    since: 2,
    summary: "A dash in `args` or `command` has nothing after it",
    breaks: "The program gets an empty argument. Go's `flag` stops reading flags there, and many programs exit. An \
             empty string in quotes, and the empty value of the flag before it, are left alone.",
    example: "args:\n  - {{ if .Values.debug }}--debug{{ end }}\n  - --port=80",
    fix: "Put the condition round the whole item, dash and all.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
        for key in ["command", "args"] {
            let words = container.body[key].items();
            let takes_value =
                |position: &usize| words[*position].text().starts_with('-') && !words[*position].text().contains('=');
            let is_stray =
                |position: &usize| words[*position].is_null() && !position.checked_sub(1).iter().any(takes_value);
            if let Some(position) = (0..words.len()).find(is_stray) {
                let message = format!("{key} of container \"{}\" has an empty item", container.name());
                let fault =
                    Fault::new(RULE.severity, Site::field(object, &words[position]), key, message).claim(Claim::Form);
                let fault = fault.consequence("the program gets an empty argument, and may ignore the flags after it");
                faults.push(fault.fix("print the dash only together with the argument"));
            }
        }
    }
}

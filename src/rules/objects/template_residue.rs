use std::sync::LazyLock;

use regex::Regex;

use super::support::words::program_words;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::is_flag;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "template-residue",
    severity: Severity::Error,
    since: 1,
    summary: "Go's way of printing a missing value, a map or a large number reaches the program",
    breaks: "A template printed `<nil>`, `%!s(…)`, `<no value>`, `map[…]` or `1e+06`, or left `{{ .Values.x }}` \
             unrendered, in an image, argument, env value, config file or other field. The program gets that text \
             in place of the setting. Numbers in a values file are floats, so a million and above print with an exponent, \
             which no integer parser takes.",
    example: "env:\n  - name: MAX_BYTES\n    value: {{ .Values.maxBytes | quote }}  # \"1.048576e+06\"",
    fix: "Guard or default a value that may be unset, pass numbers through `int64`, maps through `toJson`, and text \
          with templates through `tpl`.",
    check: Check::Object(check),
};

const CONSEQUENCE: &str = "that text is used in place of the setting";

struct Residue {
    pattern: &'static str,
    severity: Severity,
    meaning: &'static str,
    fix: &'static str,
}

const RESIDUES: [Residue; 6] = [
    Residue {
        pattern: r"%![a-z]\((?:<nil>\)|MISSING\))?|%!\(EXTRA",
        severity: Severity::Error,
        meaning: "which `printf` prints for a value that is missing or of another type",
        fix: "give the value a default, or format it with %v",
    },
    Residue {
        pattern: r"<nil>|<no value>",
        severity: Severity::Error,
        meaning: "which Go prints for a value that is not set",
        fix: "give the value a default, or leave the setting out with `with`",
    },
    Residue {
        pattern: r"(?:^|[=\s\[,:\x22])(map\[)(?:\]|[^\]\s]+:)",
        severity: Severity::Warning,
        meaning: "which starts a map in Go's own notation",
        fix: "print the map with `toJson`, or range over it",
    },
    Residue {
        pattern: r"(?:^|[=\s:\x22])\d(?:\.\d+)?(e\+\d\d)",
        severity: Severity::Warning,
        meaning: "the exponent with which Go prints a large number from a values file",
        fix: "pass the number through `int64`",
    },
    Residue {
        pattern: r"\{\{-? *(?:\$?\.(?:Values|Release|Chart)\.|include \x22)",
        severity: Severity::Warning,
        meaning: "which starts a template that nothing rendered",
        fix: "pass the value through `tpl`",
    },
    Residue {
        pattern: r"(?:^|[=:/])(\$?\.(?:Values|Release|Chart)\.[A-Za-z][\w.]*)$",
        severity: Severity::Warning,
        meaning: "which is a template's expression without its braces",
        fix: "put it in `{{ }}`",
    },
];

static PATTERNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| RESIDUES.iter().map(|residue| Regex::new(residue.pattern).expect("a valid pattern")).collect());

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    let mut inspect = |field: &Value, role: &str, name: &str| {
        let text = field.text();
        // Scripts and config files may test for such text on purpose.
        if text.trim_end().contains('\n') || !text.contains(['%', '<', '[', '+', '{', '.']) {
            return;
        }
        let Some((residue, found)) =
            RESIDUES.iter().zip(&*PATTERNS).find_map(|(residue, pattern)| Some((residue, pattern.captures(text)?)))
        else {
            return;
        };
        let found = found.iter().flatten().last().map_or("", |found| found.as_str());
        let message = format!("{role} {name} holds `{found}`, {}", residue.meaning);
        let fault = Fault::new(residue.severity, Site::field(object, field), format!("{role} {name}"), message)
            .consequence(CONSEQUENCE)
            .fix(residue.fix);
        faults.push(fault.at_text(found).claim(claim_of(text)));
    };
    for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
        inspect(&container.body["image"], "the image of container", container.name());
        let mut flag = None;
        for field in program_words(&container) {
            if is_flag(field.text()) {
                flag = field.text().split(['=', ' ']).next();
            }
            match flag {
                Some(flag) => inspect(field, "flag", flag),
                None => inspect(field, "an argument of container", container.name()),
            }
        }
        container.body["env"]
            .items()
            .iter()
            .for_each(|variable| inspect(&variable["value"], "env", variable["name"].text()));
    }
    if object.kind == "ConfigMap" {
        object.body["data"].entries().for_each(|(key, value)| inspect(value, "key", key));
    }
    if object.kind != "CustomResourceDefinition"
        && ["%!", "<nil>", "map["].iter().any(|mark| object.document.contains(mark))
    {
        check_elsewhere(object, faults);
    }
    if object.kind != "CustomResourceDefinition"
        && [".Values.", ".Release."].iter().any(|mark| object.document.contains(mark))
    {
        check_bare_expressions(object, faults);
    }
}

/// In config files and other fields only a whole value counts, as scripts may test for such text on purpose.
fn check_elsewhere(object: &Manifest, faults: &mut Vec<Fault>) {
    static WHOLE_VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?m)(%![a-z]\((?:<nil>\))?)|(?:\A|^[ -]*[\w.-]+ ?[:=] *"?)(?:(<nil>)"?$|(map\[)(?:\]|[^\]\s]+:))"#,
        )
        .expect("a valid pattern")
    });
    object.body.for_each_scalar(&mut |keys, field| {
        let is_one_line = !field.text().trim_end().contains('\n');
        let is_inspected =
            keys.iter().any(|key| key.ends_with("ontainers")) || object.kind == "ConfigMap" && is_one_line;
        let Some(found) = WHOLE_VALUE.captures(field.text()).filter(|_| !is_inspected) else { return };
        let Some((residue, part)) =
            RESIDUES.iter().zip(found.iter().skip(1)).find_map(|(own, part)| Some((own, part?)))
        else {
            return;
        };
        let key = keys.last().copied().unwrap_or("");
        let message = format!("{key} holds `{}`, {}", part.as_str(), residue.meaning);
        let fault = Fault::new(Severity::Warning, Site::field(object, field), key, message);
        let printed = field.text()[part.start()..].lines().next().unwrap_or("");
        faults.push(fault.consequence(CONSEQUENCE).fix(residue.fix).at_text(part.as_str()).claim(claim_of(printed)));
    });
}

fn check_bare_expressions(object: &Manifest, faults: &mut Vec<Fault>) {
    let residue = &RESIDUES[RESIDUES.len() - 1];
    object.body.for_each_scalar(&mut |keys, field| {
        let is_reported =
            keys.iter().any(|key| matches!(*key, "args" | "command" | "image")) || keys.ends_with(&["env", "value"]);
        let is_inspected = is_reported || object.kind == "ConfigMap" && keys.first() == Some(&"data");
        let found = PATTERNS[RESIDUES.len() - 1]
            .captures(field.text())
            .filter(|_| !is_inspected && !field.text().contains(' '));
        if let (Some(found), Some(key)) = (found, keys.last()) {
            let message = format!("{key} holds `{}`, {}", &found[1], residue.meaning);
            let fault = Fault::new(residue.severity, Site::field(object, field), *key, message);
            faults.push(Fault { since: 2, ..fault.consequence(CONSEQUENCE).fix(residue.fix) });
        }
    });
}

fn claim_of(printed: &str) -> Claim {
    match printed {
        _ if printed.contains("<nil>") || printed.contains("<no value>") => Claim::Form,
        _ if printed.contains("{{") => Claim::Content,
        _ => Claim::Type,
    }
}

//! Pins the template functions whose results vary from run to run, in our own copy of the chart.

use std::ops::Range;

use crate::chart::template::Template;

pub const HELPERS_FILE: &str = "templates/_chartgate_pinned.tpl";
pub const HELPERS: &str = concat!(
    r#"{{ define "chartgate.text" }}{{ repeat (int .) "r4nd0m" | trunc (int .) }}{{ end }}"#,
    r#"{{ define "chartgate.letters" }}{{ repeat (int .) "rxndxm" | trunc (int .) }}{{ end }}"#,
    r#"{{ define "chartgate.digits" }}{{ repeat (int .) "7" }}{{ end }}"#,
    r#"{{ define "chartgate.bytes" }}{{ repeat (int .) "r" | b64enc }}{{ end }}"#,
);

/// A piece of a template's text and what takes its place. No edit adds or removes a line.
pub type Edit = (Range<usize>, String);

/// `coalesce` takes any further arguments and gives its first.
fn replacement(function: &str) -> Option<&'static str> {
    Some(match function {
        "randAlphaNum" | "randAscii" => r#"include "chartgate.text""#,
        "randAlpha" => r#"include "chartgate.letters""#,
        "randNumeric" => r#"include "chartgate.digits""#,
        "randBytes" => r#"include "chartgate.bytes""#,
        "randInt" => "min",
        "shuffle" => "toString",
        "uuidv4" => r#"(print "00000000-0000-4000-8000-000000000000")"#,
        "now" => r#"(toDate "2006-01-02T15:04:05Z07:00" "2020-02-02T12:00:00Z")"#,
        "htpasswd" | "bcrypt" | "genPrivateKey" => r#"coalesce "r4nd0m-generated\n""#,
        "genCA"
        | "genCAWithKey"
        | "genSelfSignedCert"
        | "genSelfSignedCertWithKey"
        | "genSignedCert"
        | "genSignedCertWithKey" => {
            r#"coalesce (dict "Cert" "-----BEGIN r4nd0m\ncertificate\n" "Key" "-----BEGIN r4nd0m\nkey\n")"#
        }
        _ => return None,
    })
}

pub fn edits(template: &Template) -> Vec<Edit> {
    let mut edits = Vec::new();
    template.for_each_command(&mut |command| {
        for operand in command {
            let Some((name, text)) = operand.function().and_then(|name| Some((name, replacement(name)?))) else {
                continue;
            };
            let text = if matches!(name, "htpasswd" | "bcrypt") { text.replace("\\n", "") } else { text.to_owned() };
            edits.push((operand.span.start..operand.span.start + name.len(), text));
        }
        if let (Some("keys"), Some(last)) = (command[0].function(), command.last()) {
            edits.push((last.span.end..last.span.end, " | sortAlpha".to_owned()));
        }
    });
    edits
}

pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut result, mut at) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        result.extend([&text[at..span.start], &replacement]);
        at = span.end;
    }
    result + &text[at..]
}

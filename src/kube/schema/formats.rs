//! The forms of text that Kubernetes demands. Each function says what is wrong, to follow "which".

use std::net::IpAddr;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use regex::Regex;

use crate::base::value::Value;

pub type Format = fn(&str) -> Option<String>;

pub(super) fn unless(is_fine: bool, problem: &str) -> Option<String> {
    (!is_fine).then(|| problem.to_owned())
}

pub fn at_most(longest: usize, text: &str) -> Option<String> {
    (text.len() > longest).then(|| format!("has {} characters, and at most {longest} are allowed", text.len()))
}

/// `inner` is allowed between the letters and digits.
fn name(text: &str, longest: usize, has_capitals: bool, inner: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() && (has_capitals || !c.is_ascii_uppercase());
    only(text, |c| is_plain(c) || inner.contains(c)).or_else(|| at_most(longest, text)).or_else(|| {
        unless(text.starts_with(is_plain) && text.ends_with(is_plain), "has to start and end with a letter or digit")
    })
}

fn only(text: &str, is_allowed: impl Fn(char) -> bool) -> Option<String> {
    text.chars().find(|c| !is_allowed(*c)).map(|bad| format!("may not contain {bad:?}"))
}

pub fn dns_label(text: &str) -> Option<String> {
    name(text, 63, false, "-")
}

pub fn dns_name(text: &str) -> Option<String> {
    let has_whole_parts = || !["..", ".-", "-."].iter().any(|pair| text.contains(pair));
    name(text, 253, false, "-.").or_else(|| unless(has_whole_parts(), "needs a letter or digit on each side of a dot"))
}

/// The name of a Service, or of a CRD's resource.
pub fn dns_1035_label(text: &str) -> Option<String> {
    dns_label(text).or_else(|| unless(text.starts_with(char::is_alphabetic), "has to start with a letter"))
}

pub fn wildcard_host(text: &str) -> Option<String> {
    dns_name(text.strip_prefix("*.").unwrap_or(text))
}

pub fn port_name(text: &str) -> Option<String> {
    name(text, 15, false, "-")
        .or_else(|| unless(text.parse::<u64>().is_err(), "is a number in quotes, and so no valid port name"))
        .or_else(|| unless(text.contains(char::is_alphabetic), "needs a letter"))
        .or_else(|| unless(!text.contains("--"), "may not contain \"--\""))
}

pub fn label_value(text: &str) -> Option<String> {
    name(text, 63, true, "-_.").filter(|_| !text.is_empty())
}

/// The key of a label: `app` or `example.com/app`.
pub fn qualified_name(text: &str) -> Option<String> {
    match text.split_once('/') {
        Some((prefix, rest)) => dns_name(prefix).or_else(|| name(rest, 63, true, "-_.")),
        None => name(text, 63, true, "-_."),
    }
}

/// A key of a ConfigMap or Secret.
pub fn data_key(text: &str) -> Option<String> {
    only(text, |c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        .or_else(|| at_most(253, text))
        .or_else(|| unless(!matches!(text, "" | ".") && !text.starts_with(".."), "is no file name"))
}

/// The name of an env var until Kubernetes 1.31.
pub fn strict_env_name(text: &str) -> Option<String> {
    only(text, |c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        .or_else(|| unless(!text.starts_with(char::is_numeric), "may not start with a digit"))
}

pub fn env_name(text: &str) -> Option<String> {
    only(text, |c| (' '..='~').contains(&c) && c != '=')
}

pub fn header_name(text: &str) -> Option<String> {
    only(text, |c| c.is_ascii_alphanumeric() || c == '-')
}

pub fn path_segment(text: &str) -> Option<String> {
    only(text, |c| !"/%".contains(c)).or_else(|| unless(!matches!(text, "." | ".."), "is no name"))
}

pub fn without_parent_steps(text: &str) -> Option<String> {
    unless(text.split('/').all(|step| step != ".."), "may not contain \"..\"")
}

pub fn relative_path(text: &str) -> Option<String> {
    unless(!text.starts_with('/'), "has to be a relative path").or_else(|| without_parent_steps(text))
}

pub fn absolute_path(text: &str) -> Option<String> {
    unless(text.starts_with('/'), "has to start with /")
}

/// The server takes leading zeros, which Rust does not.
fn address(text: &str) -> Option<IpAddr> {
    let padded = || text.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u8>>>();
    text.parse().ok().or_else(|| <[u8; 4]>::try_from(padded()?).ok().map(IpAddr::from))
}

pub fn ip(text: &str) -> Option<String> {
    unless(address(text).is_some(), "is no IP address")
}

pub fn cidr(text: &str) -> Option<String> {
    let parts = text.split_once('/').and_then(|(ip, bits)| Some((address(ip)?, bits.parse::<u8>().ok()?)));
    unless(parts.is_some_and(|(ip, bits)| bits <= if ip.is_ipv4() { 32 } else { 128 }), "is no range like 10.0.0.0/8")
}

/// As Go decodes: padding is required, and spare bits may be set.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const DECODER: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    DECODER.decode(text.replace(['\r', '\n'], "")).ok()
}

pub fn time(text: &str) -> Option<String> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$").expect("a valid pattern")
    });
    unless(TIME.is_match(text), "is no time like 2030-01-31T12:00:00Z")
}

/// The amount that `500m` or `2Gi` stands for.
pub fn quantity(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str().map(str::trim) else { return value.as_f64() };
    let (digits, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = |letters: &str, letter: &str| letters.find(letter).filter(|_| letter.len() == 1).map(|at| at as i32);
    let unit = match (suffix.strip_suffix('i'), power("num kMGTPE", suffix)) {
        _ if suffix.is_empty() => 1.0,
        (Some(letter), _) => 1024_f64.powi(power("KMGTPE", letter)? + 1),
        (None, Some(position)) => 1000_f64.powi(position - 3),
        (None, None) => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    Some(digits.parse::<f64>().ok()? * unit)
}

/// Five fields, or a word such as `@daily`.
pub fn cron_schedule(text: &str) -> Option<String> {
    const WORDS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
    const FIELDS: [(u32, u32, &str); 5] = [
        (0, 59, ""),
        (0, 23, ""),
        (1, 31, ""),
        (1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
        (0, 6, "sun mon tue wed thu fri sat"),
    ];
    let fits = |part: &str, (least, most, names): (u32, u32, &str)| {
        let number = |word: &str| {
            let named = names.split_whitespace().position(|name| name.eq_ignore_ascii_case(word));
            named.map(|at| at as u32 + least).or(word.parse().ok()).filter(|found| (least..=most).contains(found))
        };
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        step.parse::<u32>().is_ok_and(|step| step > 0)
            && (matches!(first, "*" | "?")
                || number(first).zip(number(last)).is_some_and(|(first, last)| first <= last))
    };
    let fields: Vec<&str> = text.split_whitespace().skip_while(|field| field.contains("TZ=")).collect();
    let is_schedule = match fields[..] {
        [word] => WORDS.contains(&word),
        ["@every", _] => true,
        _ => {
            let is_field = |(field, bounds): (&&str, _)| field.split_terminator(',').all(|part| fits(part, bounds));
            fields.len() == FIELDS.len() && fields.iter().zip(FIELDS).all(is_field)
        }
    };
    unless(is_schedule, "is no cron schedule of five fields")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_quantities() {
        let amounts = [("500m", 0.5), ("2", 2.0), ("1Ki", 1024.0), ("1k", 1000.0), ("1E", 1e18), ("1e3", 1000.0)];
        for (text, amount) in amounts {
            assert_eq!(quantity(&text.into()), Some(amount), "{text}");
        }
        for text in ["", "1K", "1ki", "1GB", "1 Gi", "Mi"] {
            assert_eq!(quantity(&text.into()), None, "{text}");
        }
    }

    #[test]
    fn reads_cron_schedules() {
        for text in ["*/5 * * * *", "0 0 1,15 JAN-mar mon-fri", "@daily", "@every 1h", "0 0 ? * 0"] {
            assert_eq!(cron_schedule(text), None, "{text}");
        }
        for text in ["* * * *", "0 0 * * * *", "60 * * * *", "0 0 * * 7", "*/0 * * * *", "@often", "5-1 * * * *"] {
            assert!(cron_schedule(text).is_some(), "{text}");
        }
    }
}

//! The `${variable}` substitution that a Flux Kustomization does after its build.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};
use crate::gitops::unknown;

const MAX_NESTING: usize = 32;

#[derive(Debug, Default)]
pub struct Variables {
    pub known: BTreeMap<String, String>,
    /// Some come from an object that only the cluster has, so any other name may be set too.
    pub is_open: bool,
}

impl Variables {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && !self.is_open
    }

    pub fn substitute(&self, text: &str) -> Result<String> {
        let (mut result, mut rest) = (String::new(), text);
        while let Some(start) = rest.find('$') {
            result.push_str(&rest[..start]);
            rest = &rest[start + 1..];
            match rest.strip_prefix('{') {
                Some(inner) => {
                    rest = inner;
                    result.push_str(&self.expression(&mut rest, 0)?);
                }
                None => {
                    result.push('$');
                    rest = rest.strip_prefix('$').unwrap_or(rest);
                }
            }
        }
        Ok(result + rest)
    }

    /// Reads from after `${` to after its `}`.
    fn expression(&self, rest: &mut &str, depth: usize) -> Result<String> {
        let wants_length = take_any(rest, &["#"]).is_some();
        let (name, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        *rest = after;
        let bad = || Error::new(format!("Flux cannot substitute `${{{name}`; write `$${{` to keep it as text"));
        let operators =
            [":-", ":=", ":?", ":+", "=", ":", "^^", "^", ",,", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/"];
        let operator = take_any(rest, &operators).unwrap_or("");
        if name.is_empty() || depth > MAX_NESTING || (operator.is_empty() && !rest.starts_with('}')) {
            return Err(bad());
        }
        let separator = operator.chars().next().filter(|c| *c == '/' || operator == ":");
        let mut arguments = [String::new(), String::new()];
        let mut position = 0;
        while take_any(rest, &["}"]).is_none() {
            if take_any(rest, &["${"]).is_some() {
                arguments[position].push_str(&self.expression(rest, depth + 1)?);
                continue;
            }
            let escaped = take_any(rest, &["\\/", "\\\\"].map(|it| if separator == Some('/') { it } else { "}" }));
            match escaped.map(|it| it.chars().nth(1)).unwrap_or_else(|| next_char(rest)).ok_or_else(bad)? {
                c if Some(c) == separator && position == 0 && escaped.is_none() => position = 1,
                c => arguments[position].push(c),
            }
        }
        let has_default = matches!(operator, ":-" | ":=" | ":?" | ":+" | "=");
        let value = match self.known.get(name) {
            Some(value) if unknown::is_in(value) => return Ok(value.clone()),
            Some(value) => value,
            None if self.is_open && !has_default => return Ok(unknown::placeholder(name)),
            None => "",
        };
        Ok(match wants_length {
            true => value.len().to_string(),
            false if has_default && value.is_empty() => arguments[0].clone(),
            false => apply(operator, value, &arguments[0], &arguments[1]),
        })
    }
}

fn take_any<'o>(rest: &mut &str, options: &[&'o str]) -> Option<&'o str> {
    let found = options.iter().find(|option| rest.starts_with(**option))?;
    *rest = &rest[found.len()..];
    Some(found)
}

fn next_char(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn apply(operator: &str, value: &str, first: &str, second: &str) -> String {
    let (head, tail) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let changed = match operator {
        "^^" => Some(value.to_uppercase()),
        "^" => Some(head.to_uppercase() + tail),
        ",," => Some(value.to_lowercase()),
        "," => Some(head.to_lowercase() + tail),
        "//" => Some(value.replace(first, second)),
        "/" => Some(value.replacen(first, second, 1)),
        "/#" => value.strip_prefix(first).map(|rest| format!("{second}{rest}")),
        "/%" => value.strip_suffix(first).map(|rest| format!("{rest}{second}")),
        ":" => substring(value, first, second),
        "#" | "##" | "%" | "%%" => trimmed(operator, value, first),
        _ => None,
    };
    changed.unwrap_or_else(|| value.to_owned())
}

fn substring(value: &str, offset: &str, length: &str) -> Option<String> {
    let offset: isize = offset.parse().ok()?;
    let start = usize::try_from(offset).unwrap_or(value.len().saturating_add_signed(offset));
    let length = if length.is_empty() { usize::MAX } else { length.parse().ok()? };
    Some(value.chars().skip(start).take(length).collect())
}

fn trimmed(operator: &str, value: &str, pattern: &str) -> Option<String> {
    let pattern = globset::GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher();
    let cuts = (0..=value.len()).filter_map(|cut| value.split_at_checked(cut));
    let parts = cuts.map(|(front, back)| if operator.starts_with('#') { (front, back) } else { (back, front) });
    let matches = parts.filter(|(removed, _)| !removed.is_empty() && pattern.is_match(removed)).map(|(_, kept)| kept);
    let kept = if operator.len() == 1 { matches.max_by_key(|it| it.len()) } else { matches.min_by_key(|it| it.len()) };
    kept.map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variables(is_open: bool) -> Variables {
        Variables { known: [("a", "web.eu.example"), ("e", "")].map(|(k, v)| (k.into(), v.into())).into(), is_open }
    }

    #[test]
    fn follows_flux_envsubst() {
        for (text, expected) in [
            ("${a} $a $${a} $$ ${none}.", "web.eu.example $a ${a} $ ."),
            ("${e:=x} ${none:-${a}} ${none=y} ${a:-z}", "x web.eu.example y web.eu.example"),
            ("${#a} ${a^} ${a^^} ${a:4} ${a:4:2}", "14 Web.eu.example WEB.EU.EXAMPLE eu.example eu"),
            ("${a#*.} ${a##*.} ${a%.*} ${a%%.*}", "eu.example example web.eu web"),
            ("${a/./-} ${a//./\\/} ${a/#web/x} ${a/%example/x}", "web-eu.example web/eu/example x.eu.example web.eu.x"),
        ] {
            assert_eq!(variables(false).substitute(text).unwrap(), expected);
        }
        for text in ["${a", "${}", "${a.b}", "${a:-x"] {
            assert!(variables(false).substitute(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_variable_that_the_cluster_may_have_is_unknown_and_not_empty() {
        assert_eq!(variables(true).substitute("${MY_HOST} ${PORT:=80}").unwrap(), "unknown-value-my-host 80");
    }
}

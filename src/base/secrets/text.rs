//! Finds credentials inside a longer text, by their shape or by the name before them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{REDACTED, pattern};

/// Says whether a value is a credential where it stands under a name.
pub(super) type Judge<'a> = &'a dyn Fn(&str, &str) -> bool;

/// `value` is that of the env var, flag or key `name`.
pub(super) fn hide_value(name: &str, value: &str, is_credential: Judge) -> String {
    // In a message these forms would be prose.
    static SPACED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^[ -]*([A-Za-z][0-9A-Za-z_.-]*)(?::| =) +|--([a-z][0-9A-Za-z_.-]*) +"));
    if is_credential(name, value) {
        return REDACTED.to_owned();
    }
    hide(value, [named(value, &SPACED, is_credential), embedded(value, is_credential)].concat())
}

/// Ranges that touch or overlap become one.
pub(super) fn hide(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let (mut hidden, mut done) = (String::new(), 0);
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        if range.start > done || hidden.is_empty() {
            hidden.extend([&text[done..range.start], REDACTED]);
        }
        done = done.max(range.end);
    }
    hidden + &text[done..]
}

/// Where the text has a password in a URL, a `password=…`, a bearer token, a private key or the like.
pub(super) fn embedded(text: &str, is_credential: Judge) -> Vec<Range<usize>> {
    static ASSIGNED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([A-Za-z][0-9A-Za-z_.-]*)=|"([A-Za-z][0-9A-Za-z_.-]*)": ?"#));
    static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?-u:\b)[Bb]earer ([0-9A-Za-z_.~+/=-]{8,})",
            r"|: Basic ([0-9A-Za-z+/=]{8,})",
            r"|-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)",
            r"|hooks\.slack\.com/services/([0-9A-Za-z/]{20,})",
            r"|[?&;]sig=([0-9A-Za-z%+/=]{8,})",
            r#"|curl [^\n|;]*(?:-u|--user) ['"]?[^ \n:]+:([^ \n$'"{][^ \n'"]*)"#,
            // Helm's YAML parser quotes the rendered text, which may be a part of a secret.
            r"|anchor '([^' ]+)' (?:referenced|value contains)",
            r"|cannot (?:decode|unmarshal) !![a-z]+ `([^`]+)`",
            r"|(?:invalid map key: |[Uu]nsupported map key of type: )([^\n]+)",
            // So does its schema check.
            r"|at '[^']*/(?i-u:[a-z_-]*(?:password|token|secret|key))': '([^']+)'",
        ))
    });
    let shaped = SHAPED.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()));
    let logins = logins(text).into_iter().filter(|range| is_credential("password", &text[range.clone()]));
    shaped.chain(logins).chain(named(text, &ASSIGNED, is_credential)).collect()
}

/// The passwords in `scheme://user:password@host` and `user:password@tcp(host)`. Programs accept `/` and `@` in them.
fn logins(text: &str) -> Vec<Range<usize>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[^ \t\r\n"]*@[^ \t\r\n"]*"#));
    static PORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A(?:[0-9]{1,5}|\$[({][0-9A-Za-z_]+[)}])[/?,;]"));
    static WITHOUT_SCHEME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"jdbc:oracle:[a-z]+:[^/@]+/(.+)@",
            r"|(?:\A|[='])[0-9A-Za-z_.$()-]*:(.+)@(?:(?:tcp|unix)?\(|/|[0-9A-Za-z.-]+(?:/|:[0-9]{2,5}(?:[/?']|\z)))",
        ))
    });
    if !text.contains('@') {
        return Vec::new();
    }
    let mut found = Vec::new();
    for word in WORD.find_iter(text) {
        let mut parts = word.as_str().split("://");
        let first = parts.next().unwrap_or("");
        let bare = WITHOUT_SCHEME.captures(first).and_then(|login| login.iter().skip(1).flatten().next());
        found.extend(bare.map(|password| word.start() + password.start()..word.start() + password.end()));
        let mut start = word.start() + first.len();
        for url in parts {
            start += "://".len();
            let colon = url.find(':').filter(|colon| !url[..*colon].contains(['/', '[']));
            let end = end_of_login(url);
            match (colon, end) {
                (Some(colon), Some(end)) if colon < end && !PORT.is_match(&url[colon + 1..]) => {
                    found.push(start + colon + 1..start + end);
                }
                // A token in place of the user, as git hosts and Sentry take it.
                (_, Some(end)) if is_token(&url[..end]) => found.push(start..start + end),
                _ => {}
            }
            start += url.len();
        }
    }
    found.retain(|range| !is_reference(&text[range.clone()]));
    found
}

/// The last `@` that is not in a query, a path such as `/@scope` or an image's digest.
fn end_of_login(url: &str) -> Option<usize> {
    url.match_indices('@').map(|(at, _)| at).reduce(|end, at| {
        let between = &url[end..at];
        let is_query = between.split_once(['?', ';']).is_some_and(|(_, query)| query.contains('='));
        if is_query || between.ends_with('/') || url[at..].starts_with("@sha256:") { end } else { at }
    })
}

fn is_token(user: &str) -> bool {
    user.len() >= 16
        && user.contains(|c: char| c.is_ascii_digit())
        && user.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// A shell, the kubelet or a template puts the real value here.
fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        let is_one_case = name == name.to_uppercase() || name == name.to_lowercase();
        name.len() <= 1 || is_one_case && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let variable = value.strip_prefix('$').map(|rest| rest.trim_end_matches([')', ',', '\\']));
    ["$(", "${", "$$", "$.", "$__", "{{"].iter().any(|start| value.starts_with(start))
        || variable.is_some_and(is_variable)
}

/// The word or quoted text after each match of `names` that captures the name of a credential.
fn named(text: &str, names: &Regex, is_credential: Judge) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for captures in names.captures_iter(text) {
        let Some((whole, name)) = captures.get(0).zip(captures.iter().skip(1).flatten().next()) else { continue };
        if found.last().is_some_and(|last| whole.end() < last.end) || !super::is_credential_name(name.as_str()) {
            continue;
        }
        let rest = &text[whole.end()..];
        // In a connection string a value runs to the semicolon, or stands in braces.
        let is_connection = text[..whole.start()].ends_with(';') && name.as_str().contains(char::is_lowercase);
        let closing = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => Some(quote),
            Some('{') if is_connection && !rest.starts_with("{{") => Some('}'),
            _ => None,
        };
        let start = whole.end() + usize::from(closing.is_some());
        let stops = if whole.as_str().trim_end().ends_with("\":") { "\"',}] \t" } else { "\"'`&; \t" };
        let mut is_escaped = false;
        let ends = |c: char| {
            let was_escaped = std::mem::replace(&mut is_escaped, c == '\\');
            "\r\n".contains(c)
                || match closing {
                    Some(closing) => c == closing && !was_escaped,
                    None => stops.contains(c) && !(is_connection && c == ' '),
                }
        };
        let value = text[start..].split(ends).next().unwrap_or("");
        let is_structure = closing.is_none() && value.starts_with(['{', '[', '|', '>', '\\']);
        let is_next_flag = value.starts_with('-') && text[..start].ends_with(' ');
        let is_placeholder = value.starts_with('<') && value.contains('>') || is_reference(value);
        if !(is_structure || is_next_flag || is_placeholder) && is_credential(name.as_str(), value) {
            found.push(start..start + value.len());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::shown_value;
    use super::*;

    #[test]
    fn hides_credentials_inside_other_text() {
        for (text, secret) in [
            ("-v --password=# --use-token=true", "hunter2"),
            ("TOKEN=# run", "hunter2"),
            ("run --password # --verbose", "sample2"),
            ("export DB_PASSWORD='#'", "$2a$hunter2"),
            (r##"{"user": "me", "apiKey": "#"}"##, r#"hun\"ter"#),
            ("db:\n  password: #\n  port: 1", "hunter2"),
            ("-Dopts=secret=#", "hunter2"),
            ("postgres://me:#@db/x", "Ab3/Zx+9"),
            ("postgres://me@corp:#@db/x?user=a@b", "p@ss"),
            ("amqp://a:#@one:5672,amqp://b:#@two", "p:ss"),
            ("redis://:#@cache", "$eCret"),
            ("--db me:#@tcp(db:3306)/x", "p@ss"),
            ("me:#@db:5432/x", "hunter2"),
            ("jdbc:oracle:thin:me/#@db:1521", "hunter2"),
            ("https://#@example.com/a.git", "ghp_0123456789abcdef"),
            ("Server=db;Password=#;Port=1", "two words"),
            ("Server=db;Pwd={#};Port=1", "a;b"),
            ("curl -s -u me:# localhost", "hunter2"),
            ("unknown anchor '#' referenced", "hunter2"),
        ] {
            let (plain, hidden) = (text.replace('#', secret), text.replace('#', REDACTED));
            assert_eq!(shown_value("TEXT", &plain), hidden);
            assert_eq!(shown_value("TEXT", &hidden), hidden);
        }
    }

    #[test]
    fn a_reference_a_path_or_an_address_stays() {
        for (name, value) in [
            ("TOKEN", "$(FROM_SECRET)"),
            ("JSON", r#"{"useCredentials":true}"#),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/key.json"),
            ("TEXT", r#"login --password "$PASSWORD" --token --verbose"#),
            ("URL", "postgres://$(USER):$(PASSWORD)@db:5432/x"),
            ("URL", "http://host:8080/mail?to=a@b"),
            ("URL", "ssh://git@host:22/a.git"),
            ("IMAGE", "registry:5000/app:v1@sha256:12ab"),
            ("IMAGE", "oci://registry:5000/app@sha256:12ab"),
            ("MEMBER", "user:me@example.com"),
        ] {
            assert_eq!(shown_value(name, value), value);
        }
    }
}

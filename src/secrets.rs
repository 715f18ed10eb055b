//! Keeps Secret data and credentials out of everything that we write.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;

use crate::manifest::Manifest;
use crate::model::{MADE_UP, Value, ValueExt};

pub const REDACTED: &str = "<redacted>";

/// A shorter secret cannot be told from an ordinary word, so only its place hides it.
const SHORTEST_SEARCHED: usize = 6;

/// Whether an env var, flag or values key of this name holds a credential, not the name or path of one.
pub fn is_credential_name(name: &str) -> bool {
    const CREDENTIALS: [&str; 14] = [
        "password",
        "passwd",
        "passphrase",
        "secret",
        "token",
        "apikey",
        "accesskey",
        "privatekey",
        "secretkey",
        "licensekey",
        "encryptionkey",
        "credential",
        "credentials",
        "authorization",
    ];
    const SHORT_WORDS: [&str; 4] = ["pass", "pwd", "dsn", "requirepass"];
    let lower = name.to_lowercase();
    let joined: String = lower.chars().filter(char::is_ascii_alphabetic).collect();
    let last_word = lower.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or("");
    let stem = joined.strip_suffix("value").or(joined.strip_suffix("s")).unwrap_or(&joined);
    let names_an_object = joined.contains("existing") || joined.contains("pullsecret") || stem.ends_with("tlssecret");
    !names_an_object
        && (SHORT_WORDS.contains(&last_word)
            || CREDENTIALS.iter().any(|word| stem.ends_with(word) || joined.ends_with(word)))
}

/// Switches, numbers and references to variables reveal nothing.
fn may_be_secret(value: &str) -> bool {
    let is_reference = value.starts_with("$(") && value.find(')') == Some(value.len() - 1);
    !(value.is_empty() || is_reference || matches!(value, "true" | "false"))
}

/// The value of the env var, flag or key `name`, as it may be shown.
pub fn shown_value(name: &str, value: &str) -> String {
    if is_credential_name(name) && may_be_secret(value) { REDACTED.to_owned() } else { hide_embedded(value) }
}

/// A line of a template or values file, without a credential that is written out in it.
pub fn shown_line(line: &str) -> String {
    match line.split_once(": ") {
        Some((key, value))
            if is_credential_name(key) && may_be_secret(value.trim_matches(['"', ' '])) && !line.contains("{{") =>
        {
            format!("{key}: {REDACTED}")
        }
        _ => line.to_owned(),
    }
}

/// Hides credentials inside a longer text: `user:password@` in a URL, `password=…`, bearer tokens and private keys.
fn hide_embedded(text: &str) -> String {
    static EMBEDDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r#"(?i)(://[^/\s:@]*:)[^/\s@$]+(@)"#,
            r#"|((?:password|passwd|[_?&-]token|api[_-]?key|client[_-]?secret)=["']?)[^\s"'&;$<{`]+()"#,
            r#"|(\bBearer )[\w.~+/=-]{8,}()"#,
            r#"|(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]+()"#,
        ))
        .expect("a valid pattern")
    });
    let hidden = EMBEDDED.replace_all(text, |found: &regex::Captures| {
        let mut kept = found.iter().skip(1).flatten().map(|part| part.as_str());
        let is_switch = found[0].ends_with("=true") || found[0].ends_with("=false");
        if is_switch {
            found[0].to_owned()
        } else {
            format!("{}{REDACTED}{}", kept.next().unwrap_or(""), kept.next().unwrap_or(""))
        }
    });
    hidden.into_owned()
}

/// Knows the secrets of a chart's renders, and removes them from any text.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    secrets: BTreeSet<String>,
    /// Names of objects. A Secret may hold a part of one, and a report is useless without them.
    public: BTreeSet<String>,
}

impl Redactor {
    fn learn(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.len() >= SHORTEST_SEARCHED && may_be_secret(secret) && !secret.starts_with(MADE_UP) {
            self.secrets.insert(secret.to_owned());
        }
    }

    /// Learns the data of a Secret, and the credentials in a workload's env and flags.
    pub fn learn_object(&mut self, object: &Manifest) {
        self.public.extend([object.name.clone()].into_iter().chain(object.namespace.clone()));
        if object.kind == "Secret" {
            for (_, value) in object.body["data"].entries().chain(object.body["stringData"].entries()) {
                self.learn(value.text());
                if let Some(decoded) =
                    BASE64_STANDARD.decode(value.text()).ok().and_then(|bytes| String::from_utf8(bytes).ok())
                {
                    self.learn(&decoded);
                }
            }
        }
        for container in object.workloads().iter().flat_map(|workload| workload.containers()) {
            for variable in container.body["env"].items() {
                if is_credential_name(variable["name"].text()) {
                    self.learn_scalar(&variable["value"]);
                }
            }
            let words: Vec<&str> =
                ["command", "args"].iter().flat_map(|key| container.body[key].items()).map(Value::text).collect();
            for (position, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
                let next = words.get(position + 1).filter(|next| !next.starts_with('-'));
                if let Some((name, value)) = word.split_once(['=', ' ']).or(next.map(|next| (*word, *next)))
                    && is_credential_name(name)
                {
                    self.learn(value);
                }
            }
        }
    }

    /// Learns the values under keys that name a credential, also in `{name: …, value: …}` pairs.
    pub fn learn_values(&mut self, values: &Value) {
        for (key, value) in values.entries() {
            if is_credential_name(key) || (key == "value" && is_credential_name(values["name"].text())) {
                self.learn_scalar(value);
            }
            self.learn_values(value);
        }
        values.items().iter().for_each(|item| self.learn_values(item));
    }

    fn learn_scalar(&mut self, value: &Value) {
        match value {
            Value::Number(number) => self.learn(&number.to_string()),
            other => self.learn(other.text()),
        }
    }

    pub fn redact(&self, text: &str) -> String {
        let mut present: Vec<&String> = self
            .secrets
            .iter()
            .filter(|secret| text.contains(secret.as_str()) && !self.public.iter().any(|name| name.contains(*secret)))
            .collect();
        present.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        hide_embedded(&present.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_credential_from_a_pointer_to_one() {
        for name in ["DB_PASSWORD", "--client-secret", "apiKey", "AWS_SECRET_ACCESS_KEY", "SENTRY_DSN", "db_pass"] {
            assert!(is_credential_name(name), "{name}");
        }
        for name in ["--token-file", "secretName", "existingSecret", "imagePullSecrets", "TOKEN_TTL", "bypass"] {
            assert!(!is_credential_name(name), "{name}");
        }
    }

    #[test]
    fn hides_credentials_inside_other_text() {
        assert_eq!(shown_value("URL", "postgres://me:hunter2@db/x"), "postgres://me:<redacted>@db/x");
        assert_eq!(
            shown_value("OPTS", "-v --password=hunter2 --use-token=true"),
            "-v --password=<redacted> --use-token=true"
        );
        assert_eq!(shown_value("TOKEN", "$(FROM_SECRET)"), "$(FROM_SECRET)");
    }
}

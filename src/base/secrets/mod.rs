//! Keeps Secret data and credentials out of everything that we write.

mod source;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use regex::Regex;

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::render::MADE_UP;
pub use source::{shown_line, shown_lines};

pub const REDACTED: &str = "<redacted>";

/// A shorter secret cannot be told from an ordinary word, so only its place hides it.
const SHORTEST_SEARCHED: usize = 6;

/// Whether an env var, flag or values key of this name holds a credential, not the name or path of one.
pub fn is_credential_name(name: &str) -> bool {
    const CREDENTIALS: &str = "password passwd passphrase secret token credential authorization connectionstring \
        apikey accesskey privatekey secretkey licensekey encryptionkey signingkey masterkey authkey accountkey \
        sharedkey clientkey adminkey routingkey integrationkey";
    const SHORT_WORDS: [&str; 6] = ["pass", "pwd", "pw", "dsn", "requirepass", "masterauth"];
    const FORMS: [&str; 5] = ["value", "hash", "base", "b", "s"];
    let lower = name.to_lowercase();
    let joined: String = lower.chars().filter(char::is_ascii_alphabetic).collect();
    let last_word = lower.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or("");
    let stem = FORMS.iter().find_map(|form| joined.strip_suffix(form)).unwrap_or(&joined);
    let names_an_object = joined.contains("existing") || joined.contains("pullsecret") || stem.ends_with("tlssecret");
    !names_an_object && (SHORT_WORDS.contains(&last_word) || CREDENTIALS.split(' ').any(|word| stem.ends_with(word)))
}

/// Switches, paths of files and references to variables reveal nothing.
fn may_be_secret(value: &str) -> bool {
    let is_reference = value.starts_with("$(") && value.find(')') == Some(value.len() - 1);
    let is_path_byte = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"/._-".contains(&byte);
    let is_path = value.strip_prefix('/').is_some_and(|rest| rest.contains('/') && rest.bytes().all(is_path_byte));
    !(value.is_empty() || is_reference || is_path || matches!(value, "true" | "false"))
}

/// The value of the env var, flag or key `name`, as it may be shown.
pub fn shown_value(name: &str, value: &str) -> String {
    // In a message these forms would be prose.
    static SPACED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^[ -]*([A-Za-z][0-9A-Za-z_.-]*)(?::| =) +|--([a-z][0-9A-Za-z_.-]*) +"));
    if is_credential_name(name) && may_be_secret(value) {
        return REDACTED.to_owned();
    }
    hide_embedded(&hide_named(value, &SPACED))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// Hides credentials inside a longer text: `user:password@` in a URL, `password=…`, bearer tokens and private keys.
fn hide_embedded(text: &str) -> String {
    static ASSIGNED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([A-Za-z][0-9A-Za-z_.-]*)=|"([A-Za-z][0-9A-Za-z_.-]*)": ?"#));
    static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(://[^/\s:@]*:)[^/\s@$][^/\s@]*(@)",
            r"|((?-u:\b)[Bb]earer )[0-9A-Za-z_.~+/=-]{8,}()",
            r"|(: Basic )[0-9A-Za-z+/=]{8,}()",
            r"|(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]+()",
        ))
    });
    let hidden = SHAPED.replace_all(text, |found: &regex::Captures| {
        let mut kept = found.iter().skip(1).flatten().map(|part| part.as_str());
        format!("{}{REDACTED}{}", kept.next().unwrap_or(""), kept.next().unwrap_or(""))
    });
    hide_named(&hidden, &ASSIGNED)
}

/// Hides the word or quoted text after each match of `names` that captures the name of a credential.
fn hide_named(text: &str, names: &Regex) -> String {
    let (mut hidden, mut done) = (String::new(), 0);
    for found in names.captures_iter(text) {
        let Some((whole, name)) = found.get(0).zip(found.iter().skip(1).flatten().next()) else { continue };
        if whole.end() < done || !is_credential_name(name.as_str()) {
            continue;
        }
        let quote = text[whole.end()..].chars().next().filter(|c| "\"'".contains(*c));
        let start = whole.end() + usize::from(quote.is_some());
        let stops = if whole.as_str().trim_end().ends_with("\":") { "\"',}]" } else { "\"'`&;" };
        let ends = |c: char| quote.map_or(c.is_whitespace() || stops.contains(c), |quote| c == quote || c == '\n');
        let value = text[start..].split(ends).next().unwrap_or("");
        let is_literal = !value.starts_with(['$', '<', '{', '[', '|', '\\']) && !value.starts_with(MADE_UP);
        let is_next_flag = value.starts_with('-') && text[..start].ends_with(' ');
        if is_literal && !is_next_flag && may_be_secret(value) {
            hidden.extend([&text[done..start], REDACTED]);
            done = start + value.len();
        }
    }
    hidden + &text[done..]
}

/// Knows the secrets of a chart's renders, and removes them from any text.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    secrets: BTreeSet<String>,
    /// Names of objects and keys of values. A Secret may hold a part of one, and a report is useless without them.
    public: BTreeSet<String>,
    inherited: Option<Arc<Redactor>>,
}

impl Redactor {
    /// Knows what `inherited` has learnt itself, without a copy of it.
    pub fn after(inherited: Arc<Redactor>) -> Self {
        Self { inherited: Some(inherited), ..Self::default() }
    }

    fn learn(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.len() >= SHORTEST_SEARCHED && may_be_secret(secret) && !secret.starts_with(MADE_UP) {
            // As it is, in `--set-json`, in `--set`, in a message of helm's, and encoded.
            let in_json = Value::from(secret).to_string();
            self.secrets.extend([
                secret.to_owned(),
                in_json[1..in_json.len() - 1].to_owned(),
                secret.replace(',', "\\,"),
                secret.split_whitespace().join(" "),
                BASE64_STANDARD.encode(secret),
            ]);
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
            self.public.insert(key.clone());
            if is_credential_name(key) || (key == "value" && is_credential_name(values["name"].text())) {
                self.learn_scalar(value);
            }
            self.learn_values(value);
        }
        values.items().iter().for_each(|item| self.learn_values(item));
    }

    /// Learns the values that the template seems to print into a Secret, for a case with no render to tell.
    pub fn learn_unrendered(&mut self, values: &Value, template: &str) {
        let fields: BTreeSet<&str> = source::fields_in_secrets(template).collect();
        values.for_each_scalar(&mut |keys, value| {
            if keys.last().is_some_and(|key| fields.contains(key)) {
                self.learn_scalar(value);
            }
        });
    }

    fn learn_scalar(&mut self, value: &Value) {
        match value {
            Value::Number(number) => self.learn(&number.to_string()),
            other => self.learn(other.text()),
        }
    }

    pub fn redact(&self, text: &str) -> String {
        let both = || [self].into_iter().chain(self.inherited.as_deref());
        let is_public = |secret: &str| both().flat_map(|known| &known.public).any(|name| name.contains(secret));
        let secrets = both().flat_map(|known| &known.secrets);
        let mut present: Vec<&String> = secrets.filter(|secret| text.contains(*secret) && !is_public(secret)).collect();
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
        for text in [
            "TOKEN=hunter2 run",
            "run --password hunter2 --verbose",
            "export DB_PASSWORD='hunter2'",
            r#"{"user": "me", "apiKey": "hunter2"}"#,
            "db:\n  password: hunter2\n  port: 1",
            "-Dopts=secret=hunter2",
        ] {
            assert_eq!(shown_value("TEXT", text), text.replace("hunter2", REDACTED));
        }
    }

    #[test]
    fn a_default_that_is_also_a_key_is_not_searched_for() {
        let mut redactor = Redactor::default();
        redactor.learn_values(&serde_json::json!({"credentials": {"secretKey": "credentials", "token": "hunter22"}}));
        assert_eq!(redactor.redact("credentials.name hunter22"), "credentials.name <redacted>");
    }

    #[test]
    fn a_reference_or_a_path_stays() {
        for (name, value) in [
            ("TOKEN", "$(FROM_SECRET)"),
            ("JSON", r#"{"useCredentials":true}"#),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/key.json"),
            ("TEXT", r#"login --password "$PASSWORD" --token --verbose"#),
        ] {
            assert_eq!(shown_value(name, value), value);
        }
    }
}

//! Knows the secrets of a chart's renders, and removes them from any text.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::names::{self, Holds, is_credential, may_be_secret};
use super::{REDACTED, source, text};
use crate::base::value::{Value, ValueExt, scalar_text};

/// A shorter secret cannot be told from an ordinary word, so only its place hides it.
const SHORTEST_SEARCHED: usize = 6;
/// A line of a secret that is this long and has no space is no ordinary line of a config file.
const SHORTEST_OPAQUE_LINE: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    /// Each spelling of each secret, by its first bytes.
    secrets: FxHashMap<[u8; SHORTEST_SEARCHED], BTreeSet<String>>,
    /// Each line of a secret of several lines, and the lines beside it.
    lines: FxHashMap<String, BTreeSet<String>>,
    /// Names of objects, ports and keys. A report is useless without them, even where a password has the same text.
    names: FxHashSet<String>,
    /// The Secrets that are rendered or referred to.
    secret_names: FxHashSet<String>,
    /// Hashes of the texts in the chart's and the user's values.
    given: FxHashSet<u64>,
    invented: FxHashSet<String>,
    inherited: Option<Arc<Redactor>>,
}

impl Redactor {
    /// Knows what `inherited` knows, without a copy of it.
    pub fn after(inherited: Arc<Redactor>) -> Self {
        Self { inherited: Some(inherited), ..Self::default() }
    }

    fn layers(&self) -> impl Iterator<Item = &Redactor> {
        std::iter::successors(Some(self), |layer| layer.inherited.as_deref())
    }

    pub fn learn_secret(&mut self, written: &str) {
        let secret = written.trim();
        if secret.len() < SHORTEST_SEARCHED || !may_be_secret(secret) || self.is_invented(secret) {
            return;
        }
        spellings(secret).into_iter().chain([BASE64_STANDARD.encode(written)]).for_each(|text| self.search_for(text));
        if !secret.contains('\n') {
            return;
        }
        // A diff indents and marks each line, and may leave some out.
        let lines = secret.lines().map(bare_line).filter(|line| line.len() >= SHORTEST_SEARCHED).collect_vec();
        for (line, next) in lines.iter().tuple_windows() {
            self.lines.entry(line.to_string()).or_default().insert(next.to_string());
            self.lines.entry(next.to_string()).or_default().insert(line.to_string());
        }
        let is_opaque = |line: &&str| line.len() >= SHORTEST_OPAQUE_LINE && !line.contains(' ') && !line.ends_with(':');
        lines.into_iter().filter(is_opaque).for_each(|line| self.search_for(line.to_owned()));
    }

    fn search_for(&mut self, text: String) {
        if let Some(start) = text.as_bytes().first_chunk() {
            self.secrets.entry(*start).or_default().insert(text);
        }
    }

    /// Learns the value of an env var, flag or key, if that name makes it a credential.
    pub fn learn_setting(&mut self, name: &str, value: &str) {
        let is_word = value.bytes().all(|byte| byte.is_ascii_lowercase());
        match names::holds(name) {
            Holds::Setting => {}
            Holds::Either if is_word && !names::is_in_collection(&[name]) => {}
            Holds::Either | Holds::Credential => {
                self.learn_secret(value);
                self.names.extend((!is_credential(name, value)).then(|| value.to_owned()));
            }
        }
    }

    pub fn learn_name(&mut self, name: &str) {
        if name.len() >= SHORTEST_SEARCHED && !self.names.contains(name) {
            self.names.insert(name.to_owned());
        }
    }

    pub fn learn_name_of_secret(&mut self, name: &str) {
        self.secret_names.insert(name.to_owned());
    }

    /// Learns the values under keys that name a credential, also in `{name: …, value: …}` pairs.
    pub fn learn_values(&mut self, values: &Value) {
        self.learn_below(&mut Vec::new(), values);
    }

    fn learn_below<'v>(&mut self, keys: &mut Vec<&'v str>, values: &'v Value) {
        for (key, value) in values.entries() {
            self.learn_name(key);
            let name = values["name"].text();
            keys.push(if key == "value" && names::is_credential_name(name) { name } else { key });
            self.learn_below(keys, value);
            keys.pop();
        }
        values.items().iter().for_each(|item| self.learn_below(keys, item));
        let text = scalar_text(values);
        if text.is_empty() {
            return;
        }
        self.given.insert(FxBuildHasher.hash_one(&text));
        if text.len() >= SHORTEST_SEARCHED {
            self.learn_setting(keys.last().unwrap_or(&""), &text);
            if values.is_string() && names::is_in_collection(keys) {
                self.learn_secret(&text);
            }
        }
    }

    /// Learns a value that exploration set. What it did not copy from the values so far is nobody's secret.
    pub fn learn_invented(&mut self, value: &Value) {
        value.for_each_scalar(&mut |_, scalar| {
            let text = scalar_text(scalar);
            if !self.layers().any(|layer| layer.given.contains(&FxBuildHasher.hash_one(&text))) {
                self.invented.insert(text);
            }
        });
    }

    fn is_invented(&self, text: &str) -> bool {
        self.layers().any(|layer| layer.invented.contains(text))
    }

    /// Learns the values that the template seems to print into a Secret, for a case with no render to tell.
    pub fn learn_unrendered(&mut self, defaults: &Value, supplied: &Value, template: &str) {
        let chains = source::fields_in_secrets(template);
        let mut learn = |values: &Value, is_printed: &dyn Fn(&[&str], &[&str]) -> bool| {
            values.for_each_scalar(&mut |keys, value| {
                if chains.iter().any(|chain| is_printed(keys, chain)) {
                    self.learn_secret(&scalar_text(value));
                }
            });
        };
        if !chains.is_empty() {
            // What the user gave is the more likely to be real, so its last key is enough.
            learn(supplied, &|keys, chain| keys.last() == chain.last() || is_below(keys, chain));
            learn(defaults, &is_below);
        }
    }

    fn is_name(&self, secret: &str) -> bool {
        self.layers().any(|layer| layer.names.contains(secret) || layer.names.iter().any(|name| name.contains(secret)))
    }

    /// As in `--webhook-cert-secret=namespace/web-cert`.
    fn names_a_secret(&self, name: &str, value: &str) -> bool {
        let (name, object) = (name.to_lowercase(), value.split_once('/').map_or(value, |(_, object)| object));
        (name.contains("secret") || name.contains("credential"))
            && self.layers().any(|layer| layer.secret_names.contains(object))
    }

    /// The value of the env var, flag or key `name`, as it may be shown.
    pub fn shown_value(&self, name: &str, value: &str) -> String {
        if is_credential(name, value) && !self.names_a_secret(name, value) {
            return REDACTED.to_owned();
        }
        let known = text::hide(value, self.known_in(value, &|secret| self.is_public(secret)));
        text::hide_value("", &known, &|name, value| self.is_hidden(name, value))
    }

    pub fn redact(&self, text: &str) -> String {
        let known = text::hide(text, self.known_in(text, &|secret| self.is_public(secret)));
        text::hide(&known, text::embedded(&known, &|name, value| self.is_hidden(name, value)))
    }

    /// Whether a stored value and the present one differ only in how much of them is hidden.
    pub fn hides_alike(&self, name: &str, stored: &str, present: &str) -> bool {
        // A snapshot that hides more may be from before names and counts were shown.
        let order = stored.matches(REDACTED).count().cmp(&present.matches(REDACTED).count());
        let is_hidden = |name: &str, value: &str| {
            self.is_hidden(name, value) || order.is_gt() && names::is_credential_name(name) && may_be_secret(value)
        };
        let all_hidden =
            |value: &str| text::hide_value(name, &text::hide(value, self.known_in(value, &|_| false)), &is_hidden);
        self.shown_value(name, stored) == self.shown_value(name, present)
            || order.is_ne() && all_hidden(stored) == all_hidden(present)
    }

    /// Whether the value that these keys of the values lead to is hidden, however short it is.
    pub fn hides_at(&self, keys: &[&str], value: &str) -> bool {
        let name = keys.last().unwrap_or(&"");
        let is_listed = !names::is_credential_name(name) && names::is_in_collection(keys);
        self.is_hidden(if is_listed { "password" } else { name }, value)
    }

    fn is_public(&self, secret: &str) -> bool {
        self.is_invented(secret) || self.is_name(secret)
    }

    fn is_hidden(&self, name: &str, value: &str) -> bool {
        is_credential(name, value) && !self.is_invented(value) && !self.names_a_secret(name, value)
    }

    /// Where the text has a secret that was learnt.
    fn known_in(&self, text: &str, is_spared: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for layer in self.layers().filter(|layer| !layer.secrets.is_empty()) {
            for (start, window) in text.as_bytes().windows(SHORTEST_SEARCHED).enumerate() {
                let Some((secrets, rest)) = layer.secrets.get(window).zip(text.get(start..)) else { continue };
                // A long message of helm's is cut short, maybe inside a secret.
                let cut = rest.strip_suffix(" ...").filter(|kept| kept.len() >= SHORTEST_SEARCHED);
                for secret in secrets {
                    let part = if rest.starts_with(secret) { Some(secret.as_str()) } else { cut };
                    let part = part.filter(|part| secret.starts_with(part) && !is_spared(part));
                    found.extend(part.map(|part| start..start + part.len()));
                }
            }
            if !layer.lines.is_empty() && text.contains('\n') {
                let present: FxHashSet<&str> = text.lines().map(bare_line).collect();
                let is_secret = |line: &&str| {
                    // The other side of a diff may have hidden the lines beside it already.
                    let is_present = |other: &String| present.contains(&**other) || present.contains(REDACTED);
                    layer.lines.get(*line).is_some_and(|beside| beside.iter().any(is_present))
                };
                found.extend(text.lines().map(bare_line).filter(is_secret).map(|line| {
                    let start = line.as_ptr() as usize - text.as_ptr() as usize;
                    start..start + line.len()
                }));
            }
        }
        found
    }
}

/// `chain` is as a template writes it, such as `Values`, `db`, `auth`. A subchart's values have further keys before it.
fn is_below(keys: &[&str], chain: &[&str]) -> bool {
    matches!(chain, ["Values", path @ ..] if !path.is_empty() && keys.windows(path.len()).any(|part| part == path))
}

fn bare_line(line: &str) -> &str {
    line.trim_start_matches(['+', '-', ' ', '\t']).trim_end()
}

/// As it is, in JSON, in Go's JSON, in quoted YAML, in `--set`, in a message of helm's, in a URL and in base64.
fn spellings(secret: &str) -> [String; 8] {
    let quoted = Value::from(secret).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    let in_url = secret.bytes().map(|byte| match byte {
        b' ' => "+".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    [
        secret.to_owned(),
        in_json.to_owned(),
        in_json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026"),
        secret.replace('\'', "''"),
        secret.replace(',', "\\,"),
        secret.split_whitespace().join(" "),
        in_url.collect(),
        BASE64_STANDARD.encode(secret),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn knowing(values: Value) -> Redactor {
        let mut redactor = Redactor::default();
        redactor.learn_values(&values);
        redactor
    }

    #[test]
    fn a_default_that_is_also_a_key_is_not_searched_for() {
        let redactor = knowing(json!({"credentials": {"secretKey": "credentials", "token": "hunter22"}}));
        assert_eq!(redactor.redact("credentials.name hunter22"), "credentials.name <redacted>");
    }

    #[test]
    fn a_secret_is_found_escaped_cut_short_and_line_by_line() {
        let redactor = knowing(json!({"password": "it's <a> b&c", "privateKey": "line one\nline two\nline three\n"}));
        for (text, shown) in [
            (r"'it''s <a> b&c' it%27s+%3Ca%3E+b%26c it's \u003ca\u003e b\u0026c", "'#' # #"),
            ("too short: line one line ...", "too short: # ..."),
            ("   line two\n-  line three\n+  other\n", "   #\n-  #\n+  other\n"),
            ("line one\nof something else", "line one\nof something else"),
        ] {
            assert_eq!(redactor.redact(text), shown.replace('#', REDACTED));
        }
    }

    #[test]
    fn only_what_exploration_invented_is_spared() {
        let mut redactor = knowing(json!({"password": "sample-real"}));
        redactor.learn_invented(&json!(["sample-real", "sample-1a2b"]));
        ["sample-real", "sample-1a2b"].into_iter().for_each(|data| redactor.learn_secret(data));
        assert_eq!(redactor.redact("sample-real token=sample-1a2b"), "<redacted> token=sample-1a2b");
    }
}

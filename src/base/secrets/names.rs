//! What the name of an env var, flag or values key says about its value.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holds {
    Setting,
    /// As in `GIT_TOKEN_RO` and `MAX_TOKENS`: the form of the value has to tell.
    Either,
    Credential,
}

/// These mean a credential wherever they stand in a name.
const CREDENTIALS: &str = "password passwd passphrase connectionstring apikey accesskey privatekey secretkey \
    licensekey encryptionkey signingkey masterkey authkey accountkey sharedkey clientkey adminkey routingkey \
    integrationkey";
/// These are also the names of Kubernetes objects and of features.
const AMBIGUOUS: [&str; 3] = ["secret", "token", "credential"];
const SHORT_WORDS: [&str; 6] = ["pass", "pwd", "pw", "dsn", "requirepass", "masterauth"];
const FORMS: [&str; 5] = ["value", "hash", "base", "b", "s"];
/// After a credential's word, these say that the value describes the credential or points to it.
const PROPERTIES: &str = "age algorithm annotation audience backend bucket cache chain class count create dir \
    directory driver duration enable enabled endpoint engine env existing expiration expire expiry field file \
    filename folder format from header host id image interval issuer key kind label length lifetime limit location \
    manager max method min mode mount name namespace ns param path pattern period policy port prefix provider ref \
    regex region request review role rotation scheme scope second selector size source store strategy suffix timeout \
    ttl type uri url user username validity var version volume";

/// In lower case: `apiKeyV2` and `API_KEY_V2` are both `api`, `key`, `v`.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut before = ' ';
    for letter in name.chars() {
        if !letter.is_ascii_alphabetic() || (letter.is_ascii_uppercase() && before.is_ascii_lowercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_ascii_alphabetic()) {
            word.push(letter.to_ascii_lowercase());
        }
        before = letter;
    }
    words.retain(|word| !word.is_empty());
    words
}

fn is_property(word: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| PROPERTIES.split(' ').collect());
    KNOWN.contains(word) || word.strip_suffix('s').is_some_and(|singular| KNOWN.contains(singular))
}

fn ends_with_credential(letters: &str) -> bool {
    static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| CREDENTIALS.split(' ').collect());
    KNOWN.iter().any(|end| letters.ends_with(end))
}

fn stem(letters: &str) -> &str {
    FORMS.iter().find_map(|form| letters.strip_suffix(form)).unwrap_or(letters)
}

pub(super) fn holds(name: &str) -> Holds {
    let words = words(name);
    let all = words.concat();
    if all.contains("existing") || all.contains("pullsecret") || stem(&all).ends_with("tlssecret") {
        return Holds::Setting;
    }
    let (mut most, mut letters) = (Holds::Setting, all.as_str());
    for (from_end, word) in words.iter().rev().enumerate() {
        let stem = stem(letters);
        let is_ambiguous = SHORT_WORDS.contains(&word.as_str()) || AMBIGUOUS.iter().any(|end| stem.ends_with(end));
        if ends_with_credential(stem)
            || from_end == 0 && (is_ambiguous && !letters.ends_with("tokens") || stem.ends_with("authorization"))
        {
            return Holds::Credential;
        }
        if is_ambiguous {
            most = Holds::Either;
        }
        if is_property(word) {
            break;
        }
        letters = &letters[..letters.len() - word.len()];
    }
    most
}

/// Whether an env var, flag or values key of this name may hold a credential, and not the name or path of one.
pub fn is_credential_name(name: &str) -> bool {
    holds(name) != Holds::Setting
}

/// Whether `value` is a credential where it stands under `name`.
pub fn is_credential(name: &str, value: &str) -> bool {
    let is_amount = || {
        let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        value.len() <= 9 && unit.len() < value.len() && ["", "ms", "s", "m", "h", "d", "k"].contains(&unit)
    };
    may_be_secret(value)
        && match holds(name) {
            Holds::Setting => false,
            Holds::Either => !is_amount(),
            Holds::Credential => true,
        }
}

/// Whether the value that these keys lead to is a credential by its own key, or stands in a collection of them.
pub fn is_credential_path(keys: &[&str]) -> bool {
    keys.last().is_some_and(|key| is_credential_name(key)) || is_in_collection(keys)
}

/// As in `tokens.ci`. Below `secrets` only the first level counts, as it often names a whole feature or subchart.
pub(super) fn is_in_collection(keys: &[&str]) -> bool {
    for (depth, key) in keys.iter().rev().skip_while(|key| **key == "value").enumerate() {
        let words = words(key);
        let letters = words.concat();
        let ends_with = |end: &str| stem(&letters).ends_with(end);
        let is_plural = letters.ends_with('s') && is_credential_name(key);
        if is_plural && (ends_with_credential(stem(&letters)) || ends_with("token"))
            || is_plural && depth <= 1 && AMBIGUOUS.into_iter().any(ends_with)
            || depth == 0 && holds(key) == Holds::Credential
        {
            return true;
        }
        if letters.contains("existing") || words.last().is_some_and(|word| word != "key" && is_property(word)) {
            break;
        }
    }
    false
}

/// Switches, paths of files and references to variables reveal nothing.
pub(super) fn may_be_secret(value: &str) -> bool {
    let is_reference = value.starts_with("$(") && value.find(')') == Some(value.len() - 1);
    let is_path_byte = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"/._-".contains(&byte);
    let is_path = value.strip_prefix('/').is_some_and(|rest| rest.contains('/') && rest.bytes().all(is_path_byte));
    !(value.is_empty() || is_reference || is_path || matches!(value, "true" | "false"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_credential_from_a_pointer_to_one() {
        let credentials = "DB_PASSWORD --client-secret apiKey AWS_SECRET_ACCESS_KEY SENTRY_DSN db_pass PGPASSWORD \
                           PASSWORD_ADMIN API_KEY_BILLING jwtSecretProd GIT_TOKEN_RO SECRET_KEY_BASE DB_PASS_2";
        for name in credentials.split(' ') {
            assert!(is_credential(name, "hunter2"), "{name}");
        }
        let settings = "--token-file secretName existingSecret imagePullSecrets TOKEN_TTL bypass --authorization-mode \
                        PASSWORD_MIN_LENGTH adminPasswordKey SECRET_STORE_BACKEND --tls-secret TOKENIZER";
        for name in settings.split(' ') {
            assert!(!is_credential(name, "hunter2"), "{name}");
        }
        assert!(!is_credential("MAX_TOKENS", "4096") && is_credential("PASSWORD_ADMIN", "4096"));
    }

    #[test]
    fn a_collection_of_credentials_holds_credentials() {
        for path in ["tokens.ci", "auth.apiKeys.team.ci", "password.value", "tokens.ci.value", "secrets.STRIPE"] {
            assert!(is_credential_path(&path.split('.').collect::<Vec<_>>()), "{path}");
        }
        for path in
            ["tokens.name", "secrets.annotations.a", "externalSecrets.log.level", "imagePullSecrets.a", "a.value"]
        {
            assert!(!is_credential_path(&path.split('.').collect::<Vec<_>>()), "{path}");
        }
    }
}

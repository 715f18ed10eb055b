//! Takes versions, image tags and checksums out of text, so that a release which only bumps them changes no contract.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use crate::base::value::{Value, ValueExt};

const VERSION: &str = "{version}";
const CHECKSUM: &str = "{checksum}";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The versions that a chart is known to have. Any other number is a setting, and stays.
#[derive(Debug, Clone, Default)]
pub struct Versions {
    /// Without a leading `v`, longest first.
    known: Vec<String>,
    /// The runs of hex digits that the chart spells out.
    constants: Arc<FxHashSet<String>>,
}

pub fn is_tag_key(key: &str) -> bool {
    key == "tag" || key.ends_with("Tag")
}

impl Versions {
    pub fn learn(&mut self, version: &str) {
        let version = version.split('@').next().unwrap_or(version);
        let version = version.strip_prefix('v').unwrap_or(version);
        if !version.is_empty() && !self.known.iter().any(|known| known == version) {
            self.known.push(version.to_owned());
            self.known.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        }
    }

    pub fn learn_constants(&mut self, texts: &[Arc<[u8]>]) {
        static HEX: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9a-f]{7,}"));
        let of_text = |text: &Arc<[u8]>| -> Vec<String> {
            HEX.find_iter(&String::from_utf8_lossy(text)).map(|found| found.as_str().to_owned()).collect()
        };
        self.constants = Arc::new(texts.iter().flat_map(of_text).collect());
    }

    fn is_checksum(&self, digits: &str) -> bool {
        has_digit(digits) && !self.constants.contains(digits)
    }

    /// For a field that may hold names as well as versions.
    pub fn in_field(&self, text: &str) -> String {
        self.in_name(&self.in_value("", text))
    }

    pub fn learn_image(&mut self, image: &str) {
        let name = image.split('@').next().and_then(|name| name.rsplit('/').next()).unwrap_or(image);
        self.learn(name.split_once(':').map_or("", |(_, tag)| tag));
    }

    pub fn learn_values(&mut self, values: &Value) {
        values.for_each_scalar(&mut |keys, value| {
            if keys.last().is_some_and(|key| is_tag_key(key)) {
                self.learn(&crate::kube::container::scalar_text(value));
            }
        });
    }

    /// `latest` or `16` may be anything; `1.2` or a commit is a version wherever it stands.
    fn distinctive(&self) -> impl Iterator<Item = &String> {
        self.known.iter().filter(|known| has_digit(known) && (known.contains('.') || known.len() >= 7))
    }

    /// For the name of an object, which spells `1.2.3` as `1-2-3` and may end in a short hash.
    pub fn in_name(&self, name: &str) -> String {
        static HASH: LazyLock<Regex> = LazyLock::new(|| pattern(r"-[0-9a-f]{7,}(?-u:\b)"));
        if !has_digit(name) {
            return name.to_owned();
        }
        let spellings = self.distinctive().flat_map(|known| [known.clone(), known.replace(['.', '+'], "-")]);
        let name = spellings.fold(name.to_owned(), |name, spelling| replace_version(name, &spelling));
        let hide = |found: &Captures| {
            if self.is_checksum(&found[0][1..]) { format!("-{CHECKSUM}") } else { found[0].to_owned() }
        };
        HASH.replace_all(&name, hide).into_owned()
    }

    /// For the value of the variable or flag `name`.
    pub fn in_value(&self, name: &str, value: &str) -> String {
        static DIGEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"@sha256:[0-9a-f]{64}"));
        static SUM: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?-u:\b)([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})(?-u:\b)"));
        static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"((?:^|[ \n=,"'])[a-z0-9][a-z0-9._-]*(?:(?::[0-9]+)?(/)[a-z0-9._/-]+)?):([0-9A-Za-z_][0-9A-Za-z._-]*)"#,
            )
        });
        let name = name.to_ascii_lowercase();
        let is_image = name.contains("image");
        let is_known = || self.known.iter().any(|known| known == value.strip_prefix('v').unwrap_or(value));
        if (is_image || name.contains("version") || name.ends_with("tag")) && is_known() {
            return VERSION.to_owned();
        }
        if !is_image && !has_digit(value) {
            return value.to_owned();
        }
        let value = DIGEST.replace_all(value, "");
        let value = IMAGE.replace_all(&value, |found: &Captures| {
            let (has_path, tag) = (found.get(2).is_some(), &found[3]);
            let numbers = tag
                .trim_start_matches('v')
                .split('.')
                .take_while(|part| part.starts_with(|c: char| c.is_ascii_digit()));
            let is_tag = match numbers.count() {
                3 => true,
                2 => has_path || is_image,
                _ => is_image && (has_path || !tag.bytes().all(|byte| byte.is_ascii_digit())),
            };
            if is_tag { format!("{}:{VERSION}", &found[1]) } else { found[0].to_owned() }
        });
        let value = self.distinctive().fold(value.into_owned(), |value, known| replace_version(value, known));
        let hide = |found: &Captures| if self.constants.contains(&found[0]) { &found[0] } else { CHECKSUM }.to_owned();
        if value.len() < 32 { value } else { SUM.replace_all(&value, hide).into_owned() }
    }
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Replaces the version, and a `v` before it, wherever it is not part of a longer word or number.
fn replace_version(text: String, version: &str) -> String {
    if !text.contains(version) {
        return text;
    }
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(version) {
        let before = text[..start].strip_suffix('v').unwrap_or(&text[..start]);
        let after = &text[start + version.len()..];
        let is_digit = |c: char| c.is_ascii_digit();
        let runs_on = before.ends_with(char::is_alphanumeric)
            || after.starts_with(char::is_alphanumeric)
            || before.strip_suffix('.').is_some_and(|rest| rest.ends_with(is_digit))
            || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit));
        if !runs_on && before.len() >= done {
            replaced.extend([&text[done..before.len()], VERSION]);
            done = start + version.len();
        }
    }
    replaced + &text[done..]
}

/// A constant that happens to equal the chart's version reads as one until the next bump, which does not change it.
pub fn same_but_for_versions(a: &str, b: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"v?[0-9]+([.-][0-9]+)+(-[a-z]+[.0-9]*)?"));
    let marks = |text: &str| text.matches(VERSION).count();
    a == b || (marks(a) != marks(b) && NUMBER.replace_all(a, VERSION) == NUMBER.replace_all(b, VERSION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_versions_and_leaves_other_numbers() {
        let mut versions = Versions::default();
        ["v1.2.3", "0.0.0", "latest", "16"].into_iter().for_each(|version| versions.learn(version));
        for (name, value, expected) in [
            ("AGENT", "app/v1.2.3 (1.2.3)", "app/{version} ({version})"),
            ("--reloader", "quay.io:443/org/reloader:v0.81.0", "quay.io:443/org/reloader:{version}"),
            ("HELPER_IMAGE", "busybox:stable", "busybox:{version}"),
            ("PG_VERSION", "16", "{version}"),
            ("SUM", "0123456789abcdef0123456789abcdef", "{checksum}"),
            ("--workers", "16", "16"),
            ("--offset", "latest", "latest"),
            ("--listen", "0.0.0.0:8080", "0.0.0.0:8080"),
            ("--peer", "tcp:10.1.2.3,apps/db:5432", "tcp:10.1.2.3,apps/db:5432"),
            ("--api", "11.2.3 1.2.30 4.5.6", "11.2.3 1.2.30 4.5.6"),
        ] {
            assert_eq!(versions.in_value(name, value), expected);
        }
        assert_eq!(versions.in_name("migrate-1-2-3-9f8e7d6c"), "migrate-{version}-{checksum}");
        assert_eq!(versions.in_name("k8s-ec2-defaced"), "k8s-ec2-defaced");
    }

    #[test]
    fn a_coincidence_is_no_change_but_a_new_constant_is() {
        assert!(same_but_for_versions("api={version}", "api=1.0.0"));
        assert!(!same_but_for_versions("api=1.0.0", "api=2.0.0"));
        assert!(!same_but_for_versions("{version} 1.5", "{version} 2.5"));
    }
}

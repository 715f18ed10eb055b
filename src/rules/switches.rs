//! What a case says by turning something off.

use crate::base::value::{Value, ValueExt};
use crate::kube::release::Release;
use crate::render::Override;

/// Keys of parts whose objects need not carry the key in their names.
const GENERAL_PARTS: [&str; 8] =
    ["controller", "cronjob", "daemonset", "deployment", "operator", "server", "service", "statefulset"];

/// The case turns off a part of the chart that is on by default, and that may be the one that `names` belong to.
/// The user then has their own, and what pointed at the part may stay behind without harm.
pub fn switches_off(release: &Release, names: &[&str]) -> bool {
    let names: Vec<String> = names.iter().map(|name| without_separators(name)).collect();
    let is_about_them = |key: &&str| {
        let part = ["enabled", "enable", "create", "install"]
            .iter()
            .fold(without_separators(key), |key, word| key.replace(word, ""));
        GENERAL_PARTS.contains(&part.as_str())
            || part.len() > 2 && names.iter().any(|name| name.contains(part.trim_end_matches('s')))
    };
    // A derived case needs no such care: a fault that its switch does not cause also shows without it.
    let is_derived_off = |setting: &Override| match setting {
        Override::Value(keys, value) => value.is_null() || *value == false && is_on_by_default(release, keys),
        _ => false,
    };
    release.case.overrides.iter().any(is_derived_off)
        || any_switched_off(release, |keys| keys.len() == 1 || keys.iter().any(is_about_them))
}

/// The case tells the chart not to create some object, as `secret.create: false` does, rather than to do without it.
pub fn leaves_to_user(release: &Release, kind: &str) -> bool {
    let words = [&kind.to_lowercase(), "create", "generate", "install", "manage", "cert"];
    let (existing, mut is_existing) = (format!("existing{}", words[0]), false);
    release.supplied.for_each_scalar(&mut |_, value| is_existing |= without_separators(value.text()) == existing);
    is_existing
        || any_switched_off(release, |keys| {
            keys.iter().rev().take(2).any(|key| words.iter().any(|word| without_separators(key).contains(word)))
        })
}

fn any_switched_off(release: &Release, is_wanted: impl Fn(&[&str]) -> bool) -> bool {
    let mut found = false;
    release.supplied.for_each_scalar(&mut |keys, value| {
        found |= *value == false && is_on_by_default(release, keys) && is_wanted(keys);
    });
    found
}

fn is_on_by_default(release: &Release, keys: &[impl AsRef<str>]) -> bool {
    release.defaults.at(keys).is_none_or(Value::is_truthy)
}

/// In lower case and without separators, so that keys, flags, variables and names read alike.
pub fn without_separators(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

//! What a case's values say about things that the chart does not render: the user's own are unknown, not missing.

use crate::base::value::{Value, ValueExt};
use crate::kube::release::Release;

/// What a value is about, going by the words in the keys that lead to it.
#[derive(Debug, Clone, Copy)]
pub enum Topic {
    Account,
    Role,
    Namespace,
}

/// Whether the values give a name, and what they say about creating the object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// The templates made the name up.
    Absent,
    /// Beside `create: true`.
    Promised,
    Plain,
    /// Beside `create: false`, or under a key such as `existingRole`.
    Outside,
}

/// One scalar of the values, as the templates see them.
struct Setting<'s, 'a> {
    keys: &'s [&'a str],
    value: &'a Value,
    /// The value that the case replaced: null if it added one, and None if it left the default.
    replaced: Option<&'a Value>,
    /// The `create` of the map that holds it.
    create: Option<bool>,
}

impl Topic {
    fn is_in(self, keys: &[&str]) -> bool {
        let words: &[&str] = match self {
            Self::Account => &["account", "subject"],
            Self::Role => &["role", "rbac", "psp", "securitypolic"],
            Self::Namespace => &["namespace"],
        };
        keys.iter().any(|key| words.iter().any(|word| has_word(key, word)))
    }
}

/// `word` is in lower case.
pub fn has_word(text: &str, word: &str) -> bool {
    text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}

/// Visits the supplied values over the defaults, without the cost of merging them.
fn for_each_setting<'a>(release: &Release<'a>, visit: &mut impl FnMut(Setting<'_, 'a>)) {
    fn walk<'a>(
        (default, supplied): (&'a Value, Option<&'a Value>),
        create: Option<bool>,
        keys: &mut Vec<&'a str>,
        visit: &mut impl FnMut(Setting<'_, 'a>),
    ) {
        match supplied.unwrap_or(default) {
            Value::Object(map) => {
                let create = map.get("create").unwrap_or(&default["create"]).as_bool();
                let over = supplied.into_iter().flat_map(ValueExt::entries).map(|(k, v)| (k, (&default[k], Some(v))));
                let kept = default.entries().filter(|(key, _)| supplied.is_none() || !map.contains_key(*key));
                for (key, pair) in over.chain(kept.map(|(key, value)| (key, (value, None)))) {
                    keys.push(key);
                    walk(pair, create, keys, visit);
                    keys.pop();
                }
            }
            Value::Array(items) => {
                for item in items {
                    let pair = if supplied.is_some() { (&Value::Null, Some(item)) } else { (item, None) };
                    walk(pair, None, keys, visit);
                }
            }
            value => visit(Setting { keys, value, replaced: supplied.map(|_| default), create }),
        }
    }
    let supplied = Some(release.supplied).filter(|supplied| supplied.is_object());
    walk((release.defaults, supplied), None, &mut Vec::new(), visit);
}

pub fn naming(release: &Release, topic: Topic, name: &str) -> Naming {
    let mut naming = Naming::Absent;
    for_each_setting(release, &mut |Setting { keys, value, create, .. }| {
        let text = value.text();
        let is_listed = || text.split([',', ' ']).any(|part| part == name);
        // A block of text may be a whole manifest, such as an item of `extraObjects`.
        let is_in_block =
            || text.contains('\n') && text.lines().any(|line| line.ends_with(name) && topic.is_in(&[line]));
        let is_given =
            text.len() >= name.len() && text.contains(name) && ((topic.is_in(keys) && is_listed()) || is_in_block());
        if is_given || (keys.contains(&name) && topic.is_in(keys)) {
            naming = naming.max(match create {
                _ if keys.iter().any(|key| has_word(key, "existing")) => Naming::Outside,
                Some(false) => Naming::Outside,
                Some(true) if keys.last() == Some(&"name") => Naming::Promised,
                _ => Naming::Plain,
            });
        }
    });
    naming
}

/// The chart's own value for the account that the case named `name` instead.
pub fn replaced_account<'a>(release: &Release<'a>, name: &str) -> Option<&'a str> {
    let mut found = None;
    for_each_setting(release, &mut |setting| {
        if setting.value == name && Topic::Account.is_in(setting.keys) {
            found = found.or(setting.replaced.and_then(Value::as_str));
        }
    });
    found
}

/// Such as `rbac.create: false`, `createClusterRole: false` or `useExistingRole: true`.
fn declines_creation(keys: &[&str], value: &Value) -> bool {
    let is_about_access = |keys: &[&str]| Topic::Account.is_in(keys) || Topic::Role.is_in(keys);
    let Some((last, parents)) = keys.split_last() else { return false };
    let has_any = |words: &[&str]| words.iter().any(|word| has_word(last, word));
    if has_any(&["existing", "skip", "disable"]) || (last.starts_with("use") && has_word(last, "role")) {
        return value.is_truthy() && is_about_access(keys);
    }
    let is_plain_switch = matches!(*last, "create" | "enabled" | "enable" | "install");
    let is_named_switch = is_about_access(&[last]) && !has_any(&["automount", "token", "psp", "aggregate"]);
    *value == false && (is_named_switch || (is_plain_switch && is_about_access(parents)))
}

/// The case tells the chart not to create some account, role or binding, so the user brings their own.
pub fn brings_own(release: &Release) -> bool {
    let mut found = false;
    release.supplied.for_each_scalar(&mut |keys, value| {
        found |= declines_creation(keys, value) && release.defaults.at(keys) != Some(value);
    });
    found
}

/// As `brings_own`, but also where values.yaml itself leaves something to the user.
pub fn may_bring_own(release: &Release) -> bool {
    let mut found = false;
    for_each_setting(release, &mut |setting| {
        found |= (setting.value.is_boolean() || setting.replaced.is_some())
            && declines_creation(setting.keys, setting.value);
    });
    found
}

/// The templates hard-code it: it comes neither from the release nor from the values.
pub fn is_fixed_namespace(release: &Release, namespace: &str) -> bool {
    !namespace.is_empty()
        && !namespace.contains(release.namespace())
        && !namespace.split('-').any(|part| part == release.case.placement.release)
        && !release.is_made_up(namespace)
        && !release.is_supplied(namespace)
        && release.of_kind("Namespace").iter().all(|object| object.name != namespace)
        && naming(release, Topic::Namespace, namespace) == Naming::Absent
}

/// Some value holds the text, and whether the case supplied that value.
pub fn source_of(release: &Release, text: &str) -> Option<Source> {
    let mut source = None;
    for_each_setting(release, &mut |setting| {
        if setting.value.text().contains(text) {
            source = source.max(Some(if setting.replaced.is_some() { Source::Supplied } else { Source::Default }));
        }
    });
    source
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Default,
    Supplied,
}

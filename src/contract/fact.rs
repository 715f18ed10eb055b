//! One statement of a contract, and the line of text that stands for it.

use std::fmt;
use std::str::FromStr;

/// In the order in which a snapshot lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Topic {
    /// These three are fields of an entry; only a snapshot states them as facts.
    Template,
    Name,
    Namespace,
    Hook,
    Account,
    /// `automountServiceAccountToken`, where it is false.
    MountsToken,
    /// The label by which the cluster merges a ClusterRole into others.
    Aggregates,
    /// A field that an upgrade cannot change, an aggregation rule, or one that the config tracks.
    Field,
    /// The words of `command` that are no flags.
    Command,
    Args,
    Script,
    Flag,
    EnvFrom,
    Env,
    /// A reference to another object.
    Uses,
    /// A binding to a role whose rules the chart does not hold.
    Role,
    Can,
}

const WORDS: [(Topic, &str); 17] = [
    (Topic::Template, "template"),
    (Topic::Name, "name"),
    (Topic::Namespace, "namespace"),
    (Topic::Hook, "hook"),
    (Topic::Account, "account"),
    (Topic::MountsToken, "mounts-token"),
    (Topic::Aggregates, "aggregates"),
    (Topic::Field, "field"),
    (Topic::Command, "command"),
    (Topic::Args, "args"),
    (Topic::Script, "script"),
    (Topic::Flag, "flag"),
    (Topic::EnvFrom, "env-from"),
    (Topic::Env, "env"),
    (Topic::Uses, "uses"),
    (Topic::Role, "role"),
    (Topic::Can, "can"),
];

const SOURCE_MARK: &str = " (from ";
/// Written as the source after a value whose own end looks like one.
const NO_SOURCE: &str = "the template";

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub topic: Topic,
    /// Empty for a topic that an entry has only once.
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fact {
    pub key: Key,
    /// None for a bare flag, and for a variable whose value the render does not tell or that a Secret holds.
    pub value: Option<String>,
    /// Where a variable gets its value, such as `Secret/db key password`.
    pub source: Option<String>,
}

impl Topic {
    pub fn word(self) -> &'static str {
        WORDS[self as usize].1
    }

    fn has_name_and_value(self) -> bool {
        matches!(self, Self::Field | Self::Flag | Self::Env)
    }

    fn is_name_alone(self) -> bool {
        matches!(self, Self::Aggregates | Self::EnvFrom | Self::Uses | Self::Role | Self::Can)
    }
}

impl Fact {
    /// A fact that one text states in full, which is any but a field, a flag or a variable.
    pub fn of(topic: Topic, text: impl Into<String>) -> Self {
        let (name, value) =
            if topic.is_name_alone() { (text.into(), None) } else { (String::new(), Some(text.into())) };
        Self { key: Key { topic, name }, value, source: None }
    }

    /// A field, a flag or a variable.
    pub fn setting(topic: Topic, name: &str, value: Option<String>, source: Option<String>) -> Self {
        let source = source.map(|source| source.replace(SOURCE_MARK, " from "));
        Self { key: Key { topic, name: escape(name, "= ") }, value, source }
    }

    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        Self {
            key: Key { topic: self.key.topic, name: change(&self.key.name) },
            value: self.value.as_deref().map(&change),
            source: self.source.as_deref().map(&change),
        }
    }
}

/// Percent-encodes the characters that would end a word in a line. No valid name has them.
pub fn escape(word: &str, reserved: &str) -> String {
    let mut escaped = String::with_capacity(word.len());
    for c in word.chars() {
        if reserved.contains(c) { escaped.push_str(&format!("%{:02X}", c as u32)) } else { escaped.push(c) }
    }
    escaped
}

fn split_source(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(')')?.rsplit_once(SOURCE_MARK)
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Key { topic, name } = &self.key;
        let value = self.value.as_deref().unwrap_or("");
        let equals = if topic.has_name_and_value() && self.value.is_some() { "=" } else { "" };
        write!(f, "{} {name}{equals}{value}", topic.word())?;
        let is_ambiguous = *topic == Topic::Env && split_source(value).is_some();
        match self.source.as_deref().or(is_ambiguous.then_some(NO_SOURCE)) {
            Some(source) => write!(f, "{SOURCE_MARK}{source})"),
            None => Ok(()),
        }
    }
}

impl FromStr for Fact {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let topic = WORDS.iter().find(|(_, known)| *known == word).map(|(topic, _)| *topic);
        let topic = topic.ok_or_else(|| format!("no fact starts with `{word}`"))?;
        if !topic.has_name_and_value() {
            return Ok(Self::of(topic, rest));
        }
        let (rest, source) = match split_source(rest).filter(|_| topic == Topic::Env) {
            Some((rest, source)) => (rest, Some(source).filter(|source| *source != NO_SOURCE)),
            None => (rest, None),
        };
        let (name, value) = rest.split_once('=').map_or((rest, None), |(name, value)| (name, Some(value)));
        let key = Key { topic, name: name.to_owned() };
        Ok(Self { key, value: value.map(str::to_owned), source: source.map(str::to_owned) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_topic_has_its_own_word() {
        assert!(WORDS.iter().all(|(topic, word)| topic.word() == *word));
    }

    #[test]
    fn any_setting_survives_its_line() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = ["a", "=", " ", " (from ", ")", "\n", "é", "%"];
        let mut text = || (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        for round in 0..20_000 {
            let value = (round % 3 > 0).then(&mut text);
            let fact = match round % 4 {
                0 => Fact::setting(Topic::Flag, &text(), value, None),
                1 => Fact::setting(Topic::Env, &text(), value, None),
                2 => Fact::setting(Topic::Env, &text(), value, Some(format!("Secret/{}", text().replace(' ', "")))),
                _ => Fact::of(Topic::Script, text()),
            };
            assert_eq!(fact.to_string().parse(), Ok(fact));
        }
    }
}

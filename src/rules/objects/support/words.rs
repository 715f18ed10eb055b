//! Names and fields as messages show them.

use itertools::Itertools;

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Container;

pub const REFUSED: &str = "the API server refuses the object, so the install or upgrade fails";

/// The candidate that `name` is most likely a slip for: a typo, another case, or a lost prefix or suffix.
pub fn near_name<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let plain = name.to_lowercase();
    let distance = |candidate: &str| {
        let other = candidate.to_lowercase();
        let (short, long) = if other.len() < plain.len() { (&other, &plain) } else { (&plain, &other) };
        let extra = long.len() - short.len();
        let is_part = short.len() >= 4 && extra <= short.len() && (long.starts_with(short) || long.ends_with(short));
        typo_distance(&plain, &other).or(is_part.then_some(2 + extra))
    };
    let others = candidates.into_iter().filter(|candidate| *candidate != name);
    others.filter_map(|candidate| Some((distance(candidate)?, candidate))).min().map(|(_, candidate)| candidate)
}

/// The number of edits between two names, if it is small enough for a typo.
pub fn typo_distance(name: &str, other: &str) -> Option<usize> {
    let allowed = (name.len().min(other.len()) / 4).min(2);
    let is_comparable = name.len().abs_diff(other.len()) <= allowed && name.len() <= 253;
    is_comparable.then(|| strsim::osa_distance(name, other)).filter(|distance| *distance <= allowed)
}

/// `a, b, c`, cut short after a few; `none` for none.
pub fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 5;
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).unique().collect();
    match items.len() {
        0 => "none".to_owned(),
        1..=SHOWN => items.join(", "),
        count => format!("{} and {} more", items[..SHOWN].join(", "), count - SHOWN),
    }
}

/// `only a, b`, or `none`.
pub fn only<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter().peekable();
    if items.peek().is_some() { format!("only {}", listed(items)) } else { listed(items) }
}

/// The items of `command` and `args`, not expanded.
pub fn raw_words<'a>(container: &Container<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    container.body["command"].items().iter().chain(container.body["args"].items())
}

/// Those of them that reach the program as they are: all but a shell's script.
pub fn program_words<'a>(container: &Container<'a>) -> Vec<&'a Value> {
    let mut words: Vec<&Value> = raw_words(container).collect();
    if let Some(script) = crate::kube::container::script_position(&words.iter().map(|word| word.text()).collect_vec()) {
        words.remove(script);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_name_that_was_meant() {
        let defined = ["ENABLED_LEADER_ELECTION", "ACK_ENABLE_LOGGING", "PORT", "HOST"];
        assert_eq!(near_name("ENABLE_LEADER_ELECTION", defined), Some("ENABLED_LEADER_ELECTION"));
        assert_eq!(near_name("ENABLE_LOGGING", defined), Some("ACK_ENABLE_LOGGING"));
        assert_eq!(near_name("port", defined), Some("PORT"));
        assert_eq!(near_name("PATH", defined), None);
    }
}

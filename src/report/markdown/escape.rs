//! Markdown in which a chart's text can only be text.
//!
//! A backslash does not stop GitHub's mentions, issue links or emoji. A code span stops everything.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::base::printable::{clipped, one_line, printable};

const INLINE_CHARACTERS: usize = 1_000;
const BLOCK_CHARACTERS: usize = 6_000;

/// A word, in which a pair of backticks may hold spaces.
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:`[^`]+`|\S)+").expect("a valid pattern"));
static HARMLESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[\p{L}\p{N}]+(?:[-'./][\p{L}\p{N}]+)*%?|[→…]|)$").expect("a valid pattern"));

/// One line of running text. Each word that is not plainly a word becomes a code span.
pub fn prose(text: &str) -> String {
    authored(&clipped(text, INLINE_CHARACTERS))
}

/// As `prose`, for our own text, which is never cut.
pub fn authored(text: &str) -> String {
    WORD.find_iter(&one_line(text)).map(|found| word(found.as_str())).join(" ")
}

fn word(word: &str) -> String {
    let rest = word.trim_start_matches(['(', '"']);
    let mut core = rest.trim_end_matches([',', '.', ';', ':', '?', '"', ')']);
    if core.contains('(') && rest[core.len()..].starts_with(')') {
        core = &rest[..core.len() + 1];
    }
    if HARMLESS.is_match(core) && !core.to_lowercase().contains("www.") {
        return word.to_owned();
    }
    let quoted = core.strip_prefix('`').and_then(|core| core.strip_suffix('`')).filter(|inner| !inner.is_empty());
    format!("{}{}{}", &word[..word.len() - rest.len()], code(quoted.unwrap_or(core)), &rest[core.len()..])
}

pub fn code(text: &str) -> String {
    let text = one_line(&clipped(text, INLINE_CHARACTERS));
    let ticks = "`".repeat(longest_tick_run(&text) + 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// Parsers disagree on an escaped bar after a backslash, so a bar becomes its look-alike.
pub fn code_cell(text: &str) -> String {
    code(&text.replace('|', "¦"))
}

pub fn fenced(language: &str, text: &str) -> String {
    let text = printable(&clipped(text.trim_matches('\n'), BLOCK_CHARACTERS));
    let fence = "`".repeat(longest_tick_run(&text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

fn longest_tick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_code_and_words_stay_words() {
        assert_eq!(
            prose("args use $(A_B), but \"manager\" (Deployment/web) lost `update leases`."),
            "args use `$(A_B)`, but \"manager\" (Deployment/web) lost `update leases`."
        );
    }

    #[test]
    fn nothing_links_or_notifies() {
        assert_eq!(
            prose("@team #12 https://a.example www.a.example :tada:"),
            "`@team` `#12` `https://a.example` `www.a.example` `:tada`:"
        );
    }
}

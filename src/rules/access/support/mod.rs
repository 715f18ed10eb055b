//! What several of these rules have to find out.

pub mod accounts;
pub mod election;
pub mod timeline;

/// `word` is in lower case.
pub fn has_word(text: &str, word: &str) -> bool {
    text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}

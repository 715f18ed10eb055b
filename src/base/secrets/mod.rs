//! Keeps Secret data and credentials out of everything that we write.
//!
//! A secret is hidden by its place (`names`, `text`, `source`), and then wherever else its text turns up (`Redactor`).

mod names;
mod redactor;
mod source;
mod text;

use regex::Regex;

pub use names::{is_credential, is_credential_name, is_credential_path};
pub use redactor::Redactor;
pub use source::{SourceText, shown_lines};

pub const REDACTED: &str = "<redacted>";

/// The value of the env var, flag or key `name`, as it may be shown when nothing else is known.
pub fn shown_value(name: &str, value: &str) -> String {
    text::hide_value(name, value, &is_credential)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

//! Lines for standard error.

use std::io::Write;

/// A closed standard error does not change the verdict.
pub fn line(text: &str) {
    let shown: String = text.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect();
    writeln!(std::io::stderr().lock(), "{shown}").ok();
}

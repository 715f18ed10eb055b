//! Lines for standard error.

use std::io::Write;

use crate::base::printable::printable;

/// A closed standard error does not change the verdict.
pub fn line(text: &str) {
    writeln!(anstream::stderr().lock(), "{}", printable(text)).ok();
}

pub fn error(text: &str) {
    let style = anstyle::AnsiColor::Red.on_default().bold();
    writeln!(anstream::stderr().lock(), "{style}error{style:#}: {}", printable(text)).ok();
}

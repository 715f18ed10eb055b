//! Patterns of names, as the config and the flags take them.

use globset::{Glob, GlobSet};

/// `*` matches any text, `/` included. No other character is special.
pub fn matcher<'a>(patterns: impl IntoIterator<Item = &'a String>) -> GlobSet {
    let literal =
        |pattern: &String| pattern.split('*').map(globset::escape).collect::<Vec<_>>().join("*").replace("**", "*");
    GlobSet::new(patterns.into_iter().filter_map(|pattern| Glob::new(&literal(pattern)).ok())).unwrap_or_default()
}

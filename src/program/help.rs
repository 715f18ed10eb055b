//! The flags that a saved `--help` text lists.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Interface, Place, read};

pub fn flags_in_help(file: &Path) -> Interface {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[\s,\[|(])--?(?:\[no-\])?([A-Za-z][\w.-]*\w|[A-Za-z])").expect("a valid pattern")
    });
    let text = read(file);
    let flags = (1..).zip(text.lines()).flat_map(|(line, text)| {
        FLAG.captures_iter(text)
            .map(move |found| (found[1].to_owned(), Place { file: file.to_owned(), line: Some(line) }))
    });
    Interface { flags: flags.collect(), has_all_flags: true, ..Interface::default() }
}

//! Keeps a chart's text from acting on a terminal or on a CI runner that reads the log.

use itertools::Itertools;

/// Control codes, characters that reorder or break a line, and the two that XML forbids.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Writes control codes as `\u{1b}` and puts a backslash into whatever a CI runner would take for a command.
/// Line breaks and tabs stay.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for line in text.replace("\r\n", "\n").split_inclusive('\n') {
        let mut is_line_start = true;
        for (offset, c) in line.char_indices() {
            let before = &line[..offset];
            let opens_command = (is_line_start && line[offset..].starts_with("::"))
                || (c == '[' && (before.ends_with("##") || before.ends_with("##vso")));
            if opens_command {
                shown.push('\\');
            }
            if is_unprintable(c) {
                shown.extend(c.escape_unicode());
            } else {
                shown.push(c);
            }
            is_line_start &= c.is_whitespace();
        }
    }
    shown
}

/// For a place that has room for one line only.
pub fn one_line(text: &str) -> String {
    printable(&text.lines().map(str::trim).filter(|line| !line.is_empty()).join(" "))
}

/// At most `limit` characters, and an ellipsis if there were more.
pub fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_unchanged() {
        let text = "höhe: \"高さ\"\n\t- a::b # [x]\n";
        assert_eq!(printable(text), text);
    }

    #[test]
    fn control_codes_and_runner_commands_become_visible() {
        assert_eq!(printable("a\x1b[2J\rb\r\n\u{202e}"), "a\\u{1b}[2J\\u{d}b\n\\u{202e}");
        assert_eq!(printable("x\n  ::error::y ##[group] ##vso[task]"), "x\n  \\::error::y ##\\[group] ##vso\\[task]");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clipped("äöü", 2), "äö…");
        assert_eq!(clipped("äöü", 3), "äöü");
    }
}

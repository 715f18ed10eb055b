//! Writes a string as YAML with as few quotes as it can. A YAML library would fold long lines and spread a condition
//! over several, and then one fact would no longer be one line of a diff.

/// YAML allows no longer key without a `?` before it.
const LONGEST_KEY: usize = 1000;

fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn may_be_plain(text: &str) -> bool {
    const TYPED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !text.contains(": ")
        && !text.contains(" #")
        && text.chars().all(is_printable)
        && !TYPED.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn quoted(text: &str) -> String {
    if text.chars().all(is_printable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        c if is_printable(c) => c.to_string(),
        c => format!("\\u{:04x}", c as u32),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// For use inside `[]` or `{}`.
pub fn inline(text: &str) -> String {
    if may_be_plain(text) && !text.contains([',', '[', ']', '{', '}', '?', ':']) {
        text.to_owned()
    } else {
        quoted(text)
    }
}

pub fn list<'t>(items: impl IntoIterator<Item = &'t str>) -> String {
    format!("[{}]", items.into_iter().map(inline).collect::<Vec<_>>().join(", "))
}

/// A script keeps its lines, below `indent`.
fn block(text: &str, indent: &str) -> String {
    let is_safe = |line: &str| line == line.trim_end() && line.chars().all(|c| c == '\t' || is_printable(c));
    let starts_plain = text.starts_with(|c: char| c.is_ascii_alphabetic());
    if text.contains('\n') && !text.ends_with('\n') && starts_plain && text.split('\n').all(is_safe) {
        let line = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("\n{indent}    {line}") };
        format!("|-{}", text.split('\n').map(line).collect::<String>())
    } else if may_be_plain(text) {
        text.to_owned()
    } else {
        quoted(text)
    }
}

/// An item of a list: `text` alone, or as a key with `value` after its colon.
pub fn item(indent: &str, text: &str, value: Option<&str>) -> String {
    let text = block(text, indent);
    match value {
        None => format!("{indent}- {text}\n"),
        Some(value) if text.len() > LONGEST_KEY || text.contains('\n') => {
            format!("{indent}- ? {text}\n{indent}  :{value}\n")
        }
        Some(value) => format!("{indent}- {text}:{value}\n"),
    }
}

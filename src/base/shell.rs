//! Words of a command line.

/// Keeps helm from taking a path for an option, a URL or a chart in a repository.
pub fn as_path(shown: &str) -> String {
    if std::path::Path::new(shown).is_absolute() || shown.starts_with('.') {
        shown.to_owned()
    } else {
        format!("./{shown}")
    }
}

/// For a POSIX shell.
pub fn quote(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn chart_argument(chart: &str) -> String {
    if chart.starts_with(['-', '~']) || chart.contains(':') { quote(&as_path(chart)) } else { quote(chart) }
}

//! The APIs that a chart's templates may ask `.Capabilities` for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Chart;

impl Chart {
    /// Each `group/version` or `group/version/Kind` in quotes, on a line that asks for something.
    pub fn asked_apis(&self) -> BTreeSet<String> {
        static ASKED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r#"(?-u)(?:\.Has\b|\.has")[^"\n]*(?:"version" +)?"((?:[a-z0-9.-]+/)?v[0-9][a-z0-9]*(?:/[A-Z]\w+)?)""#,
            )
            .expect("a valid pattern")
        });
        let scopes = self.scopes();
        let templates =
            scopes.iter().flat_map(|scope| &scope.chart.files).filter(|(path, _)| path.starts_with("templates/"));
        let found = templates.flat_map(|(_, text)| ASKED.captures_iter(text));
        found.map(|found| String::from_utf8_lossy(&found[1]).into_owned()).collect()
    }
}

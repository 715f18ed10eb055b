//! `.helmignore`, with helm's own meaning, which is not git's.

use globset::{GlobBuilder, GlobMatcher};

use crate::base::error::{Error, Result};

struct Pattern {
    glob: GlobMatcher,
    matches_whole_path: bool,
    folders_only: bool,
    negated: bool,
}

pub struct Ignore(Vec<Pattern>);

impl Ignore {
    pub fn parse(text: &str, shown: &str) -> Result<Self> {
        let mut patterns = Vec::new();
        for (index, rule) in text.lines().map(str::trim).chain(["templates/.?*"]).enumerate() {
            if rule.is_empty() || rule.starts_with('#') {
                continue;
            }
            if rule.contains("**") {
                return Err(Error::at_line(shown, Some(index + 1), "helm does not support `**` here"));
            }
            let plain = rule.strip_prefix('!').unwrap_or(rule);
            let glob = plain.strip_suffix('/').unwrap_or(plain);
            let escaped = glob.trim_start_matches('/').replace('{', "\\{").replace('}', "\\}");
            let built = GlobBuilder::new(&escaped).literal_separator(true).backslash_escape(true).build();
            patterns.push(Pattern {
                glob: built.map_err(|cause| Error::at_line(shown, Some(index + 1), cause))?.compile_matcher(),
                matches_whole_path: glob.contains('/'),
                folders_only: plain.ends_with('/'),
                negated: rule.starts_with('!'),
            });
        }
        Ok(Self(patterns))
    }

    /// A negated pattern hides everything that it does not match.
    pub fn hides(&self, path: &str, is_folder: bool) -> bool {
        let base = path.rsplit('/').next().unwrap_or(path);
        self.0.iter().any(|pattern| {
            let matches = pattern.glob.is_match(if pattern.matches_whole_path { path } else { base });
            (matches && (is_folder || !pattern.folders_only)) != pattern.negated
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_names_anywhere_and_paths_from_the_root() {
        let ignore = Ignore::parse("*.bak\r\nci/\n/top\ndocs/*.md\n", "x").unwrap();
        for (path, is_folder) in
            [("a/b.bak", false), ("ci", true), ("top", false), ("docs/a.md", false), ("templates/.x", false)]
        {
            assert!(ignore.hides(path, is_folder), "{path}");
        }
        for path in ["ci", "a/top", "docs/a/b.md", "templates/a.yaml"] {
            assert!(!ignore.hides(path, false), "{path}");
        }
    }
}

//! `.helmignore`, with helm's own meaning, which is not git's.

use regex::Regex;

use crate::base::error::{Error, Result};

struct Pattern {
    glob: Regex,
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
            let refused = |cause| Error::at_line(shown, Some(index + 1), cause);
            if rule.contains("**") {
                return Err(refused("helm does not support `**` here"));
            }
            let plain = rule.strip_prefix('!').unwrap_or(rule);
            let glob = plain.strip_suffix('/').unwrap_or(plain);
            patterns.push(Pattern {
                glob: go_glob(glob.strip_prefix('/').unwrap_or(glob))
                    .ok_or_else(|| refused("a `[...]` is empty or not closed, or a `\\` has nothing to escape"))?,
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

    /// The file, or a folder that holds it.
    pub fn hides_file(&self, path: &str) -> bool {
        self.hides(path, false) || path.match_indices('/').any(|(end, _)| self.hides(&path[..end], true))
    }
}

/// A pattern of Go's `filepath.Match`. Unlike a shell's, it has no braces, and only `^` negates a class.
fn go_glob(glob: &str) -> Option<Regex> {
    let literal = |c: char| format!("\\x{{{:x}}}", u32::from(c));
    let (mut regex, mut chars) = (String::new(), glob.chars().peekable());
    let class_member = |chars: &mut dyn Iterator<Item = char>| match chars.next()? {
        '-' | ']' => None,
        '\\' => chars.next(),
        c => Some(c),
    };
    while let Some(c) = chars.next() {
        match c {
            '*' => regex.push_str("[^/]*"),
            '?' => regex.push_str("[^/]"),
            '\\' => regex.push_str(&literal(chars.next()?)),
            '[' => {
                // No name holds a NUL, which keeps the class valid when its only range runs backwards.
                regex.push_str(if chars.next_if_eq(&'^').is_some() { "[^\\x00" } else { "[\\x00" });
                loop {
                    let first = class_member(&mut chars)?;
                    let last = if chars.next_if_eq(&'-').is_some() { class_member(&mut chars)? } else { first };
                    regex.extend((first <= last).then(|| format!("{}-{}", literal(first), literal(last))));
                    if chars.next_if_eq(&']').is_some() {
                        break;
                    }
                }
                regex.push(']');
            }
            c => regex.push_str(&literal(c)),
        }
    }
    Regex::new(&format!("\\A{regex}\\z")).ok()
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

    #[test]
    fn classes_are_those_of_go() {
        let hidden = |rule: &str| {
            let ignore = Ignore::parse(rule, "x").unwrap();
            ["a", "b", "!", "]", "{a}"]
                .into_iter()
                .filter(|name| ignore.hides(name, false))
                .collect::<Vec<_>>()
                .concat()
        };
        assert_eq!(["[!a]", "[^a]", r"[\]b-c]", "[b-a]", "{a}"].map(hidden), ["a!", "b!]", "b]", "", "{a}"]);
        assert!(["[]", "[a", "[a-]", "a\\"].iter().all(|rule| Ignore::parse(rule, "x").is_err()));
    }
}

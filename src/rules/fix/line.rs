//! One line of a template.

use super::TextEdit;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub file: usize,
    source: &'a str,
    start: usize,
    /// Without its line break.
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn at(file: usize, source: &'a str, offset: usize) -> Self {
        let start = source.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        Self { file, source, start, text: source[start..].lines().next().unwrap_or("") }
    }

    pub fn previous(self) -> Option<Self> {
        Some(Self::at(self.file, self.source, self.start.checked_sub(1)?))
    }

    pub fn next(self) -> Option<Self> {
        let start = self.start + self.source[self.start..].find('\n')? + 1;
        (start < self.source.len()).then(|| Self::at(self.file, self.source, start))
    }

    /// The offset of its line break.
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn indent(self) -> usize {
        self.text.len() - self.text.trim_start_matches(' ').len()
    }

    /// The column of its key, which a list's dash moves to the right.
    pub fn key_indent(self) -> usize {
        self.text.len() - self.text.trim_start_matches([' ', '-']).len()
    }

    pub fn has_key(self, key: &str) -> bool {
        self.text[self.key_indent()..].strip_prefix(key).is_some_and(|rest| rest.starts_with(':'))
    }

    /// What follows its key or its dash, without a comment.
    pub fn value(self) -> Option<&'a str> {
        let rest = &self.text[self.key_indent()..];
        let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        let value = match rest.split_once(": ").filter(|(key, _)| is_key(key)) {
            Some((_, value)) => value,
            None => Some(rest).filter(|_| self.key_indent() > self.indent())?,
        };
        Some(value.split(" #").next()?.trim()).filter(|value| !value.is_empty())
    }

    /// `part` is a slice of its text.
    pub fn replace(self, part: &str, text: impl Into<String>) -> TextEdit {
        let start = part.as_ptr() as usize - self.source.as_ptr() as usize;
        TextEdit { file: self.file, range: start..start + part.len(), text: text.into() }
    }

    /// With the line breaks that the file has.
    pub fn insert_below(self, lines: &[String]) -> TextEdit {
        let ending = if self.source.contains("\r\n") { "\r\n" } else { "\n" };
        self.replace(&self.text[self.text.len()..], lines.iter().flat_map(|line| [ending, line]).collect::<String>())
    }
}

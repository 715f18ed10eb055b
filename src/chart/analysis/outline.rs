//! The YAML keys that a template's literal text has opened so far.

#[derive(Debug, Clone, Default)]
pub struct Outline<'a> {
    /// Each with its column, outermost first.
    keys: Vec<(usize, &'a str)>,
    /// Nothing has been printed below the last key yet.
    is_bare: bool,
}

impl<'a> Outline<'a> {
    pub fn print(&mut self, text: &'a str) {
        // Only the end of a long text, such as a CRD, can matter.
        let start = text.rmatch_indices('\n').nth(40).map_or(0, |(at, _)| at);
        for line in text[start..].lines() {
            let content = line.trim_start_matches([' ', '-']);
            if content.trim().is_empty() || content.starts_with('#') {
                self.is_bare &= !line.contains('-') || content.starts_with('#');
                continue;
            }
            self.is_bare = false;
            if let Some((key, value)) = content.split_once(':').filter(|(key, _)| !key.contains(' ')) {
                let column = line.len() - content.len();
                self.keys.truncate(self.keys.partition_point(|(open, _)| *open < column));
                self.keys.push((column, key));
                self.is_bare = value.trim().is_empty();
            }
        }
    }

    /// The keys above text with this indent, innermost first, and whether it is the whole value of the first.
    pub fn above(&self, indent: Option<usize>) -> (Vec<String>, bool) {
        let is_above = |column: usize| indent.is_none_or(|indent| column <= indent);
        let keys = self.keys.iter().rev().filter(|(column, _)| is_above(*column)).take(3);
        (
            keys.map(|(_, key)| (*key).to_owned()).collect(),
            self.is_bare && self.keys.last().is_some_and(|(column, _)| is_above(*column)),
        )
    }
}

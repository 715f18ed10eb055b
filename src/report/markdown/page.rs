//! A Markdown page that stops growing at GitHub's limit, and says so.

use crate::report::wording::counted;

/// A comment holds 65,536 characters. Counting bytes is safe, and the rest is for closing lines.
const MAX_BYTES: usize = 64_000;

#[derive(Default)]
pub struct Page {
    text: String,
    left_out: usize,
}

impl Page {
    /// Adds a paragraph, heading or code block, if there is room.
    pub fn block(&mut self, block: &str) {
        if self.has_room(block) {
            self.text.extend([block, "\n\n"]);
        }
    }

    /// Adds as many lines of one list or table as fit.
    pub fn lines(&mut self, lines: impl IntoIterator<Item = String>) {
        let before = self.text.len();
        for line in lines {
            if self.has_room(&line) {
                self.text.extend([&line, "\n"]);
            }
        }
        if self.text.len() > before {
            self.text.push('\n');
        }
    }

    /// `summary` is HTML, so it must be our own text.
    pub fn folded(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        self.text += &format!("<details><summary>{summary}</summary>\n\n");
        let opened = self.text.len();
        fill(self);
        if self.text.len() == opened {
            self.text.truncate(start);
        } else {
            self.text += "</details>\n\n";
        }
    }

    pub fn finish(mut self) -> String {
        if self.left_out > 0 {
            let parts = counted(self.left_out, "more part");
            self.text += &format!("**{parts} of this report did not fit.** The HTML and JSON reports have everything.");
        }
        format!("{}\n", self.text.trim_end())
    }

    /// Once something is left out, so is all that follows: it would stand under the wrong heading.
    fn has_room(&mut self, addition: &str) -> bool {
        let fits = self.left_out == 0 && self.text.len() + addition.len() <= MAX_BYTES;
        self.left_out += usize::from(!fits);
        fits
    }
}

//! Turns an outcome into text, a file per format.

mod catalog;
mod explanation;
mod github;
mod gitlab;
mod html;
mod json;
mod junit;
mod lcov;
mod markdown;
mod outcome;
mod place;
#[cfg(test)]
mod sample;
mod sarif;
mod text;
mod upgrade;
mod wording;

pub use catalog::{CatalogFormat, explain_rule, list_rules};
pub use explanation::Explanation;
pub use json::pretty as pretty_json;
pub use outcome::*;
pub use wording::counted;

use crate::base::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Sarif,
    Junit,
    Github,
    Gitlab,
    Lcov,
}

/// How much the text format says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Detail {
    Quiet,
    #[default]
    Normal,
    Verbose,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub detail: Detail,
    /// The working directory as seen from the repository's root, with a final `/`; empty at the root.
    pub repository_prefix: String,
}

/// The text format carries colour codes; the caller strips them where they are not wanted.
pub fn render(outcome: &Outcome, format: Format, options: &Options) -> Result<String> {
    match format {
        Format::Text => Ok(text::render(outcome, options.detail)),
        Format::Json => json::pretty(outcome),
        Format::Markdown => Ok(markdown::render(outcome)),
        Format::Html => html::render(outcome),
        Format::Sarif => sarif::render(outcome, options),
        Format::Junit => junit::render(outcome, options),
        Format::Github => Ok(github::render(outcome, options)),
        Format::Gitlab => gitlab::render(outcome, options),
        Format::Lcov => lcov::render(outcome, options),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::ValueEnum;

    fn every_report(outcome: &Outcome) -> impl Iterator<Item = (Format, String)> {
        let options = Options { detail: Detail::Verbose, ..Options::default() };
        let formats = Format::value_variants().iter().filter(|format| **format != Format::Lcov);
        formats.map(move |&format| (format, render(outcome, format, &options).unwrap()))
    }

    #[test]
    fn no_format_lets_a_chart_steer_the_terminal_or_the_ci_runner() {
        for (format, report) in every_report(&sample::with_every_text(sample::MARKUP)) {
            assert!(!report.contains("\x1b]") && !report.contains("\x1b[2J"), "{format:?}");
            assert!(!report.contains(['\r', '\x07', '\u{9b}', '\u{202e}']), "{format:?}");
            for line in anstream::adapter::strip_str(&report).to_string().lines() {
                assert!(!line.trim_start().starts_with("::debug") && !line.contains("##["), "{format:?}: {line}");
            }
        }
    }

    #[test]
    fn every_format_shows_what_could_not_be_checked() {
        let outcome = Outcome { errors: vec!["unreadable chart".into()], ..sample::clean() };
        for (format, report) in every_report(&outcome) {
            assert!(report.contains("unreadable chart"), "{format:?}: {report}");
            assert!(!report.contains("passed:") && !report.contains(": passed"), "{format:?}: {report}");
        }
    }
}

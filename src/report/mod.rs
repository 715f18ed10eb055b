//! Turns an outcome into text, a file per format.

use crate::error::{Error, Result};
use crate::model::Outcome;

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
pub fn render(outcome: &Outcome, _format: Format, _options: &Options) -> Result<String> {
    serde_json::to_string_pretty(outcome).map_err(|cause| Error::new(cause.to_string()))
}

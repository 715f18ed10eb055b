//! Parser events. Helm's parser and this one are both ports of libyaml, so they accept the same texts.

use std::io::{Chain, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use libyaml_safer::{Event, Parser};

use super::YamlError;

pub const MAX_DEPTH: usize = 200;

pub struct Events<'a>(Parser<Chain<&'a [u8], &'static [u8]>>);

impl<'a> Events<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        // The parser expects a line break before the end of its input.
        let ending: &[u8] = if text.ends_with('\n') { b"" } else { b"\n" };
        let mut parser = Parser::new();
        parser.set_input(text.as_bytes().chain(ending));
        Self(parser)
    }

    pub fn next(&mut self) -> Result<Event, YamlError> {
        // It panics on a few malformed tags instead of returning an error.
        match catch_unwind(AssertUnwindSafe(|| self.0.parse())) {
            Ok(Ok(event)) => Ok(event),
            Ok(Err(error)) => Err(YamlError {
                line: error.problem_mark().map(|mark| mark.line as usize + 1),
                message: format!("invalid YAML: {}", error.problem()),
            }),
            Err(_) => Err(YamlError { line: None, message: "invalid YAML".to_owned() }),
        }
    }
}

pub fn line(event: &Event) -> usize {
    event.start_mark.line as usize + 1
}

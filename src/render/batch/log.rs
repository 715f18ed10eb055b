//! Reads what the driver and the chart logged.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::copy::{PARTIAL_MARK, REACHED};
use crate::render::origin::instrument::Event;
use crate::render::{Failure, FailureKind, failure};

/// One run of one template.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The watched branches that ran before any refusal, each as a file of the library and its number there.
    pub reached: BTreeSet<(usize, usize)>,
    /// Empty unless the copy logs for origins.
    pub events: Vec<Event>,
    /// The message of the first `fail` or `required` that would have stopped helm.
    pub refusal: Option<String>,
    /// None if the template crashed.
    pub printed: Option<String>,
    pub crash: Option<Failure>,
}

#[derive(Debug, Default)]
pub struct Log {
    /// The templates that ran to their end.
    pub finished: Vec<Record>,
    /// What came after them.
    pub unfinished: Record,
    /// The plan ran to its end and left the values as they were.
    pub is_intact: bool,
}

pub fn read(stderr: &str) -> Log {
    let mut log = Log::default();
    let mut continues_refusal = false;
    for line in stderr.lines() {
        let Some(message) = message_of(line) else {
            if let Some(refusal) =
                log.unfinished.refusal.as_mut().filter(|_| continues_refusal && !line.starts_with("Error: "))
            {
                refusal.extend(["\n", line]);
            }
            continue;
        };
        continues_refusal = false;
        let record = &mut log.unfinished;
        if let Some(encoded) = message.strip_prefix("chartgate-printed:") {
            let text = String::from_utf8_lossy(&STANDARD.decode(encoded).unwrap_or_default()).replace("<no value>", "");
            log.finished.push(Record { printed: Some(text), ..std::mem::take(record) });
        } else if message == "chartgate-intact" {
            log.is_intact = true;
        } else if record.refusal.is_some() {
            // Helm would have stopped by now.
        } else if let Some(event) = Event::parse(&message) {
            record.events.push(event);
        } else if let Some(branch) = message.strip_prefix(REACHED) {
            record
                .reached
                .extend(branch.split_once('.').and_then(|(file, own)| file.parse().ok().zip(own.parse().ok())));
        } else {
            (record.refusal, continues_refusal) = (Some(message.into_owned()), !line.starts_with("level="));
        }
    }
    log
}

/// Helm 3 logs the message as it is, and Helm 4 as a field that is quoted where need be.
fn message_of(line: &str) -> Option<std::borrow::Cow<'_, str>> {
    if let Some(fields) = line.strip_prefix("level=") {
        let (_, message) = fields.split_once(" message=")?;
        return Some(match message.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')) {
            Some(inner) if inner.contains('\\') => {
                crate::chart::template::unquote(message).map_or_else(|| inner.to_owned(), |(text, _)| text).into()
            }
            Some(inner) => inner.into(),
            None => message.into(),
        });
    }
    let (_, entry) = line.split_once("[INFO] ")?;
    entry.strip_prefix("Missing required value: ").or_else(|| entry.strip_prefix("Fail: ")).map(Into::into)
}

/// The crash that `helm lint` reports. None if it is not one of the chart's own templates.
pub fn crash(stdout: &str) -> Option<Failure> {
    let (_, error) = stdout.split_once("[ERROR] templates/: ")?;
    let error = error.split("\n[").next().unwrap_or(error).replace(PARTIAL_MARK, "");
    let failure = failure::classify(&error);
    let is_charts = failure.template.as_ref().is_some_and(|template| !template.ends_with("/chartgate.tpl"));
    // The copy words its look-ups of API versions differently.
    let is_drivers = failure.message.contains("APIVersions");
    (failure.kind == FailureKind::Crash && is_charts && !is_drivers).then_some(failure)
}

//! `check --watch`. It polls, which also works on mounted folders and with editors that replace a file to save it.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{Common, emit};
use crate::app::{self, Context};
use crate::base::error::Result;
use crate::base::{log, paths};

const PAUSE: Duration = Duration::from_millis(300);

type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

/// Ends only by a signal, or if the first run cannot start.
pub fn check(common: &Common, paths: &[PathBuf]) -> Result<u8> {
    let mut context = common.context()?;
    context.targets(paths)?;
    let mut is_loaded = true;
    loop {
        // Taken first, so that a save during the run starts another.
        let before = stamps(common, &context, paths);
        if is_loaded && let Err(error) = app::check(&context, paths).and_then(|outcome| emit(common, &outcome)) {
            log::error(&error.to_string());
        }
        log::line("Watching for changes; Ctrl-C ends it.");
        let changed = loop {
            std::thread::sleep(PAUSE);
            let now = stamps(common, &context, paths);
            if let Some(file) = now.keys().chain(before.keys()).find(|file| now.get(*file) != before.get(*file)) {
                break paths::shown(file);
            }
        };
        if std::io::stdout().is_terminal() {
            // Past the filter for colour codes: clearing the screen is wanted under NO_COLOR too.
            write!(std::io::stdout(), "\x1b[2J\x1b[H").and_then(|()| std::io::stdout().flush()).ok();
        }
        log::line(&format!("{changed} changed"));
        is_loaded =
            common.context().map(|new| context = new).inspect_err(|error| log::error(&error.to_string())).is_ok();
    }
}

fn stamps(common: &Common, context: &Context, paths: &[PathBuf]) -> Stamps {
    let reporting = &common.reporting;
    let reports = reporting.output.iter().chain(reporting.report.iter().map(|(_, file)| file));
    let reports: Vec<PathBuf> = reports.filter_map(|file| dunce::canonicalize(file).ok()).collect();
    let mut inputs: Vec<PathBuf> =
        context.targets(paths).unwrap_or_default().iter().flat_map(|target| context.inputs_of(target)).collect();
    inputs.extend(context.shared_inputs().into_iter().chain(context.config.snapshots_folder()));
    let entries = itertools::Itertools::unique(inputs.iter()).flat_map(|input| {
        // Editors keep their swap files hidden, and git its own.
        let is_read = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !name.starts_with('.') || name == ".helmignore"
        };
        walkdir::WalkDir::new(input).into_iter().filter_entry(is_read).flatten()
    });
    let stamp = |entry: walkdir::DirEntry| {
        let file = entry
            .metadata()
            .ok()
            .filter(|file| !file.is_dir() && !reports.iter().any(|report| report == entry.path()))?;
        Some((entry.into_path(), (file.len(), file.modified().ok())))
    };
    entries.filter_map(stamp).collect()
}

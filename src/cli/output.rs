//! Writes the reports.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::base::error::{Error, InFile, Result};
use crate::base::{log, paths};
use crate::report::{self, Detail, Format, Outcome};

#[derive(clap::Args, Debug, Clone)]
#[command(next_help_heading = "Report")]
pub struct Reporting {
    /// The format of the report
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// Write the report here instead of to standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write a further report; repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = further_report)]
    pub report: Vec<(Format, PathBuf)>,
    /// One line for each finding, and no progress
    #[arg(long, short, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Show everything, and each helm command
    #[arg(long, short)]
    pub verbose: bool,
}

impl Reporting {
    pub fn shows_fixes(&self) -> bool {
        let mut formats = self.report.iter().map(|(format, _)| format).chain([&self.format]);
        formats.any(|format| matches!(format, Format::Json | Format::Sarif | Format::Markdown))
    }
}

impl AsRef<Reporting> for Reporting {
    fn as_ref(&self) -> &Reporting {
        self
    }
}

fn further_report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("expected FORMAT=FILE, such as sarif=report.sarif")?;
    Ok((Format::from_str(format, true)?, file.into()))
}

/// Writes every report that was asked for, and gives the exit code.
pub fn emit(reporting: &impl AsRef<Reporting>, outcome: &Outcome) -> Result<u8> {
    let reporting = reporting.as_ref();
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    let below_root = paths::repository_of(&here).and_then(|root| Some(paths::slashed(here.strip_prefix(root).ok()?)));
    let options = report::Options {
        detail: match (reporting.quiet, reporting.verbose) {
            (true, _) => Detail::Quiet,
            (_, true) => Detail::Verbose,
            _ => Detail::Normal,
        },
        repository_prefix: below_root.filter(|path| path != ".").map_or(String::new(), |path| path + "/"),
    };
    outcome.errors.iter().for_each(|error| log::error(error));
    let further = reporting.report.iter().map(|(format, file)| (*format, Some(file.as_path())));
    let written: Vec<Result<()>> = [(reporting.format, reporting.output.as_deref())]
        .into_iter()
        .chain(further)
        .map(|(format, file)| print(&report::render(outcome, format, &options)?, file))
        .collect();
    written.into_iter().collect::<Result<()>>().map(|()| outcome.exit_code())
}

/// Writes to the file, else to standard output, without colour codes where they are not wanted.
pub fn print(text: &str, file: Option<&Path>) -> Result<()> {
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    if let Some(file) = file.filter(|file| *file != Path::new("-")) {
        if let Some(folder) = file.parent() {
            std::fs::create_dir_all(folder).in_file(folder)?;
        }
        return std::fs::write(file, format!("{}{ending}", anstream::adapter::strip_str(text))).in_file(file);
    }
    let mut stdout = anstream::stdout().lock();
    match write!(stdout, "{text}{ending}").and_then(|()| stdout.flush()) {
        // A reader that has seen enough does not change the verdict.
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// A patch has to keep every byte to apply, so only a terminal gets it without control characters.
pub fn print_patch(patch: &str, file: Option<&Path>) -> Result<()> {
    match file.filter(|file| *file != Path::new("-")) {
        Some(file) => std::fs::write(file, patch).in_file(file),
        None if std::io::stdout().is_terminal() => print(&crate::base::printable::printable(patch), None),
        None => std::io::stdout().write_all(patch.as_bytes()).in_file("standard output"),
    }
}

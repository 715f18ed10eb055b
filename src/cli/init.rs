//! `chartgate init`.

use std::path::PathBuf;

use super::{Common, emit, print};
use crate::app;
use crate::app::config::{CONFIG_FILE, Config};
use crate::base::error::{Error, Result};
use crate::base::log;
use crate::base::printable::printable;
use crate::report::{Format, counted};

#[derive(clap::Args)]
#[command(
    after_help = "The paths and matrix flags are recorded in a new config. A config or snapshot that exists is kept.\n\n\
    Examples:\n  chartgate init\n  chartgate init --baseline\n  chartgate init charts/app --set clusterName=test"
)]
pub struct Args {
    /// Charts, .tgz files, or folders with charts below them [default: the config's or ct.yaml's, else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Record today's findings, and the charts that cannot be checked, so that only what is new fails
    #[arg(long)]
    baseline: bool,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    let common = &args.common;
    if common.since.is_some() || common.shard.is_some() {
        return Err(Error::new("`init` takes neither --since nor --shard; name the charts instead"));
    }
    let config = Config::load_if_there(common.config.as_deref(), common.allow_outside)?;
    let name = common.config.as_deref().and_then(|file| file.file_name()).unwrap_or(CONFIG_FILE.as_ref());
    let new_config = config.file.is_none().then(|| config.root.join(name));
    let app::Adopted { files, mut outcome } =
        app::init(common.context_with(config)?, &args.paths, new_config.as_deref(), args.baseline)?;

    // Findings are what `check` is for: they do not mean that `init` failed.
    let code = if outcome.errors.is_empty() { 0 } else { 2 };
    let reporting = &common.reporting;
    if reporting.format != Format::Text || reporting.output.is_some() {
        outcome.notes.extend(files);
        return emit(reporting, &outcome).map(|_| code);
    }
    if !outcome.findings.is_empty() || !reporting.report.is_empty() {
        emit(reporting, &outcome)?;
        print("\n", None)?;
    } else {
        outcome.notes.iter().filter(|_| !reporting.quiet).for_each(|note| log::line(&format!("note: {note}")));
        outcome.errors.iter().for_each(|error| log::error(error));
    }
    let next = if files.is_empty() {
        "Nothing was written.".to_owned()
    } else if !outcome.errors.is_empty() {
        format!(
            "{} could not be checked. Fix the cause and run `chartgate init` again, or record it with `chartgate init --baseline`.",
            counted(outcome.errors.len(), "input")
        )
    } else if outcome.exit_code() == 1 {
        "`chartgate check` fails until these findings are fixed. To fail only on new ones, run `chartgate init --baseline`."
            .to_owned()
    } else {
        "Commit these files, and run `chartgate check` in CI.".to_owned()
    };
    print(&files.iter().chain([&next]).map(|line| format!("{}\n", printable(line))).collect::<String>(), None)?;
    Ok(code)
}

//! `chartgate merge`.

use std::path::{Path, PathBuf};

use super::{Reporting, emit};
use crate::app;
use crate::base::error::{Error, InFile, Result};
use crate::base::value::Value;
use crate::base::yaml;
use crate::report::{FailOn, Outcome, REPORT_VERSION};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chartgate check --shard 1/2 --format json --output shard-1.json\n  \
    chartgate check --shard 2/2 --format json --output shard-2.json\n  chartgate merge shard-1.json shard-2.json")]
pub struct Args {
    /// The JSON report of each shard, or one whole report to write in another format
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// The least severity that gives exit code 1 [default: as in the shards]
    #[arg(long, value_enum, value_name = "LEVEL", help_heading = "Report")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: &Args) -> Result<u8> {
    let reports = args.reports.iter().map(|file| Ok((file.clone(), read(file)?))).collect::<Result<_>>()?;
    let mut whole = app::join_shards(reports)?;
    whole.fail_on = args.fail_on.unwrap_or(whole.fail_on);
    emit(&args.reporting, &whole)
}

fn read(file: &Path) -> Result<Outcome> {
    let text = yaml::decode(&std::fs::read(file).in_file(file)?).map_err(|cause| cause.in_file(file))?;
    let no_report =
        |cause: serde_json::Error| Error::in_file(file, format!("not a report of `chartgate --format json`: {cause}"));
    let report: Value = serde_json::from_str(&text).map_err(no_report)?;
    match report["version"].as_u64() {
        Some(version) if version != u64::from(REPORT_VERSION) => Err(Error::in_file(
            file,
            format!("the report has version {version}, and this chartgate reads version {REPORT_VERSION}"),
        )),
        _ => serde_json::from_value(report).map_err(no_report),
    }
}

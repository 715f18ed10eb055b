//! `chartgate merge`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Reporting, emit};
use crate::base::error::{Error, InFile, Result};
use crate::base::value::Value;
use crate::base::yaml;
use crate::report::{FailOn, Outcome, REPORT_VERSION};
use crate::rules::policy;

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
    let parts = args.reports.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?;
    if parts.len() > 1 || parts[0].shard.is_some() {
        check_shards(&args.reports, &parts)?;
    }
    let command = parts[0].command.clone();
    let mut whole = policy::join_shards(&command, parts);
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

/// Each shard of one run has to be there once.
fn check_shards(files: &[PathBuf], parts: &[Outcome]) -> Result<()> {
    let run_of = |part: &Outcome| part.shard.as_ref().map(|shard| (shard.run.clone(), shard.count, part.fail_on));
    let mut seen: BTreeMap<usize, &PathBuf> = BTreeMap::new();
    let mut count = 0;
    for (file, part) in files.iter().zip(parts) {
        let refuse = |cause: String| Err(Error::in_file(file, cause));
        let Some(shard) = part.shard.as_ref().filter(|shard| (1..=shard.count).contains(&shard.index)) else {
            return refuse("not the report of a shard; write it with --shard I/N".to_owned());
        };
        if run_of(part) != run_of(&parts[0]) {
            let first = files[0].display();
            return refuse(format!("from another run than {first}: the command, charts, flags or shard count differ"));
        }
        if let Some(earlier) = seen.insert(shard.index, file) {
            return refuse(format!(
                "shard {}/{} is repeated: {} has it too",
                shard.index,
                shard.count,
                earlier.display()
            ));
        }
        count = shard.count;
    }
    let missing =
        (1..=count).filter(|index| !seen.contains_key(index)).take(20).map(|index| format!("{index}/{count}"));
    match missing.collect_vec().join(", ") {
        none if none.is_empty() => Ok(()),
        some => Err(Error::new(format!("{} of {count} shards were given; missing: {some}", seen.len()))),
    }
}

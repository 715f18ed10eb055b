//! `chartgate plan`.

use std::path::PathBuf;

use super::{Common, emit, print};
use crate::app::plan::Plan;
use crate::base::error::{Error, Result};
use crate::report::{Format, pretty_json};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chartgate plan --base origin/main\n  chartgate plan clusters/prod --list",
    mut_args = for_releases
)]
pub struct Args {
    /// Only the releases that are declared below these [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare with the commit at which this branch left the ref [default: run the rules on every release]
    #[arg(long, value_name = "GIT-REF")]
    base: Option<String>,
    /// Print the releases, and download nothing; with -v, the JSON has their values
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    common: Common,
}

/// The repository says what these would.
fn for_releases(arg: clap::Arg) -> clap::Arg {
    let unused =
        ["namespace", "release", "values", "set", "set_string", "set_json", "no_explore", "budget", "since", "shard"];
    if unused.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }
}

pub fn run(args: &Args) -> Result<u8> {
    let context = args.common.context()?;
    let (options, reporting) = (&context.options, &args.common.reporting);
    if !options.values.is_empty()
        || !options.namespaces.is_empty()
        || options.release.is_some()
        || options.since.is_some()
        || context.shard.is_some()
    {
        return Err(Error::new(
            "plan takes each release's name, namespace and values from the repository, and compares with --base",
        ));
    }
    let plan = Plan::new(&context, &args.paths, args.base.as_deref().filter(|_| !args.list))?;
    let text = match reporting.format {
        _ if !args.list => return emit(reporting, &plan.judge()),
        Format::Json => pretty_json(&plan.listing(reporting.verbose))?,
        Format::Text => plan.listing(false).text(),
        _ => return Err(Error::new("--list writes --format text or json")),
    };
    print(&text, reporting.output.as_deref()).map(|()| 0)
}

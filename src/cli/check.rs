//! `chartgate check`.

use super::{Charts, Common, emit};
use crate::app;
use crate::base::error::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chartgate check\n  chartgate check charts/app --watch\n  chartgate check --since origin/main --report sarif=chartgate.sarif"
)]
pub struct Args {
    #[command(flatten)]
    charts: Charts,
    /// Run again whenever a chart, a snapshot or the config is saved
    #[arg(long, short)]
    watch: bool,
    #[command(flatten)]
    pub common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    if args.watch {
        return super::watch::check(&args.common, &args.charts.paths);
    }
    emit(&args.common, &app::check(&args.common.context()?, &args.charts.paths)?)
}

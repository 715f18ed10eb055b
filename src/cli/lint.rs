//! `chartgate lint`.

use super::{Charts, Common, emit};
use crate::error::Result;
use crate::run;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chartgate lint charts/app\n  chartgate lint app-1.2.0.tgz -f prod.yaml -n payments --no-explore"
)]
pub struct Args {
    #[command(flatten)]
    charts: Charts,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    let context = args.common.context()?;
    let outcome =
        run::each_chart(&context, "lint", &context.targets(&args.charts.paths)?, |_| Some(Vec::new()), run::lint)?;
    emit(&args.common, &outcome)
}

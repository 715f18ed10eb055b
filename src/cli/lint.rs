//! `chartgate lint`.

use super::{Charts, Common, emit};
use crate::app;
use crate::base::error::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chartgate lint charts/app\n  chartgate lint app-1.2.0.tgz -f prod.yaml -n payments --no-explore"
)]
pub struct Args {
    #[command(flatten)]
    charts: Charts,
    /// The paths are plain YAML or JSON objects: files, folders or -
    #[arg(long, requires = "paths")]
    manifests: bool,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    let mut context = args.common.context_for(args.manifests)?;
    if args.manifests {
        context.options.manifests = args.charts.paths.clone();
    }
    let outcome =
        app::each_chart(&context, "lint", &context.targets(&args.charts.paths)?, |_| Some(Vec::new()), app::lint)?;
    emit(&args.common, &outcome)
}

//! `chartgate coverage`.

use super::{Charts, Common, emit};
use crate::app;
use crate::base::error::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chartgate coverage charts/app --fail-under 90\n  chartgate coverage --format html --output coverage.html"
)]
pub struct Args {
    #[command(flatten)]
    charts: Charts,
    /// Exit with 1 if the cases reach less than this share of all branches
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    #[command(flatten)]
    common: Common,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).ok_or("expected a number from 0 to 100")
}

pub fn run(args: &Args) -> Result<u8> {
    let context = args.common.context()?;
    // The cache keeps no template text, which the reports show.
    let outcome =
        app::each_chart(&context, "coverage", &context.targets(&args.charts.paths)?, |_| None, app::coverage)?;
    let code = emit(&args.common, &outcome)?;
    let reached = outcome.branches.unwrap_or_default().percent();
    let Some(wanted) = args.fail_under.filter(|wanted| reached < *wanted) else { return Ok(code) };
    crate::base::log::error(&format!(
        "the cases reach {reached:.1}% of the branches, less than the {wanted}% of --fail-under"
    ));
    Ok(code.max(1))
}

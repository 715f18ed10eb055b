//! `chartgate fix`.

use super::{Charts, Common, emit, print};
use crate::app;
use crate::base::error::Result;
use crate::base::log;
use crate::base::printable::one_line;
use crate::report::{Format, counted};
use crate::rules::Finding;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chartgate fix charts/app\n  chartgate fix --diff > fixes.patch")]
pub struct Args {
    #[command(flatten)]
    charts: Charts,
    /// Print the patch, and write nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    let mut context = args.common.context()?;
    context.options.proposes_fixes = true;
    let fixed = app::fix(&context, &args.charts.paths, !args.diff)?;
    let (outcome, reporting) = (&fixed.outcome, &args.common.reporting);
    if reporting.format != Format::Text {
        return emit(reporting, outcome);
    }
    let verb = if args.diff { "would fix" } else { "fixed" };
    let made = outcome.fixed.iter().flat_map(|finding| lines(verb, finding));
    let tied = outcome.findings.iter().filter(|finding| finding.fixes.iter().any(|fix| fix.is_tied));
    let mut told: Vec<String> =
        made.chain(tied.flat_map(|finding| lines("not made, as another edit is as right:", finding))).collect();
    told.push(format!("{verb} {}", counted(outcome.fixed.len(), "finding")));
    if !args.diff {
        print(&(told.join("\n") + "\n\n"), None)?;
        return emit(reporting, outcome);
    }
    told.iter().for_each(|line| log::line(line));
    outcome.errors.iter().for_each(|error| log::error(error));
    super::output::print_patch(&fixed.patch, reporting.output.as_deref())?;
    Ok(outcome.exit_code())
}

fn lines(verb: &str, finding: &Finding) -> Vec<String> {
    let line = |fix: &crate::rules::fix::Fix| {
        let place = fix.edits.first().map(|edit| format!("{}:{}", edit.file, edit.line)).unwrap_or_default();
        let grant = if fix.grants_permission { " (grants a permission)" } else { "" };
        one_line(&format!("{verb} {place} [{}]: {}{grant}", finding.rule, fix.description))
    };
    finding.fixes.iter().map(line).collect()
}

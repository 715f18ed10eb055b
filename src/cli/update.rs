//! `chartgate update`.

use std::io::{BufRead, IsTerminal, Write};
use std::sync::OnceLock;

use super::{Charts, Common, emit, print};
use crate::app::{self, Accepted, Choice};
use crate::base::error::{Error, Result};
use crate::base::log;
use crate::base::printable::printable;
use crate::report::Format;
use crate::rules::Finding;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chartgate update\n  chartgate update charts/app --case ci/ha\n  chartgate update --review"
)]
pub struct Args {
    #[command(flatten)]
    charts: Charts,
    /// Accept only this case, and those derived from it; repeatable
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Ask about each change; needs a terminal
    #[arg(long)]
    review: bool,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    if args.review && !std::io::stdin().is_terminal() {
        return Err(Error::new(
            "--review needs a terminal; see the changes with `chartgate check`, and accept some with --case",
        ));
    }
    let mut context = args.common.context()?;
    if args.review {
        // One chart at a time, so that the questions come in order.
        (context.jobs, context.progress) = (1, indicatif::ProgressBar::hidden());
    }
    let answer_for_all = OnceLock::new();
    let review = |finding: &Finding| ask(finding, &answer_for_all);
    let choice = Choice { cases: &args.cases, review: if args.review { Some(&review) } else { None } };
    let (accepted, mut outcome) = app::update(&context, &args.charts.paths, &choice)?;

    let reporting = &args.common.reporting;
    let lines = accepted.iter().flat_map(|accepted| lines(accepted, reporting.quiet));
    if reporting.format != Format::Text || reporting.output.is_some() {
        outcome.notes.extend(lines);
        return emit(reporting, &outcome);
    }
    print(&lines.map(|line| format!("{}\n", printable(&line))).collect::<String>(), None)?;
    if outcome.findings.is_empty() && outcome.errors.is_empty() && reporting.report.is_empty() {
        outcome.notes.iter().for_each(|note| log::line(&format!("note: {note}")));
        return Ok(0);
    }
    emit(reporting, &outcome)
}

fn lines(accepted: &Accepted, is_quiet: bool) -> Vec<String> {
    let changes = accepted.changes.iter().filter(|_| !is_quiet).map(|change| format!("  accepted: {change}"));
    [format!("{}: {}", accepted.file, accepted.summary)].into_iter().chain(changes).collect()
}

fn ask(finding: &Finding, answer_for_all: &OnceLock<bool>) -> bool {
    if let Some(answer) = answer_for_all.get() {
        return *answer;
    }
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    log::line(&format!("\n{}: {}", finding.chart, finding.message));
    finding.file.iter().for_each(|file| log::line(&format!("  at {file}{line}")));
    if !finding.cases.is_empty() {
        log::line(&format!("  cases: {}", finding.cases.join(", ")));
    }
    finding.diff.iter().flat_map(|diff| diff.lines()).for_each(|line| log::line(&format!("  {line}")));
    loop {
        write!(std::io::stderr(), "Accept? [y]es, [n]o, [a]ll the rest, [q]uit and keep the rest as they were: ").ok();
        let answer = std::io::stdin().lock().lines().next().and_then(Result::ok).unwrap_or_else(|| "q".to_owned());
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => return true,
            "n" | "no" => return false,
            "a" | "all" => return *answer_for_all.get_or_init(|| true),
            "q" | "quit" => return *answer_for_all.get_or_init(|| false),
            _ => {}
        }
    }
}

//! The command line: resolves the arguments once, runs a verb, and gives the exit code.

mod ask;
mod cases;
mod check;
mod common;
mod coverage;
mod diff;
mod explain;
mod fix;
mod init;
mod lint;
mod manual;
mod merge;
mod output;
mod plan;
mod update;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::base::error::Result;
use crate::base::{log, process};
pub use common::{Charts, Common};
pub use output::{Reporting, emit, print};

const EXAMPLES: &str = "\
Examples:
  chartgate lint charts/app           Find what breaks, with no set-up
  chartgate init                      Write chartgate.yaml and the first snapshots
  chartgate check                     The gate, for CI
  chartgate update                    Accept an intended change
  chartgate diff v1.4.0:chart chart   What an upgrade will do

Exit code: 0 if the gate holds, 1 for findings, 2 if it could not run.";

/// Stops a broken Helm chart before it ships
#[derive(Parser)]
#[command(name = "chartgate", version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// When to use colour. NO_COLOR turns `auto` off
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", num_args = 0..=1, default_missing_value = "always", help_heading = "Report")]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Verb {
    /// Find the charts, and write chartgate.yaml and the first snapshots
    Init(init::Args),
    /// The gate: run the rules, then compare with the snapshots; writes nothing
    Check(check::Args),
    /// Accept the present contract as the snapshots, and remove orphans
    Update(update::Args),
    /// Run the rules alone; needs no config and no snapshots
    Lint(lint::Args),
    /// Edit the templates to mend what the rules find
    Fix(fix::Args),
    /// Report what an upgrade will do, and gate a release on its version bump
    Diff(diff::Args),
    /// Report what a change to a GitOps repository will do to each release
    Plan(plan::Args),
    /// Which of a chart's workloads may make a request, and through which binding
    CanI(ask::CanIArgs),
    /// Explain the "forbidden" lines of a log on standard input
    Why(ask::WhyArgs),
    /// Print a rendered object, with the template line and the values behind each line
    Explain(explain::Args),
    /// Show which template branches the cases reach, and which values do nothing
    Coverage(coverage::Args),
    /// Print the `helm template` command of each declared and derived case
    Cases(cases::Args),
    /// Join the JSON reports of shards into one report and one exit code
    Merge(merge::Args),
    /// List the rules, or explain one
    Rules(manual::RulesArgs),
    /// Print the JSON Schema of chartgate.yaml
    #[command(after_help = "Examples:\n  chartgate schema > chartgate.schema.json")]
    Schema,
    /// Print the completions for a shell
    Completions(manual::CompletionsArgs),
    /// Print the man page
    Man,
}

fn dispatch(verb: Verb) -> Result<u8> {
    match verb {
        Verb::Init(args) => init::run(&args),
        Verb::Check(args) => check::run(&args),
        Verb::Update(args) => update::run(&args),
        Verb::Diff(args) => diff::run(&args),
        Verb::Plan(args) => plan::run(&args),
        Verb::Fix(args) => fix::run(&args),
        Verb::Lint(args) => lint::run(&args),
        Verb::CanI(args) => ask::can_i(&args),
        Verb::Why(args) => ask::why(&args),
        Verb::Explain(args) => explain::run(&args),
        Verb::Coverage(args) => coverage::run(&args),
        Verb::Cases(args) => cases::run(&args),
        Verb::Merge(args) => merge::run(&args),
        Verb::Rules(args) => manual::rules(&args),
        Verb::Schema => print(&crate::app::config::schema(), None).map(|()| 0),
        Verb::Completions(args) => manual::completions(&args, Cli::command()),
        Verb::Man => manual::man(Cli::command()),
    }
}

pub fn main() -> ExitCode {
    if let Some(served) = crate::gitops::stand_in::serve() {
        return ExitCode::from(served.map_or_else(|error| fail(&error.to_string()), |()| 0));
    }
    let cli = Cli::parse();
    match cli.color {
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        clap::ColorChoice::Auto => {}
    }
    process::clean_up_on_signals();
    let worker = std::thread::Builder::new().stack_size(crate::app::STACK_BYTES).spawn(|| dispatch(cli.verb));
    let code = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(code))) => code,
        Ok(Ok(Err(error))) => fail(&error.to_string()),
        Ok(Err(_)) => fail("this is a bug in chartgate, and nothing was checked; please report it"),
        Err(cause) => fail(&format!("cannot start a thread: {cause}")),
    };
    process::clean_up();
    ExitCode::from(code)
}

fn fail(message: &str) -> u8 {
    log::error(message);
    2
}

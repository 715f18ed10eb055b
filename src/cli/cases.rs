//! `chartgate cases`.

use std::path::PathBuf;

use super::{Common, print};
use crate::error::Result;
use crate::report::printable;
use crate::run::Subject;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chartgate cases charts/app\n  chartgate cases charts/app | grep serviceAccount")]
pub struct Args {
    /// Charts, .tgz files, or folders with charts below them [default: the config's, else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    let context = args.common.context()?;
    let mut text = String::new();
    for target in context.targets(&args.paths)? {
        let subject = Subject::open(&context, &target)?;
        if !subject.chart.is_library {
            let renders = subject.survey()?.renders;
            text.extend(renders.iter().map(|render| format!("{}\n", printable(&subject.command_for(&render.case)))));
        }
    }
    print(&text, args.common.reporting.output.as_deref()).map(|()| 0)
}

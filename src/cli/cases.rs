//! `chartgate cases`.

use super::{Charts, Common, print};
use crate::app;
use crate::app::{LoadedChart, Rendering};
use crate::base::error::Result;
use crate::base::log;
use crate::base::printable::printable;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chartgate cases charts/app\n  chartgate cases charts/app | grep serviceAccount")]
pub struct Args {
    #[command(flatten)]
    charts: Charts,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    let context = args.common.context()?;
    let mut text = String::new();
    let selection = context.select("cases", &context.targets(&args.charts.paths)?)?;
    selection.notes.iter().for_each(|note| log::line(note));
    for target in selection.charts {
        let loaded = LoadedChart::open(&context, &target)?;
        let rendering = Rendering::of(&loaded);
        if !rendering.loaded.chart.is_library {
            let renders = rendering.render_matrix()?.renders;
            text.extend(
                renders.iter().map(|render| format!("{}\n", printable(&app::command_for(&rendering, &render.case)))),
            );
        }
    }
    print(&text, args.common.reporting.output.as_deref()).map(|()| 0)
}

//! `chartgate explain`.

use std::path::PathBuf;

use super::{Common, print};
use crate::app::{self, LoadedChart, Rendering};
use crate::base::error::{Error, Result};
use crate::report::{Format, pretty_json};

const EXAMPLES: &str = "\
Examples:
  chartgate explain charts/app Deployment/rel-app
  chartgate explain charts/app 'Deployment/*' 'spec.template.spec.containers[0].env' -f prod.yaml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = super::ask::for_one_case)]
pub struct Args {
    /// A chart's folder or .tgz
    chart: PathBuf,
    /// The rendered object; `*` matches any text
    #[arg(value_name = "KIND/NAME")]
    object: String,
    /// Only this field, such as spec.ports[0]; write a dot inside a key as `\.`
    field: Option<String>,
    /// A case of the config or of the chart's ci/ folder [default: the chart's own values]
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<u8> {
    let reporting = &args.common.reporting;
    if !matches!(reporting.format, Format::Text | Format::Json) || !reporting.report.is_empty() {
        return Err(Error::new("this command writes one report, with --format text or json"));
    }
    let context = args.common.context()?;
    let targets = context.targets(std::slice::from_ref(&args.chart))?;
    let [target] = &targets[..] else {
        let cause = format!("there are {} charts here; name one, such as {}", targets.len(), targets[0].shown);
        return Err(Error::in_file(&args.chart, cause));
    };
    let loaded = LoadedChart::open(&context, target)?;
    let explanation = app::explain(&Rendering::of(&loaded), args.case.as_deref(), &args.object, args.field.as_deref())?;
    let text = if reporting.format == Format::Json { pretty_json(&explanation)? } else { explanation.text() };
    print(&text, reporting.output.as_deref()).map(|()| 0)
}

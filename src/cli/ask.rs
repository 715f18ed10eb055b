//! `chartgate can-i` and `chartgate why`.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use super::{Common, print};
use crate::app::ask::{self, Question, Reply};
use crate::app::{LoadedChart, Rendering, config};
use crate::base::error::{Error, InFile, Result};
use crate::base::log;
use crate::kube::rbac::Place;
use crate::report::{FailOn, Format, pretty_json};

const CAN_I_EXAMPLES: &str = "\
Examples:
  chartgate can-i list secrets charts/app --cluster-wide
  chartgate can-i update leases charts/app -n payments --name app-lock
  chartgate can-i get /metrics charts/app --workload 'DaemonSet/*'

Exit code: 0 if some workload may, 1 if none is known to, 2 if it could not run.";

const WHY_EXAMPLES: &str = "\
Examples:
  kubectl logs deploy/app | chartgate why charts/app -f prod.yaml
  chartgate why charts/app -n payments --release app < controller.log

Without --namespace and --release, both are inferred from the account in the log.
Exit code: 0 if the chart allows every request, 1 if not, 2 if it could not run.";

#[derive(clap::Args)]
#[command(after_help = CAN_I_EXAMPLES, mut_args = for_one_case)]
pub struct CanIArgs {
    /// Such as get, list or create
    verb: String,
    /// RESOURCE[.GROUP][/SUBRESOURCE], or a URL such as /metrics
    resource: String,
    /// A chart's folder or .tgz
    chart: PathBuf,
    /// Ask about the one object with this name
    #[arg(long)]
    name: Option<String>,
    /// The namespace of the request [default: the workload's own]
    #[arg(long = "in", value_name = "NS", value_parser = config::check_namespace)]
    inside: Option<String>,
    /// Ask about all namespaces at once
    #[arg(long, short = 'A', visible_alias = "all-namespaces", conflicts_with = "inside")]
    cluster_wide: bool,
    /// Only these workloads; `*` matches any text
    #[arg(long, value_name = "KIND/NAME", default_value = "*")]
    workload: String,
    #[command(flatten)]
    asking: Asking,
}

#[derive(clap::Args)]
#[command(after_help = WHY_EXAMPLES, mut_args = for_one_case)]
pub struct WhyArgs {
    /// A chart's folder or .tgz
    chart: PathBuf,
    #[command(flatten)]
    asking: Asking,
}

#[derive(clap::Args)]
struct Asking {
    /// A case of the config or of the chart's ci/ folder [default: the chart's own values]
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// CHART is a file or folder of plain YAML or JSON objects, such as the output of `kubectl get -o yaml`
    #[arg(long)]
    manifests: bool,
    #[command(flatten)]
    common: Common,
}

/// The shared flags, as they apply where there is no matrix.
pub(super) fn for_one_case(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "no_explore" | "budget" | "since" | "shard" | "report" | "quiet" => arg.hide(true),
        "namespace" => arg.help("The release's namespace"),
        "release" => arg.help("The release's name"),
        "format" => arg.help("text or json").hide_possible_values(true),
        _ => arg,
    }
}

pub fn can_i(args: &CanIArgs) -> Result<u8> {
    let place = match &args.inside {
        Some(namespace) => Place::Namespace(namespace),
        None if args.cluster_wide => Place::Cluster,
        None => Place::Unstated,
    };
    let name = args.name.as_deref().unwrap_or("");
    let question = Question { verb: &args.verb, resource: &args.resource, name, place, workload: &args.workload };
    args.asking.reply(&args.chart, |rendering, case| ask::can_i(rendering, case, &question))
}

pub fn why(args: &WhyArgs) -> Result<u8> {
    if args.asking.manifests && args.chart == Path::new("-") {
        return Err(Error::new("standard input holds the log, so the manifests have to be in a file"));
    }
    args.asking.reply(&args.chart, |rendering, case| ask::why(rendering, case, &read_denials()?))
}

fn read_denials() -> Result<Vec<ask::Denial>> {
    if std::io::stdin().is_terminal() {
        log::line("Paste the log, then press Ctrl-D.");
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).in_file("standard input")?;
    // A program may log any bytes.
    let text = crate::base::yaml::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    let denials = ask::denials(&text);
    if denials.is_empty() {
        let example =
            r#"User "system:serviceaccount:NS:NAME" cannot get resource "pods" in API group "" in the namespace "NS""#;
        return Err(Error::in_file(
            "standard input",
            format!("no refused request found; expected lines with\n  {example}"),
        ));
    }
    Ok(denials)
}

impl Asking {
    fn reply(&self, chart: &Path, ask: impl FnOnce(&Rendering, Option<&str>) -> Result<Reply>) -> Result<u8> {
        let Common { reporting, since, shard, fail_on, .. } = &self.common;
        if !matches!(reporting.format, Format::Text | Format::Json) || !reporting.report.is_empty() {
            return Err(Error::new("this command writes one report, with --format text or json"));
        }
        if since.is_some() || shard.is_some() {
            return Err(Error::new("--since and --shard choose among charts, and this command is about one"));
        }
        let mut context = self.common.context_for(self.manifests)?;
        context.options.manifests.extend(self.manifests.then(|| chart.to_owned()));
        let targets = context.targets(&[chart.to_owned()])?;
        let [target] = &targets[..] else {
            let cause = format!("there are {} charts here; name one, such as {}", targets.len(), targets[0].shown);
            return Err(Error::in_file(chart, cause));
        };
        let reply = ask(&Rendering::of(&LoadedChart::open(&context, target)?), self.case.as_deref())?;
        let text = match reporting.format {
            Format::Json => pretty_json(&reply)?,
            _ => reply.text(),
        };
        print(&text, reporting.output.as_deref())?;
        Ok(u8::from(!reply.allowed && *fail_on != FailOn::Never))
    }
}

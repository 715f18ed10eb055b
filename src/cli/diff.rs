//! `chartgate diff`.

use std::path::PathBuf;

use super::common::values_sources;
use super::{Common, emit};
use crate::app::Diff;
use crate::app::config::Suppression;
use crate::base::error::{Error, Result};
use crate::rules;

const HELP: &str = "\
OLD and NEW are each a folder, a .tgz, a git REVISION:path, repo/chart@version or oci://host/chart@version.
OLD may also be the output of `helm get manifest`, or a snapshot.

Examples:
  chartgate diff v1.0.4:helm helm
  chartgate diff repo/app@1.4.0 repo/app@2.0.0 --deployed -f prod.yaml -n payments --release app
  chartgate diff --since origin/main --format markdown
  chartgate diff old new --acknowledge 'object-changed:Service/*-legacy=unused since 1.2'";

#[derive(clap::Args)]
#[command(
    override_usage = "chartgate diff [OPTIONS] OLD NEW\n       chartgate diff [OPTIONS] --since GIT-REF [PATH]...",
    after_help = HELP
)]
pub struct Args {
    /// The two versions; with --since, the charts to look at [default: the config's, else this folder]
    #[arg(value_name = "OLD NEW")]
    versions: Vec<String>,
    /// Judge one deployed release, with these values alone; no version excuses a change
    #[arg(long)]
    deployed: bool,
    /// Write the file of -f here, with the keys that have a new name moved and its comments kept
    #[arg(long, value_name = "FILE", conflicts_with_all = ["since", "manifests"])]
    migrate_values: Option<PathBuf>,
    /// OLD and NEW are plain YAML or JSON objects: a file, a folder or -
    #[arg(long, conflicts_with_all = ["since", "old_values", "old_set", "new_values", "new_set"])]
    manifests: bool,
    /// Accept an intended change; OBJECT is Kind/name, where * matches any text; repeatable
    #[arg(long, value_name = "RULE[:OBJECT]=REASON", value_parser = acknowledgement)]
    acknowledge: Vec<Suppression>,
    /// A values file for OLD alone
    #[arg(long, value_name = "FILE", help_heading = "One side")]
    old_values: Vec<PathBuf>,
    /// As --set, for OLD alone
    #[arg(long, value_name = "KEY=VALUE", help_heading = "One side")]
    old_set: Vec<String>,
    /// A values file for NEW alone
    #[arg(long, value_name = "FILE", help_heading = "One side")]
    new_values: Vec<PathBuf>,
    /// As --set, for NEW alone
    #[arg(long, value_name = "KEY=VALUE", help_heading = "One side")]
    new_set: Vec<String>,
    #[command(flatten)]
    common: Common,
}

fn acknowledgement(text: &str) -> Result<Suppression, String> {
    let (what, reason) = text.split_once('=').unwrap_or((text, ""));
    let (rule, object) = what.split_once(':').unwrap_or((what, "*"));
    if rules::by_id(rule).is_none() {
        return Err(format!("there is no rule `{rule}`; `chartgate rules` lists them"));
    }
    if reason.trim().is_empty() {
        return Err(format!("it needs a reason, as in '{what}=why this is intended'"));
    }
    let [rule, object, reason] = [rule, object, reason.trim()].map(str::to_owned);
    Ok(Suppression { rule, object, reason, message: None, line: None })
}

pub fn run(args: &Args) -> Result<u8> {
    let context = args.common.context_for(args.manifests)?;
    let own = |files, set| values_sources(files, [set, &[], &[]], &context.helm);
    let own_values = [own(&args.old_values, &args.old_set)?, own(&args.new_values, &args.new_set)?];
    let mut diff = Diff::new(context, own_values, &args.acknowledge);
    (diff.is_deployed, diff.migrated_values) = (args.deployed, args.migrate_values.clone());
    let mut outcome = match (&args.common.since, args.versions.as_slice()) {
        (Some(git_ref), paths) => diff.since(git_ref, &paths.iter().map(PathBuf::from).collect::<Vec<_>>())?,
        (None, [old, new]) if args.manifests => diff.between_manifests(old, new)?,
        (None, [old, new]) => diff.between(old, new)?,
        (None, _) => return Err(Error::new("diff needs two versions, OLD and NEW, or --since GIT-REF")),
    };
    for Suppression { rule, object, reason, .. } in &args.acknowledge {
        if !outcome.suppressed.iter().any(|accepted| accepted.finding.rule == *rule && accepted.reason == *reason) {
            outcome.notes.push(format!("--acknowledge {rule}:{object} matches no change"));
        }
    }
    emit(&args.common, &outcome)
}

//! Splits a run into shards, and joins their reports.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::{Context, Target};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::value::digest;
use crate::report::{Outcome, Shard};
use crate::rules::Finding;

/// The files at the top of a chart's folder that are the chart's. A CI job may leave others there, such as reports.
const TOP_FILES: [&str; 5] = ["Chart.yaml", "requirements.yaml", "values.yaml", "values.schema.json", ".helmignore"];

/// Deals the charts out, heaviest first, each to the shard that has least so far. `index` counts from 1.
pub fn deal(context: &Context, command: &str, charts: Vec<Target>, index: usize, count: usize) -> (Vec<Target>, Shard) {
    let options = context.options.portable_digest();
    let run = digest(charts.iter().map(|chart| chart.shown.as_str()).chain([command, &options]));
    let inputs = context.shared_inputs().into_iter().chain(charts.iter().flat_map(|chart| context.inputs_of(chart)));
    let mut tree = inputs.unique().filter(|input| !input.is_symlink()).map(|input| contents(&input)).collect_vec();

    let mut loads = vec![0; count.min(charts.len())];
    let mut own = Vec::new();
    for (weight, chart) in charts.into_iter().map(|chart| (weight(&chart), chart)).sorted_by_key(|each| Reverse(each.0))
    {
        let lightest = loads.iter().position_min().unwrap_or(0);
        loads[lightest] += weight;
        // Shards that deal differently would check one chart twice and another never.
        tree.push(format!("{lightest} {}", chart.shown));
        own.extend((lightest + 1 == index).then_some(chart));
    }
    (own, Shard { index, count, run, tree: digest(tree), is_since: false, unused: Vec::new() })
}

/// Cases and the cost of each both grow with the number of template actions.
fn weight(chart: &Target) -> usize {
    let files = WalkDir::new(&chart.path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let is_template =
        |file: &Path| file.strip_prefix(&chart.path).is_ok_and(|inside| inside.iter().any(|part| part == "templates"));
    let count = |file: DirEntry| match file.path().extension() {
        // Rounded, as two packings of one chart differ by a few bytes.
        Some(extension) if extension == "tgz" => file.metadata().map_or(0, |file| file.len() as usize / 1000 * 20),
        _ if is_template(file.path()) => {
            std::fs::read_to_string(file.path()).map_or(0, |text| text.matches("{{").count())
        }
        _ => 0,
    };
    100 + files.map(count).sum::<usize>()
}

/// A digest of a file or folder, which is the same in every job that checks out one commit.
fn contents(input: &Path) -> String {
    let is_chart = input.join("Chart.yaml").exists();
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // `helm dependency build` writes the time into these.
        let is_built = name.ends_with(".tgz") || name == "Chart.lock" || name == "requirements.lock";
        let is_stray = is_chart && entry.depth() == 1 && entry.file_type().is_file() && !TOP_FILES.contains(&&*name);
        let is_hidden_folder = name.starts_with('.') && entry.file_type().is_dir();
        entry.depth() == 0 || !(is_built || is_stray || is_hidden_folder)
    };
    let entries = WalkDir::new(input).sort_by_file_name().into_iter().filter_entry(is_source).flatten();
    digest(entries.filter(|entry| entry.path().is_file()).map(|file| {
        let name = paths::slashed(file.path().strip_prefix(input).unwrap_or(file.path()));
        digest([name.into_bytes(), std::fs::read(file.path()).unwrap_or_default()])
    }))
}

/// The report of the whole run, from those of its shards, each with its file. A suppression is unused if no shard used it.
pub fn join_shards(reports: Vec<(PathBuf, Outcome)>) -> Result<Outcome> {
    if reports.len() > 1 || reports.iter().any(|(_, report)| report.shard.is_some()) {
        check_complete(&reports)?;
    }
    let mut shards = reports.into_iter().map(|(_, report)| report).collect_vec();
    let mut whole = shards.first().map(|first| Outcome::new(&first.command, first.fail_on)).unwrap_or_default();
    let covers_all = shards.iter().all(|part| part.shard.as_ref().is_some_and(|shard| !shard.is_since));
    let unused: Vec<Vec<Finding>> =
        shards.iter_mut().map(|part| part.shard.take().map(|shard| shard.unused).unwrap_or_default()).collect();
    let everywhere =
        unused.iter().take(1).flatten().filter(|finding| unused.iter().all(|findings| findings.contains(finding)));
    shards.into_iter().for_each(|part| whole.absorb(part));
    if covers_all {
        whole.refuse_if_empty();
    }
    if whole.errors.is_empty() {
        whole.findings.extend(everywhere.cloned());
    }
    whole.settle();
    Ok(whole)
}

/// Each shard of one run has to be there once.
fn check_complete(reports: &[(PathBuf, Outcome)]) -> Result<()> {
    let mut seen: BTreeMap<usize, &PathBuf> = BTreeMap::new();
    let mut charts: BTreeMap<&str, &PathBuf> = BTreeMap::new();
    let mut first = None;
    for (file, part) in reports {
        let refuse = |cause: String| Err(Error::in_file(file, cause));
        let Some(shard) = part.shard.as_ref().filter(|shard| (1..=shard.count).contains(&shard.index)) else {
            return refuse("not the report of a shard; write it with --shard I/N".to_owned());
        };
        let (first_file, first_shard, fail_on) = *first.get_or_insert((file.as_path(), shard, part.fail_on));
        let (first_file, index, count) = (first_file.display(), shard.index, shard.count);
        if (&shard.run, count, part.fail_on) != (&first_shard.run, first_shard.count, fail_on) {
            return refuse(format!(
                "from another run than {first_file}: the command, charts, flags or shard count differ"
            ));
        }
        if shard.tree != first_shard.tree {
            return refuse(format!(
                "from another state of the files than {first_file}: a chart, a snapshot or the config differs; \
                 run every shard on one commit, with one chartgate"
            ));
        }
        if let Some(earlier) = seen.insert(index, file) {
            return refuse(format!("shard {index}/{count} is repeated: {} has it too", earlier.display()));
        }
        for chart in &part.charts {
            if let Some(earlier) = charts.insert(&chart.path, file) {
                let (chart, earlier) = (&chart.path, earlier.display());
                return refuse(format!("{earlier} has {chart} too, so another chart may be in no shard"));
            }
        }
    }
    let count = first.map_or(0, |(_, shard, _)| shard.count);
    let mut missing =
        (1..=count).filter(|index| !seen.contains_key(index)).take(20).map(|index| format!("{index}/{count}"));
    match missing.join(", ") {
        none if none.is_empty() => Ok(()),
        some => Err(Error::new(format!("{} of {count} shards were given; missing: {some}", seen.len()))),
    }
}

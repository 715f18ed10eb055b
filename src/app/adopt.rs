//! `init`: writes the config, the snapshots that are missing and, if asked, the baseline.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::accept::accept;
use super::gate::snapshot_file;
use super::{Choice, Context, Rendering, Target, each_chart};
use crate::app;
use crate::app::config::{self, SCHEMA_FILE};
use crate::base::error::{Error, InFile, Result};
use crate::base::{paths, secrets};
use crate::contract::snapshot::{Snapshot, store};
use crate::render::ValuesSource;
use crate::report::{Outcome, counted};
use crate::rules::policy::{BASELINE_FILE, Baseline, Unchecked};
use crate::rules::source::unused_suppression;
use crate::rules::{Finding, RULE_SET, Severity};

pub struct Adopted {
    /// A line for each thing that was written or kept.
    pub files: Vec<String>,
    /// Its findings are those that `check` will report.
    pub outcome: Outcome,
}

/// What the charts have shown so far.
#[derive(Default)]
struct Tally {
    created: usize,
    kept: usize,
    /// `--set` flags whose values reach a Secret.
    secret_flags: BTreeSet<String>,
}

/// Never replaces a config or a snapshot. `new_config` is the file to write, if there is none yet.
pub fn init(
    mut context: Context,
    paths: &[PathBuf],
    new_config: Option<&Path>,
    with_baseline: bool,
) -> Result<Adopted> {
    let mut notes = Vec::new();
    if let Some(file) = new_config {
        start_config(&mut context, paths, file, &mut notes)?;
    }
    let old_baseline = with_baseline.then(|| std::mem::take(&mut context.config.baseline));
    let targets = context.targets(paths)?;
    let tally = Mutex::new(Tally::default());
    let mut outcome =
        each_chart(&context, "init", &targets, |_| None, |rendering, outcome| adopt(rendering, outcome, &tally))?;
    let tally = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
    if tally.created + tally.kept == 0 {
        return Ok(Adopted { files: Vec::new(), outcome });
    }

    let mut files = Vec::new();
    if let Some(file) = new_config {
        files.extend(write_config(&context, file, &tally, &mut notes)?);
    } else {
        files.extend(context.config.file.iter().map(|file| format!("{file}: kept as it is")));
    }
    let folder = paths::shown(&context.config.snapshots_folder()?);
    let kept = if tally.kept > 0 {
        format!(", {} kept; `chartgate update` accepts changes", tally.kept)
    } else {
        String::new()
    };
    files.push(format!("{folder}/: {} created{kept}", counted(tally.created, "snapshot")));
    if let Some(mut baseline) = old_baseline {
        let was_tried =
            |path: &String| paths.is_empty() || targets.iter().any(|target| target.path_in(&context.config) == *path);
        baseline.unchecked.retain(|chart| !was_tried(&chart.path));
        baseline.unchecked.extend(take_unchecked(&context, &targets, &mut outcome));
        baseline.unchecked.sort_by(|a, b| a.path.cmp(&b.path));
        files.extend(write_baseline(&context, baseline, &mut outcome)?);
    }
    notes.extend(remarks(&context, &targets)?);
    outcome.notes.extend(notes);
    Ok(Adopted { files, outcome })
}

/// Moves the paths and values of the command line into the config, so that a bare `check` renders the same cases.
fn start_config(context: &mut Context, paths: &[PathBuf], file: &Path, notes: &mut Vec<String>) -> Result<()> {
    let Context { config, options, .. } = context;
    let near = |path: &Path| {
        let name = paths::slashed(&pathdiff::diff_paths(dunce::canonicalize(path).ok()?, &config.root)?);
        config.resolve(&name).ok().map(|_| name)
    };
    let mut settings = config.settings.clone();
    if !paths.is_empty() {
        settings.paths = paths.iter().filter_map(|path| near(path)).unique().collect();
    }
    options.values.retain(|source| {
        let (list, entry) = match source {
            ValuesSource::File { path, .. } => (&mut settings.values_files, near(path)),
            ValuesSource::Set(text) => (&mut settings.set, Some(text.clone())),
            _ => return true,
        };
        entry.map(|entry| list.push(entry)).is_none()
    });
    if !options.values.is_empty() {
        notes.push(
            "the config does not record --set-string, --set-json, or values from outside the repository: \
             pass them to `check` too, or put them under `values`"
                .to_owned(),
        );
    }
    for program in options.post_renderer.iter_mut().filter(|program| Path::new(program).is_absolute()) {
        *program = near(Path::new(program)).map_or_else(|| program.clone(), |name| format!("./{name}"));
    }
    settings.rule_set = Some(RULE_SET);
    config.settings = settings;
    config.file = Some(paths::shown(file));
    config.snapshots_folder().map(drop)
}

fn adopt(rendering: &Rendering, outcome: &mut Outcome, tally: &Mutex<Tally>) -> Result<()> {
    let matrix = rendering.render_matrix()?;
    matrix.record(outcome);
    rendering.loaded.conclude(app::judge_chart(rendering, &matrix.renders)?, outcome);
    let file = snapshot_file(rendering.loaded.context, &rendering.loaded.target)?;
    let was_there = store::read_bytes(&file)?.map(|bytes| Snapshot::parse(&bytes));
    let was_there = was_there.transpose().map_err(|unreadable| unreadable.in_file(&file))?.is_some();
    if !was_there {
        accept(rendering, &matrix.renders, &Choice::default())?;
    }
    let tally = &mut *tally.lock().unwrap_or_else(PoisonError::into_inner);
    let flags = rendering.loaded.context.config.settings.set.iter();
    tally.secret_flags.extend(flags.filter(|flag| rendering.secrets.redact(flag) != **flag).cloned());
    if !file.exists() {
        let cause = outcome.findings.first().map_or("", |finding| &finding.message);
        return Err(Error::in_file(
            &rendering.loaded.target.shown,
            format!("no case renders, so it has no snapshot: {cause}"),
        ));
    }
    *(if was_there { &mut tally.kept } else { &mut tally.created }) += 1;
    Ok(())
}

/// Takes the charts that got no snapshot out of the outcome, each with its first error.
fn take_unchecked(context: &Context, targets: &[Target], outcome: &mut Outcome) -> Vec<Unchecked> {
    let mut unchecked = Vec::new();
    for target in targets.iter().filter(|target| !context.has_snapshot(target)) {
        let is_inside =
            |place: &str| place.strip_prefix(&target.shown).is_some_and(|rest| rest.starts_with(['/', ':']));
        let errors = outcome.errors.extract_if(.., |error| is_inside(error)).collect_vec();
        let Some(reason) = errors.first().and_then(|error| error.lines().next()) else { continue };
        outcome.findings.retain(|finding| !finding.file.as_deref().is_some_and(is_inside));
        outcome.charts.retain(|chart| chart.path != target.shown);
        unchecked.push(Unchecked { path: target.path_in(&context.config), reason: reason.to_owned() });
    }
    unchecked
}

fn holds_credential(flag: &str) -> bool {
    flag.split(',')
        .filter_map(|pair| pair.split_once('='))
        .any(|(key, value)| secrets::shown_value(key, value) != value)
}

fn write_config(context: &Context, file: &Path, tally: &Tally, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let mut settings = context.config.settings.clone();
    context.options.apply_to(&mut settings);
    if context.config.chart_testing.as_ref().is_some_and(|ct| ct.paths == settings.paths) {
        settings.paths.clear();
    }
    for flag in settings.set.extract_if(.., |flag| tally.secret_flags.contains(flag) || holds_credential(flag)) {
        let key = flag.split('=').next().unwrap_or_default();
        notes.push(format!(
            "the config does not record --set {key}, which is a secret: pass it to `check` too, or put a made-up value under `set`"
        ));
    }
    let create = |file: &Path, text: String| {
        let written = std::fs::File::create_new(file).and_then(|mut created| created.write_all(text.as_bytes()));
        written.in_file(paths::shown(file))
    };
    let schema = context.config.root.join(SCHEMA_FILE);
    create(file, config::starter(&settings))?;
    let mut lines = vec![format!("{}: created", paths::shown(file))];
    if schema.symlink_metadata().is_err() {
        create(&schema, config::schema())?;
        lines.push(format!("{}: created, for your editor", paths::shown(&schema)));
    }
    Ok(lines)
}

/// The entries of charts that this run did not judge stay.
fn write_baseline(context: &Context, mut baseline: Baseline, outcome: &mut Outcome) -> Result<Option<String>> {
    let is_recorded =
        |finding: &mut Finding| finding.severity != Severity::Info && finding.rule != unused_suppression::RULE.id;
    let recorded = outcome.findings.extract_if(.., is_recorded).collect_vec();
    let is_judged = |name: &String| {
        let mut namesakes = outcome.charts.iter().filter(|chart| chart.name == *name).peekable();
        namesakes.peek().is_some() && namesakes.all(|chart| chart.cases > 0)
    };
    baseline.findings.retain(|entry| !is_judged(&entry.chart));
    baseline.add(&recorded);
    let file = context.config.root.join(BASELINE_FILE);
    if baseline.findings.is_empty() && baseline.unchecked.is_empty() && !file.exists() {
        return Ok(None);
    }
    store::write(&file, &baseline.text()?)?;
    let rules = baseline.findings.iter().map(|entry| &entry.rule).sorted().dedup_with_count();
    let rules = rules.map(|(count, rule)| format!("\n  {count} {rule}")).join("");
    let unchecked = baseline.unchecked.iter().map(|chart| format!("\n  not checked: {}", chart.reason)).join("");
    Ok(Some(format!(
        "{}: {} recorded{rules}{unchecked}",
        paths::shown(&file),
        counted(baseline.findings.len(), "finding")
    )))
}

fn remarks(context: &Context, targets: &[Target]) -> Result<Vec<String>> {
    let (configured, snapshots) = (context.targets(&[]).unwrap_or_default(), context.config.snapshots_folder()?);
    let remark = |target: &Target| {
        let chart = &target.shown;
        if configured.iter().all(|known| known.path != target.path) {
            return Some(format!("{chart} is not among the config's `paths`, so `check` needs it as an argument"));
        }
        let ignored = std::fs::read_to_string(target.path.join(".helmignore")).unwrap_or_default();
        (snapshots.starts_with(&target.path) && !ignored.contains("chartgate")).then(|| {
            format!(
                "add `chartgate*` and `{}/` to the chart's .helmignore, or helm packages them",
                paths::shown(&snapshots)
            )
        })
    };
    Ok(targets.iter().filter_map(remark).collect())
}

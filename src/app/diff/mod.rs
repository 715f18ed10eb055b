//! `diff`: compares two versions of a chart, or each changed chart with itself at a git ref.

mod cases;
mod deployed;
mod evidence;
mod from_chart;
mod from_saved;
mod migration;
mod moved_values;
mod one_release;
pub mod release;
mod reuse;

use std::path::{Path, PathBuf};

use super::{Context, LoadedChart, Rendering, Target, each_chart};
use crate::app::config::Suppression;
use crate::base::error::{Error, InFile, Result};
use crate::base::paths;
use crate::chart::source::Source;
use crate::chart::source::git::Repository;
use crate::render::ValuesSource;
use crate::report::Outcome;
use crate::rules::Finding;
use crate::rules::upgrade::Installer;

const COMMAND: &str = "diff";

/// The run's context, once for each side.
pub struct Diff {
    old: Context,
    new: Context,
    /// Judge one release, not the chart for all its users.
    pub is_deployed: bool,
    /// Where to write the user's values with their new keys.
    pub migrated_values: Option<PathBuf>,
}

impl Diff {
    /// Each side's own values come after those that both have.
    pub fn new(context: Context, own_values: [Vec<ValuesSource>; 2], acknowledged: &[Suppression]) -> Self {
        let [old, mut new] = own_values.map(|values| {
            let mut side = context.clone();
            side.options.values.extend(values);
            side
        });
        new.config.settings.suppress.extend_from_slice(acknowledged);
        Self { old, new, is_deployed: false, migrated_values: None }
    }

    pub fn between(&self, old: &str, new: &str) -> Result<Outcome> {
        let fetch = |text| Source::fetch(text, &self.new.helm.program);
        let (old, new) = (fetch(old)?, fetch(new)?);
        if is_saved(&new.path)? {
            let cause = "is not a chart: only OLD may be a saved manifest or a snapshot";
            return Err(Error::in_file(&new.shown, cause));
        }
        // The config's own target has the key that its baseline was recorded under.
        let alone = target(&new)?;
        let configured = self.new.config.file.as_ref().and_then(|_| self.new.targets(&[]).ok()).unwrap_or_default();
        let target = configured.into_iter().find(|target| target.path == alone.path).unwrap_or(alone);
        let work = |rendering: &Rendering, outcome: &mut Outcome| self.compare(&old, rendering, outcome);
        let mut outcome = each_chart(&self.new, COMMAND, &[target], |_| None, work)?;
        let suppressed = outcome.suppressed.iter_mut().map(|accepted| &mut accepted.finding);
        make_reproducible(outcome.findings.iter_mut().chain(suppressed), &new);
        Ok(outcome)
    }

    /// Plain objects have no version and no values, so they are judged as one release.
    pub fn between_manifests(&self, old: &str, new: &str) -> Result<Outcome> {
        let [old, new] = [(&self.old, old), (&self.new, new)].map(|(side, path)| {
            let mut side = side.clone();
            side.options.manifests = vec![path.into()];
            side
        });
        let before = LoadedChart::open(&old, &old.targets(&[])?[0])?;
        let work = |after: &Rendering, outcome: &mut Outcome| {
            deployed::compare(Some(&Rendering::of(&before)), Some(after), Installer::default(), outcome).map(drop)
        };
        each_chart(&new, COMMAND, &new.targets(&[])?, |_| None, work)
    }

    /// The old side is where the present branch left `git_ref`, so that later work on the ref does not show.
    pub fn since(&self, git_ref: &str, paths: &[PathBuf]) -> Result<Outcome> {
        let work = |rendering: &Rendering, outcome: &mut Outcome| {
            let repository = Repository::around(&rendering.loaded.target.boundary)?;
            let inside =
                repository.work_tree.as_ref().and_then(|root| rendering.loaded.target.path.strip_prefix(root).ok());
            let inside =
                inside.ok_or_else(|| Error::in_file(&rendering.loaded.target.shown, "is not in a git work tree"))?;
            let old = Source::from_commit(&repository, &repository.merge_base(git_ref)?, &paths::slashed(inside))?;
            match old.filter(|old| old.path.is_file() || old.path.join("Chart.yaml").exists()) {
                Some(old) => self.compare(&old, rendering, outcome),
                None => {
                    outcome
                        .notes
                        .push(format!("{}: new since {git_ref}, so only the rules ran", rendering.loaded.target.shown));
                    super::lint(rendering, outcome)
                }
            }
        };
        each_chart(&self.new, COMMAND, &self.new.targets(paths)?, |_| None, work)
    }

    fn compare(&self, old: &Source, new: &Rendering, outcome: &mut Outcome) -> Result<()> {
        if is_saved(&old.path)? {
            return from_saved::compare(old, self.is_deployed.then(Installer::default), new, outcome);
        }
        // Both sides go by the new chart's settings and key, wherever the old one lies and whatever it was called.
        let mut context = self.old.clone();
        context.config.settings =
            context.config.settings_of(&new.loaded.chart.name, &new.loaded.target.path_in(&context.config));
        let loaded = LoadedChart::open(&context, &Target { key: new.loaded.target.key.clone(), ..target(old)? })?;
        let (source, old) = (old, Rendering::of(&loaded));
        let result = if self.is_deployed {
            deployed::compare(Some(&old), Some(new), Installer::default(), outcome).map(|deployed| deployed.dropped)
        } else {
            from_chart::compare(&old, new, outcome)
        };
        let result = result.and_then(|dropped| {
            let notes =
                self.migrated_values.iter().map(|file| migration::write(&self.new.options.values, &dropped, file));
            outcome.notes.extend(notes.collect::<Result<Vec<_>>>()?.concat());
            Ok(())
        });
        let result = result.map_err(|error| Error::new(old.secrets.redact(&error.to_string())));
        old.record(outcome);
        make_reproducible(outcome.upgrades.iter_mut().flat_map(|upgrade| &mut upgrade.fixed), source);
        result
    }
}

fn make_reproducible<'f>(findings: impl Iterator<Item = &'f mut Finding>, source: &Source) {
    for command in findings.filter_map(|finding| finding.reproduce.as_mut()) {
        *command = source.lasting_command(command);
    }
}

fn target(source: &Source) -> Result<Target> {
    let target = Target::alone(&source.path, &source.shown)?;
    Ok(if source.is_fetched() { target } else { Target { shown: paths::shown(&target.path), ..target } })
}

/// A file that is no gzip archive. A pipe is not read here, as it can be read only once.
fn is_saved(path: &Path) -> Result<bool> {
    if !path.is_file() {
        return Ok(!path.is_dir());
    }
    let mut start = [0; 2];
    let read = std::io::Read::read(&mut std::fs::File::open(path).in_file(path)?, &mut start).in_file(path)?;
    Ok(start[..read] != [0x1f, 0x8b] && path.extension().is_none_or(|extension| extension != "tgz"))
}

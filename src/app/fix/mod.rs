//! `fix`: edits templates to mend findings. `lint` and `check` show the same edits.

mod patch;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Context, Rendering, each_chart, judge_chart};
use crate::base::error::{Error, InFile, Result};
use crate::base::paths;
use crate::chart::Chart;
use crate::render::Render;
use crate::report::Outcome;
use crate::rules::Finding;
use crate::rules::fix::TextEdit;

const COMMAND: &str = "fix";
/// An edit can bring to light what a failed render hid, so it takes several before a further run changes nothing.
const MOST_PASSES: usize = 12;

/// By the file's path as reports show it: its text, and the text with the fixes.
type Changed = BTreeMap<String, (String, String)>;

pub struct Fixed {
    /// Its findings are those that remain, or with nothing written, those of the chart as it is.
    pub outcome: Outcome,
    /// A unified diff of all that changes.
    pub patch: String,
}

/// Adds the findings to the outcome, each with the fixes that hold, and gives the edits that can be made.
pub fn conclude(
    rendering: &Rendering,
    matrix: &[Render],
    findings: Vec<Finding>,
    outcome: &mut Outcome,
) -> Result<Vec<TextEdit>> {
    let known = outcome.findings.len();
    let all = if findings.iter().any(|finding| finding.trial.is_some()) { findings.clone() } else { Vec::new() };
    rendering.loaded.conclude(findings, outcome);
    let is_for_report = outcome.command != COMMAND;
    trial::confirm(rendering, matrix, &all, &mut outcome.findings[known..], is_for_report)
}

/// No file is written before every chart has been judged.
pub fn fix(context: &Context, paths: &[PathBuf], writes: bool) -> Result<Fixed> {
    let changed = Mutex::new(Changed::new());
    let work = |rendering: &Rendering, outcome: &mut Outcome| {
        if rendering.loaded.chart.is_packed {
            return Err(Error::in_file(
                &rendering.loaded.target.shown,
                "is an archive; unpack it to fix its templates",
            ));
        }
        let fixed = fix_chart(rendering, outcome, writes)?;
        differences(&rendering.loaded.chart, &fixed, &mut changed.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(())
    };
    let outcome = each_chart(context, COMMAND, &context.targets(paths)?, |_| None, work)?;
    let changed = changed.into_inner().unwrap_or_else(PoisonError::into_inner);
    for (file, (old, _)) in changed.iter().filter(|_| writes) {
        if std::fs::read(file).in_file(file)? != old.as_bytes() {
            return Err(Error::in_file(file, "has changed since it was read, so no file was written; run again"));
        }
    }
    for (file, (_, new)) in changed.iter().filter(|_| writes) {
        paths::replace_file(Path::new(file), new).in_file(file)?;
    }
    Ok(Fixed { outcome, patch: changed.iter().map(|(file, (old, new))| patch::unified(file, old, new, 3)).collect() })
}

fn fix_chart(original: &Rendering, outcome: &mut Outcome, writes: bool) -> Result<Chart> {
    let mut chart = Chart::clone(&original.loaded.chart);
    for pass in 1..=MOST_PASSES {
        let loaded = original.loaded.with_chart(chart.clone());
        let (rendering, mut own) = (Rendering::of(&loaded), Outcome::new(&outcome.command, outcome.fail_on));
        let matrix = rendering.render_matrix()?;
        matrix.record(&mut own);
        let edits = conclude(&rendering, &matrix.renders, judge_chart(&rendering, &matrix.renders)?, &mut own)?;
        rendering.record(&mut own);
        let is_last = edits.is_empty() || pass == MOST_PASSES;
        for finding in own.findings.iter().filter(|own| !is_last && own.fixes.iter().any(|fix| !fix.is_tied)) {
            outcome.fixed.retain(|known| known.fingerprint != finding.fingerprint);
            outcome.fixed.push(finding.clone());
        }
        if if writes { is_last } else { pass == 1 } {
            outcome.absorb(own);
        }
        if is_last {
            break;
        }
        chart = patch::edited(&loaded, &edits);
    }
    Ok(chart)
}

fn differences(old: &Chart, new: &Chart, changed: &mut Changed) {
    for path in old.files.keys().filter(|path| old.files[*path] != new.files[*path]) {
        let [before, after] = [old, new].map(|chart| chart.text(path).unwrap_or_default().into_owned());
        changed.entry(old.shown_file(path)).or_insert((before, after));
    }
    old.subcharts.iter().zip(&new.subcharts).for_each(|(old, new)| differences(old, new, changed));
}

//! What a rule gets that compares the cases of a chart with each other, or with its program.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Fault;
use crate::base::value::Value;
use crate::chart::analysis::Sources;
use crate::kube::manifest::Manifest;
use crate::program::{Interface, Listing};
use crate::render::origin::Origins;
use crate::render::{Case, CaseKind, Override, Render, RenderedCase};

/// Renders further cases for a rule. A call starts helm, so ask for all cases at once.
pub trait Lab: Sync {
    /// Empty if helm could not be run, which the run reports by itself.
    fn render(&self, cases: &[Case]) -> Vec<Render>;
    fn origins(&self, cases: &[&Case]) -> Vec<Option<Arc<Origins>>>;
    fn release<'r>(&'r self, render: &'r Render) -> Option<RenderedCase<'r>>;
}

pub struct WholeChart<'a> {
    pub sources: &'a Sources,
    /// The declared cases, then the derived ones.
    pub renders: &'a [Render],
    pub lab: &'a dyn Lab,
    /// The chart's repository, or the folder that the user named, as far as it holds programs.
    pub source: Option<&'a Listing>,
    /// The flags from saved help texts, each with a pattern for its image.
    pub help: &'a [(String, Interface)],
    pub effects: OnceLock<Vec<Effect<'a>>>,
}

/// A fault, and the case that shows it if one does.
pub type Shown = (Fault, Option<Render>);

/// Two cases that differ in one value.
#[derive(Clone, Copy)]
pub struct Effect<'a> {
    pub path: &'a [String],
    pub value: &'a Value,
    pub before: &'a Render,
    pub after: &'a Render,
}

impl<'a> Effect<'a> {
    /// Each object that is new or has changed, with what it was.
    pub fn changed(&self) -> impl Iterator<Item = (Option<&'a Arc<Manifest>>, &'a Arc<Manifest>)> + use<'a> {
        let (before, after) = (self.before.objects(), self.after.objects());
        let new = after.iter().filter(move |new| !before.iter().any(|old| Arc::ptr_eq(old, new)));
        new.map(move |new| (before.iter().find(|old| (&old.kind, &old.name) == (&new.kind, &new.name)), new))
    }
}

impl<'a> WholeChart<'a> {
    /// The cases whose values a user could have written, the simplest first.
    pub fn sound_renders(&self) -> Vec<&'a Render> {
        let sound = self.renders.iter().filter(|render| render.result.is_ok() && render.case.kind != CaseKind::Guessed);
        let sound = sound.filter(|render| render.case.must_fail.is_none() && !render.case.has_derived_version());
        itertools::Itertools::sorted_by_key(sound, |render| render.case.overrides.len()).collect()
    }

    /// The simplest first.
    pub fn effects(&self) -> &[Effect<'a>] {
        self.effects.get_or_init(|| {
            let renders = self.sound_renders();
            let identity = |case: &'a Case, overrides: Vec<&'a Override>| (&case.placement, &case.values, overrides);
            let known: FxHashMap<_, &Render> = renders
                .iter()
                .map(|render| (identity(&render.case, render.case.overrides.iter().collect()), *render))
                .collect();
            let mut effects = Vec::new();
            for after in renders {
                for setting in &after.case.overrides {
                    let others = after.case.overrides.iter().filter(|other| *other != setting).collect();
                    if let (Override::Value(path, value), Some(before)) =
                        (setting, known.get(&identity(&after.case, others)))
                    {
                        effects.push(Effect { path, value, before, after });
                    }
                }
            }
            effects
        })
    }
}

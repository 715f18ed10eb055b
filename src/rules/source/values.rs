//! What the rules about values share.

use itertools::Itertools;

use crate::base::value::Step;
use crate::base::yaml::Lines;
use crate::chart::Scope;
use crate::chart::analysis::{Position, Sources};
use crate::rules::Site;

/// The maintainer's own charts in the tree, each once. A library's values are read by charts that we may not see.
pub fn own_scopes<'s, 'c>(sources: &'s Sources, scopes: &'s [Scope<'c>]) -> impl Iterator<Item = &'s Scope<'c>> {
    let own =
        scopes.iter().zip(sources.own_scopes.iter()).filter(|(scope, is_own)| **is_own && !scope.chart.is_library);
    own.map(|(scope, _)| scope).unique_by(|scope| &scope.chart.shown)
}

/// The values.yaml of one chart. Paths start at the root chart's values.
pub struct ValuesFile<'s> {
    scope: &'s Scope<'s>,
    lines: Lines,
}

impl<'s> ValuesFile<'s> {
    pub fn of(scope: &'s Scope<'s>) -> Self {
        Self { scope, lines: Lines::of(&scope.chart.text("values.yaml").unwrap_or_default()) }
    }

    fn steps(&self, path: &[String]) -> Vec<Step> {
        path[self.scope.values_path.len()..].iter().cloned().map(Step::Key).collect()
    }

    pub fn site(&self, path: &[String]) -> Site {
        Site::Source {
            template: format!("{}/values.yaml", self.scope.prefix),
            line: self.lines.line(&self.steps(path)),
        }
    }

    /// Whether it holds an anchor or is inside one, so that it may be there for another key's sake.
    pub fn is_anchored(&self, path: &[String]) -> bool {
        self.lines.is_anchored(&self.steps(path))
    }
}

pub fn site_in_template(sources: &Sources, (file, offset): Position) -> Site {
    let file = &sources.library.files[file];
    Site::Source { template: file.name.clone(), line: Some(file.line_at(offset)) }
}

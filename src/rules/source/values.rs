//! What the rules about values share.

use itertools::Itertools;

use crate::base::value::Step;
use crate::chart::Scope;
use crate::chart::analysis::{Position, Sources};
use crate::rules::Site;

/// The maintainer's own charts in the tree, each once. A library's values are read by charts that we may not see.
pub fn own_scopes<'s, 'c>(sources: &'s Sources, scopes: &'s [Scope<'c>]) -> impl Iterator<Item = &'s Scope<'c>> {
    let own =
        scopes.iter().zip(sources.own_scopes.iter()).filter(|(scope, is_own)| **is_own && !scope.chart.is_library);
    own.map(|(scope, _)| scope).unique_by(|scope| &scope.chart.shown)
}

pub fn line_in_values(text: &str, path: &[String]) -> Option<usize> {
    crate::base::yaml::line_of(text, &path.iter().cloned().map(Step::Key).collect_vec())
}

/// `path` starts at the root chart's values.
pub fn site_in_values(scope: &Scope, path: &[String]) -> Site {
    let line = scope.chart.text("values.yaml").and_then(|text| line_in_values(&text, &path[scope.values_path.len()..]));
    Site::Source { template: format!("{}/values.yaml", scope.prefix), line }
}

pub fn site_in_template(sources: &Sources, (file, offset): Position) -> Site {
    let file = &sources.library.files[file];
    Site::Source { template: file.name.clone(), line: Some(file.line_at(offset)) }
}

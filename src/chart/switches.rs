//! The conditions and tags that switch subcharts on and off.

use super::Scope;
use crate::base::value::{Value, ValueExt};

/// One condition or tag of a dependency.
pub struct Switch {
    /// Where a user can set it. The first that is set counts.
    pub paths: Vec<Vec<String>>,
    /// What the charts' own values say, and where that is in the values of the root.
    pub default: Option<(bool, Vec<String>)>,
    pub is_tag: bool,
}

impl Switch {
    pub fn value(&self, supplied: &Value) -> Option<bool> {
        let given = self.paths.iter().find_map(|path| supplied.at(path));
        given.map_or(self.default.as_ref().map(|(is_on, _)| *is_on), Value::as_bool)
    }
}

/// The switches of one scope: its conditions in order, then its tags.
pub fn of(scopes: &[Scope], scope: usize) -> Vec<Switch> {
    let Some((dependency, parent)) = scopes[scope].dependency.zip(scopes[scope].parent) else { return Vec::new() };
    let mut above: Vec<&Scope> =
        std::iter::successors(Some(&scopes[parent]), |scope| Some(&scopes[scope.parent?])).collect();
    above.reverse();
    // Helm looks no deeper than a chart that declares no dependencies.
    if above.iter().any(|scope| scope.chart.dependencies.is_empty()) {
        return Vec::new();
    }
    let below = |scope: &Scope, path: &[String]| [scope.values_path.as_slice(), path].concat();
    let conditions = dependency.conditions.iter().map(|path| {
        let heirs = if path[0] == "global" { &above[..] } else { &above[above.len() - 1..] };
        let paths: Vec<_> = heirs.iter().map(|scope| below(scope, path)).collect();
        let default = paths.iter().find_map(|path| Some((default_at(scopes, path)?, path)));
        let default = default.and_then(|(value, path)| Some((value.as_bool()?, path.clone())));
        Switch { paths, default, is_tag: false }
    });
    // Users set tags only at the root, but every chart on the way down may give them a default.
    let tags = dependency.tags.iter().map(|tag| {
        let path = vec!["tags".to_owned(), tag.clone()];
        let default = above.iter().find_map(|scope| Some((scope.chart.values.at(&path)?, below(scope, &path))));
        let default = default.and_then(|(value, path)| Some((value.as_bool()?, path)));
        Switch { paths: vec![path], default, is_tag: true }
    });
    conditions.chain(tags).collect()
}

/// When helm reads the conditions, it has applied only the root's aliases. A deeper chart's own values are not yet
/// under its alias.
fn default_at<'a>(scopes: &[Scope<'a>], path: &[String]) -> Option<&'a Value> {
    let on_the_way = scopes.iter().filter(|scope| path.starts_with(&scope.values_path));
    on_the_way
        .take_while(|scope| scope.values_path.len() < 2 || scope.values_path.last() == Some(&scope.chart.name))
        .find_map(|scope| scope.chart.values.at(&path[scope.values_path.len()..]).filter(|value| !value.is_null()))
}

pub fn all<'a>(scopes: &'a [Scope]) -> impl Iterator<Item = Switch> + 'a {
    (0..scopes.len()).flat_map(|scope| of(scopes, scope))
}

/// For each scope, whether it renders with these values of the user's.
pub fn enabled(scopes: &[Scope], supplied: &Value) -> Vec<bool> {
    let mut enabled: Vec<bool> = Vec::with_capacity(scopes.len());
    for (index, scope) in scopes.iter().enumerate() {
        let switches = of(scopes, index);
        let values = |is_tag| {
            switches.iter().filter(move |switch| switch.is_tag == is_tag).filter_map(|switch| switch.value(supplied))
        };
        let is_wanted = values(false).next().or_else(|| values(true).max()).unwrap_or(true);
        enabled.push(is_wanted && scope.parent.is_none_or(|parent| enabled[parent]));
    }
    enabled
}

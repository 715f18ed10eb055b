//! Which subcharts a case switches on.

use crate::base::value::{Value, ValueExt};
use crate::chart::Scope;

/// One answer for each scope.
pub fn enabled(scopes: &[Scope], supplied: &Value) -> Vec<bool> {
    let switch =
        |path: &[String]| supplied.at(path).or_else(|| scopes[0].chart.defaults.at(path)).and_then(Value::as_bool);
    let mut enabled: Vec<bool> = Vec::with_capacity(scopes.len());
    for scope in scopes {
        let is_wanted = scope.dependency.zip(scope.parent).is_none_or(|(dependency, parent)| {
            let mut conditions =
                dependency.conditions.iter().map(|path| [scopes[parent].values_path.as_slice(), path].concat());
            let tags = dependency.tags.iter().filter_map(|tag| switch(&["tags".to_owned(), tag.clone()]));
            conditions.find_map(|path| switch(&path)).or(tags.max()).unwrap_or(true)
        });
        enabled.push(is_wanted && scope.parent.is_none_or(|parent| enabled[parent]));
    }
    enabled
}

/// Every path of the values that can switch a subchart.
pub fn switch_paths<'a>(scopes: &'a [Scope]) -> impl Iterator<Item = Vec<String>> + 'a {
    let dependencies = scopes.iter().filter_map(|scope| scope.dependency.zip(scope.parent));
    dependencies.flat_map(move |(dependency, parent)| {
        let conditions =
            dependency.conditions.iter().map(move |path| [scopes[parent].values_path.as_slice(), path].concat());
        conditions.chain(dependency.tags.iter().map(|tag| vec!["tags".to_owned(), tag.clone()]))
    })
}

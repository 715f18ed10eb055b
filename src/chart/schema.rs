//! Keeps helm from fetching what a values schema refers to.

use crate::base::value::Value;

/// Removes each reference that leads out of the schema, and says whether there was one.
pub fn remove_outside_references(schema: &mut Value) -> bool {
    match schema {
        Value::Array(items) => items.iter_mut().map(remove_outside_references).filter(|removed| *removed).count() > 0,
        Value::Object(map) => {
            let before = map.len();
            map.retain(|key, value| match (key.as_str(), value.as_str()) {
                ("$ref" | "$dynamicRef" | "$recursiveRef", Some(target)) => target.starts_with('#'),
                ("$schema", Some(dialect)) => is_built_in_dialect(dialect),
                _ => true,
            });
            let below = map.values_mut().map(remove_outside_references).filter(|removed| *removed).count();
            below > 0 || map.len() < before
        }
        _ => false,
    }
}

fn is_built_in_dialect(url: &str) -> bool {
    let path = url.strip_prefix("http://").or(url.strip_prefix("https://")).unwrap_or("").trim_end_matches('#');
    let drafts = ["", "draft-04/", "draft-06/", "draft-07/", "draft/2019-09/", "draft/2020-12/"];
    path.strip_prefix("json-schema.org/")
        .and_then(|path| path.strip_suffix("schema"))
        .is_some_and(|draft| drafts.contains(&draft))
}

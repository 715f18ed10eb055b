//! Makes `lookup` return the objects that a case gives, in our own copy of the chart.

use serde_json::json;

use super::Case;
use super::stabilise::Edit;
use crate::base::value::{Map, Value, ValueExt};
use crate::chart::template::SourceFile;
use crate::kube::rbac::is_namespaced_kind;

pub fn edits(file: &SourceFile) -> Vec<Edit> {
    let mut edits = Vec::new();
    file.template.for_each_command(&mut |command| {
        if let (Some("lookup"), Some(last)) = (command[0].function(), command.last()) {
            edits.push((command[0].span.clone(), "list".to_owned()));
            edits.push((last.span.end..last.span.end, r#" | include "chartgate.lookup" | fromJson"#.to_owned()));
        }
    });
    edits
}

/// Defines the helper that the edits call. It has the answer to every call that would find something.
pub fn helper(case: &Case) -> String {
    let mut answers = Map::new();
    for object in case.lookup.iter() {
        let mut object = object.clone();
        let name = object["metadata"]["name"].text().replace("{release}", &case.placement.release);
        let (api_version, kind) = (object["apiVersion"].text().to_owned(), object["kind"].text().to_owned());
        let is_namespaced =
            is_namespaced_kind(api_version.split_once('/').map_or("", |(group, _)| group), &kind) != Some(false);
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or(&case.placement.namespace).to_owned();
        object["metadata"]["name"] = name.as_str().into();
        if is_namespaced {
            object["metadata"]["namespace"] = namespace.as_str().into();
        }
        // Helm ignores the namespace for a kind of the whole cluster, and lists all namespaces for an empty one.
        for namespace in [&*namespace, ""] {
            if !is_namespaced || !namespace.is_empty() {
                answers.insert(format!("{api_version}/{kind}/{namespace}/{name}"), object.clone());
            }
            let list =
                answers.entry(format!("{api_version}/{kind}/{namespace}/")).or_insert_with(|| json!({"items": []}));
            list["items"].as_array_mut().into_iter().for_each(|items| items.push(object.clone()));
        }
    }
    let encoded = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, Value::from(answers).to_string());
    format!(
        r#"{{{{ define "chartgate.lookup" }}}}{{{{ get (b64dec "{encoded}" | fromJson) (join "/" .) | default dict | toJson }}}}{{{{ end }}}}"#
    )
}

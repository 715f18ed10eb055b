//! Rendered objects.

mod workload;

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::base::value::{FieldPath, Step, Value, ValueExt};
use crate::base::yaml::{self, YamlError};
pub use workload::{Container, Workload};

/// The objects of one render, in the order of their templates. Equal documents are shared between renders.
pub type Objects = Vec<Arc<Manifest>>;

/// One rendered object. Missing identity fields are empty.
#[derive(Debug)]
pub struct Manifest {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    /// As written; `Release::namespace_of` gives the one where the object lands.
    pub namespace: Option<String>,
    /// As helm names it: `chart/templates/x.yaml`, `chart/charts/sub/templates/x.yaml` or `chart/crds/x.yaml`.
    pub template: String,
    pub body: Value,
    /// Each key that is there twice, with the value that the later one replaced.
    pub duplicate_keys: Vec<(FieldPath, Value)>,
    pub hook: Option<Hook>,
    /// The text of the YAML document.
    pub document: Arc<str>,
    /// Where in the document the object is: not empty for an item of a List.
    pub root: FieldPath,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hook {
    /// Such as `pre-install`, in lower case.
    pub events: Vec<String>,
    pub weight: i64,
}

const HOOK_EVENTS: [&str; 10] = [
    "pre-install",
    "post-install",
    "pre-delete",
    "post-delete",
    "pre-upgrade",
    "post-upgrade",
    "pre-rollback",
    "post-rollback",
    "test",
    "test-success",
];

impl Hook {
    fn of(body: &Value) -> Option<Hook> {
        let annotations = &body["metadata"]["annotations"];
        let events =
            annotations.get("helm.sh/hook")?.text().split(',').map(|event| event.trim().to_lowercase()).collect();
        let weight = &annotations["helm.sh/hook-weight"];
        Some(Hook { events, weight: weight.as_i64().or_else(|| weight.text().parse().ok()).unwrap_or(0) })
    }
}

impl Manifest {
    /// `Kind/name`.
    pub fn id(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Only `helm test` creates it.
    pub fn is_test(&self) -> bool {
        self.hook.as_ref().is_some_and(|hook| hook.events.iter().all(|event| event.starts_with("test")))
    }

    /// It comes from a `crds/` folder, which helm installs as it is and never upgrades.
    pub fn is_in_crds_folder(&self) -> bool {
        let mut parts = self.template.split('/').skip(1);
        loop {
            match parts.next() {
                Some("charts") => drop(parts.next()),
                folder => return folder == Some("crds"),
            }
        }
    }

    /// The path, in the document, of `field`, which is a reference into `self.body`.
    pub fn path_of(&self, field: &Value) -> Option<FieldPath> {
        fn search(value: &Value, field: &Value) -> Option<FieldPath> {
            let with = |mut reversed: FieldPath, step: Step| {
                reversed.push(step);
                reversed
            };
            match value {
                _ if std::ptr::eq(value, field) => Some(Vec::new()),
                Value::Array(items) => items
                    .iter()
                    .enumerate()
                    .find_map(|(index, item)| Some(with(search(item, field)?, Step::Index(index)))),
                Value::Object(map) => {
                    map.iter().find_map(|(key, child)| Some(with(search(child, field)?, Step::Key(key.clone()))))
                }
                _ => None,
            }
        }
        Some(self.root.iter().cloned().chain(search(&self.body, field)?.into_iter().rev()).collect())
    }
}

/// Cuts text into documents exactly where helm cuts it.
pub fn split_documents(text: &str) -> impl Iterator<Item = &str> {
    static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:\A|\n)---").expect("a valid pattern"));
    SEPARATOR.split(text.trim()).map(str::trim).filter(|document| !document.is_empty())
}

/// Cuts the output of `helm template` or `helm get manifest` into (template, document) pairs.
pub fn split_stream(text: &str) -> impl Iterator<Item = (&str, &str)> {
    // A document without the comment belongs to the template before it.
    let mut template = "";
    split_documents(text).filter_map(move |document| {
        let Some(sourced) = document.strip_prefix("# Source: ") else { return Some((template, document)) };
        let (name, rest) = sourced.split_once('\n').unwrap_or((sourced, ""));
        template = name.trim_end();
        Some((template, rest.trim())).filter(|(_, rest)| !rest.is_empty())
    })
}

/// The objects in the output of `helm template` or `helm get manifest`.
pub fn parse_stream(text: &str) -> Result<Objects, YamlError> {
    parse_parts(text, split_stream(text))
}

/// The objects in a file, each with `name` as its template.
pub fn parse_file(name: &str, text: &str) -> Result<Objects, YamlError> {
    parse_parts(text, split_documents(text).map(|document| (name, document)))
}

fn parse_parts<'t>(text: &str, parts: impl Iterator<Item = (&'t str, &'t str)>) -> Result<Objects, YamlError> {
    let mut objects = Vec::new();
    for (template, document) in parts {
        objects.extend(parse_document(template, document).map_err(|error| {
            let lines_before = text[..document.as_ptr() as usize - text.as_ptr() as usize].matches('\n').count();
            YamlError { line: error.line.map(|line| line + lines_before), ..error }
        })?);
    }
    Ok(objects)
}

/// The objects in one document: none if it is empty or helm would drop it, several if it is a List.
pub fn parse_document(template: &str, text: &str) -> Result<Objects, YamlError> {
    let yaml::Document { value: mut body, duplicate_keys } = yaml::parse_first(text)?;
    if body.is_null() {
        return Ok(Vec::new());
    }
    check_head(&body).map_err(|message| YamlError { line: None, message: message.to_owned() })?;
    let hook = Hook::of(&body);
    if hook.iter().flat_map(|hook| &hook.events).any(|event| !HOOK_EVENTS.contains(&event.as_str())) {
        return Ok(Vec::new());
    }
    let document: Arc<str> = text.into();
    let build = |root: FieldPath, body: Value| {
        let scalar = |value: &Value| {
            if value.is_number() || value.is_boolean() { value.to_string() } else { value.text().to_owned() }
        };
        Arc::new(Manifest {
            api_version: scalar(&body["apiVersion"]),
            kind: scalar(&body["kind"]),
            name: scalar(&body["metadata"]["name"]),
            namespace: Some(scalar(&body["metadata"]["namespace"])).filter(|namespace| !namespace.is_empty()),
            template: template.to_owned(),
            duplicate_keys: duplicate_keys.iter().filter(|(path, _)| path.starts_with(&root)).cloned().collect(),
            hook: hook.clone(),
            document: document.clone(),
            root,
            body,
        })
    };
    if !(body["kind"].text().ends_with("List") && body.get("items").is_some()) {
        return Ok(vec![build(Vec::new(), body)]);
    }
    let items = if let Value::Array(items) = body["items"].take() { items } else { Vec::new() };
    let items = items.into_iter().enumerate().filter(|(_, item)| item.is_object());
    Ok(items.map(|(index, item)| build(vec![Step::Key("items".to_owned()), Step::Index(index)], item)).collect())
}

/// Helm reads these fields of every document to sort it, and stops when one has the wrong type.
fn check_head(body: &Value) -> Result<(), &'static str> {
    let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
    let is_map = |value: &Value| value.is_null() || value.is_object();
    let metadata = &body["metadata"];
    if !body.is_object() {
        Err("the document is not a map, so it is no Kubernetes object")
    } else if !is_map(metadata) || !is_map(&metadata["annotations"]) {
        Err("metadata and its annotations have to be maps")
    } else if ![&body["kind"], &body["apiVersion"], &metadata["name"]].into_iter().all(is_scalar)
        || !metadata["annotations"].entries().all(|(_, value)| is_scalar(value))
    {
        Err("kind, apiVersion, name and annotations have to be strings")
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_stream_as_helm_prints_it() {
        let objects = parse_stream(
            "---\n# Source: c/templates/a.yaml\n---\nkind: A\n---kind: B\n---\n# Source: c/charts/s/crds/l.yaml\n\
             kind: List\nitems:\n- {kind: C, metadata: {name: x}}\n---\n# only a comment\n",
        )
        .unwrap();
        let seen: Vec<_> = objects.iter().map(|o| (o.id(), o.template.as_str(), o.is_in_crds_folder())).collect();
        let (a, list) = ("c/templates/a.yaml", "c/charts/s/crds/l.yaml");
        assert_eq!(seen, [("A/".into(), a, false), ("B/".into(), a, false), ("C/x".into(), list, true)]);
        let path = objects[2].path_of(&objects[2].body["metadata"]["name"]).unwrap();
        assert_eq!(crate::base::value::field_path_text(&path), "items[0].metadata.name");
    }
}

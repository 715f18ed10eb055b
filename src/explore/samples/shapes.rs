//! The shapes that Kubernetes gives its fields.

use std::sync::LazyLock;

use super::words::{self, STEM};
use crate::base::value::{Value, ValueExt};
use crate::chart::analysis::Use;

static SHAPES: LazyLock<Value> = LazyLock::new(|| {
    crate::base::yaml::read_values(include_bytes!("shapes.yaml"), true).expect("shapes.yaml is valid")
});

fn shape(field: &str, path: &[String]) -> Option<Value> {
    let name = words::name(path);
    let text = SHAPES.get(field)?.to_string().replace("20000", &words::port(path).to_string());
    let text = text.replace(&format!("{STEM}s\""), "SAMPLES\"").replace(STEM, &name).replace("SAMPLES", "samples");
    serde_json::from_str(&text.replace("SAMPLE", &name.to_uppercase().replace('-', "_"))).ok()
}

/// The shape of the field that a template prints the value as, or with `is_direct` false, adds it to.
pub fn by_place(path: &[String], uses: &[Use], is_direct: bool) -> Option<Value> {
    uses.iter().find_map(|how| {
        let Use::Serialised { keys, is_direct: direct } = how else { return None };
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        let field = match keys[..] {
            _ if *direct != is_direct => return None,
            ["ports", "spec", ..] => "servicePorts",
            ["ports", "containers" | "initContainers" | "name", ..] => "containerPorts",
            ["tls", "spec", ..] if mentions(path, "ingress") => "ingressTls",
            ["paths", "http", ..] => "ingressPaths",
            ["rules"] => "roleRules",
            ["selector", "spec", ..] if mentions(path, "service") && !mentions(path, "monitor") => "labels",
            ["resources", "apiGroups" | "rules", ..] | ["ingress" | "egress", ..] if !mentions(path, "policy") => {
                return None;
            }
            [field, ..] => field,
            [] => return None,
        };
        shape(field, path)
    })
}

/// The shape that the value's own key suggests: `extraVolumes` is like `volumes`.
pub fn by_name(path: &[String]) -> Option<Value> {
    let key = words::last_key(path).to_lowercase();
    let field = match key.as_str() {
        _ if key.ends_with("rules") && (mentions(path, "rbac") || mentions(path, "role")) => "roleRules",
        _ if key.ends_with("ports") && mentions(path, "service") => "servicePorts",
        "tls" | "extratls" if mentions(path, "ingress") => "ingressTls",
        "extrapaths" => "ingressPaths",
        "extraresources" => "objects",
        _ if key.ends_with("ingress") && !mentions(path, "policy") => return None,
        _ => SHAPES
            .entries()
            .map(|(field, _)| field)
            .filter(|field| key.ends_with(&field.to_lowercase()))
            .max_by_key(|field| field.len())?,
    };
    shape(field, path)
}

fn mentions(path: &[String], word: &str) -> bool {
    path.iter().any(|key| key.to_lowercase().contains(word))
}

//! Checks what chartgate says about Kubernetes against a real API server.

mod authorisation;
mod damage;
mod policies;
mod refusals;
mod server;
mod upgrades;
mod world;

use std::sync::Arc;

use serde_json::Value;

use crate::kube::manifest::{Manifest, parse_stream};

/// None if helm itself would not print it.
fn manifest(object: &Value) -> Option<Arc<Manifest>> {
    parse_stream(&object.to_string()).ok()?.pop()
}

fn fixture(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{}/tests/fixtures/cluster/{name}", env!("CARGO_MANIFEST_DIR")));
    crate::base::yaml::parse_all(&text.unwrap()).unwrap().into_iter().map(|document| document.value).collect()
}

fn assert_none(what: &str, problems: &[String]) {
    assert!(problems.is_empty(), "{} {what}:\n{}", problems.len(), problems.join("\n"));
}

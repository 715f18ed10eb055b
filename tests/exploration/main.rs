//! Derived cases, their coverage, and the batches that render them.

mod batch;
mod coverage;
mod findings;
mod helm_facts;
mod incremental;
mod origins;
#[path = "../support/mod.rs"]
mod support;

/// `spec` is further lines of the pod's spec, indented by two.
fn pod(spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  containers:\n    - name: main\n      image: app\n{spec}\n"
    )
}

//! `can-i`, `why`, the binding rules and declared needs, on one correct chart that each test spoils in its own way.

mod ask;
mod needs;
mod overrides;
#[path = "../support/mod.rs"]
mod support;

use support::Project;

fn project() -> Project {
    let project = Project::new();
    project.copy("tests/fixtures/access", "chart");
    project
}

fn spoilt(template: &str, old: &str, new: &str) -> Project {
    let project = project();
    project.replace(&format!("chart/templates/{template}.yaml"), old, new);
    project
}

const ACCOUNT: &str = r#"{{ include "account" . }}"#;
const FULLNAME: &str = r#"{{ include "fullname" . }}"#;
const NAMESPACE: &str = r#"{{ include "namespace" . }}"#;

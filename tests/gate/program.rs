//! Which program of a repository a chart is held against.

use super::support::{Project, rules};

const FIXTURE: &str = "tests/fixtures/rules/program-permissions/broken";

/// The chart lacks a rule of the role, which is in `folder`.
fn with_role_in(folder: &str) -> Project {
    let project = Project::new();
    project.chart("charts/app", "app", "", "");
    project.copy(&format!("{FIXTURE}/templates"), "charts/app/templates");
    project.copy(&format!("{FIXTURE}/config/rbac"), folder);
    project.commit();
    project
}

fn reports_drift(project: &Project) -> bool {
    rules(&project.json("lint charts/app --no-explore")).contains(&"program-permissions")
}

#[test]
fn a_generated_role_is_found_at_any_depth_below_config() {
    assert!(reports_drift(&with_role_in("config/components/rbac")));
    assert!(!reports_drift(&with_role_in("examples/rbac")));
}

#[test]
fn a_program_with_a_chart_of_its_own_is_not_held_against_another() {
    let project = with_role_in("tools/sweeper/config/rbac");
    assert!(reports_drift(&project));
    project.chart("tools/sweeper/chart", "sweeper", "", "");
    assert!(!reports_drift(&project));
}

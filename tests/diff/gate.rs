//! What fails the gate, and what lets a change through.

use crate::support::rules;
use crate::{WORKLOAD, assert_changes, diff, losing_a_verb, versions};

#[test]
fn a_breaking_change_needs_a_major_bump_or_below_one_a_minor() {
    for (old, new, code, verdict) in [
        ("1.0.0", "1.1.0", 1, "a major bump to 2.0.0 is needed"),
        ("v1.0.0", "v2.0.0-rc.1", 0, "which a major bump allows"),
        ("0.4.0", "0.4.1", 1, "a minor bump to 0.5.0 is needed"),
        ("0.4.0", "0.5.0", 0, "which a minor bump allows"),
    ] {
        let project = losing_a_verb();
        project.replace("old/Chart.yaml", "1.0.0", old);
        project.replace("new/Chart.yaml", "1.0.1", new);
        diff(&project, "").exits(code).says(verdict);
    }
}

#[test]
fn no_bump_allows_an_upgrade_that_fails() {
    let selector = (WORKLOAD, "matchLabels: {app: web}", "matchLabels: {app: web, tier: front}");
    let project = versions(&[selector, ("new/Chart.yaml", "1.0.1", "2.0.0")]);
    diff(&project, "").exits(1).says("spec.selector is immutable").says("The upgrade will fail");
}

#[test]
fn a_new_program_may_need_other_settings() {
    let project = versions(&[(WORKLOAD, "REGION", "REGIONS")]);
    assert_changes(&diff(&project, "--format json").exits(1).json(), &[("breaking env-changed", "REGIONS")]);
    project.replace("new/Chart.yaml", "3.1.0", "3.2.0");
    let expected = [("risky env-changed", "REGIONS"), ("safe image-changed", "3.2.0")];
    assert_changes(&diff(&project, "--format json").exits(0).json(), &expected);
    diff(&project, "--fail-on warning").exits(1);
}

#[test]
fn only_a_new_error_fails_and_a_fixed_one_is_named() {
    let project = versions(&[(WORKLOAD, "$(LOG_LEVEL)", "$(LOGLEVEL)")]);
    assert!(rules(&diff(&project, "--format json").exits(1).json()).contains(&"undefined-env-reference"));
    project.shell("cp -r new newer; mv newer/templates/workload.yaml newer/templates/deployment.yaml");
    assert_eq!(rules(&project.run("diff new newer --no-explore --format json").exits(0).json()), [""; 0]);
    let back = project.run("diff new old --no-explore --format json").exits(0).json();
    assert_eq!(back["upgrades"][0]["fixed"][0]["rule"], "undefined-env-reference");
}

#[test]
fn an_acknowledged_change_passes_and_keeps_its_reason() {
    let project = losing_a_verb();
    diff(&project, "--acknowledge 'permission-lost:Role/read*=it only gets now'").exits(0).says("it only gets now");
    diff(&project, "--acknowledge 'permission-lost:Role/other=why'").exits(1).says("matches no change");
    diff(&project, "--acknowledge permission-lost").exits(2).says("it needs a reason");
    diff(&project, "--acknowledge no-such-rule=why").exits(2).says("there is no rule");

    let entry = "suppress:\n  - {rule: permission-lost, object: Role/reader, reason: never used}\n";
    project.write("chartgate.yaml", entry);
    diff(&project, "").exits(0).says("never used");
}

#[test]
fn own_values_that_render_on_neither_side_are_no_pass() {
    for guard in ["{{ .Values.db.auth.user }}", "{{ required \"name a user\" .Values.db.user }}"] {
        let project = versions(&[]);
        for side in ["old", "new"] {
            let text = format!("{{{{ if not .Values.light }}}}# {guard}{{{{ end }}}}");
            project.write(&format!("{side}/templates/guard.yaml"), text);
            project.write(&format!("{side}/ci/light-values.yaml"), "light: true\n");
        }
        diff(&project, "--set db.host=pg").exits(2).says("your values do not render");
    }
}

//! Suppressions, severities, the pinned rule set, outside objects and post-renderers.

use crate::support::{Project, rules};
use crate::{DEPLOYMENT, ENV_RULE, broken, configure, each};

/// Only a run with exploration can tell that a suppression is unused, so these leave it on.
fn suppress(project: &Project, object: &str) {
    let entry = format!("{{rule: {ENV_RULE}, object: {object}, reason: a webhook adds it}}");
    project.write("chartgate.yaml", format!("suppress:\n  - {entry}\n"));
}

#[test]
fn a_suppression_takes_its_own_finding_and_is_reported_when_it_has_none() {
    let project = Project::with_chart("", &broken());
    suppress(&project, "Deployment/*-app");
    let report = project.run("lint --format json").exits(0).json();
    assert_eq!((rules(&report), each(&report["suppressed"], "reason")), (vec![], vec!["a webhook adds it"]));
    suppress(&project, "Deployment/other");
    let report = project.run("lint --format json").exits(1).json();
    assert_eq!((rules(&report), &report["findings"][1]["line"]), (vec![ENV_RULE, "unused-suppression"], &2.into()));
    assert_eq!(rules(&project.json("lint --no-explore")), [ENV_RULE]);
}

#[test]
fn a_comment_suppresses_the_next_line_if_it_gives_a_reason() {
    let with = |template: &str, comment: &str| {
        let project = Project::with_chart(
            "",
            &template.replace("          args:", &format!("          {comment}\n          args:")),
        );
        project.json("lint -n default --release rel")
    };
    let report = with(&broken(), &format!("{{{{- /* chartgate-ignore {ENV_RULE}: a webhook adds it */}}}}"));
    assert_eq!((rules(&report), each(&report["suppressed"], "reason")), (vec![], vec!["a webhook adds it"]));
    let stacked = format!("# chartgate-ignore {ENV_RULE}: known\n          # chartgate-ignore literal-quotes: known");
    assert_eq!(each(&with(&broken(), &stacked)["suppressed"], "rule"), [ENV_RULE]);
    assert_eq!(rules(&with(&broken(), &format!("# chartgate-ignore {ENV_RULE}"))), [ENV_RULE, "unused-suppression"]);
    let stale = Project::with_chart("", &format!("# chartgate-ignore {ENV_RULE}: fixed since\n{DEPLOYMENT}"));
    assert_eq!(rules(&stale.json("lint")), ["unused-suppression"]);
}

#[test]
fn severity_is_set_per_rule_and_per_chart() {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        project.chart(name, name, "", &broken());
    }
    let charts = format!("charts:\n  b: {{severity: {{{ENV_RULE}: off}}}}\n  c: {{severity: {{{ENV_RULE}: info}}}}");
    configure(&project, &format!("severity: {{{ENV_RULE}: warning}}\n{charts}"));
    let findings = &project.run("lint --format json").exits(0).json()["findings"];
    assert_eq!((each(findings, "chart"), each(findings, "severity")), (vec!["a", "c"], vec!["warning", "info"]));
    project.run("lint a --fail-on warning").exits(1);
}

#[test]
fn a_rule_newer_than_the_pinned_set_only_warns() {
    let project = Project::with_chart("", &broken());
    configure(&project, "ruleSet: 0");
    let run = project.run("lint --format json").exits(0).says("raise `ruleSet` to 2");
    assert_eq!(each(&run.json()["findings"], "severity"), ["warning"]);
    configure(&project, "ruleSet: 2");
    project.run("lint").exits(1);
    configure(&project, "ruleSet: 99");
    project.run("lint").exits(1).says("knows rule sets only up to 2");
}

#[test]
fn an_object_declared_as_external_is_not_missing() {
    let template = DEPLOYMENT
        .replace("      containers:", "      serviceAccountName: {{ .Release.Name }}-runner\n      containers:");
    let project = Project::with_chart("", &template);
    configure(&project, "");
    assert_eq!(rules(&project.json("lint")), ["missing-service-account"]);
    configure(&project, "external: [ServiceAccount/*-runner]");
    assert_eq!(rules(&project.json("lint")), [""; 0]);
}

#[test]
fn the_rules_see_what_the_post_renderer_prints() {
    let project = Project::with_chart("", &broken());
    configure(&project, "postRenderer: [sh, hack/fix.sh]");
    project.write("hack/fix.sh", "sed s/LEVL/LEVEL/");
    project.commit();
    project.run("lint").exits(0);
    project.shell(&format!("cd chart && '{}' lint --no-cache", env!("CARGO_BIN_EXE_chartgate")));
    project.write("hack/fix.sh", "echo no kustomize >&2; exit 3");
    project.run("lint").exits(2).says("the post-renderer sh").says("no kustomize");
}

#[test]
fn a_warning_in_the_baseline_does_not_cover_an_error() {
    let project = Project::with_chart("", &broken());
    configure(&project, &format!("severity: {{{ENV_RULE}: warning}}"));
    project.run("init --baseline").exits(0);
    project.run("lint --fail-on warning").exits(0);
    configure(&project, "");
    assert_eq!(rules(&project.run("lint --format json").exits(1).json()), [ENV_RULE]);
}

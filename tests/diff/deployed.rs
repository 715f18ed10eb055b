//! `diff --deployed`: one release, as its operator needs it told.

use crate::support::rules;
use crate::{STATE, WORKLOAD, diff, versions};

const MAJOR: (&str, &str, &str) = ("new/Chart.yaml", "1.0.1", "2.0.0");

#[test]
fn no_version_excuses_a_lost_claim() {
    let project = versions(&[MAJOR, (STATE, "name: uploads", "name: files")]);
    diff(&project, "").exits(0);
    diff(&project, "--deployed").exits(1).says("Data at risk").says("uploads");
}

#[test]
fn a_value_that_stops_working_is_named_and_moved_with_its_comment() {
    let renamed =
        [("new/values.yaml", "replicas", "replicaCount"), (WORKLOAD, "Values.replicas", "Values.replicaCount"), MAJOR];
    let project = versions(&renamed);
    assert_eq!(rules(&diff(&project, "--deployed --format json").exits(0).json()), [""; 0]);
    project.write("mine.yaml", "# One for each zone.\nreplicas: 3\n");
    diff(&project, "--deployed -f mine.yaml --migrate-values moved.yaml").exits(1).says("replicaCount");
    assert_eq!(project.read("moved.yaml"), "# One for each zone.\nreplicaCount: 3\n");
}

#[test]
fn the_new_version_renders_as_an_upgrade() {
    let project = versions(&[]);
    project.write("new/templates/guard.yaml", "{{ if .Release.IsUpgrade }}{{ fail `reinstall it` }}{{ end }}");
    diff(&project, "--deployed").exits(1).says("The upgrade will fail").says("reinstall it");
}

#[test]
fn sections_come_in_the_order_of_their_weight() {
    let selector = (WORKLOAD, "matchLabels: {app: web}", "matchLabels: {app: web, tier: front}");
    let project = versions(&[selector, (STATE, "name: uploads", "name: files"), ("new/Chart.yaml", "3.1.0", "3.0.0")]);
    let report = diff(&project, "--deployed --format markdown").exits(1).stdout;
    let places = ["What will fail", "Data at risk", "Restarts and hooks", "Images"].map(|title| report.find(title));
    assert!(places.is_sorted() && places[0].is_some(), "{report}");
    assert!(report.lines().take(25).any(|line| line.contains("The upgrade will fail")), "{report}");
}

#[test]
fn plain_manifests_need_no_helm_and_have_their_own_lines() {
    let project = crate::losing_a_verb();
    project.shell("helm template rel old > old.yaml; helm template rel new > new.yaml");
    let report = project.run("diff --manifests old.yaml new.yaml --helm absent --format json").json();
    let finding = &report["findings"][0];
    assert_eq!((&finding["rule"], &finding["file"]), (&"permission-lost".into(), &"new.yaml".into()));
    let line = finding["line"].as_u64().unwrap() as usize;
    assert!(project.read("new.yaml").lines().nth(line - 1).unwrap().contains("configmaps"), "{finding}");
}

#[test]
fn a_new_object_that_the_server_refuses_fails_the_upgrade() {
    let project = versions(&[]);
    let budget =
        "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec: {maxUnavailable: 1}\n";
    project.write("new/templates/budget.yaml", budget);
    diff(&project, "--deployed").exits(1).says("The upgrade will fail").says("policy/v1beta1");
}

#[test]
fn a_new_major_version_in_a_custom_resource_with_claims_puts_data_at_risk() {
    let project = versions(&[]);
    for (side, tag) in [("old", "2.9.0"), ("new", "3.0.0")] {
        let spec =
            format!("{{image: 'db:{tag}', storage: {{volumeClaimTemplate: {{spec: {{storageClassName: fast}}}}}}}}");
        let resource = format!("apiVersion: example.com/v1\nkind: Database\nmetadata: {{name: db}}\nspec: {spec}\n");
        project.write(&format!("{side}/templates/database.yaml"), resource);
    }
    diff(&project, "--deployed").exits(0).says("Data at risk").says("from major version 2 to 3");
}

#[test]
fn values_that_stop_working_for_one_reason_are_one_entry_of_the_comment() {
    let project = versions(&[
        (WORKLOAD, "{{ .Values.replicas }}", "1"),
        (WORKLOAD, "{{ quote .Values.logLevel }}", "info"),
        ("new/values.yaml", "replicas: 1\nlogLevel: info\n", ""),
    ]);
    let report = diff(&project, "--deployed --format markdown --set replicas=3,logLevel=debug").exits(1).stdout;
    assert!(report.contains("- **breaking** 2 changes:\n  - logLevel is set"), "{report}");
    assert_eq!(report.matches("value-removed").count(), 1, "{report}");
}

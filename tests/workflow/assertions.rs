//! The config's assertions and policies, and cases with `lookup`.

use crate::support::{Project, rules};

const VALUES: &str = "replicaCount: 1\nmode: single\nautoscaling: {enabled: false}\nadminPassword: hunter2-long\n";
const TEMPLATE: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: app:1
          args: [\"--mode={{ .Values.mode }}\"]
        - name: proxy
          image: proxy:latest
---
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}-admin}
{{- $old := lookup \"v1\" \"Secret\" .Release.Namespace (print .Release.Name \"-admin\") }}
data:
  password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ b64enc .Values.adminPassword }}{{ end }}
stringData:
  app.yaml: |
    server: {port: 8080}
";
const REPLICAS: &str = "{name: replicas follow, objects: Deployment/*, when: '!values.autoscaling.enabled', \
    that: object.spec.replicas == values.replicaCount}";

fn with_config(config: &str) -> Project {
    let project = Project::with_chart(VALUES, TEMPLATE);
    project.write("chartgate.yaml", format!("namespaces: [apps]\nreleases: [rel]\n{config}\n"));
    project
}

fn asserting(assertion: &str) -> Project {
    with_config(&format!("assert:\n  - {assertion}"))
}

#[test]
fn a_value_that_is_written_out_fails_with_the_values_what_was_found_and_the_line() {
    let project = asserting(REPLICAS);
    project.run("lint --fail-on warning").exits(0);
    project.replace("chart/templates/main.yaml", "{{ .Values.replicaCount }}", "1");
    let report = project.run("lint --format json").exits(1).json();
    let finding = &report["findings"][0];
    let message = finding["message"].as_str().unwrap();
    assert!(message.contains("\"replicas follow\"") && message.contains("object.spec.replicas is 1"), "{message}");
    assert_eq!((&finding["file"], &finding["line"]), (&"chart/templates/main.yaml".into(), &6.into()));
    assert!(finding["cases"][0].as_str().unwrap().starts_with("replicaCount="), "{finding}");
}

#[test]
fn exploration_sets_what_when_reads() {
    let project = asserting(
        "{name: ha, objects: Deployment/*, when: values.mode == 'ha' && values.replicaCount > 4, that: 'false'}",
    );
    project.run("lint").exits(1).says("mode=ha + replicaCount=5");
    assert_eq!(rules(&project.json("lint --no-explore")), ["assertion-unexercised"]);
}

#[test]
fn the_item_that_fails_an_all_has_the_line() {
    let project = asserting(
        "name: pinned\n    objects: Deployment/*\n    that: object.spec.template.spec.containers.all(c, !c.image.endsWith(':latest'))",
    );
    project.run("lint --no-explore").exits(1).says("main.yaml:17").says("containers[1].image is \"proxy:latest\"");
}

#[test]
fn it_can_count_objects_and_read_notes_and_embedded_yaml() {
    for (that, wrong) in [
        ("size(objects.filter(o, o.kind == 'Secret')) == 1", ("== 1", "== 2")),
        ("notes.contains('web.' + release.namespace)", ("web.", "www.")),
        ("yaml(objects[1].stringData['app.yaml']).server.port == 8080", ("8080", "80")),
    ] {
        let project = asserting(&format!("name: it\n    cases: [default]\n    that: {that}"));
        project.write("chart/templates/NOTES.txt", "Open web.{{ .Release.Namespace }}\n");
        project.run("lint --no-explore --fail-on warning").exits(0);
        project.replace("chartgate.yaml", wrong.0, wrong.1);
        assert_eq!(rules(&project.json("lint --no-explore")), ["assertion-failed"], "{that}");
    }
}

#[test]
fn bad_cel_is_named_with_its_line() {
    let loops = ["a", "b", "c", "d", "e", "f"].map(|name| format!("[1,2,3,4,5,6,7,8,9,10].all({name}, ")).concat();
    for (that, cause) in [
        ("object.spec ==".to_owned(), "chartgate.yaml:6: `that` of the assertion \"it\": it is not valid CEL"),
        ("objekt.kind == ''".to_owned(), "`objekt` is unknown"),
        ("object.kind.lenght() > 0".to_owned(), "there is no function `lenght`"),
        (format!("{loops}true))))))"), "chartgate.yaml:4: the assertion \"it\" takes more than the limit"),
    ] {
        asserting(&format!("name: it\n    objects: Deployment/*\n    that: \"{that}\""))
            .run("lint --no-explore")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_failure_shows_no_secret() {
    let run = asserting("{name: it, objects: Secret/*, that: object.data.password == values.adminPassword}")
        .run("lint --no-explore")
        .exits(1);
    assert!(!run.stdout.contains("hunter2") && !run.stdout.contains("aHVudGVy"), "{}", run.stdout);
}

#[test]
fn a_case_gives_what_lookup_returns() {
    let project = with_config(
        "cases:\n  again:\n    lookup:\n      - {apiVersion: v1, kind: Secret, metadata: {name: '{release}-admin'}, data: {password: a2VwdA==}}\n\
         assert:\n  - {name: kept, cases: [again], objects: Secret/*, that: object.data.password == 'a2VwdA=='}",
    );
    project.run("lint --fail-on warning").exits(0);
    project.replace("chart/templates/main.yaml", "if $old", "if false");
    assert_eq!(rules(&project.json("lint")), ["assertion-failed"]);
}

#[test]
fn a_policy_on_pods_holds_for_the_pods_of_a_workload() {
    let project = with_config("policies: [policies]");
    project.copy("tests/fixtures/cluster/policies", "policies");
    project
        .run("lint --no-explore")
        .exits(1)
        .says("the policy pinned-images refuses the pods of Deployment/web: proxy")
        .says("main.yaml:17");
    project.run("lint --no-explore -n kube-system").exits(0);
    project.replace("policies/policies.yaml", "policyName: pinned-images", "policyName: other");
    project.run("lint").exits(2).says("policy pinned-images has no ValidatingAdmissionPolicyBinding");
}

#[test]
fn each_key_of_a_map_that_it_reads_is_moved() {
    let project = with_config("");
    project
        .write("chartgate.yaml", "assert: [{name: follows, objects: ConfigMap/*, that: object.data == values.sizes}]");
    project.write("chart/values.yaml", "sizes: {small: one, large: two}");
    let config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {small: {{ .Values.sizes.small }}, large: LARGE}}";
    project.write("chart/templates/main.yaml", config.replace("LARGE", "{{ .Values.sizes.large }} "));
    project.run("lint").exits(0);
    project.write("chart/templates/main.yaml", config.replace("LARGE", "two"));
    project.run("lint").exits(1).says("sizes.large=");
}

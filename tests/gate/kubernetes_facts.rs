//! Each test renders several pods at once, and compares which of them a rule names.

use serde_json::Value;

use crate::support::Project;

/// The findings of a chart with each of these templates in a file of its name, as `file severity rule`, and their fixes.
fn lint(templates: &[(&str, String)]) -> Vec<(String, String)> {
    let project = Project::with_chart("", "");
    for (name, text) in templates {
        project.write(&format!("chart/templates/{name}.yaml"), text.replace("NAME", name));
    }
    let describe = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap();
        let file = text("file").trim_start_matches("chart/templates/").trim_end_matches(".yaml");
        (format!("{file} {} {}", text("severity"), text("rule")), text("fix").to_owned())
    };
    let report = project.json("lint chart --no-explore");
    let mut found: Vec<_> = report["findings"].as_array().unwrap().iter().map(describe).collect();
    found.sort();
    found
}

fn names(found: &[(String, String)]) -> Vec<&str> {
    found.iter().map(|(name, _)| name.as_str()).collect()
}

fn pod(container: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: NAME\n  labels: {{app: NAME}}\nspec:\n  {spec}\n  \
         containers: [ {{name: main, {container} }} ]\n"
    )
}

#[test]
fn binary_data_can_be_mounted_but_sets_no_variable() {
    let from = |more: &str| {
        pod(
            &format!(
                "image: a, env: [{{name: A, valueFrom: {{configMapKeyRef: {{name: files, key: LOGO{more} }} }} }}]"
            ),
            "",
        )
    };
    let found = lint(&[
        ("files", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: files}\nbinaryData: {LOGO: YQ==}\n".into()),
        ("key", from("")),
        ("optional", from(", optional: true")),
        ("whole", pod("image: a, args: [--logo=$(LOGO)], envFrom: [{configMapRef: {name: files} }]", "")),
        ("mounted", pod("image: a", "volumes: [{name: v, configMap: {name: files, items: [{key: LOGO, path: p}]} }]")),
    ]);
    let expected = [
        "key error missing-config-key",
        "optional warning missing-config-key",
        "whole error undefined-env-reference",
        "whole warning missing-config-key",
    ];
    assert_eq!(names(&found), expected);
}

#[test]
fn only_a_sidecar_among_init_containers_serves_a_port() {
    let served = |target: &str, policy: &str| {
        let init =
            format!("initContainers: [{{name: i, image: a, ports: [{{name: web, containerPort: 81}}]{policy} }}]");
        pod("image: a, ports: [{name: other, containerPort: 82}]", &init)
            + "---\napiVersion: v1\nkind: Service\nmetadata: {name: NAME}\nspec:\n  selector: {app: NAME}\n"
            + &format!("  ports: [{{port: 80, targetPort: {target} }}]\n")
    };
    let found = lint(&[
        ("name", served("web", "")),
        ("number", served("81", "")),
        ("sidecar-name", served("web", ", restartPolicy: Always")),
        ("sidecar-number", served("81", ", restartPolicy: Always")),
    ]);
    assert_eq!(names(&found), ["name error unknown-port-name", "number warning mismatched-port"]);
}

#[test]
fn an_election_needs_a_token() {
    let elector = |in_account: &str, in_pod: &str, container: &str| {
        let spec = format!("serviceAccountName: NAME\n  volumes: [{{name: v, emptyDir: {{}} }}]\n  {in_pod}");
        pod(&format!("image: a, args: [--leader-elect]{container}"), &spec)
            + &format!("---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: NAME}}\n{in_account}\n")
            + "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: NAME}\n\
               roleRef: {kind: ClusterRole, name: cluster-admin}\nsubjects: [{kind: ServiceAccount, name: NAME}]\n"
    };
    let (off, on) = ("automountServiceAccountToken: false", "automountServiceAccountToken: true");
    let mount = |path: &str| format!(", volumeMounts: [{{name: v, mountPath: {path} }}]");
    let mut found = lint(&[
        ("account", elector(off, "", "")),
        ("pod", elector(on, off, "")),
        ("other-mount", elector("", off, &mount("/var/run"))),
        ("pod-wins", elector(off, on, "")),
        ("by-hand", elector("", off, &mount("/var/run/secrets/kubernetes.io/serviceaccount/"))),
        ("kubeconfig", elector("", off, ", env: [{name: KUBECONFIG, value: /etc/k}]")),
    ]);
    found.retain(|(name, _)| !name.ends_with("bare-pod-account"));
    assert_eq!(
        names(&found),
        ["account", "other-mount", "pod"].map(|name| format!("{name} error leader-election-denied"))
    );
}

#[test]
fn advice_about_a_switch_suits_the_programs_parser() {
    let run = |image: &str, args: &str| pod(&format!("image: {image}, args: [{args}]"), "");
    let found = lint(&[
        ("a", run("prom/prometheus", "--web.enable-lifecycle=true")),
        ("b", run("prom/prometheus", "--web.enable-admin-api, 'false'")),
        ("c", run("manager", "--zap-devel, 'false'")),
        ("d", run("exporter", "--collector.disk, 'false'")),
        ("e", run("exporter", "-cache, 'false'")),
        ("alone", run("prom/prometheus", "--web.enable-lifecycle, --no-web.enable-admin-api")),
        ("go-flag", run("other", "-web.enable-lifecycle=true")),
    ]);
    let expected = [
        ("a error", "--no-web.enable-lifecycle to turn it off"),
        ("b error", "--no-web.enable-admin-api to turn it off"),
        ("c error", "--zap-devel=false"),
        ("d warning", "see the program's --help"),
        ("e warning", "-cache=false"),
    ];
    assert_eq!(names(&found), expected.map(|(name, _)| format!("{name} boolean-flag-value")));
    for ((_, fix), (_, end)) in found.iter().zip(expected) {
        assert!(fix.ends_with(end), "{fix}");
    }
}

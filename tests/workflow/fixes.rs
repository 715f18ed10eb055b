//! `fix`, and its edits in reports.

use crate::support::Project;

const TEMPLATE: &str = "chart/templates/main.yaml";
const VALUES: &str = "port: 8080\nlogLevel: info\nextraVolumes: []\n";
const SOUND: &str = r#"apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: {{ .Release.Namespace }}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: {{ .Release.Name }}-web
      containers:
        - name: app
          image: app:1
          imagePullPolicy: Always
          args:
            - --port=$(HTTP_PORT)
            - --log-level={{ .Values.logLevel }}
            - --leader-elect
          env:
            - name: HTTP_PORT
              value: {{ .Values.port | quote }}
      volumes:
        - {name: scratch, emptyDir: {}}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-web
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: web
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: web
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}-web
    namespace: {{ .Release.Namespace }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
"#;

fn broken(sound: &str, slip: &str) -> Project {
    let project = Project::with_chart(VALUES, SOUND);
    project.replace(TEMPLATE, sound, slip);
    project
}

#[test]
fn each_slip_is_undone_to_the_character() {
    use rayon::prelude::*;
    let slips = [
        ("$(HTTP_PORT)", "$(HTTP_PROT)"),
        ("Values.logLevel", "Values.loglevel"),
        ("    namespace: {{ .Release.Namespace }}", "    namespace: kube-system"),
        ("    name: {{ .Release.Name }}-web", "    name: web"),
        (" | quote", ""),
        (".logLevel }}", ".logLevel | quote }}"),
        (".logLevel }}", ".logLevel -}}"),
        ("nindent 8", "nindent 10"),
        ("imagePullPolicy", "imagePullPolicey"),
        ("policy/v1", "policy/v1beta1"),
        (", update]", "]"),
        ("rules:\n", "rules:\nrules:\n"),
    ];
    slips.par_iter().for_each(|(sound, slip)| {
        let project = broken(sound, slip);
        let run = project.run("fix").exits(0);
        assert_eq!(project.read(TEMPLATE), SOUND, "{slip}: {}", run.stdout);
    });
}

#[test]
fn edits_that_take_their_text_from_elsewhere_in_the_chart() {
    use rayon::prelude::*;
    let helper = "{{- define \"labels\" }}app: web{{ end }}\n";
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports: [{port: 80}]\n  selector:\n";
    let selected = SOUND.replace(
        "  selector: {matchLabels: {app: web}}\n",
        "  selector:\n    matchLabels:\n      {{- include \"labels\" . | nindent 6 }}\n",
    );
    let entries = "{{- range $name, $text := dict \"TOKEN\" \"long-enough-text\" }}\n            - name: {{ $name }}\n              \
        valueFrom:\n                secretKeyRef:\n                  name: web\n                  key: {{ $name }}\n{{- end }}\n      volumes:";
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: web}\nstringData: {TOKEN: long-enough-text}\n";
    let included = "    {{- include \"labels\" . | nindent 4 }}\n";
    let charts = [
        (format!("{helper}{selected}---\n{service}{included}"), included, "    app: web\n    release: old\n"),
        (SOUND.replace("--leader-elect", "--leader-elect=true"), "-elect=true\n", "-elect\n            - \"true\"\n"),
        (
            format!("{{{{- if gt (float64 .Values.port) 0.0 }}}}\n{SOUND}{{{{- end }}}}\n"),
            "(float64 .Values.port)",
            ".Values.port",
        ),
        (SOUND.replace("      volumes:", entries) + secret, "key: {{ $name }}", "key: {{ $text }}"),
        (
            SOUND.replace("      volumes:", "            - name: B\n              value: b\n      volumes:"),
            "  - name: B\n    ",
            "- name: B\n  ",
        ),
    ];
    charts.par_iter().for_each(|(whole, sound, slip)| {
        let project = Project::with_chart(VALUES, whole);
        project.replace(TEMPLATE, sound, slip);
        let run = project.run("fix").exits(0);
        assert_eq!(project.read(TEMPLATE), *whole, "{slip}: {}", run.stdout);
    });
}

#[test]
fn a_diff_writes_nothing_applies_and_names_a_grant() {
    let project = broken(", update]", "]");
    project.replace(TEMPLATE, "\n", "\r\n");
    let run = project.run("fix --diff").exits(1).says("(grants a permission)");
    assert!(project.read(TEMPLATE).contains("create]"));
    project.write("fixes.patch", run.stdout);
    project.shell("git apply fixes.patch");
    assert_eq!(project.read(TEMPLATE), SOUND.replace('\n', "\r\n"));
    assert_eq!(project.run("fix --diff").exits(0).stdout, "");
}

#[test]
fn reports_have_the_same_edit() {
    let project = broken("$(HTTP_PORT)", "$(HTTP_PORTS)");
    let report =
        project.run("lint --no-explore --format json --report sarif=out.sarif --report markdown=out.md").json();
    let edit =
        serde_json::json!({"file": TEMPLATE, "line": 17, "column": 33, "endLine": 17, "endColumn": 34, "text": ""});
    assert_eq!(report["findings"][0]["fixes"][0]["edits"][0], edit);
    assert!(project.read("out.sarif").contains("\"deletedRegion\""));
    assert!(project.read("out.md").contains("+            - --port=$(HTTP_PORT)\n"));
}

#[test]
fn an_edit_that_breaks_something_else_or_mends_an_accepted_finding_is_not_made() {
    // An Ingress of today has other fields than one of the removed API.
    let project = broken("policy/v1\nkind: PodDisruptionBudget", "extensions/v1beta1\nkind: Ingress");
    project.replace(
        TEMPLATE,
        "{maxUnavailable: 1, selector: {matchLabels: {app: web}}}",
        "{backend: {serviceName: web, servicePort: 80}}",
    );
    project.replace(TEMPLATE, "$(HTTP_PORT)", "$(HTTP_PROT)");
    project.write("chartgate.yaml", "suppress: [{rule: undefined-env-reference, object: '*', reason: injected}]\n");
    let before = project.read(TEMPLATE);
    project.run("fix").exits(1).says("fixed 0 findings");
    assert_eq!(project.read(TEMPLATE), before);
}

#[test]
fn no_edit_cuts_a_value_off_or_widens_a_rule_for_named_leases() {
    let account = "kind: ServiceAccount\nmetadata:\n  name: {{ .Release.Name }}-web";
    let project = broken(account, "kind: ServiceAccount\nmetadata:\n  name: web");
    project.run("fix --no-explore");
    assert!(project.read(TEMPLATE).contains("serviceAccountName: {{ .Release.Name }}-web"));

    let named = "resources: [leases]\n    verbs: [create]\n  - apiGroups: [coordination.k8s.io]\n    resourceNames: [other]\n    resources: [leases]";
    let project = broken("resources: [leases]", named);
    project.replace(TEMPLATE, "- --leader-elect", "- --leader-elect\n            - --leader-election-id=web");
    let before = project.read(TEMPLATE);
    project.run("fix --no-explore").exits(1).says("leader-election-denied");
    assert_eq!(project.read(TEMPLATE), before);
}

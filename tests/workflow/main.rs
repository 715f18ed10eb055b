//! A maintainer's use of the gate, from `init` to a sharded CI run.

#[path = "../support/mod.rs"]
mod support;

mod assertions;
mod dependencies;
mod fixes;
mod init;
mod matrix;
mod monorepo;
mod pages;
mod policy;
mod terminal;

use serde_json::Value;
use support::Project;

const ENV_RULE: &str = "undefined-env-reference";

/// Its line 15 has the args.
const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: example.com/web:1
          args: [--level=$(LOG_LEVEL)]
          env:
            - {name: LOG_LEVEL, value: info}
";

/// `DEPLOYMENT` with one error.
fn broken() -> String {
    DEPLOYMENT.replace("$(LOG_LEVEL)", "$(LOG_LEVL)")
}

/// A config with one case for each set of values, which keeps a test quick.
fn configure(project: &Project, more: &str) {
    project.write("chartgate.yaml", format!("explore: false\nnamespaces: [default]\nreleases: [rel]\n{more}"));
}

/// One field of each entry of a list in a JSON report.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap_or("")).collect()
}

/// A ConfigMap that holds what `expression` prints.
fn probe(expression: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{{{ .Chart.Name }}}}\ndata:\n  seen: \"{expression}\"\n"
    )
}

/// Lints, and gives each text that a `probe` printed, as a post-renderer saw it.
fn seen(project: &Project, flags: &str) -> Vec<String> {
    project.write("record", "#!/bin/sh\ntee \"$(mktemp \"$(dirname \"$0\")/seen.XXXXXX\")\"\n");
    project.shell("chmod +x record; rm -f seen.*");
    project.run(&format!("lint --no-explore --post-renderer ./record {flags}")).exits(0);
    let lines = project.shell("sed -n 's/^  seen: \"\\(.*\\)\"/\\1/p' seen.* | LC_ALL=C sort -u");
    lines.lines().map(str::to_owned).collect()
}

//! Every planted secret has `MARK` in it.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::Project;
use crate::{ONE_CASE, SNAPSHOT, every_report, files_below};

const VALUES: &str = "\
auth: {password: MARKdefault, enabled: true}
plain: MARKplain
env: [{name: API_TOKEN, value: MARKlisted}]
config: {apiKey: MARKnested, mode: fast}
";

const TEMPLATE: &str = r#"apiVersion: v1
kind: Secret
metadata: {name: keys}
data:
  encoded: {{ .Values.plain | b64enc }}
  raw: MARKnot-base64!
stringData:
  written: MARKwritten
  written: MARKtwice
  supplied: {{ .Values.supplied | quote }}
---
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers:
    - name: main
      image: app
      args: [--token=MARKflag, --db-password, MARKword, --copy={{ .Values.plain }}, --level=$(LEVLE)]
      env:
        - {name: LEVEL, value: info}
        - {name: DB_PASS, value: MARK}
        - {name: DB_PASS, value: MARK2}
        - {name: URL, value: "postgres://me:MARKurl@db/x"}
        - {name: CONFIG, value: {{ toJson .Values.config | quote }}}
        {{- if .Values.auth.enabled }}
        - {name: ADMIN_PASSWORD, value: {{ .Values.auth.password | quote }}}
        {{- end }}
        {{- toYaml .Values.env | nindent 8 }}
    - name: script
      image: app
      command: [sh, -c, "export TOKEN=MARKexported; login --password MARKscript"]
"#;

const FLAGS: &str = r#"--set auth.password=MARK3 --set-json 'supplied="MARK\"quoted"'"#;

/// Runs each command with every report, and searches all that it leaves.
fn assert_hidden(project: &Project, commands: &[&str]) {
    let mut written = Vec::new();
    for command in commands {
        let run = project.run(&format!("{command} --verbose {}", every_report()));
        written.push((command.to_string(), run.stdout + &run.stderr));
        let folders = [project.path("out"), project.path("snapshots"), project.cache().to_owned()];
        written.extend(folders.iter().filter(|folder| folder.exists()).flat_map(|folder| files_below(folder)));
    }
    let encoded = BASE64_STANDARD.encode("MARKplain");
    let leaks = written.iter().flat_map(|(name, text)| text.lines().map(move |line| (name, line)));
    let leaks: Vec<_> = leaks.filter(|(_, line)| line.contains("MARK") || line.contains(&encoded)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn no_secret_is_in_a_snapshot_a_report_or_the_cache() {
    let project = Project::with_chart(VALUES, TEMPLATE);
    project.write("chartgate.yaml", "paths: [chart]\nnamespaces: [apps]\nreleases: [rel]\n");
    assert_hidden(&project, &[&format!("update {FLAGS}")]);
    project.run(&format!("coverage {FLAGS} --format html --output out/coverage")).exits(0);
    assert!(project.read(SNAPSHOT).contains("env URL=postgres://me:<redacted>@db/x"));

    project.shell("cp -R chart old");
    project.replace("chart/templates/main.yaml", "MARKwritten", "MARKrewritten");
    project.replace("chart/templates/main.yaml", "--token=MARKflag", "--tokens=MARKnew");
    project.replace("chart/templates/main.yaml", "DB_PASS, value: MARK2", "DB_PWD, value: MARK2");
    assert_hidden(&project, &[&format!("diff old chart {FLAGS}"), &format!("check chart {FLAGS}")]);
    let report = project.read("out/text");
    for part in ["flag --token became --tokens", "LEVLE", "auth.password=<redacted>", "DB_PWD"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn no_secret_is_in_the_message_of_a_failure() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  s: {{ .Values.supplied }}\n";
    for (template, shown) in [
        (
            format!("{secret}  a: {{{{ fail (print \"too short: \" .Values.auth.password) }}}}\n"),
            "too short: <redacted>",
        ),
        (format!("{secret}  key: MARKwritten: x\n"), "main.yaml:6"),
        (format!("{secret}  b: {{{{ .Values.a.b }}}}\n"), "nil pointer"),
    ] {
        let project = Project::with_chart("auth: {password: MARKdefault}\n", &template);
        project.write("chartgate.yaml", ONE_CASE);
        assert_hidden(&project, &["lint --set auth.password=MARKset,supplied=MARKsupplied"]);
        assert!(project.read("out/text").contains(shown), "{}", project.read("out/text"));
    }
}

#[test]
fn no_secret_is_in_an_error_about_a_file() {
    let project = Project::with_chart("password: 'MARK\n", "");
    assert_hidden(&project, &["lint", "lint --set-json password=MARK"]);
    project.write("chartgate.yaml", "set: password=MARKconfig\n");
    assert_hidden(&project, &["lint"]);
    project.run("lint").exits(2).says("chartgate.yaml:1");
}

#[test]
fn a_secret_is_hidden_wherever_its_name_or_its_shape_says_so() {
    let values = "tokens: {ci: MARKtoken}\npassword: sampleMARK\nprivateKey: |\n  MARK one\n  MARK two\nmore: true\n";
    let pod = crate::pod(
        r#"args: [--ci={{ .Values.tokens.ci }}, --copy={{ .Values.password }}], env: [
          {name: PASSWORD_ADMIN, value: MARKadmin}, {name: PEM, value: {{ .Values.privateKey | quote }}},
          {name: A, value: "postgres://me@corp:MARK/a@MARK@db/x"}, {name: B, value: "me:MARK@tcp(db:3306)/x"}]"#,
    );
    let secret = "apiVersion: v1\nstringData:\n  users: |\n    MARKfirst\n    {{- if .Values.more }}\n    MARKsecond\n    \
                  {{- end }}\nkind: Secret\nmetadata: {name: s}\n";
    let project = Project::with_chart(values, &format!("{pod}---\n{secret}"));
    project.write("chartgate.yaml", format!("{ONE_CASE}paths: [chart]\n"));
    project.run("coverage --format html --output out/coverage").exits(0);
    project.shell("cp -R chart old");
    project.replace("chart/values.yaml", "MARK two", "MARK three");
    assert_hidden(&project, &["update chart", "diff old chart"]);
    assert!(project.read(SNAPSHOT).contains("env A=postgres://me@corp:<redacted>@db/x"));

    project.replace("chart/templates/main.yaml", "  users: |", "  a: {{ .Values.plain }}\n  users: |");
    assert_hidden(&project, &["lint chart --set plain=*MARKalias", "lint chart --set-json 'plain=\"{{MARK}}\"'"]);
}

#[test]
fn hiding_more_or_less_fails_no_stored_snapshot() {
    let pod = crate::pod(
        "args: [--cert-secret=web-cert, --ci={{ .Values.tokens.ci }}], env: [{name: MAX_TOKENS, value: '4096'}, \
         {name: PASSWORD_ADMIN, value: MARKadmin}, {name: URL, value: 'db://me:p@MARKurl@db/x'}]",
    );
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: web-cert}\n";
    let project = Project::with_chart("tokens: {ci: MARKtoken}\n", &format!("{pod}---\n{secret}"));
    project.write("chartgate.yaml", ONE_CASE);
    project.run("update").exits(0);
    let present = project.read(SNAPSHOT);
    for (now, released) in [
        ("--cert-secret=web-cert", "--cert-secret=<redacted>"),
        ("MAX_TOKENS=4096", "MAX_TOKENS=<redacted>"),
        ("--ci=<redacted>", "--ci=MARKtoken"),
        ("PASSWORD_ADMIN=<redacted>", "PASSWORD_ADMIN=MARKadmin"),
        ("me:<redacted>@db", "me:<redacted>@MARKurl@db"),
    ] {
        project.replace(SNAPSHOT, now, released);
    }
    project.run("check").exits(0);
    project.run(&format!("diff {SNAPSHOT} chart")).exits(0);

    project.replace("chart/templates/main.yaml", "@db/x", "@other/x");
    let report = project.run("check").exits(1).says("@other/x").stdout;
    assert!(!report.contains("MARK"), "{report}");
    project.replace("chart/templates/main.yaml", "@other/x", "@db/x");
    project.run("update").exits(0);
    assert_eq!(project.read(SNAPSHOT), present);

    // A setting that turns into a secret, and a name or a count that changes, are changes.
    project.replace(SNAPSHOT, "--ci=<redacted>", "--ci=nightly");
    project.replace("chart/templates/main.yaml", "4096", "4");
    project.replace("chart/templates/main.yaml", "secret=web-cert", "secret=wrong-cert");
    project.run("check").exits(1).says("\"nightly\"").says("\"4096\"").says("\"web-cert\"");
}

#[test]
fn a_name_is_shown_even_where_a_secret_has_its_text() {
    let pod = crate::pod(
        "env: [{name: A, valueFrom: {secretKeyRef: {name: keys, key: {{ .Values.secretKey }}}}}], \
         readinessProbe: {tcpSocket: {port: postgre}}, ports: [{name: postgres, containerPort: 1}]",
    );
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: keys}\nstringData: {user: postgres}\n";
    let project = Project::with_chart("secretKey: admin-login\n", &format!("{pod}---\n{secret}"));
    project.write("chartgate.yaml", ONE_CASE);
    let report = project.json("lint");
    let messages = crate::messages(&report).join("\n");
    assert!(messages.contains("admin-login") && messages.contains("postgres"), "{messages}");
    assert!(!messages.contains("<redacted>"), "{messages}");
}

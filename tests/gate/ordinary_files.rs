//! The forms in which people save files.

use crate::support::Project;
use crate::{DEPLOYMENT, ONE_CASE, RBAC, SNAPSHOT, controller, messages, pod, with_template};

const CASE: &str = "chart/ci/a-values.yaml";
const FILES: [&str; 7] = ["chartgate.yaml", "chart/Chart.yaml", "chart/values.yaml", CASE, DEPLOYMENT, RBAC, SNAPSHOT];

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_file_reads_the_same_in_every_form() {
    let project = controller(ONE_CASE);
    project.write(CASE, "level: größe\n");
    project.replace(
        DEPLOYMENT,
        "--log-level={{ .Values.level }}",
        "--log-level=«{{ .Values.level | replace `e` `e-詳細` }}»",
    );
    project.run("update").exits(0);
    assert!(project.read(SNAPSHOT).contains("-詳細»"), "{}", project.read(SNAPSHOT));
    project.replace(DEPLOYMENT, "USER_AGENT", "USER_AGENTS");
    let originals = FILES.map(|file| (file, project.read(file)));
    let outcome = || {
        let report = project.run("check --format json").exits(1).json();
        (
            messages(&report).join("\n"),
            report["findings"][0]["cases"].to_string(),
            report["findings"][0]["excerpt"].as_str().unwrap().trim().to_owned(),
        )
    };
    let expected = outcome();
    assert_eq!(expected.2, "- name: USER_AGENTS");
    let forms: [fn(&str) -> String; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| format!("# Copyright: «мы»\n---\n{text}...\n"),
        |text| text.replace('\n', "  \n\n").trim_end().to_owned(),
    ];
    for form in forms {
        originals.iter().for_each(|(file, text)| project.write(file, form(text)));
        assert_eq!(outcome(), expected, "{:?}", form("a\n"));
    }
    for (file, text) in &originals {
        project
            .write(file, if ["chartgate.yaml", SNAPSHOT].contains(file) { utf16(text) } else { text.clone().into() });
    }
    assert_eq!(outcome(), expected);
}

#[test]
fn a_checkout_with_crlf_needs_no_update() {
    let project = with_template(&pod("").replace(
        "{name: main, image: app, }",
        "name: main\n    command:\n    - sh\n    - -c\n    - |\n      one\n      two",
    ));
    project.run("update").exits(0);
    for file in ["chart/templates/main.yaml", SNAPSHOT] {
        project.replace(file, "\n", "\r\n");
    }
    project.run("update").exits(0).says("unchanged");
}

#[test]
fn anchors_merge_keys_empty_files_and_odd_paths_work() {
    let project = Project::new();
    project.copy("tests/gate/controller", "my charts/a,b 'é'");
    project.write("my charts/a,b 'é'/templates/empty.yaml", "");
    project.write("none.yaml", "");
    project.write("x, \"y\".yaml", "shared: &shared {level: merged}\n<<: *shared\n");
    let cases =
        "cases:\n  one: &one {valuesFiles: [none.yaml, 'x, \"y\".yaml']}\n  two: {<<: *one, values: {metrics: yes}}\n";
    project.write("chartgate.yaml", format!("{ONE_CASE}snapshots: the snap,shots\n{cases}"));
    project.run("update").exits(0);
    let snapshot = project.read("the snap,shots/app.yaml");
    assert!(snapshot.contains("when case two:") && snapshot.contains("--metrics-address=:8080"), "{snapshot}");
    project.run(r#"explain "my charts/a,b 'é'" Deployment/rel-app --case one"#).exits(0).says("--log-level=merged");
}

#[test]
fn manifests_are_read_as_kubernetes_reads_them() {
    let documents = [
        "# only a comment",
        "",
        "apiVersion: example.com/v1\nkind: Unknown\nmetadata: {name: u}\nspec:",
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: r}\nrules:",
        &pod("env: null, command: ~, args: [yes, 0644, 'on']")
            .replace("spec:", "spec:\n  automountServiceAccountToken: off"),
    ];
    let project = with_template(&documents.join("\n---\n"));
    project.run("update").exits(0);
    let snapshot = project.read(SNAPSHOT);
    for line in ["- Unknown/u\n", "- Role/r\n", "- mounts-token false", "- args true 420 on"] {
        assert!(snapshot.contains(line), "{snapshot}");
    }
}

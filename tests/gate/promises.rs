//! What the first release wrote keeps its meaning. The files of `released/` are its output, and are never written again.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Project, repository};

fn project(name: &str) -> Project {
    let project = Project::new();
    project.copy(&format!("tests/gate/released/{name}"), ".");
    project
}

fn stored(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/gate/released").join(name)).unwrap()
}

fn keys(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    value.as_array().into_iter().flatten().for_each(|item| keys(item, path, found));
    for (key, child) in value.as_object().into_iter().flatten() {
        found.insert(format!("{path}/{key}"));
        keys(child, &format!("{path}/{key}"), found);
    }
}

#[test]
fn reports_keep_their_keys_rule_ids_and_fingerprints() {
    for (name, folder, command) in
        [("lint", "lint", "lint chart"), ("check", "upgrade", "check"), ("diff", "upgrade", "diff old new")]
    {
        let (project, released) =
            (project(folder), serde_json::from_str::<Value>(&stored(&format!("{name}.json"))).unwrap());
        let report = project
            .run(&format!("{command} --format json --report sarif=sarif --report gitlab=gitlab"))
            .exits(1)
            .json();
        let mut present = BTreeSet::new();
        keys(&report, "", &mut present);
        let mut lost = Vec::new();
        lost.extend(released["keys"].as_array().unwrap().iter().filter(|key| !present.contains(key.as_str().unwrap())));
        let (sarif, gitlab) = (project.read("sarif"), project.read("gitlab"));
        lost.extend(released["findings"].as_array().unwrap().iter().filter(|old| {
            let is_it = |new: &Value| ["rule", "object", "fingerprint"].iter().all(|key| new[key] == old[key]);
            // A helper's fault is now one finding, which lists the fingerprints of its other callers.
            let is_merged = old["file"].as_str().is_some_and(|file| file.ends_with(".tpl"))
                && report.to_string().contains(old["fingerprint"].as_str().unwrap());
            !(report["findings"].as_array().unwrap().iter().any(is_it)
                && sarif.contains(old["fingerprint"].as_str().unwrap())
                && gitlab.contains(old["gitlab"].as_str().unwrap())
                || is_merged)
        }));
        assert!(lost.is_empty(), "{name}: {lost:#?}");
    }
}

#[test]
fn a_released_baseline_still_accepts_all_that_it_did() {
    let project = project("lint");
    project.write("chartgate-baseline.yaml", stored("baseline.yaml"));
    let run = project.run("lint chart").exits(0);
    assert!(!run.stdout.contains("can go"), "{}", run.stdout);
}

#[test]
fn suppressions_and_ignore_comments_for_released_findings_still_apply() {
    let released: Value = serde_json::from_str(&stored("lint.json")).unwrap();
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let open = |project: &Project, findings: &[&Value]| {
        let report = project.json("lint chart");
        let is_open = |old: &&Value| {
            report["findings"].as_array().unwrap().iter().any(|new| new["fingerprint"] == old["fingerprint"])
        };
        findings.iter().copied().filter(is_open).map(Value::to_string).collect::<Vec<_>>()
    };
    let placed: Vec<&Value> =
        released["findings"].as_array().unwrap().iter().filter(|own| own["file"].is_string()).collect();

    let suppressing = project("lint");
    let entry = |own: &&Value| {
        format!(
            "  - {{rule: {}, object: {:?}, reason: known}}\n",
            own["rule"],
            text(&own["object"]).or(text(&own["file"])).unwrap()
        )
    };
    suppressing.write(
        "chartgate.yaml",
        suppressing.read("chartgate.yaml") + "suppress:\n" + &placed.iter().map(entry).collect::<String>(),
    );
    assert_eq!(open(&suppressing, &placed), [""; 0]);

    let commented = project("lint");
    let in_templates: Vec<&Value> =
        placed.into_iter().filter(|own| text(&own["file"]).unwrap().contains("/templates/")).collect();
    for finding in &in_templates {
        let (file, line) = (text(&finding["file"]).unwrap(), finding["line"].as_u64().unwrap_or(1) as usize);
        let mut lines: Vec<String> = commented.read(&file).lines().map(str::to_owned).collect();
        lines[line - 1] += &format!("{{{{/* chartgate-ignore {}: known */}}}}", text(&finding["rule"]).unwrap());
        commented.write(&file, lines.join("\n") + "\n");
    }
    assert_eq!(open(&commented, &in_templates), [""; 0]);
}

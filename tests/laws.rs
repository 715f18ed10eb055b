//! No verdict changes under an edit that changes nothing for the cluster. Each rule's fixtures get a seeded choice of them.

mod support;

use std::collections::BTreeSet;

use rayon::prelude::*;
use support::{Project, repository};

type Law = fn(&Project) -> &'static str;

const LAWS: [(&str, Law); 8] = [
    ("an unread key is set", |_| "--set unread.anywhere=true"),
    ("the release is renamed", |_| "--release another"),
    ("the chart is renamed", rename_chart),
    ("a key is renamed throughout", rename_keys),
    ("text moves into a helper", move_into_helpers),
    ("templates are split", split_templates),
    ("templates are joined", join_templates),
    ("an unrelated value has the same text", repeat_words),
];

fn templates(project: &Project) -> Vec<String> {
    let names =
        project.path("templates").read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: BTreeSet<String> =
        names.filter(|name| name.ends_with(".yaml")).map(|name| format!("templates/{name}")).collect();
    names.into_iter().collect()
}

fn values(project: &Project) -> String {
    std::fs::read_to_string(project.path("values.yaml")).unwrap_or_default()
}

fn rename_chart(project: &Project) -> &'static str {
    project.write("Chart.yaml", project.read("Chart.yaml").replacen("name: ", "name: other-", 1));
    ""
}

/// Keys that Kubernetes or a convention gives a meaning keep their names.
fn rename_keys(project: &Project) -> &'static str {
    let text = values(project);
    let is_own = |key: &&str| key.chars().all(char::is_alphabetic) && !project.path("ci").exists();
    for key in text.lines().filter_map(|line| line.strip_suffix(':')).filter(is_own) {
        project.write(
            "values.yaml",
            format!("\n{}", values(project)).replace(&format!("\n{key}:"), &format!("\n{key}Two:")),
        );
        for file in templates(project) {
            project.write(
                &file,
                project
                    .read(&file)
                    .replace(&format!(".Values.{key}."), &format!(".Values.{key}Two."))
                    .replace(&format!(".Values.{key} "), &format!(".Values.{key}Two ")),
            );
        }
    }
    ""
}

fn move_into_helpers(project: &Project) -> &'static str {
    for (index, file) in
        templates(project).iter().enumerate().filter(|(_, file)| !project.read(file).contains("define "))
    {
        project.write(
            &format!("templates/_{index}.tpl"),
            format!("{{{{ define \"moved.{index}\" }}}}{}{{{{ end }}}}", project.read(file)),
        );
        project.write(file, format!("{{{{ include \"moved.{index}\" . }}}}"));
    }
    ""
}

fn split_templates(project: &Project) -> &'static str {
    for file in templates(project)
        .iter()
        .filter(|file| !["{{- ", "{{ if", "{{ $"].iter().any(|action| project.read(file).contains(action)))
    {
        let text = project.read(file);
        project.write(file, "");
        text.split("\n---\n")
            .enumerate()
            .for_each(|(index, part)| project.write(&format!("{file}-{index}.yaml"), part));
    }
    ""
}

fn join_templates(project: &Project) -> &'static str {
    let all = templates(project).into_iter().map(|file| {
        let text = project.read(&file);
        std::fs::remove_file(project.path(&file)).unwrap();
        text + "\n{{ print `` }}\n---\n"
    });
    project.write("templates/all.yaml", all.collect::<String>());
    ""
}

fn repeat_words(project: &Project) -> &'static str {
    let texts: String = templates(project).iter().map(|file| project.read(file)).collect();
    let is_word = |word: &&str| {
        word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    let words: BTreeSet<&str> = texts.split_whitespace().filter(is_word).collect();
    project.write("values.yaml", format!("{}\nunrelated: {}\n", values(project), serde_json::json!(words)));
    ""
}

/// But for what is said about the edit's own key.
fn verdicts(fixture: &std::path::Path, law: Law) -> BTreeSet<String> {
    let project = Project::new();
    project.copy(fixture.to_str().unwrap(), ".");
    std::fs::create_dir(project.path(".git")).unwrap();
    let report = project.run(&format!("lint . --no-explore --quiet {}", law(&project))).stdout;
    let lines = report.lines().filter(|line| !line.contains("unread") && !line.contains("unrelated"));
    let verdict = regex::Regex::new(r"(error|warning)\[[a-z-]+\]").unwrap();
    lines.filter_map(|line| Some(verdict.find(line)?.as_str().to_owned())).collect()
}

#[test]
fn no_verdict_hangs_on_a_name_or_on_where_text_stands() {
    let mut fixtures: Vec<_> =
        repository().join("tests/fixtures/rules").read_dir().unwrap().map(|rule| rule.unwrap().path()).collect();
    fixtures.sort();
    let mut random = fastrand::Rng::with_seed(13);
    let rounds = if std::env::var_os("ALL_LAWS").is_some() { LAWS.len() } else { 2 };
    let trials: Vec<_> =
        fixtures.iter().map(|rule| (rule.join("broken"), random.choose_multiple(LAWS, rounds))).collect();
    let broken = trials.par_iter().flat_map_iter(|(fixture, laws)| {
        let before = verdicts(fixture, |_| "");
        laws.iter().filter_map(move |(name, law)| {
            let after = verdicts(fixture, *law);
            (after != before).then(|| format!("{}: when {name}, {before:?} became {after:?}", fixture.display()))
        })
    });
    assert_eq!(broken.collect::<Vec<_>>(), [""; 0]);
}

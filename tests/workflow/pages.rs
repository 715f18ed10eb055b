//! The examples in the README and the config page.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::{Project, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap().replace("\r\n", "\n")
}

fn blocks(name: &str, language: &str) -> Vec<String> {
    let page = page(name);
    let events: Vec<Event> = Parser::new(&page).collect();
    let text = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(text)] if **info == *language => {
            Some(text.to_string())
        }
        _ => None,
    };
    let blocks: Vec<String> = events.windows(2).filter_map(text).collect();
    assert!(!blocks.is_empty(), "{name} has no {language} block");
    blocks
}

fn widget() -> Project {
    let project = Project::new();
    project.copy("charts-under-test/widget-controller", "charts/widget");
    project
}

#[test]
fn the_readmes_commands_succeed() {
    let project = widget();
    // Without derived cases they take seconds.
    project.write("chartgate.yaml", "explore: false\nnamespaces: [default]\nreleases: [rel]\n");
    project.commit();
    for line in blocks("README.md", "sh").concat().lines() {
        project.run(line.strip_prefix("chartgate ").unwrap()).exits(0);
    }
}

#[test]
fn the_readmes_finding_is_what_the_program_prints() {
    let project = widget();
    project.replace("charts/widget/templates/deployment.yaml", "name: ENABLE_LEADER", "name: ENABLED_LEADER");
    project.run("lint --no-explore").exits(1).says(&blocks("README.md", "text")[0]);
}

#[test]
fn the_config_pages_examples_work() {
    let project = widget();
    let guard = "{{ if and (gt (int .Values.replicaCount) 1) (not .Values.leaderElection.enabled) }}\
        {{ fail `more replicas need leaderElection` }}{{ end }}";
    project.write("charts/widget/templates/guard.yaml", guard);
    for config in [blocks("docs/config.md", "yaml"), blocks("docs/assertions.md", "yaml")].concat() {
        project.write("chartgate.yaml", config);
        project.run("lint --no-explore -n default --release rel --fail-on warning").exits(0);
    }
}

#[test]
fn the_config_page_names_every_key() {
    let (schema, page) = (Project::new().run("schema").json(), page("docs/config.md"));
    for key in schema["properties"].as_object().unwrap().keys() {
        assert!(page.contains(&format!("`{key}`")), "{key}");
    }
}

use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::base::value::Value;
use crate::contract::tests::{binding, contract_of, pod, role};
use crate::contract::{CONTAINER, Contract, Entry, Topic, sort_entries};
use crate::render::Placement;

fn cell(namespace: &str, overrides: &[&str]) -> Cell {
    Cell {
        values: "default".into(),
        terms: overrides.iter().map(|setting| Term::Exactly(setting.parse().unwrap())).collect(),
        placement: Placement { namespace: namespace.into(), release: "rel".into() },
    }
}

fn text_of(cases: &[(Cell, Contract)]) -> String {
    let recorded =
        cases.iter().map(|(cell, contract)| Recorded { cell, supplied: &Value::Null, contract, origins: None });
    let origin = Origin { chart: "c".into(), helm_major: 4, ..Origin::default() };
    Snapshot::of(origin, &recorded.collect::<Vec<_>>()).unwrap().text(&[])
}

fn with_env(env: &str, verbs: &str) -> Contract {
    contract_of(&[
        pod("rel-app", &format!("args: [--relay=rel], env: [{env}]")),
        role("Role", "rel-app", &format!("{{apiGroups: [''], resources: [pods], verbs: [{verbs}]}}")),
        binding("RoleBinding", "Role/rel-app", "rel-app"),
    ])
}

fn switches(verbs: &str) -> Vec<(Cell, Contract)> {
    let (a, b) = ("{name: A, value: '1'}", "{name: B, value: '{release}'}");
    vec![
        (cell("apps", &[]), with_env(a, verbs)),
        (cell("apps", &["a=\"off\""]), with_env("", verbs)),
        (cell("apps", &["b=[1]"]), with_env(&format!("{a}, {b}"), verbs)),
        (cell("apps", &["a=\"off\"", "b=[1]"]), with_env(b, verbs)),
        (cell("apps", &["idle=true"]), with_env(a, verbs)),
    ]
}

#[test]
fn each_fact_is_stored_once_and_only_cases_with_something_of_their_own() {
    let text = text_of(&switches("list, get"));
    insta::assert_snapshot!(text.split_once("\n\n").unwrap().1, @r#"
    contract:
    - default:
      - access of ServiceAccount/{release}-app:
        - can get,list pods in {namespace}
      - Pod/p:
        - account {release}-app
        - container main:
          - flag --relay={release}
          - env A=1
      - Role/{release}-app
      - RoleBinding/{release}-app
    # (other conditions)
    - when a="off":
      - Pod/p:
        - container main:
          - no env A
    - when b=[1]:
      - Pod/p:
        - container main:
          - env B={\release}

    end: true
    "#);
}

#[test]
fn one_verb_is_one_line() {
    let (old, new) = (text_of(&switches("get, list")), text_of(&switches("get")));
    let differing: Vec<_> = old.lines().zip(new.lines()).filter(|(old, new)| old != new).collect();
    assert_eq!(differing, [("    - can get,list pods in {namespace}", "    - can get pods in {namespace}")]);
}

#[test]
fn the_word_default_is_the_namespace_only_where_it_follows_it() {
    let contract = |namespace: &str| {
        let facts = vec![Fact::of(Topic::Account, "default"), Fact::of(Topic::Args, format!("db.{namespace}.svc"))];
        Contract { objects: vec![Arc::new(Entry::new(Id::new("Pod", "p", namespace), facts))], access: Vec::new() }
    };
    let text = text_of(&["default", "team"].map(|namespace| (cell(namespace, &[]), contract(namespace))));
    assert!(text.contains("- Pod/p:\n    - account default\n    - args db.{namespace}.svc\n#"), "{text}");
}

const PIECES: [&str; 29] = [
    "$",
    "{key}",
    " and ",
    " to ",
    " ~2",
    "a",
    "b",
    "rel",
    "default",
    "-",
    " ",
    " in ",
    ": ",
    " #",
    "{release}",
    "{\\namespace}",
    "{",
    "'",
    "\"",
    "\n",
    "\t",
    "=",
    ",",
    "é",
    "\u{85}",
    "no",
    " (from ",
    ")",
    "\n<<<<<<<",
];

fn random_text(random: &mut Rng) -> String {
    let long = if random.u8(..) == 0 { "x".repeat(1100) } else { String::new() };
    (0..random.usize(..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect::<String>() + &long
}

fn random_entries(random: &mut Rng, kind: &str, texts: &[String]) -> Vec<Arc<Entry>> {
    let mut entries = Vec::new();
    for _ in 0..random.usize(..4) {
        let mut text = || texts[random.usize(..texts.len())].clone();
        let facts = vec![
            Fact::setting(Topic::Env, &text(), Some(text()), None),
            Fact::setting(Topic::Flag, &text(), None, None),
            Fact::of(Topic::Script, text()),
            Fact::of(Topic::Uses, text()),
        ];
        let id = Id::new(kind, text(), &if kind == CONTAINER { String::new() } else { text() });
        let mut entry = Entry { template: text(), ..Entry::new(id, facts) };
        entry.facts.retain(|_| random.bool());
        if kind != CONTAINER {
            entry.containers = random_entries(random, CONTAINER, texts);
        }
        entries.push(Arc::new(entry));
    }
    sort_entries(&mut entries);
    entries
}

fn random_cases(seed: u64) -> Vec<(Cell, Contract)> {
    let mut random = Rng::with_seed(seed);
    let texts: Vec<String> = (0..3).map(|_| random_text(&mut random)).collect();
    let odd = format!("c={}", Value::from(random_text(&mut random)));
    let mut cases: Vec<(Cell, Contract)> = Vec::new();
    for round in 0..10 {
        let overrides = ["a=true", "b=int(2)", &odd].into_iter().filter(|_| round > 0 && random.bool());
        let overrides: Vec<&str> = overrides.collect();
        let mut cell = cell(["default", "chartgate-ns"][random.usize(..2)], &overrides);
        if random.u8(..4) == 0 && overrides.is_empty() && round > 0 {
            cell.values = texts[0].clone();
        }
        let contract = match random.choice(&cases).map(|(_, contract)| contract.clone()).filter(|_| random.bool()) {
            Some(earlier) => earlier,
            None => Contract { objects: random_entries(&mut random, "Pod", &texts), access: Vec::new() },
        };
        if cases.iter().all(|(known, _)| *known != cell) {
            cases.push((cell, contract));
        }
    }
    cases
}

#[test]
fn any_contracts_come_back_from_their_text() {
    for seed in 0..400 {
        let cases = random_cases(seed);
        let text = text_of(&cases);
        let snapshot =
            Snapshot::parse(text.as_bytes()).unwrap_or_else(|error| panic!("seed {seed}: {error:?}\n{text}"));
        itertools::assert_equal(snapshot.text(&[]).lines(), text.lines());
        let mut contracts = snapshot.contracts();
        for (cell, contract) in &cases {
            assert_eq!(contracts.of(cell, &Value::Null), *contract, "seed {seed}, {cell:?}\n{text}");
        }
    }
}

#[test]
fn no_part_of_a_snapshot_passes_for_the_whole() {
    let text = text_of(&switches("get"));
    for length in 0..text.trim_end().len() {
        assert!(Snapshot::parse(&text.as_bytes()[..length]).is_err(), "{length}");
    }
}

#[test]
fn permissions_and_the_full_name_are_said_once() {
    let with_role = |rules: &str| {
        contract_of(&[pod("rel-c", ""), role("Role", "rel-c", rules), binding("RoleBinding", "Role/rel-c", "rel-c")])
    };
    let many = "{apiGroups: [''], resources: [pods, services, secrets], verbs: [get, list, watch]}, \
                {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get]}";
    let cases = [
        (cell("apps", &[]), with_role(many)),
        (cell("apps", &["least=true"]), with_role("{apiGroups: [''], resources: [events], verbs: [create]}")),
    ];
    let text = text_of(&cases);
    for part in [
        "name: '{release}-c'\n",
        "ServiceAccount/{name}:\n    - can get,list,watch pods,secrets,services in {namespace}\n",
        "- can get cronjobs.batch,jobs.batch in {namespace}\n",
        "- no inherited permission in {namespace}\n    - can create events in {namespace}\n",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let spelt_out = text.replace("name: '{release}-c'\n", "").replace("{name}", "{release}-c");
    let spelt_out = spelt_out.replace("cronjobs.batch,", "cronjobs.batch in {namespace}\n    - can get ");
    for snapshot in [text, spelt_out].map(|text| Snapshot::parse(text.as_bytes()).unwrap()) {
        cases.iter().for_each(|(cell, contract)| assert_eq!(snapshot.contracts().of(cell, &Value::Null), *contract));
    }
}

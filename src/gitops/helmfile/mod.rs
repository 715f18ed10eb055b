//! helmfile: finds the state files and their environments, and has the real helmfile evaluate each.

mod release;
mod state;

use std::sync::LazyLock;

use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;

use super::index::Index;
use super::tree::{file_name, is_below, parent};
use super::{Inventory, Owner, Place, Resolver, Unresolved};

const DEFAULT_ENVIRONMENT: &str = "default";

fn has_usual_name(file: &str) -> bool {
    file_name(file).starts_with("helmfile") || file_name(parent(file)) == "helmfile.d"
}

fn has_key(text: &str, key: &str) -> bool {
    text.lines().any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
}

/// A helmfile can have any name, so its keys tell.
pub fn looks_like_one(file: &str, text: &str) -> bool {
    static CHART: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ {]chart:").expect("a valid pattern"));
    if has_usual_name(file) {
        return ["releases", "helmfiles", "bases"].iter().any(|key| has_key(text, key));
    }
    let has_own_keys =
        || ["helmDefaults", "bases", "repositories", "environments"].iter().any(|key| has_key(text, key));
    has_key(text, "releases") && (has_own_keys() || CHART.is_match(text)) && !has_key(text, "apiVersion")
}

/// The state files that no other one includes.
fn entries(index: &Index) -> Vec<&str> {
    let includes = |(outer, text): (&String, &String), file: &String| {
        let is_named = file_name(outer) != file_name(file) && text.contains(file_name(file));
        let is_inner = is_below(file, parent(outer)) && parent(file) != parent(outer);
        let is_entry = file_name(outer).starts_with("helmfile");
        outer != file && (is_named || (is_inner && (has_key(text, "helmfiles") || (is_entry && !has_usual_name(file)))))
    };
    let files = index.helmfiles.keys().filter(|file| !index.helmfiles.iter().any(|outer| includes(outer, file)));
    files.map(String::as_str).collect()
}

/// The keys under `environments`, here and in the `bases`. They are read as text, since the file may be a template.
fn declared_environments(resolver: &Resolver, file: &str) -> Vec<String> {
    let block = |text: &str, key: &str| {
        let mut lines = Vec::new();
        let mut is_inside = false;
        for line in
            text.lines().filter(|line| !line.trim_start().is_empty() && !line.trim_start().starts_with(['#', '{']))
        {
            is_inside = if line.starts_with([' ', '-']) && !line.starts_with("---") {
                is_inside
            } else {
                line.starts_with(key)
            };
            lines.extend((is_inside && !line.starts_with(key)).then(|| line.to_owned()));
        }
        let indent = |line: &String| line.len() - line.trim_start().len();
        let outermost = lines.iter().map(indent).min();
        lines
            .into_iter()
            .filter(|line| Some(indent(line)) == outermost)
            .map(|line| line.trim().to_owned())
            .collect_vec()
    };
    let text = resolver.tree.text(file).unwrap_or_default();
    let bases = block(&text, "bases:").into_iter().filter_map(|line| {
        let path = line.trim_start_matches(['-', ' ']).trim_matches(['"', '\'']);
        resolver.tree.text(&super::join(parent(file), path)?).ok()
    });
    let lines = bases.chain([text.clone()]).flat_map(|text| block(&text, "environments:"));
    let names = lines.filter_map(|line| Some(line.split_once(':')?.0.trim_matches(['"', '\'']).to_owned()));
    names.filter(|name| !name.contains(['{', '<'])).unique().collect()
}

pub fn resolve(resolver: &Resolver, index: &Index) -> Inventory {
    let chosen = &resolver.options.environments;
    let with_environments = |file| {
        let declared = declared_environments(resolver, file);
        let environments = match (declared.is_empty(), chosen.is_empty()) {
            (true, true) => vec![DEFAULT_ENVIRONMENT.to_owned()],
            (false, true) => declared,
            (_, false) => chosen.clone(),
        };
        environments.into_iter().map(move |environment| (file, environment))
    };
    let runs = entries(index).into_iter().flat_map(with_environments).collect_vec();
    let mut inventory = Inventory::default();
    let parts: Vec<_> =
        runs.par_iter().map(|(file, environment)| one_environment(resolver, file, environment)).collect();
    parts.into_iter().for_each(|part| inventory.absorb(part));
    inventory
}

fn one_environment(resolver: &Resolver, file: &str, environment: &str) -> Inventory {
    let mut inventory = Inventory::default();
    // helmfile takes all the files of this folder as one.
    let name = if file_name(parent(file)) == "helmfile.d" { parent(file) } else { file };
    let cluster = if environment == DEFAULT_ENVIRONMENT { name.to_owned() } else { format!("{name} -e {environment}") };
    // A release that leaves the file stays installed. Only `installed: false` removes it.
    let owner = Owner { prunes: false, cascades: false, ..Owner::new(&cluster, format!("helmfile {file}")) };
    inventory.add_owners(std::slice::from_ref(&owner));
    match state::evaluate(resolver, file, environment) {
        Ok(states) => {
            states.iter().for_each(|state| release::add_all(resolver, state, (&cluster, &owner), &mut inventory))
        }
        Err(cause) if cause.to_string().contains("no releases found") => {}
        Err(cause) => inventory.unresolved.push(Unresolved::new(&owner, Place::file(file), cause)),
    }
    inventory
}

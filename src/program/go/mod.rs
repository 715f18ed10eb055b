//! Reads the flags and variables of a Go module from its syntax.

mod calls;
mod libraries;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Interface, Place, read};
use calls::{Name, Reading};

/// The flags of all its commands count together, so that no flag is taken for missing that one of them has.
pub fn interface(root: &Path, files: &[PathBuf]) -> Interface {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"["`,]-{0,2}([A-Za-z][A-Za-z0-9_.-]*)"#).expect("a valid pattern"));
    static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^\s*(?:const |var )?([A-Za-z_][A-Za-z0-9_]*)(?: +string)? *:?= *"([^"\n]*)"\s*(?://.*)?$"#)
            .expect("a valid pattern")
    });
    let module = read(&root.join("go.mod"));
    let module = module.lines().find_map(|line| line.strip_prefix("module ")).unwrap_or("").trim().to_owned();
    let mut interface = Interface { has_all_flags: true, ..Interface::default() };
    let (mut constants, mut readings) = (FxHashMap::<String, BTreeSet<String>>::default(), Vec::new());
    interface.names.extend(module.rsplit('/').find(|part| !is_major_version(part)).map(str::to_owned));
    for file in files {
        let text = read(file);
        if text.lines().take(10).any(|line| line.starts_with("// Code generated")) {
            continue;
        }
        interface.words.extend(WORD.captures_iter(&text).map(|found| found[1].to_owned()));
        for found in CONSTANT.captures_iter(&text) {
            constants.entry(found[1].to_owned()).or_default().insert(found[2].to_owned());
        }
        if text.contains("\nfunc main()") {
            interface
                .names
                .extend(file.parent().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned()));
        }
        if ["flag", "Flag", "env", "Env", "kingpin"].iter().any(|word| text.contains(word)) {
            readings.extend(Reading::of(&text).map(|reading| (file, reading)));
        }
    }
    let own_functions: BTreeSet<&String> = readings.iter().flat_map(|(_, reading)| &reading.functions).collect();
    for (file, reading) in &readings {
        let resolve = |(name, line): &(Name, usize)| -> Vec<(String, Place)> {
            let texts: Vec<String> = match name {
                Name::Text(text) => vec![text.clone()],
                Name::Constant(name) => constants.get(name).into_iter().flatten().cloned().collect(),
                Name::Computed => Vec::new(),
            };
            texts.into_iter().map(|text| (text, Place { file: (*file).clone(), line: Some(*line) })).collect()
        };
        for flag in &reading.flags {
            let found = resolve(flag);
            interface.has_all_flags &= !found.is_empty();
            interface.flags.extend(found);
        }
        interface.variables.extend(reading.variables.iter().flat_map(resolve));
        interface.required_variables.extend(reading.required_variables.iter().flat_map(resolve));
        interface
            .variable_prefixes
            .extend(reading.prefixes.iter().flat_map(resolve).map(|(text, _)| text.to_uppercase()));
        libraries::account_for(reading, &module, &own_functions, &mut interface);
    }
    interface
}

fn is_major_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
}

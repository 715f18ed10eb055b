//! Whether a container takes part in a leader election, and on which lock.

use super::has_word;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::{CommandLine, Environment, parse_boolean};
use crate::kube::manifest::{Container, Workload};
use crate::kube::release::Release;

/// The switches of client-go's and controller-runtime's scaffolds, as `without_separators` gives them.
const STANDARD_SWITCHES: [&str; 4] = ["leaderelect", "leaderelection", "enableleaderelect", "enableleaderelection"];

/// What the flags and variables leave open is up to the program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Choice {
    #[default]
    Unstated,
    /// It is set, to something that the render does not tell.
    Hidden,
    Is(String),
}

#[derive(Debug)]
pub struct Election<'a> {
    /// The flag or variable that turns it on, as written.
    pub switch: String,
    pub field: &'a Value,
    /// The switch is one that always means a lock in the Kubernetes API.
    pub is_standard: bool,
    pub lock_kind: Choice,
    pub name: Choice,
    pub namespace: Choice,
    /// The program is a component of Kubernetes, whose lock is in kube-system unless it is told otherwise.
    pub is_component: bool,
}

/// A flag or variable about the election.
struct Setting<'a> {
    spelling: String,
    key: String,
    value: Choice,
    is_on: Option<bool>,
    field: &'a Value,
}

/// In lower case and without separators, so that flags and variables read alike.
fn without_separators(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

fn is_about_election(name: &str) -> bool {
    (has_word(name, "elect") && !has_word(name, "select"))
        || has_word(name, "leader")
        || (has_word(name, "lease") && !has_word(name, "release"))
}

impl Choice {
    fn of(value: Option<&str>) -> Self {
        match value {
            None => Self::Hidden,
            Some(text) if text.contains("$(") => Self::Hidden,
            Some("") => Self::Unstated,
            Some(text) => Self::Is(text.to_owned()),
        }
    }
}

impl Setting<'_> {
    /// Some if it is a switch; the inner None if its position is unknown.
    fn turns_on(&self) -> Option<Option<bool>> {
        let stem = ["enabled", "enable", "disabled", "disable"].iter().find_map(|end| self.key.strip_suffix(end));
        let stem = stem.unwrap_or(&self.key);
        let is_negated = self.key.contains("disable") || self.key.starts_with("noleader");
        (stem.ends_with("leaderelect") || stem.ends_with("leaderelection"))
            .then(|| self.is_on.map(|is_on| is_on != is_negated))
    }
}

impl<'a> Election<'a> {
    /// None if the container does not turn an election on, or holds it in another cluster.
    pub fn of(release: &Release<'a>, workload: &Workload<'a>, container: &Container<'a>) -> Option<Self> {
        let body = container.body;
        let mut words = body["command"].items().iter().chain(body["args"].items());
        let in_env = body["env"].items().iter().any(|item| is_about_election(item["name"].text()));
        if !in_env && !words.any(|word| is_about_election(word.text())) {
            return None;
        }
        let line = CommandLine::of(release, workload, container);
        if line.flag("kubeconfig").is_some_and(|flag| flag.exact_value() != Some("")) {
            return None;
        }
        // The last flag wins, and any flag wins over a variable.
        let flags = line.flags.iter().rev().filter(|flag| is_about_election(flag.name()));
        let mut settings: Vec<Setting> = flags
            .map(|flag| Setting {
                spelling: flag.spelling.to_string(),
                key: without_separators(flag.name()),
                value: Choice::of(flag.exact_value()),
                is_on: flag.is_on(),
                field: flag.field,
            })
            .collect();
        if in_env {
            let environment = Environment::of(release, workload, container);
            for variable in environment.variables().into_iter().filter(|variable| is_about_election(&variable.name)) {
                let value = environment.value(&variable.name);
                settings.push(Setting {
                    spelling: variable.name.to_string(),
                    key: without_separators(&variable.name),
                    value: Choice::of(value),
                    is_on: value.and_then(parse_boolean),
                    field: variable.field,
                });
            }
        }
        let ending = |ends: &[&str]| settings.iter().find(|own| ends.iter().any(|end| own.key.ends_with(end)));
        let choice = |ends: &[&str]| ending(ends).map(|setting| setting.value.clone()).unwrap_or_default();
        let config_map = ending(&["configmap", "configmapname"]).filter(|own| matches!(own.value, Choice::Is(_)));
        let switch = match settings.iter().find_map(|setting| Some((setting, setting.turns_on()?))) {
            Some((setting, is_on)) => is_on?.then_some(setting)?,
            // A program that is told its lock and has no switch always elects.
            None => settings.iter().find(|setting| setting.spelling == "--election-id").or(config_map)?,
        };
        let program = line.positional.first().map_or("", |word| &word.text);
        let components = ["kube-scheduler", "descheduler", "kube-controller-manager", "cloud-controller-manager"];
        Some(Self {
            switch: switch.spelling.clone(),
            field: switch.field,
            is_standard: switch.spelling.starts_with('-') && STANDARD_SWITCHES.contains(&switch.key.as_str()),
            lock_kind: match choice(&["resourcelock", "locktype", "electiontype", "lockkind", "lock"]) {
                Choice::Is(kind) => Choice::Is(kind.to_lowercase()),
                Choice::Unstated if config_map.is_some() => Choice::Is("configmaps".to_owned()),
                other => other,
            },
            name: config_map.map_or_else(
                || choice(&["resourcename", "electionid", "electionname", "leasename", "lockname"]),
                |setting| setting.value.clone(),
            ),
            namespace: choice(&["namespace"]),
            is_component: components.iter().any(|name| program.contains(name) || body["image"].text().contains(name)),
        })
    }
}

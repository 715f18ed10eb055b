//! Which library reads a container's flags. They disagree on how a boolean flag is turned off.

use super::{CommandLine, is_boolean_flag, parse_boolean};
use crate::base::value::ValueExt;
use crate::kube::manifest::Container;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parser {
    /// Go's `flag`, or pflag: `--x=false`.
    GoFlag,
    /// `--x` and `--no-x`. It takes the `false` of `--x=false` for a stray argument, and exits.
    Kingpin,
}

const PROMETHEUS_SWITCHES: [&str; 9] = [
    "storage.agent.no-lockfile",
    "storage.agent.wal-compression",
    "storage.tsdb.allow-overlapping-blocks",
    "storage.tsdb.no-lockfile",
    "storage.tsdb.wal-compression",
    "web.enable-admin-api",
    "web.enable-lifecycle",
    "web.enable-otlp-receiver",
    "web.enable-remote-write-receiver",
];

/// `name` has no dashes in front.
pub fn is_prometheus_switch(name: &str) -> bool {
    PROMETHEUS_SWITCHES.contains(&name.strip_prefix("no-").unwrap_or(name))
}

impl Parser {
    /// None unless the container gives evidence of one.
    pub fn of(container: &Container, line: &CommandLine) -> Option<Self> {
        let program = line.positional.first().map_or("", |word| &word.text);
        let is_from_prometheus = [container.body["image"].text(), program]
            .iter()
            .any(|name| name.contains("prometheus") || name.contains("prom/"));
        let has = |is_wanted: fn(&str) -> bool| line.flags.iter().any(|flag| is_wanted(flag.name()));
        // Kingpin reads `-name` as the short flags n, a, m and e.
        if line.flags.iter().any(|flag| flag.name().len() > 2 && !flag.spelling.starts_with("--")) {
            return Some(Self::GoFlag);
        }
        if has(is_prometheus_switch) {
            return (is_from_prometheus || has(|name| name.starts_with("storage.tsdb."))).then_some(Self::Kingpin);
        }
        // Controllers on kingpin have a `--leader-election` too.
        let has_library_switch = has(|name| is_boolean_flag(name) && name != "leader-election");
        let is_joined = |word: &str| {
            word.split_once('=').is_some_and(|(_, value)| value.len() > 1 && parse_boolean(value).is_some())
        };
        let has_joined_switch = line.words.iter().any(|word| word.text.starts_with('-') && is_joined(&word.text));
        (has_library_switch || has_joined_switch && !is_from_prometheus).then_some(Self::GoFlag)
    }
}

//! A container's `command` and `args`, expanded and read as flags.

use std::borrow::Cow;

use super::Environment;
use super::expand::scalar_text;
use super::shell::{last_command, script_position};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Container, Workload};
use crate::kube::release::Release;

/// Switches of the Kubernetes libraries, controller scaffolds and Prometheus, which never take the next word.
const BOOLEAN_FLAGS: [&str; 31] = [
    "add_dir_header",
    "allocate-node-cidrs",
    "alsologtostderr",
    "anonymous-auth",
    "authentication-skip-lookup",
    "authentication-tolerate-lookup-failure",
    "configure-cloud-routes",
    "contention-profiling",
    "enable-capacity",
    "enable-development-logging",
    "enable-http2",
    "enable-leader-elect",
    "enable-leader-election",
    "extra-create-metadata",
    "insecure-skip-tls-verify",
    "kubelet-insecure-tls",
    "kubelet-use-node-status-port",
    "leader-elect",
    "leader-election",
    "logtostderr",
    "metrics-secure",
    "one_output",
    "permit-address-sharing",
    "permit-port-sharing",
    "profiling",
    "skip_headers",
    "skip_log_headers",
    "use-service-account-credentials",
    "web.enable-admin-api",
    "web.enable-lifecycle",
    "zap-devel",
];

/// `name` has no dashes in front.
pub fn is_boolean_flag(name: &str) -> bool {
    BOOLEAN_FLAGS.contains(&name)
}

/// What Go's flag packages make of the value of a boolean flag.
pub fn parse_boolean(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

/// `-x` and `--xy`, but not `-`, `--` or `-1`.
pub fn is_flag(word: &str) -> bool {
    let name = word.strip_prefix("--").or(word.strip_prefix('-'));
    name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

#[derive(Debug, Clone)]
pub struct Word<'a> {
    /// Expanded.
    pub text: Cow<'a, str>,
    /// False if it keeps a variable that only the cluster can fill in.
    pub is_exact: bool,
    /// The item of `command` or `args`.
    pub field: &'a Value,
}

#[derive(Debug, Clone)]
pub struct Flag<'a> {
    /// With its dashes, as written.
    pub spelling: Cow<'a, str>,
    /// From `--a=b`, or from `--a b` unless the flag is known to be boolean.
    pub value: Option<Word<'a>>,
    /// The item of `command` or `args` that has the flag's name.
    pub field: &'a Value,
    /// It belongs to the last command of the shell script.
    pub in_script: bool,
}

impl Flag<'_> {
    /// Without dashes: Go takes `-a` and `--a` alike.
    pub fn name(&self) -> &str {
        self.spelling.trim_start_matches('-')
    }

    /// The value, if there is one and the render tells all of it.
    pub fn exact_value(&self) -> Option<&str> {
        self.value.as_ref().filter(|value| value.is_exact).map(|value| value.text.as_ref())
    }

    /// The flag read as a switch. None if its value is unknown or no boolean.
    pub fn is_on(&self) -> Option<bool> {
        if self.value.is_none() { Some(true) } else { parse_boolean(self.exact_value()?) }
    }
}

#[derive(Debug, Clone, Default)]
pub struct CommandLine<'a> {
    /// All of `command`, then all of `args`.
    pub words: Vec<Word<'a>>,
    pub flags: Vec<Flag<'a>>,
    /// The words that are no flag, flag's value or script: the program, its subcommand, its files.
    pub positional: Vec<Word<'a>>,
    /// The script of `sh -c SCRIPT`.
    pub script: Option<Word<'a>>,
}

impl<'a> CommandLine<'a> {
    /// Cheap: it resolves the environment only if a word refers to it.
    pub fn of(release: &Release<'a>, workload: &Workload<'a>, container: &Container<'a>) -> Self {
        let mut environment = None;
        let word = |field: &'a Value| {
            let (text, is_exact) = match scalar_text(field) {
                text if !text.contains('$') => (text, true),
                text => environment.get_or_insert_with(|| Environment::of(release, workload, container)).expand(text),
            };
            Word { text, is_exact, field }
        };
        Self::parse(container.body["command"].items().iter().chain(container.body["args"].items()).map(word).collect())
    }

    fn parse(words: Vec<Word<'a>>) -> Self {
        let mut line = Self::default();
        match script_position(&words) {
            None => line.read(&words, false),
            Some(position) => {
                let script = &words[position];
                let inner =
                    |text: String| Word { is_exact: !text.contains('$'), text: text.into(), field: script.field };
                line.positional.extend_from_slice(&words[..position]);
                line.read(&last_command(&script.text).into_iter().map(inner).collect::<Vec<_>>(), true);
                line.read(&words[position + 1..], false);
                line.script = Some(script.clone());
            }
        }
        Self { words, ..line }
    }

    fn read(&mut self, words: &[Word<'a>], in_script: bool) {
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            if !is_flag(&word.text) {
                self.positional.extend((!in_script).then(|| word.clone()));
                continue;
            }
            let (spelling, value) = match word.text.find(['=', ' ']) {
                Some(end) => (word.part(0..end), Some(Word { text: word.part(end + 1..word.text.len()), ..*word })),
                None if is_boolean_flag(word.text.trim_start_matches('-')) => (word.text.clone(), None),
                None => (word.text.clone(), words.next_if(|next| !is_flag(&next.text) && next.text != "--").cloned()),
            };
            self.flags.push(Flag { spelling, value, field: word.field, in_script });
        }
    }

    /// The last flag of this name, as that is the one that counts. `name` has no dashes in front.
    pub fn flag(&self, name: &str) -> Option<&Flag<'a>> {
        self.flags.iter().rfind(|flag| flag.name() == name)
    }
}

impl<'a> Word<'a> {
    fn part(&self, range: std::ops::Range<usize>) -> Cow<'a, str> {
        match &self.text {
            Cow::Borrowed(text) => text[range].into(),
            Cow::Owned(text) => text[range].to_owned().into(),
        }
    }
}

impl AsRef<str> for Word<'_> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::container::tests::with_container;

    #[test]
    fn reads_flags_after_expansion() {
        let container = "
            command: [/manager, run]
            args: [--a=b=c, --a, $(MODE), --leader-elect, 'false', -v, -1, --bare, '--key $(TOKEN)', $(FLAG)]
            envFrom: [{secretRef: {name: keys}}]
            env: [{name: MODE, value: fast}, {name: FLAG, value: --late=false}]";
        with_container(container, |release, workload, container| {
            let line = CommandLine::of(release, workload, container);
            let flags: Vec<_> = line.flags.iter().map(|flag| (flag.name(), flag.exact_value(), flag.is_on())).collect();
            let expected = [
                ("a", Some("b=c"), None),
                ("a", Some("fast"), None),
                ("leader-elect", None, Some(true)),
                ("v", Some("-1"), None),
                ("bare", None, Some(true)),
                ("key", None, None),
                ("late", Some("false"), Some(false)),
            ];
            assert_eq!(flags, expected);
            assert_eq!(line.positional.iter().map(Word::as_ref).collect::<Vec<_>>(), ["/manager", "run", "false"]);
            assert!(std::ptr::eq(line.flag("a").unwrap().field, &container.body["args"][1]));
        });
    }

    #[test]
    fn reads_the_flags_of_a_scripts_last_command() {
        with_container(
            "command: [sh, -c, 'setup -x; exec app --port 80 --id=$HOST']",
            |release, workload, container| {
                let line = CommandLine::of(release, workload, container);
                let flags: Vec<_> =
                    line.flags.iter().map(|flag| (flag.name(), flag.exact_value(), flag.in_script)).collect();
                assert_eq!(flags, [("port", Some("80"), true), ("id", None, true)]);
                assert!(line.script.is_some_and(|script| script.text.starts_with("setup")));
            },
        );
    }
}

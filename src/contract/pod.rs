//! The facts of a container: its command line and its environment, as the template writes them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::versions::Versions;
use super::{CONTAINER, Entry, Fact, INIT_CONTAINER, Id, Topic};
use crate::base::secrets::Redactor;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::{CommandLine, Environment, Flag, Word, is_flag, scalar_text};
use crate::kube::manifest::{Container, Workload};
use crate::kube::release::Release;

pub struct Pod<'p, 'a> {
    pub release: &'p Release<'a>,
    pub workload: Workload<'a>,
    pub versions: &'p Versions,
    pub redactor: &'p Redactor,
    /// False for the contract of format 1.
    pub has_detail: bool,
}

impl<'a> Pod<'_, 'a> {
    pub fn container(&self, container: &Container<'a>) -> Entry {
        let kind = if container.is_init { INIT_CONTAINER } else { CONTAINER };
        let facts = [self.command_line(container), self.imported(container), self.variables(container)].concat();
        Entry::new(Id::new(kind, container.name(), ""), facts)
    }

    fn shown(&self, name: &str, value: &str) -> String {
        self.versions.in_value(name, &self.redactor.shown_value(name, value))
    }

    fn command_line(&self, container: &Container<'a>) -> Vec<Fact> {
        let line = CommandLine::of(self.release, &self.workload, container);
        let in_command = |word: &&Word| container.body["command"].items().iter().any(|f| std::ptr::eq(f, word.field));
        let (command, args): (Vec<_>, Vec<_>) = line.positional.iter().partition(in_command);
        let mut facts = Vec::new();
        if self.has_detail && !container.body["command"].items().is_empty() {
            facts.push(Fact::of(Topic::Command, "(flags alone)"));
        }
        let words = container.body["command"].items().iter().chain(container.body["args"].items());
        let after_dashes = words.skip_while(|word| *word != "--").collect_vec();
        for (topic, words) in [(Topic::Command, command), (Topic::Args, args)] {
            let mut words = words.iter().map(|word| quoted(self.shown_word(&scalar_text(word.field)))).peekable();
            if words.peek().is_some() {
                facts.push(Fact::of(topic, words.join(" ")));
            }
        }
        if let Some(script) = &line.script {
            let text = scalar_text(script.field).trim().lines().map(str::trim_end).join("\n");
            facts.push(Fact::of(Topic::Script, self.shown("", &text)));
        }
        let mut by_name: BTreeMap<&str, Vec<&Flag>> = BTreeMap::new();
        for flag in line.flags.iter().filter(|flag| !flag.in_script) {
            by_name.entry(&flag.spelling).or_default().push(flag);
        }
        for (name, flags) in by_name {
            let shown = |flag: &&Flag| {
                let value = written_value(flag);
                let is_apart = flag.value.as_ref().is_some_and(|value| !std::ptr::eq(value.field, flag.field));
                let remark = match value.as_deref() {
                    _ if !self.has_detail => None,
                    _ if after_dashes.iter().any(|word| std::ptr::eq(*word, flag.field)) => Some("(after --)"),
                    // Go's flag parsers take no value for a boolean from the next argument.
                    Some("true" | "false") if is_apart => Some("(as the next argument)"),
                    _ => None,
                };
                let parts = value.map(|value| self.shown(name, &value)).into_iter().chain(remark.map(str::to_owned));
                parts.reduce(|value, remark| format!("{value} {remark}"))
            };
            facts.extend(flags.iter().filter_map(|flag| self.named_secret(name, &written_value(flag)?)));
            let value = match &flags[..] {
                [only] => shown(only),
                several => Some(several.iter().map(|flag| shown(flag).unwrap_or_default()).join(&format!(" {name}="))),
            };
            facts.push(Fact::setting(Topic::Flag, name, value, None));
        }
        facts
    }

    /// The value is hidden like a credential, and is the name of one of the chart's Secrets.
    fn named_secret(&self, name: &str, value: &str) -> Option<Fact> {
        let is_named = self.has_detail && self.release.of_kind("Secret").iter().any(|secret| secret.name == value);
        (is_named && self.redactor.shown_value(name, value) != value)
            .then(|| Fact::of(Topic::Uses, format!("Secret/{}", self.versions.in_name(value))))
    }

    /// A word such as `password=x` names its own value.
    fn shown_word(&self, word: &str) -> String {
        match word.split_once('=') {
            Some((name, value)) => format!("{}={}", self.shown("", name), self.shown(name, value)),
            None => self.shown("", word),
        }
    }

    fn imported(&self, container: &Container<'a>) -> Vec<Fact> {
        let imports = container.body["envFrom"].items();
        if imports.is_empty() {
            return Vec::new();
        }
        let object_of = |import: &Value| {
            let (kind, key) =
                if import["secretRef"].is_object() { ("Secret", "secretRef") } else { ("ConfigMap", "configMapRef") };
            self.source(kind, &import[key])
        };
        let mut facts = Vec::new();
        for import in imports {
            let prefix = import["prefix"].as_str().map(|prefix| format!(" with prefix {prefix}")).unwrap_or_default();
            facts.push(Fact::of(Topic::EnvFrom, object_of(import) + &prefix));
        }
        for variable in Environment::of(self.release, &self.workload, container).variables() {
            if variable.field.get("name").is_none() {
                let value = variable.value.as_ref().map(|value| self.shown(&variable.name, value));
                facts.push(Fact::setting(Topic::Env, &variable.name, value, Some(object_of(variable.field))));
            }
        }
        facts
    }

    fn variables(&self, container: &Container<'a>) -> Vec<Fact> {
        let fact = |item: &'a Value| {
            let name = scalar_text(&item["name"]);
            let (value, source) = match item["valueFrom"].entries().find(|(_, selector)| selector.is_object()) {
                None => (Some(&item["value"]), None),
                Some((way, selector)) => {
                    let (value, source) = self.value_from(way, selector);
                    (value, Some(source))
                }
            };
            Fact::setting(Topic::Env, &name, value.map(|value| self.shown(&name, &scalar_text(value))), source)
        };
        let items = container.body["env"].items().iter();
        let named = items.clone().filter_map(|item| self.named_secret(item["name"].text(), item["value"].as_str()?));
        items.map(fact).chain(named).collect()
    }

    fn value_from(&self, way: &str, selector: &'a Value) -> (Option<&'a Value>, String) {
        match way {
            "configMapKeyRef" => {
                let namespace = self.release.namespace_of(self.workload.object);
                let config_map = self.release.resolve("ConfigMap", namespace, selector["name"].text()).object();
                let value = config_map.and_then(|object| object.body["data"].get(selector["key"].text()));
                (value, self.source("ConfigMap", selector))
            }
            "secretKeyRef" => (None, self.source("Secret", selector)),
            "fieldRef" => (None, format!("field {}", selector["fieldPath"].text())),
            "resourceFieldRef" => {
                let divisor = scalar_text(&selector["divisor"]);
                let has_divisor = self.has_detail && !matches!(&*divisor, "" | "0" | "1");
                let unit = if has_divisor { format!(" in units of {divisor}") } else { String::new() };
                (None, format!("resource {}{unit}", selector["resource"].text()))
            }
            other => (None, format!("{other} {}", selector["key"].text())),
        }
    }

    fn source(&self, kind: &str, selector: &Value) -> String {
        let key = selector.get("key").map(|key| format!(" key {}", scalar_text(key))).unwrap_or_default();
        let optional = if selector["optional"] == true { ", optional" } else { "" };
        format!("{kind}/{}{key}{optional}", self.versions.in_name(selector["name"].text()))
    }
}

/// With its `$(VAR)` left in, so that a variable's value is one fact and not two.
fn written_value<'a>(flag: &Flag<'a>) -> Option<Cow<'a, str>> {
    let value = flag.value.as_ref()?;
    if !std::ptr::eq(value.field, flag.field) {
        return Some(scalar_text(value.field));
    }
    match flag.field.text().split_once(['=', ' ']) {
        Some((name, written)) if is_flag(name) => Some(written.into()),
        _ => Some(value.text.clone()),
    }
}

fn quoted(word: String) -> String {
    if word.is_empty() || word.contains(char::is_whitespace) { format!("'{word}'") } else { word }
}

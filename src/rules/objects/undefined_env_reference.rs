use super::support::words::{near_name, program_words, raw_words};
use crate::base::value::{Value, ValueExt};
use crate::kube::container::{Environment, Lookup, is_flag, references, script_position};
use crate::kube::manifest::{Container, Workload};
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "undefined-env-reference",
    severity: Severity::Error,
    since: 1,
    summary: "A $(VAR) names a variable that the kubelet cannot see there",
    breaks: "The kubelet leaves the text `$(VAR)` in an argument, env value or probe, and the program gets that. An env \
             value sees only the variables above it, an exec probe only those with a plain `value`, and an unset \
             variable in `subPathExpr` stops the container. Nothing is expanded in a lifecycle hook or an HTTP probe, \
             and `$VAR` needs a shell. A shell's `$(command)`, `$$(VAR)`, service variables and \
             whatever an `envFrom` from outside the chart may supply are left alone.",
    example: "args: [\"--leader-elect=$(ENABLE_LEADER_ELECTION)\"]\nenv:\n  - name: ENABLED_LEADER_ELECTION\n    value: \"true\"",
    fix: "Use the same name in both places, and define a variable above the values that refer to it.",
    check: Check::Release(check),
};

/// Admission webhooks and device plugins add variables with such names.
const INJECTED_PREFIXES: [&str; 5] = ["AWS_", "AZURE_", "DD_", "NVIDIA_", "OTEL_"];

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for workload in &release.workloads {
        for container in workload.containers().filter(has_reference) {
            let environment = Environment::of(release, workload, &container);
            let mut scope = Scope { workload, container, environment: &environment, faults };
            scope.check_command_line();
            scope.check_env();
            scope.check_mounts();
            scope.check_probes();
            scope.check_unexpanded();
        }
    }
}

fn probe_commands<'a>(container: &Container<'a>) -> impl Iterator<Item = (&'static str, &'a [Value])> + use<'a> {
    let body = container.body;
    ["livenessProbe", "readinessProbe", "startupProbe"]
        .into_iter()
        .map(|probe| (probe, body[probe]["exec"]["command"].items()))
}

fn has_reference(container: &Container) -> bool {
    let values = container.body["env"].items().iter().map(|variable| &variable["value"]);
    let paths = container.body["volumeMounts"].items().iter().map(|mount| &mount["subPathExpr"]);
    let probes = probe_commands(container).flat_map(|(_, words)| words);
    let others = unexpanded_fields(container).map(|(_, field)| field);
    raw_words(container).chain(values).chain(paths).chain(probes).chain(others).any(|field| field.text().contains('$'))
}

/// The kubelet expands nothing in these.
fn unexpanded_fields<'a>(container: &Container<'a>) -> impl Iterator<Item = (&'static str, &'a Value)> + use<'a> {
    let body = container.body;
    let hooks = ["postStart", "preStop"]
        .into_iter()
        .flat_map(move |hook| body["lifecycle"][hook]["exec"]["command"].items().iter().map(move |word| (hook, word)));
    let probes = ["livenessProbe", "readinessProbe", "startupProbe"].into_iter();
    hooks.chain(probes.flat_map(move |probe| ["host", "path"].map(|key| (probe, &body[probe]["httpGet"][key]))))
}

/// The names in `$NAME` and `${NAME}`.
fn shell_references(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|rest| {
        rest.strip_prefix('{').unwrap_or(rest).split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
    })
}

/// Anything else is a shell command, or the syntax of the program itself.
fn looks_like_variable(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

struct Scope<'s, 'a> {
    workload: &'s Workload<'a>,
    container: Container<'a>,
    environment: &'s Environment<'a>,
    faults: &'s mut Vec<Fault>,
}

impl Scope<'_, '_> {
    fn check_command_line(&mut self) {
        let plain = program_words(&self.container);
        for (key, user) in [("command", "command uses"), ("args", "args use")] {
            for field in self.container.body[key].items() {
                let in_script = || !plain.iter().any(|word| std::ptr::eq(*word, field));
                // A script that escapes the dollar sign wants the text as it is.
                let is_escaped = |name: &str| {
                    in_script() && !field.text().replace(&format!("\\$({name})"), "").contains(&format!("$({name})"))
                };
                for name in references(field.text()).filter(|name| !is_escaped(name)) {
                    let consequence = if in_script() {
                        "the kubelet leaves the text alone, so the shell tries to run it as a command"
                    } else {
                        "the kubelet passes the text through, so the program gets it in place of a value"
                    };
                    self.check_defined(name, field, user, consequence);
                }
            }
        }
    }

    fn check_env(&mut self) {
        for &(name, item) in &self.environment.unset_references {
            let own = item["name"].text();
            let consequence = format!("the kubelet passes the text through, so {own} holds it in place of a value");
            if matches!(self.environment.get(name), Lookup::Absent) {
                self.check_defined(name, &item["value"], &format!("env {own} uses"), &consequence);
                continue;
            }
            let (place, fix) = if name == own {
                ("only there", "write the value out: the kubelet does not see the image's own variables".to_owned())
            } else {
                ("only further down", format!("move {name} above {own}"))
            };
            let message =
                format!("env {own} uses $({name}), but container \"{}\" defines it {place}", self.container.name());
            let fault = self.fault(Severity::Error, &item["value"], name, message);
            self.faults.push(fault.consequence(consequence).fix(fix));
        }
    }

    fn check_mounts(&mut self) {
        for field in self.container.body["volumeMounts"].items().iter().map(|mount| &mount["subPathExpr"]) {
            for name in references(field.text()) {
                let consequence = "the container does not start: CreateContainerConfigError";
                if self.environment.value(name) == Some("") {
                    let message = format!("subPathExpr uses $({name}), which is empty");
                    let fault = self.fault(Severity::Error, field, name, message);
                    self.faults.push(fault.consequence(consequence).fix(format!("give {name} a value")));
                }
                self.check_defined(name, field, "subPathExpr uses", consequence);
            }
        }
    }

    fn check_probes(&mut self) {
        for (probe, words) in probe_commands(&self.container) {
            let has_shell = script_position(&words.iter().map(Value::text).collect::<Vec<_>>()).is_some();
            for (field, name) in words.iter().flat_map(|field| references(field.text()).map(move |name| (field, name)))
            {
                let Lookup::Present(variable) = self.environment.get(name) else {
                    let consequence = "the probe runs with the text in place of a value, and is likely to fail";
                    self.check_defined(name, field, &format!("{probe} uses"), consequence);
                    continue;
                };
                let (source, outcome) = match variable.field {
                    item if item["valueFrom"].is_object() => ("valueFrom", "becomes empty"),
                    item if item.get("name").is_none() => ("envFrom", "stays as written"),
                    _ => continue,
                };
                let message = format!("{probe} uses $({name}), which {outcome} there because it comes from {source}");
                let fix = if has_shell { "write" } else { "run the probe with `sh -c` and write" };
                self.faults.push(
                    self.fault(Severity::Warning, field, name, message)
                        .consequence(
                            "the kubelet fills a probe in from plain env values alone, so it runs without this one",
                        )
                        .fix(format!("{fix} \"${name}\", which the shell expands")),
                );
            }
        }
    }

    fn check_unexpanded(&mut self) {
        let is_set =
            |name: &&str| looks_like_variable(name) && matches!(self.environment.get(name), Lookup::Present(_));
        for (user, field) in unexpanded_fields(&self.container) {
            for name in references(field.text()).filter(is_set) {
                let message = format!("{user} uses $({name}), but the kubelet expands no variable there");
                let fault = self.fault(Severity::Warning, field, name, message);
                let fix = format!("run it with `sh -c` and write \"${name}\", or write the value out");
                self.faults.push(fault.consequence("the text is used in place of the value").fix(fix));
            }
        }
        // Without `command`, the image's entry point may be a script that expands them.
        let words = program_words(&self.container);
        if !self.container.body["command"].is_truthy() || words.len() != raw_words(&self.container).count() {
            return;
        }
        for field in words.into_iter().filter(|word| is_flag(word.text())) {
            for name in shell_references(field.text()).filter(is_set) {
                let message = format!("a flag uses ${name} as a shell would, but no shell runs it");
                let fault = self.fault(Severity::Warning, field, name, message);
                let consequence = "the program gets the text in place of a value, unless it expands variables itself";
                self.faults.push(fault.consequence(consequence).fix(format!("write $({name})")));
            }
        }
    }

    fn check_defined(&mut self, name: &str, field: &Value, user: &str, consequence: &str) {
        if !matches!(self.environment.get(name), Lookup::Absent) {
            return;
        }
        let variables = self.environment.variables();
        let near = near_name(name, variables.iter().map(|variable| variable.name.as_ref()));
        let is_script = field.text().contains(char::is_whitespace);
        let severity = match near {
            // `$(hostname)` beside HOSTNAME is a command.
            _ if !looks_like_variable(name) && (is_script || near.is_none()) => return,
            _ if !looks_like_variable(name) => Severity::Warning,
            None if INJECTED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => Severity::Warning,
            _ => Severity::Error,
        };
        let (defines, fix) = match near {
            Some(near) => (format!("defines {near}"), format!("write $({near}), or rename the variable to {name}")),
            None => {
                ("does not define it".to_owned(), format!("add {name} to env, or write $$({name}) to keep the text"))
            }
        };
        let message = format!("{user} $({name}), but container \"{}\" {defines}", self.container.name());
        let fault = self.fault(severity, field, name, message).consequence(consequence).fix(fix);
        self.faults.push(fault.respelt(&format!("$({name})"), near.map(|near| format!("$({near})")).as_deref()));
    }

    fn fault(&self, severity: Severity, field: &Value, name: &str, message: String) -> Fault {
        let fault = Fault::new(severity, Site::field(self.workload.object, field), name, message);
        let fault = fault.at_text(name);
        let is_absent = matches!(self.environment.get(name), Lookup::Absent);
        if is_absent { fault.lacks(Lack::of_name(&format!("name: {name}"), Weight::Essential)) } else { fault }
    }
}

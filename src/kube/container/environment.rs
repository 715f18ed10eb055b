//! A container's environment, as far as the render tells it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::expand::{expand, references, scalar_text};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Container, Manifest, Workload};
use crate::kube::release::Release;

#[derive(Debug, Clone)]
pub struct Variable<'a> {
    pub name: Cow<'a, str>,
    /// The item of `env` or `envFrom` that sets it.
    pub field: &'a Value,
    /// Expanded. None if it comes from a Secret, or from anything that is not in the render.
    pub value: Option<Cow<'a, str>>,
    /// False if there is no value, or it keeps a `$(VAR)` that only the cluster can fill in.
    pub is_exact: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Lookup<'e, 'a> {
    Present(&'e Variable<'a>),
    /// An `envFrom` from outside the chart, a Service or an operator may set it.
    Unknown,
    Absent,
}

pub struct Environment<'a> {
    variables: FxHashMap<Cow<'a, str>, Variable<'a>>,
    /// Any name that starts with one of these may be set.
    open_prefixes: Vec<&'a str>,
    has_service_links: bool,
    /// The names of the chart's Services in the pod's namespace.
    services: Vec<&'a str>,
    /// Each reference in an env value that nothing before it sets, with that item of `env`.
    pub unset_references: Vec<(&'a str, &'a Value)>,
}

impl<'a> Environment<'a> {
    pub fn of(release: &Release<'a>, workload: &Workload<'a>, container: &Container<'a>) -> Self {
        let namespace = release.namespace_of(workload.object);
        let services = release.of_kind("Service").iter().filter(|service| release.namespace_of(service) == namespace);
        let mut environment = Self {
            variables: FxHashMap::default(),
            open_prefixes: if workload.is_built_in() { Vec::new() } else { vec![""] },
            has_service_links: workload.spec()["enableServiceLinks"] != false,
            services: services.map(|service| service.name.as_str()).collect(),
            unset_references: Vec::new(),
        };
        for source in container.body["envFrom"].items() {
            let config_map = release.resolve("ConfigMap", namespace, source["configMapRef"]["name"].text()).object();
            let secret = || release.resolve("Secret", namespace, source["secretRef"]["name"].text()).object();
            environment.import(source, config_map.or_else(secret));
        }
        for item in container.body["env"].items() {
            environment.define(item, release, namespace);
        }
        environment
    }

    fn import(&mut self, source: &'a Value, object: Option<&'a Manifest>) {
        let prefix = source["prefix"].text();
        // An empty object is there for something in the cluster to fill. `binaryData` sets no variable.
        let is_filled = |o: &&Manifest| ["data", "stringData", "binaryData"].iter().any(|key| o.body[key].is_truthy());
        let Some(object) = object.filter(is_filled) else {
            return self.open_prefixes.push(prefix);
        };
        for (key, value) in object.body["data"].entries().chain(object.body["stringData"].entries()) {
            let name = if prefix.is_empty() { key.into() } else { format!("{prefix}{key}").into() };
            let value = (object.kind == "ConfigMap").then(|| scalar_text(value));
            self.set(Variable { name, field: source, is_exact: value.is_some(), value });
        }
    }

    fn define(&mut self, item: &'a Value, release: &Release<'a>, namespace: &'a str) {
        let (name, from) = (scalar_text(&item["name"]), &item["valueFrom"]);
        if !from.is_object() {
            for referred in references(item["value"].text()) {
                if matches!(self.get(referred), Lookup::Absent) {
                    self.unset_references.push((referred, item));
                }
            }
            let (value, is_exact) = self.expand(scalar_text(&item["value"]));
            return self.set(Variable { name, field: item, value: Some(value), is_exact });
        }
        let mut value = (from["fieldRef"]["fieldPath"] == "metadata.namespace").then_some(namespace.into());
        if let Some(selector) = from.get("configMapKeyRef")
            && let Some(config_map) = release.resolve("ConfigMap", namespace, selector["name"].text()).object()
        {
            value = config_map.body["data"].get(selector["key"].text()).map(scalar_text);
            if value.is_none() && selector["optional"] == true {
                return;
            }
        }
        self.set(Variable { name, field: item, is_exact: value.is_some(), value });
    }

    fn set(&mut self, variable: Variable<'a>) {
        self.variables.insert(variable.name.clone(), variable);
    }

    pub fn get(&self, name: &str) -> Lookup<'_, 'a> {
        let is_open = || self.open_prefixes.iter().any(|prefix| name.starts_with(prefix));
        let is_linked =
            || self.is_service_variable(name) && (self.has_service_links || name.starts_with("KUBERNETES_"));
        match self.variables.get(name) {
            Some(variable) => Lookup::Present(variable),
            None if is_open() || is_linked() => Lookup::Unknown,
            None => Lookup::Absent,
        }
    }

    /// The value of a variable that is set, if the render tells all of it.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.variables.get(name).filter(|variable| variable.is_exact)?.value.as_deref()
    }

    /// The variables that are set, by name. Of several definitions, the one that wins.
    pub fn variables(&self) -> Vec<&Variable<'a>> {
        let mut variables: Vec<_> = self.variables.values().collect();
        variables.sort_unstable_by_key(|variable| &variable.name);
        variables
    }

    /// The text as the program gets it, and whether that is certain.
    pub(super) fn expand(&self, text: Cow<'a, str>) -> (Cow<'a, str>, bool) {
        if !text.contains('$') {
            return (text, true);
        }
        let mut is_exact = true;
        let expanded = expand(&text, |name| match self.get(name) {
            Lookup::Present(variable) => {
                is_exact &= variable.is_exact;
                variable.value.as_deref()
            }
            other => {
                is_exact &= matches!(other, Lookup::Absent);
                None
            }
        });
        expanded.map_or((text, false), |expanded| (expanded.into(), is_exact))
    }

    /// Whether the kubelet would set this name for some Service, which need not be the chart's.
    fn is_service_variable(&self, name: &str) -> bool {
        let is_link = |rest: &str| match rest.split('_').collect::<Vec<_>>()[..] {
            [port, "TCP" | "UDP" | "SCTP"] | [port, "TCP" | "UDP" | "SCTP", "PROTO" | "PORT" | "ADDR"] => {
                port.parse::<u16>().is_ok()
            }
            _ => false,
        };
        // `N_PORT` holds a URL. Whoever writes `$(HTTP_PORT)` wants a number, so it counts only for a known Service.
        let is_known = |stem: &str| {
            self.services.iter().chain(&["kubernetes"]).any(|service| service.replace('-', "_").to_uppercase() == stem)
        };
        name.ends_with("_SERVICE_HOST")
            || name.ends_with("_SERVICE_PORT")
            || name.contains("_SERVICE_PORT_")
            || name.split_once("_PORT_").is_some_and(|(_, rest)| is_link(rest))
            || name.strip_suffix("_PORT").is_some_and(is_known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::container::tests::with_container;

    fn describe(lookup: Lookup) -> String {
        match lookup {
            Lookup::Present(Variable { value: Some(value), is_exact: true, .. }) => value.to_string(),
            Lookup::Present(variable) => format!("about {}", variable.value.as_deref().unwrap_or("?")),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn keeps_present_absent_and_unknown_apart() {
        let container = "
            envFrom:
            - {configMapRef: {name: settings}, prefix: C_}
            - {secretRef: {name: keys}}
            - {secretRef: {name: outside}, prefix: X_}
            env:
            - {name: EARLY, value: $(LATE)}
            - {name: LATE, value: 7}
            - {name: C_mode, value: $(C_mode)-2}
            - {name: RAW, valueFrom: {configMapKeyRef: {name: settings, key: raw}}}
            - {name: SKIPPED, valueFrom: {configMapKeyRef: {name: settings, key: none, optional: true}}}
            - {name: NS, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: URL, value: $(NS)/$(TOKEN)}";
        with_container(container, |release, workload, container| {
            let environment = Environment::of(release, workload, container);
            for (name, expected) in [
                ("EARLY", "$(LATE)"),
                ("LATE", "7"),
                ("C_mode", "fast-2"),
                ("RAW", "$(LATE)"),
                ("SKIPPED", "Absent"),
                ("TOKEN", "about ?"),
                ("URL", "about team/$(TOKEN)"),
                ("X_ANY", "Unknown"),
                ("DB_SERVICE_HOST", "Unknown"),
                ("DB_PORT_5432_TCP_ADDR", "Unknown"),
                ("DB_PORT_NAME", "Absent"),
            ] {
                assert_eq!(describe(environment.get(name)), expected, "{name}");
            }
            assert_eq!(environment.unset_references.iter().map(|(name, _)| *name).collect::<Vec<_>>(), ["LATE"]);
        });
    }
}

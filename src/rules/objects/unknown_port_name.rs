use super::support::selector::{Labelled, Selector, monitors, pods_of, reaches};
use super::support::words::{near_name, only};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Workload};
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "unknown-port-name",
    severity: Severity::Error,
    since: 1,
    summary: "A probe, Service, monitor or network policy names a port that its target does not have",
    breaks: "The probe never gets an answer, the Service port has no endpoints, the monitor scrapes nothing, or the \
             policy blocks the traffic. It is a warning when the object's other ports work. A port that has a \
             switch of its own is left alone. \
             The port of an init container counts only if that is a sidecar, with `restartPolicy: Always`.",
    example: "kind: Service\nspec:\n  ports:\n    - port: 80\n      targetPort: web  # the container calls it http",
    fix: "Use the name that the container or Service gives the port.",
    check: Check::Release(check),
};

fn check<'a>(release: &Release<'a>, faults: &mut Vec<Fault>) {
    for workload in release.workloads.iter().filter(|workload| workload.is_built_in()) {
        check_probes(workload, faults);
    }
    for service in release.of_kind("Service") {
        let fields = service.body["spec"]["ports"].items().iter().map(|port| &port["targetPort"]);
        if fields.clone().any(Value::is_string) {
            let targets = Targets::of_pods(pods_of(release, service));
            targets.check(service, fields, "targetPort", "that port of the Service has no endpoints", faults);
        }
    }
    for policy in release.of_kind("NetworkPolicy") {
        let selector = Selector::of(&policy.body["spec"]["podSelector"]);
        let is_selected = |pods: &&Workload<'a>| {
            !selector.is_empty() && selector.selects(&Labelled::pod(pods)) && reaches(release, policy, pods.object)
        };
        let ports = policy.body["spec"]["ingress"].items().iter().flat_map(|rule| rule["ports"].items());
        let (targets, fields) =
            (Targets::of_pods(release.workloads.iter().filter(is_selected)), ports.map(|port| &port["port"]));
        targets.check(policy, fields, "port", "the rule lets no traffic in", faults);
    }
    for (kind, list) in [("PodMonitor", "podMetricsEndpoints"), ("ServiceMonitor", "endpoints")] {
        for monitor in monitors(release, kind) {
            let selector = Selector::of(&monitor.body["spec"]["selector"]);
            let selects = |target: Labelled<'a>| {
                !selector.is_empty() && selector.selects(&target) && reaches(release, monitor, target.object)
            };
            let targets = match kind {
                "PodMonitor" => {
                    Targets::of_pods(release.workloads.iter().filter(|workload| selects(Labelled::pod(workload))))
                }
                _ => Targets::of_services(
                    release.of_kind("Service").iter().copied().filter(|service| selects(Labelled::object(service))),
                ),
            };
            let fields = monitor.body["spec"][list].items().iter().map(|endpoint| &endpoint["port"]);
            targets.check(monitor, fields, "port", "Prometheus does not scrape it, and reports no error", faults);
        }
    }
}

fn port_names(holder: &Value) -> impl Iterator<Item = &str> + Clone {
    holder["ports"].items().iter().filter_map(|port| port["name"].as_str())
}

/// A number in quotes is no name at all, which another rule reports.
fn name_in(field: &Value) -> Option<&str> {
    field.as_str().filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()))
}

fn fix<'n>(name: &str, names: impl Iterator<Item = &'n str>) -> String {
    near_name(name, names)
        .map_or_else(|| format!("use a port that exists, or declare {name}"), |near| format!("write {near}"))
}

fn check_probes(workload: &Workload, faults: &mut Vec<Fault>) {
    for container in workload.containers() {
        for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
            let body = &container.body[probe];
            let action = body.get("httpGet").unwrap_or(&body["tcpSocket"]);
            let (field, names) = (&action["port"], port_names(container.body));
            let Some(name) = name_in(field).filter(|name| names.clone().all(|known| known != *name)) else { continue };
            let message = format!(
                "{probe} uses the port {name}, but container \"{}\" has {}",
                container.name(),
                only(names.clone())
            );
            // The kubelet discards the result of a probe that it cannot run.
            let (severity, consequence) = match probe {
                "livenessProbe" => (Severity::Warning, "the probe never runs, so a hung container is never restarted"),
                _ => (Severity::Error, "the probe never succeeds, so the pod never becomes ready"),
            };
            let fault = Fault::new(severity, Site::field(workload.object, field), probe, message);
            let fault = fault.consequence(consequence).fix(fix(name, names.clone()));
            let ports = container.body["ports"].items().iter();
            let fault = ports.fold(fault, |fault, port| fault.against(workload.object, &port["name"]));
            faults.push(fault.lacks(Lack::of_name(&format!("name: {name}"), Weight::Essential)));
        }
    }
}

/// The port names of the pods or Services that an object selects.
#[derive(Default)]
struct Targets<'a> {
    /// None if there are none, or an operator may add ports.
    first: Option<&'a Manifest>,
    names: Vec<&'a str>,
    /// The fields that hold the names, each with its object.
    fields: Vec<(&'a Manifest, &'a Value)>,
}

impl<'a> Targets<'a> {
    fn of_pods<'w>(pods: impl Iterator<Item = &'w Workload<'a>>) -> Self
    where
        'a: 'w,
    {
        let mut targets = Self::default();
        for pod in pods.filter(|pod| !pod.object.is_test()) {
            if !pod.is_built_in() {
                return Self::default();
            }
            targets.first.get_or_insert(pod.object);
            pod.running_containers().for_each(|container| targets.add(pod.object, container.body));
        }
        targets
    }

    fn of_services(services: impl Iterator<Item = &'a Manifest>) -> Self {
        let mut targets = Self::default();
        for service in services {
            targets.first.get_or_insert(service);
            targets.add(service, &service.body["spec"]);
        }
        targets
    }

    fn add(&mut self, object: &'a Manifest, holder: &'a Value) {
        self.names.extend(port_names(holder));
        self.fields.extend(holder["ports"].items().iter().map(|port| (object, &port["name"])));
    }

    fn check<'f>(
        &self,
        object: &Manifest,
        fields: impl Iterator<Item = &'f Value> + Clone,
        key: &str,
        consequence: &str,
        faults: &mut Vec<Fault>,
    ) {
        let Some(target) = self.first else { return };
        let unknown = |field: &'f Value| name_in(field).filter(|name| !self.names.contains(name));
        for (field, name) in fields.clone().filter_map(|field| Some((field, unknown(field)?))) {
            let is_certain = fields.clone().all(|field| unknown(field).is_some());
            let severity = if is_certain { Severity::Error } else { Severity::Warning };
            let message = format!("{key} names the port {name}, but {} has {}", target.id(), only(&self.names));
            let fault = Fault::new(severity, Site::field(object, field), name, message);
            let fault = fault.consequence(consequence).fix(fix(name, self.names.iter().copied()));
            let only_one = if let [only] = self.names[..] { Some(only) } else { None };
            let fault = fault.respelt(name, near_name(name, self.names.iter().copied()).or(only_one));
            let fault = self.fields.iter().fold(fault, |fault, (holder, field)| fault.against(holder, field));
            faults.push(fault.lacks(Lack::of_name(&format!("name: {name}"), Weight::Leftover)));
        }
    }
}

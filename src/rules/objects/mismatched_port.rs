use super::support::selector::pods_of;
use super::support::words::{only, raw_words};
use crate::base::value::{Value, ValueExt};
use crate::kube::container::CommandLine;
use crate::kube::manifest::{Container, Manifest, Workload};
use crate::kube::references::Purpose;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "mismatched-port",
    severity: Severity::Warning,
    since: 1,
    summary: "A Service, a container port and the program's listen flag disagree about a port's number",
    breaks: "Connections go to a port where nothing listens. It happens when one of the places follows a value and \
             another has the number written out. A number that the pod's flags, variables, probes or config files \
             mention is taken to be served.",
    example: "kind: Service\nspec:\n  ports:\n    - name: http\n      port: {{ .Values.service.port }}  # no targetPort; the container's http is 8080",
    fix: "Take the number from one value everywhere, and let the Service name the port in `targetPort`.",
    check: Check::Release(check),
};

const CONSEQUENCE: &str = "connections go to a port where nothing listens";

/// The flags that set a program's main port, as opposed to one for metrics or health.
const LISTEN_FLAGS: [&str; 7] =
    ["listen", "listen-addr", "listen-address", "listen-port", "port", "secure-port", "web.listen-address"];

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for service in release.of_kind("Service") {
        let ports = service.body["spec"]["ports"].items().iter();
        faults.extend(ports.filter_map(|port| judge_target(release, service, port)));
    }
    for workload in release.workloads.iter().filter(|workload| workload.is_built_in()) {
        faults.extend(workload.running_containers().filter_map(|container| judge_flag(release, workload, &container)));
        faults.extend(judge_scrape_port(release, workload));
    }
}

fn declared_ports<'a>(workload: &Workload<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    workload.running_containers().flat_map(|container| container.body["ports"].items())
}

fn judge_target<'a>(release: &Release<'a>, service: &'a Manifest, port: &'a Value) -> Option<Fault> {
    let field = port.get("targetPort").filter(|target| target.is_truthy()).unwrap_or(&port["port"]);
    // Clients of a headless Service connect to the pods themselves.
    let number = field.as_i64().filter(|_| service.body["spec"]["clusterIP"] != "None")?;
    let pods: Vec<&Workload> = pods_of(release, service).filter(|pod| !pod.object.is_test()).collect();
    let declared: Vec<&Value> = pods.iter().flat_map(|pod| declared_ports(pod)).collect();
    if declared.iter().any(|own| own["containerPort"] == number) || pods.iter().any(|pod| !pod.is_built_in()) {
        return None;
    }
    let is_only_pair = declared.len() == 1 && service.body["spec"]["ports"].items().len() == 1;
    let meant = declared.iter().find(|own| is_only_pair || own["name"].is_string() && own["name"] == port["name"])?;
    if pods.iter().any(|pod| mentions(release, pod, number)) {
        return None;
    }
    let message =
        format!("the Service sends to port {number}, but {} declares {}", pods[0].object.id(), meant["containerPort"]);
    let fault = Fault::new(RULE.severity, Site::field(service, field), port["name"].text(), message)
        .consequence(CONSEQUENCE)
        .fix("name the container's port in targetPort, or take both numbers from one value");
    let holder = pods.iter().find(|pod| pod.object.path_of(meant).is_some())?;
    Some(fault.against(holder.object, &meant["containerPort"]))
}

fn judge_scrape_port<'a>(release: &Release<'a>, workload: &Workload<'a>) -> Option<Fault> {
    let field = workload.template["metadata"]["annotations"].get("prometheus.io/port")?;
    let (number, first) = (field.text().parse().ok()?, declared_ports(workload).next()?);
    if mentions(release, workload, number) {
        return None;
    }
    let declared = only(declared_ports(workload).map(|port| &port["containerPort"]));
    let message = format!("prometheus.io/port is {number}, but the pod declares {declared}");
    let fault = Fault::new(RULE.severity, Site::field(workload.object, field), "prometheus.io/port", message);
    let fault =
        declared_ports(workload).fold(fault, |fault, port| fault.against(workload.object, &port["containerPort"]));
    let fault = fault.related("the pod's ports", Site::field(workload.object, first));
    let fault = fault.lacks(Lack::of_name(&number.to_string(), Weight::Leftover));
    Some(Fault { since: 2, ..fault.consequence(CONSEQUENCE).fix("take the number from the same value as the port") })
}

fn judge_flag<'a>(release: &Release<'a>, workload: &Workload<'a>, container: &Container<'a>) -> Option<Fault> {
    let [port] = container.body["ports"].items() else { return None };
    let declared = port["containerPort"].as_i64()?;
    if !raw_words(container).any(|word| word.text().contains("listen") || word.text().contains("port")) {
        return None;
    }
    let line = CommandLine::of(release, workload, container);
    let flag = line.flags.iter().rfind(|flag| LISTEN_FLAGS.contains(&flag.name()))?;
    let address = flag.exact_value()?;
    let number: i64 = address.rsplit(':').next()?.parse().ok()?;
    // A proxy in the same pod stands before a program that listens on loopback.
    let is_local = address.starts_with("127.") || address.starts_with("localhost");
    let is_configured = || {
        line.words.iter().any(|word| has_number(&word.text, declared))
            || container.body["env"].items().iter().any(|item| holds_number(&item["value"], declared))
    };
    if number == 0 || is_local || declared_ports(workload).any(|own| own["containerPort"] == number) || is_configured()
    {
        return None;
    }
    let message = format!(
        "{} makes the program listen on {number}, but container \"{}\" declares the port {declared}",
        flag.spelling,
        container.name()
    );
    let fault =
        Fault::new(RULE.severity, Site::field(workload.object, flag.value.as_ref()?.field), flag.name(), message);
    let fault = fault.consequence(CONSEQUENCE).fix("take both numbers from one value");
    Some(fault.against(workload.object, &port["containerPort"]))
}

fn mentions<'a>(release: &Release<'a>, workload: &Workload<'a>, number: i64) -> bool {
    let mut found = false;
    let mut search = |value: &Value| {
        value.for_each_scalar(&mut |_, scalar| found = found || holds_number(scalar, number));
    };
    // An init container may write the program's config, so all but its own ports count.
    for container in workload.containers() {
        let fields = container.body.entries().filter(|(key, _)| *key != "ports");
        fields.for_each(|(_, field)| search(field));
    }
    declared_ports(workload).for_each(&mut search);
    for reference in workload.object.references().filter(|reference| reference.edge.purpose == Purpose::Config) {
        for object in release.named(reference.kind, reference.name) {
            ["data", "stringData"].iter().for_each(|field| search(&object.body[field]));
        }
    }
    found
}

fn holds_number(scalar: &Value, number: i64) -> bool {
    scalar.as_f64() == Some(number as f64) || has_number(scalar.text(), number)
}

fn has_number(text: &str, number: i64) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(number))
}

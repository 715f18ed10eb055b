use super::support::words::{near_name, only};
use crate::base::value::{Value, ValueExt};
use crate::kube::container::scalar_text;
use crate::kube::manifest::Manifest;
use crate::kube::references::{Purpose, Reference, Target};
use crate::kube::release::Release;
use crate::rules::outside::may_have_unseen_pods;
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "missing-backend",
    severity: Severity::Error,
    since: 1,
    summary: "An Ingress, route, webhook or APIService points at a Service or port that the chart does not render",
    breaks: "Requests through the Ingress or route fail. A webhook that cannot be reached blocks every request that it \
             covers, and an unreachable APIService breaks API discovery for the whole cluster. Services that the user \
             names or an operator creates are left alone.",
    example: "backend:\n  service:\n    name: {{ include \"app.fullname\" . }}\n    port:\n      number: 8080  # the Service's port is 80",
    fix: "Take the name, namespace and port from the same values as the Service does.",
    check: Check::Release(check),
};

const FIX: &str = "take the name, namespace and port from the same values as the Service does";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for backend in release.references(Purpose::Backend) {
        // The AWS load balancer controller reads such a backend from an annotation.
        if backend.kind == "Service" && !backend.object.is_in_crds_folder() && port_of(backend) != "use-annotation" {
            faults.extend(judge(release, backend).map(|fault| fault.consequence(backend.consequence())));
        }
    }
}

/// A number or a name. Null if the backend leaves it out.
fn port_of<'a>(backend: &Reference<'a>) -> &'a Value {
    match &backend.parent["port"] {
        _ if backend.key == "serviceName" => &backend.parent["servicePort"],
        port if port.is_object() => port.get("number").unwrap_or(&port["name"]),
        port => port,
    }
}

fn judge<'a>(release: &Release<'a>, backend: &Reference<'a>) -> Option<Fault> {
    let Reference { object, name, .. } = *backend;
    match release.target(backend) {
        Target::Present(service) => return judge_port(backend, service),
        Target::Outside | Target::Issued => return None,
        Target::Elsewhere(service) => {
            let (searched, actual) = (release.namespace_searched(backend), release.namespace_of(service));
            let message = format!("the backend is Service/{name} in {searched}, but that Service is in {actual}");
            let field = if backend.namespace.is_some() { &backend.parent["namespace"] } else { backend.field };
            let fault = Fault::new(Severity::Error, Site::field(object, field), "namespace", message);
            return Some(fault.fix(FIX).against_name_of(service).claim(Claim::Name));
        }
        Target::Absent => {}
    }
    let names = || release.of_kind("Service").iter().map(|service| service.name.as_str());
    let has_namesake = names().any(|other| other == object.name);
    if !has_namesake && may_have_unseen_pods(release) {
        return None;
    }
    let near = near_name(name, names());
    let severity = if has_namesake || near.is_some() { Severity::Error } else { Severity::Warning };
    let message = format!(
        "the backend is Service/{name}, but of Services the chart renders {}",
        only(near.into_iter().chain(names()))
    );
    let fault = Fault::new(severity, Site::field(object, backend.field), "name", message);
    Some(fault.fix(FIX).claim(Claim::Name).lacks(Lack::of_kinds(&["Service"], Weight::Leftover)))
}

fn judge_port(backend: &Reference, service: &Manifest) -> Option<Fault> {
    let (object, port) = (backend.object, port_of(backend));
    // The API server calls a webhook or an aggregated API on 443 unless it is told otherwise.
    let default = (object.kind != "Ingress" && !object.kind.ends_with("Route")).then(|| Value::from(443));
    let wanted = Some(port.clone()).filter(Value::is_truthy).or(default)?;
    let ports = service.body["spec"]["ports"].items();
    let is_wanted = |port: &Value| scalar_text(&port["port"]) == scalar_text(&wanted) || port["name"] == wanted;
    if ports.is_empty() || ports.iter().any(is_wanted) {
        return None;
    }
    let key = if wanted.is_string() { "name" } else { "port" };
    let known = only(ports.iter().map(|port| scalar_text(&port[key])).filter(|port| !port.is_empty()));
    let message = format!("the backend uses port {} of {}, which has {known}", scalar_text(&wanted), service.id());
    // ingress-nginx also takes the number of the pod's port.
    let is_tolerated = object.kind == "Ingress" && ports.iter().any(|port| port["targetPort"] == wanted);
    let severity = if is_tolerated { Severity::Warning } else { Severity::Error };
    let field = if port.is_null() { backend.field } else { port };
    let fault = Fault::new(severity, Site::field(object, field), "port", message).fix(FIX);
    let fault = ports.iter().fold(fault, |fault, port| fault.against(service, &port[key]));
    Some(fault.lacks(Lack::of_name(&scalar_text(&wanted), Weight::Leftover)))
}

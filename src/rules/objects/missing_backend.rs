use super::support::words::{near_name, only};
use crate::base::value::{Value, ValueExt};
use crate::kube::container::scalar_text;
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::rules::outside::{is_named_by_user, may_have_unseen_pods};
use crate::rules::switches::switches_off;
use crate::rules::{Check, Fault, Rule, Severity, Site};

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

struct Backend<'a> {
    name: &'a Value,
    namespace: &'a Value,
    /// A number or a name. Null is `default_port`.
    port: &'a Value,
    default_port: Option<i64>,
}

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for object in release.objects.iter().filter(|object| !object.is_in_crds_folder()) {
        let (backends, consequence) = backends_of(object);
        faults.extend(
            backends.iter().filter_map(|backend| Some(judge(release, object, backend)?.consequence(consequence))),
        );
    }
}

fn backends_of(object: &Manifest) -> (Vec<Backend<'_>>, &'static str) {
    fn of_server(service: &Value) -> Backend<'_> {
        Backend {
            name: &service["name"],
            namespace: &service["namespace"],
            port: &service["port"],
            default_port: Some(443),
        }
    }
    fn of_ingress(backend: &Value) -> Backend<'_> {
        let (name, port) = match backend.get("service") {
            Some(service) => (&service["name"], service["port"].get("number").unwrap_or(&service["port"]["name"])),
            None => (&backend["serviceName"], &backend["servicePort"]),
        };
        Backend { name, namespace: &Value::Null, port, default_port: None }
    }
    let spec = || &object.body["spec"];
    match object.kind.as_str() {
        "Ingress" => {
            let paths = spec()["rules"].items().iter().flat_map(|rule| rule["http"]["paths"].items());
            let backends = paths.map(|path| &path["backend"]).chain(spec().get("defaultBackend")).map(of_ingress);
            // The AWS load balancer controller reads such a backend from an annotation.
            (backends.filter(|backend| backend.port != "use-annotation").collect(), "requests for that path fail")
        }
        "HTTPRoute" | "GRPCRoute" | "TCPRoute" | "TLSRoute" | "UDPRoute" => {
            let backends = spec()["rules"].items().iter().flat_map(|rule| rule["backendRefs"].items());
            let services = backends.filter(|backend| matches!(backend["kind"].text(), "" | "Service"));
            (
                services.map(|service| Backend { default_port: None, ..of_server(service) }).collect(),
                "requests on that route fail",
            )
        }
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            let services = object.body["webhooks"].items().iter().map(|webhook| &webhook["clientConfig"]["service"]);
            (
                services.map(of_server).collect(),
                "the API server cannot call the webhook, so it refuses or skips what the webhook covers",
            )
        }
        "APIService" => (
            vec![of_server(&spec()["service"])],
            "the API stays unavailable, which breaks discovery in the whole cluster",
        ),
        "CustomResourceDefinition" => {
            let service = spec()["conversion"]["webhook"]["clientConfig"].get("service");
            (
                service.map(of_server).into_iter().collect(),
                "resources of this kind cannot be converted between versions",
            )
        }
        _ => (Vec::new(), ""),
    }
}

fn judge<'a>(release: &Release<'a>, object: &'a Manifest, backend: &Backend<'a>) -> Option<Fault> {
    let name = backend.name.as_str().filter(|name| !name.is_empty())?;
    let namespace = backend.namespace.as_str().unwrap_or(release.namespace_of(object));
    if let Some(service) = release.find("Service", namespace, name) {
        return judge_port(object, backend, service);
    }
    if release.is_external("Service", name) {
        return None;
    }
    if let Some(service) = release.named("Service", name).first() {
        let message = format!(
            "the backend is Service/{name} in {namespace}, but that Service is in {}",
            release.namespace_of(service)
        );
        let field = if backend.namespace.is_null() { backend.name } else { backend.namespace };
        return Some(Fault::new(Severity::Error, Site::field(object, field), "namespace", message).fix(FIX));
    }
    let names = || release.of_kind("Service").iter().map(|service| service.name.as_str());
    let has_namesake = names().any(|other| other == object.name);
    if is_named_by_user(release, "Service", name)
        || !has_namesake && (may_have_unseen_pods(release) || switches_off(release, &[name]))
    {
        return None;
    }
    let near = near_name(name, names());
    let severity = if has_namesake || near.is_some() { Severity::Error } else { Severity::Warning };
    let message = format!(
        "the backend is Service/{name}, but of Services the chart renders {}",
        only(near.into_iter().chain(names()))
    );
    Some(Fault::new(severity, Site::field(object, backend.name), "name", message).fix(FIX))
}

fn judge_port(object: &Manifest, backend: &Backend, service: &Manifest) -> Option<Fault> {
    let wanted = Some(backend.port.clone()).filter(Value::is_truthy).or(backend.default_port.map(Value::from))?;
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
    let field = if backend.port.is_null() { backend.name } else { backend.port };
    Some(Fault::new(severity, Site::field(object, field), "port", message).fix(FIX).chosen(&wanted).made_of(wanted))
}

//! Services, Ingresses and network policies.

use itertools::Itertools;

use super::part::{PORTS, Part};
use crate::base::value::ValueExt;
use crate::kube::schema::formats::{self, unless};

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "Service" => {
            it.at("spec").require();
            if it.object.name.starts_with(char::is_numeric) {
                it.at("metadata").at("name").format(formats::dns_1035_label);
            }
        }
        "ServiceSpec" => service(it),
        "ServicePort" => {
            it.at("port").range(PORTS);
            it.at("targetPort").range_or_zero(PORTS);
            it.at("nodePort").range_or_zero(PORTS);
            it.at("appProtocol").not_blank().format(formats::qualified_name);
        }
        "EndpointAddress" => _ = it.at("ip").format(formats::ip),
        "EndpointPort" if it.object.kind == "Endpoints" => {
            it.at("port").range(PORTS);
            it.at("name").format(formats::dns_label);
        }
        "EndpointSubset" if !it.at("notReadyAddresses").is_set() => _ = it.at("addresses").require(),
        "Ingress" => {
            let (spec, metadata) = (it.at("spec"), it.at("metadata"));
            let (class, annotations) = (spec.require().at("ingressClassName"), metadata.at("annotations"));
            let annotation = annotations.at("kubernetes.io/ingress.class");
            if annotation.value().is_string() {
                let class = if annotation.value() == class.value() { class.until(26) } else { class };
                class.against(&annotation).forbid("beside the annotation kubernetes.io/ingress.class");
            }
        }
        "IngressSpec" => {
            it.at("ingressClassName").not_blank().format(formats::dns_name);
            if !it.at("defaultBackend").is_set() && !it.at("backend").is_set() {
                it.at("rules").require_for("without a default backend");
            }
        }
        "IngressRule" => _ = it.at("host").format(ingress_host),
        "IngressTLS" => {
            it.at("hosts").format(formats::wildcard_host);
            if it.object.api_version == "networking.k8s.io/v1" {
                it.at("secretName").format(formats::dns_name);
            }
        }
        "HTTPIngressRuleValue" => _ = it.at("paths").not_empty(),
        "HTTPIngressPath" => {
            let path = it.at("path");
            match it.value()["pathType"].text() {
                kind @ ("Exact" | "Prefix") => _ = path.require_for(&format!("for pathType {kind}")).format(plain_path),
                _ => _ = path.format(formats::absolute_path),
            }
        }
        "IngressBackend" if it.object.api_version == "networking.k8s.io/v1" => it.exactly_one(&["service", "resource"]),
        "IngressServiceBackend" => {
            it.at("name").format(formats::dns_1035_label);
            it.at("port").require();
        }
        "ServiceBackendPort" => {
            it.at("name").format(formats::port_name);
            if it.value()["number"] != 0 || !it.at("name").is_set() {
                it.exactly_one(&["name", "number"]);
                it.at("number").range(PORTS);
            }
        }
        "IngressClassSpec" => _ = it.at("controller").require().format(controller_name),
        "NetworkPolicyPort" => {
            let (port, end) = (it.at("port"), it.at("endPort").since(22));
            it.at("protocol").not_blank();
            port.not_blank().range(PORTS).format(formats::port_name);
            match port.value().as_i64() {
                Some(first) => _ = end.against(&port).range(first..=65535),
                None => end.against(&port).forbid("unless port is a number"),
            }
        }
        "NetworkPolicyPeer" if it.at("ipBlock").is_set() => {
            it.at("podSelector").forbid("beside ipBlock");
            it.at("namespaceSelector").forbid("beside ipBlock");
        }
        "NetworkPolicyPeer" if !it.at("podSelector").is_set() => {
            it.exactly_one(&["podSelector", "namespaceSelector", "ipBlock"])
        }
        "NetworkPolicySpec" if it.value()["policyTypes"].items().len() > 2 => {
            it.at("policyTypes").refuse("has more than two items", "name Ingress and Egress once each")
        }
        "IPBlock" => {
            it.at("cidr").format(formats::cidr);
            it.at("except").format(formats::cidr);
        }
        _ => {}
    }
}

fn ingress_host(host: &str) -> Option<String> {
    unless(formats::ip(host).is_some(), "has to be a name, not an address").or_else(|| formats::wildcard_host(host))
}

fn plain_path(path: &str) -> Option<String> {
    let bad = ["//", "/./", "/../", "%2f", "%2F"].into_iter().find(|part| path.contains(part));
    formats::absolute_path(path).or_else(|| bad.map(|part| format!("may not contain \"{part}\"")))
}

fn controller_name(name: &str) -> Option<String> {
    match name.split_once('/') {
        Some((domain, path)) if !path.is_empty() => formats::dns_name(domain),
        _ => Some("has to be a path below a domain, like example.com/ingress".to_owned()),
    }
}

fn service(it: &Part) {
    let (kind, address, ports) = (it.at("type"), it.at("clusterIP"), it.at("ports"));
    if kind.text() == "ExternalName" {
        let without_root = |name: &str| formats::dns_name(name.strip_suffix('.').unwrap_or(name));
        it.at("externalName").against(&kind).require_for("for type ExternalName").format(without_root);
        for key in ["clusterIP", "ipFamilies", "ipFamilyPolicy"] {
            it.at(key).against(&kind).forbid("for type ExternalName");
        }
    } else if address.text() != "None" {
        address.format(formats::ip);
        ports.not_empty();
    }
    if kind.text() != "LoadBalancer" {
        it.at("allocateLoadBalancerNodePorts").since(22).against(&kind).forbid("unless the type is LoadBalancer");
    }
    let health = it.at("healthCheckNodePort");
    if *health.range_or_zero(PORTS).value() != 0
        && (kind.text() != "LoadBalancer" || it.value()["externalTrafficPolicy"] != "Local")
    {
        health.against(&kind).forbid("unless the type is LoadBalancer and externalTrafficPolicy is Local");
    }
    it.at("externalIPs").format(formats::ip);
    it.at("loadBalancerSourceRanges").format(|range| formats::cidr(range.trim()));
    it.at("loadBalancerClass").since(22).not_blank().format(formats::qualified_name);
    it.at("internalTrafficPolicy").since(22).not_blank();
    it.at("ipFamilyPolicy").not_blank();
    it.at("ipFamilies").items().filter(|family| *family.value() == "").for_each(|family| _ = family.not_blank());
    it.at("trafficDistribution").since(31).not_blank().words(&["PreferClose", "PreferSameNode", "PreferSameZone"]);
    if it.value()["sessionAffinity"] == "ClientIP" {
        it.at("sessionAffinityConfig").at("clientIP").at("timeoutSeconds").range(1..=86400);
    }
    let on_nodes = ports.items().filter(|port| port.value()["nodePort"].is_truthy());
    let socket = |port: &Part| (port.value()["nodePort"].as_i64(), port.value()["protocol"].text().replace("TCP", ""));
    for port in on_nodes.duplicates_by(socket) {
        port.at("nodePort").refuse("is taken by another port of the Service", "give each port its own nodePort");
    }
}

//! Pods, but for their containers, volumes and scheduling.

use itertools::Itertools;

use super::part::Part;
use crate::base::value::ValueExt;
use crate::kube::schema::formats;

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "Pod" | "PodTemplateSpec" => _ = it.at("spec").require(),
        "PodSpec" => spec(it),
        "PodDNSConfig" => {
            it.at("nameservers").format(formats::ip);
            if it.value()["nameservers"].items().len() > 3 {
                it.at("nameservers").refuse("has more than 3 entries", "keep the first three");
            }
            it.at("searches").until(32).format(|name| formats::dns_name(name.strip_suffix('.').unwrap_or(name)));
            it.at("searches").since(33).format(search_domain);
        }
        "PodDNSConfigOption" => _ = it.at("name").require(),
        "HostAlias" => {
            it.at("ip").format(formats::ip);
            it.at("hostnames").format(formats::dns_name);
        }
        "PodOS" => _ = it.at("name").words(&["linux", "windows"]),
        "PodReadinessGate" => _ = it.at("conditionType").format(formats::qualified_name),
        "PodSchedulingGate" => _ = it.at("name").format(formats::qualified_name),
        _ => {}
    }
}

fn search_domain(name: &str) -> Option<String> {
    formats::dns_name(&name.strip_suffix('.').unwrap_or(name).replace('_', "x")).filter(|_| name != ".")
}

fn spec(it: &Part) {
    let account = if it.at("serviceAccountName").is_set() { "serviceAccountName" } else { "serviceAccount" };
    for key in [account, "nodeName", "priorityClassName", "runtimeClassName"] {
        it.at(key).format(formats::dns_name);
    }
    it.at("runtimeClassName").not_blank();
    it.at("preemptionPolicy").not_blank();
    it.at("hostname").format(formats::dns_label);
    it.at("subdomain").format(formats::dns_label);
    it.at("ephemeralContainers").forbid("in a new pod");
    match it.object.kind.as_str() {
        kind @ ("Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") => {
            it.at("activeDeadlineSeconds").forbid(&format!("in a {kind}"))
        }
        _ => _ = it.at("activeDeadlineSeconds").range(1..=i32::MAX.into()),
    }
    let (policy, dns) = (it.at("dnsPolicy"), it.at("dnsConfig"));
    if policy.text() == "None" {
        dns.at("nameservers").against(&policy).require_for("for dnsPolicy None");
    }
    let (host_pid, shares) = (it.at("hostPID"), it.at("shareProcessNamespace"));
    if *host_pid.value() == true && *shares.value() == true {
        shares.against(&host_pid).forbid("beside hostPID");
    }

    let containers = it.at("containers");
    containers.not_empty();
    for init in it.at("initContainers").items().filter(|init| init.at("name").is_set()) {
        if let Some(twin) = containers.items().find(|other| other.value()["name"] == init.value()["name"]) {
            init.at("name").against(&twin).refuse("is also the name of a container", "rename one of them");
        }
    }
    host_ports(&containers, it.value()["hostNetwork"] == true && it.object.kind == "Pod");
}

/// A pod on the host's network has each of its container ports as a host port.
fn host_ports(containers: &Part, is_on_host: bool) {
    let containers = containers.items().collect_vec();
    let lists = containers.iter().map(|container| container.at("ports")).collect_vec();
    let key = if is_on_host { "containerPort" } else { "hostPort" };
    let ports = lists.iter().flat_map(Part::items).filter(|port| port.value()[key].is_truthy());
    let socket = |port: &Part| {
        let port = port.value();
        (port[key].as_i64(), port["protocol"].text().replace("TCP", ""), port["hostIP"].text().to_owned())
    };
    for port in ports.duplicates_by(socket) {
        port.at(key).refuse("is taken by another port of the pod", "give each port its own number on the host");
    }
}

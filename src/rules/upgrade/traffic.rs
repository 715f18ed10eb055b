//! Changes after which a client no longer gets through.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Impact, Observation};
use crate::base::value::{Value, ValueExt, scalar_text};
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::rules::objects::support::selector::{Labelled, Selector};
use crate::rules::{Check, Rule, Severity};

pub static TRAFFIC_CHANGED: Rule = Rule {
    id: "traffic-changed",
    severity: Severity::Warning,
    since: 2,
    summary: "A Service loses a port or has another type, a host or path is no longer routed, or pods get a first NetworkPolicy",
    breaks: "Clients, DNS records and firewall rules that know the old port, address or host are cut off. A first \
        NetworkPolicy refuses all traffic that it does not list.",
    example: "ports:\n  - port: 8080   # was 80",
    fix: "Set the values that keep the old port, type or host, or move the clients first.",
    check: Check::Raised,
};

/// What clients know an object by.
fn addresses(object: &Manifest) -> BTreeSet<String> {
    let spec = &object.body["spec"];
    let host =
        |host: &Value| if host.text().is_empty() { "any host".to_owned() } else { format!("host {}", host.text()) };
    match object.kind.as_str() {
        "Service" => {
            let numbers = |port: &Value| [("port", port["port"].clone()), ("node port", port["nodePort"].clone())];
            let numbers = spec["ports"].items().iter().flat_map(numbers).filter(|(_, number)| number.is_truthy());
            numbers.map(|(word, number)| format!("{word} {}", scalar_text(&number))).collect()
        }
        "Ingress" => {
            let routes = |rule: &Value| {
                let paths = rule["http"]["paths"].items().iter().map(|path| path["path"].text().trim_end_matches('/'));
                paths.map(|path| format!("{}{path}/", host(&rule["host"]))).collect_vec()
            };
            spec["rules"].items().iter().flat_map(routes).collect()
        }
        "HTTPRoute" | "GRPCRoute" | "TLSRoute" => spec["hostnames"].items().iter().map(host).collect(),
        "Route" => [host(&spec["host"])].into(),
        _ => BTreeSet::new(),
    }
}

pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    let (before, now, spec) = (addresses(old), addresses(new), &new.body["spec"]);
    // A shorter path takes the requests for those below it.
    let is_kept =
        |address: &&String| now.iter().any(|own| own == *address || (own.ends_with('/') && address.starts_with(own)));
    let lost = before.iter().filter(|address| !is_kept(address)).join(", ");
    let mut add = |field, cause, message| {
        let observation = Observation::at(&TRAFFIC_CHANGED, Impact::Risky, new, field, cause, message);
        found.push(observation.because("clients that use the old address are cut off"));
    };
    if !lost.is_empty() {
        let instead = Some(now.difference(&before).join(", ")).filter(|text| !text.is_empty());
        let message = format!(
            "it no longer serves {lost}{}",
            instead.map(|own| format!(", and now serves {own}")).unwrap_or_default()
        );
        add(spec.get("ports").or(spec.get("rules")).unwrap_or(spec), "address", message);
    }
    let [before, now] = [old, new].map(|service| service.body["spec"]["type"].as_str().unwrap_or("ClusterIP"));
    if new.kind == "Service" && before != now {
        add(spec.get("type").unwrap_or(spec), "type", format!("its type changes from {before} to {now}"));
    }
}

pub fn first_policies(old: &Release, new: &Release) -> Vec<Observation> {
    let selected = |release: &Release, policy: &Manifest| {
        let selector = Selector::of(&policy.body["spec"]["podSelector"]);
        let pods =
            release.workloads.iter().filter(|own| own.object.hook.is_none() && selector.selects(&Labelled::pod(own)));
        pods.map(|workload| workload.object.id()).collect_vec()
    };
    let guarded = old.of_kind("NetworkPolicy").iter().flat_map(|policy| selected(old, policy)).collect_vec();
    let was_open = |id: &String| !guarded.contains(id) && old.workloads.iter().any(|own| own.object.id() == *id);
    let first = |policy: &&Manifest| {
        let pods = Some(selected(new, policy).into_iter().filter(was_open).join(", ")).filter(|ids| !ids.is_empty())?;
        let message = format!("it is the first NetworkPolicy for the pods of {pods}");
        let observation =
            Observation::at(&TRAFFIC_CHANGED, Impact::Risky, policy, &policy.body["spec"], "policy", message);
        Some(observation.because("all traffic that it does not list is refused"))
    };
    new.of_kind("NetworkPolicy").iter().filter_map(first).collect()
}

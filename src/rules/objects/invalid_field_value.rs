use std::sync::LazyLock;

use regex::Regex;

use super::support::schema::{NodeExt, inspect};
use super::support::words::{REFUSED, listed};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::schema::{Node, Shape};
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "invalid-field-value",
    severity: Severity::Error,
    since: 1,
    summary: "A field has a value that Kubernetes does not allow, or excludes another field",
    breaks: "The API server refuses a word outside a field's fixed set, a malformed quantity, an env var with both \
             `value` and `valueFrom`, a volume with two sources, a probe without exactly one action, a Service with \
             fields of another type, `rollingUpdate` beside `Recreate`, a disruption budget with both of its limits, \
             `minReplicas` above `maxReplicas`, a `hostPort` that differs on the host's network, and a `restartPolicy` that does not suit the workload.",
    example: "kind: Job\nspec:\n  template:\n    spec:\n      restartPolicy: Always",
    fix: "Use one of the allowed values, and only one of the fields that exclude each other.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    inspect(object, faults, |node, faults| {
        if let Some((key, other, problem)) = conflict(node) {
            let site = Site::field(object, &node.value[key]);
            let message = format!("{} {problem}", node.shown());
            let fault = Fault::new(Severity::Error, site, format!("{}.{key}", node.keys()), message);
            let fault = fault.consequence(REFUSED).fix(format!("render {key} only where it agrees with {other}"));
            faults.push(fault.against(object, &node.value[other]));
        }
        if let Some((problem, fix)) = bad_word(node).or_else(|| bad_combination(object, node)) {
            let fault = node.fault(object, Severity::Error, format!("{} {problem}", node.shown()));
            let fault = fault.consequence(REFUSED).fix(fix).claim(Claim::Form);
            faults.push(match ["nodePort", "hostPort", "restartPolicy"].iter().find_map(|key| node.value.get(key)) {
                Some(field) => Fault { site: Site::field(object, field), ..fault },
                None => fault,
            });
        }
    });
}

fn bad_word(node: &Node) -> Option<(String, String)> {
    static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[+-]?[0-9.]+([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$").expect("a valid pattern")
    });
    let text = node.value.as_str()?;
    match node.shape? {
        Shape::OneOf(allowed) if !text.is_empty() && !allowed.contains(&text) && !node.is_in_status() => {
            Some((format!("cannot be \"{text}\""), format!("use one of {}", listed(allowed))))
        }
        Shape::Quantity if !QUANTITY.is_match(text.trim()) => {
            Some((format!("is \"{text}\", which is no quantity"), "write it like 500m, 2 or 256Mi".to_owned()))
        }
        _ => None,
    }
}

fn bad_combination(object: &Manifest, node: &Node) -> Option<(String, String)> {
    let value = node.value;
    let present = |keys: &[&'static str]| keys.iter().copied().filter(|key| value[key].is_object()).collect::<Vec<_>>();
    let keep_one = |keys: &[&str]| Some((format!("has both {}", keys.join(" and ")), "keep one of them".to_owned()));
    match node.type_name() {
        "EnvVar" if value["value"].is_truthy() && value["valueFrom"].is_object() => keep_one(&["value", "valueFrom"]),
        "Volume" => {
            let known = &node.shape?.object_type()?.fields;
            let sources =
                value.entries().filter(|(key, source)| source.is_object() && known.contains_key(key.as_str()));
            let sources: Vec<&str> = sources.map(|(key, _)| key.as_str()).collect();
            if sources.len() > 1 { keep_one(&sources) } else { None }
        }
        "Probe" => match present(&["exec", "grpc", "httpGet", "tcpSocket"])[..] {
            [] => Some((
                "has no action".to_owned(),
                "add httpGet, tcpSocket, grpc or exec, or leave the probe out".to_owned(),
            )),
            [_] => None,
            ref several => keep_one(several),
        },
        "ServicePort" if value["nodePort"].as_i64().is_some_and(|port| port != 0) => {
            let is_cluster_ip = matches!(object.body["spec"]["type"].text(), "" | "ClusterIP");
            let fix = "render nodePort only for the types NodePort and LoadBalancer";
            is_cluster_ip.then(|| ("has a nodePort, but the Service is of type ClusterIP".to_owned(), fix.to_owned()))
        }
        "ContainerPort" if value["hostPort"].is_truthy() && value["hostPort"] != value["containerPort"] => {
            let is_on_host =
                node.ancestors().any(|outer| outer.type_name() == "PodSpec" && outer.value["hostNetwork"] == true);
            let problem = "has a hostPort other than its containerPort, but the pod is on the host's network";
            is_on_host.then(|| (problem.to_owned(), "leave hostPort out when hostNetwork is on".to_owned()))
        }
        "PodSpec" => bad_restart_policy(&object.kind, &value["restartPolicy"]),
        _ => None,
    }
}

/// A field, the field beside it that rules it out, and what is wrong.
fn conflict(node: &Node) -> Option<(&'static str, &'static str, String)> {
    let value = node.value;
    let kind = value["type"].as_str().filter(|kind| !kind.is_empty());
    let for_type =
        |key: &'static str, kind: &str| Some((key, "type", format!("has {key}, which type {kind} does not allow")));
    match node.type_name() {
        "ServiceSpec" => match kind.unwrap_or("ClusterIP") {
            kind @ ("NodePort" | "LoadBalancer") if value["clusterIP"] == "None" => {
                Some(("clusterIP", "type", format!("has clusterIP None, which type {kind} does not allow")))
            }
            "LoadBalancer" => None,
            kind if value["loadBalancerSourceRanges"].is_truthy() => for_type("loadBalancerSourceRanges", kind),
            kind if value["loadBalancerClass"].is_truthy() => for_type("loadBalancerClass", kind),
            "ClusterIP" if value["externalTrafficPolicy"].is_truthy() && !value["externalIPs"].is_truthy() => {
                for_type("externalTrafficPolicy", "ClusterIP")
            }
            _ => None,
        },
        "DeploymentStrategy" | "StatefulSetUpdateStrategy" if value["rollingUpdate"].is_object() => {
            for_type("rollingUpdate", kind.filter(|kind| matches!(*kind, "Recreate" | "OnDelete"))?)
        }
        "PodDisruptionBudgetSpec" if !value["minAvailable"].is_null() && !value["maxUnavailable"].is_null() => {
            Some(("maxUnavailable", "minAvailable", "has both minAvailable and maxUnavailable".to_owned()))
        }
        "HorizontalPodAutoscalerSpec" if value["minReplicas"].as_i64()? > value["maxReplicas"].as_i64()? => {
            Some(("minReplicas", "maxReplicas", "has minReplicas above maxReplicas".to_owned()))
        }
        _ => None,
    }
}

fn bad_restart_policy(kind: &str, policy: &Value) -> Option<(String, String)> {
    let (problem, allowed) = match (kind, policy.text()) {
        ("Job" | "CronJob", "") => ("has no restartPolicy".to_owned(), "Never or OnFailure"),
        ("Job" | "CronJob", "Always") => ("has restartPolicy Always".to_owned(), "Never or OnFailure"),
        ("Deployment" | "StatefulSet" | "DaemonSet", policy @ ("Never" | "OnFailure")) => {
            (format!("has restartPolicy {policy}"), "Always")
        }
        _ => return None,
    };
    Some((format!("{problem}, but a {kind} needs {allowed}"), format!("set restartPolicy to {allowed}")))
}

//! Containers: their env, ports, probes, resources and security settings.

use std::ops::RangeInclusive;

use super::part::{COUNTS, PORTS, POSITIVE, Part};
use crate::base::value::{Value, ValueExt};
use crate::kube::schema::formats::{self, unless};

const IDS: RangeInclusive<i64> = 0..=i32::MAX as i64;

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "Container" => container(it),
        "ContainerPort" => {
            it.at("containerPort").range(PORTS);
            it.at("hostPort").range_or_zero(PORTS);
        }
        "EnvVar" => env_name(&it.at("name")),
        "EnvVarSource" => {
            it.exactly_one(&["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"])
        }
        "EnvFromSource" => {
            it.exactly_one(&["configMapRef", "secretRef"]);
            env_name(&it.at("prefix"));
        }
        "ConfigMapKeySelector" | "SecretKeySelector" => {
            it.at("name").format(formats::dns_name);
            it.at("key").format(formats::data_key);
        }
        "ConfigMapEnvSource" | "SecretEnvSource" => _ = it.at("name").format(name_prefix),
        "ObjectFieldSelector" => {
            it.at("apiVersion").words(&["v1"]);
            it.at("fieldPath").format(if it.node.owner() == "EnvVarSource" { env_field } else { file_field });
        }
        "ResourceFieldSelector" => _ = it.at("resource").format(container_resource),
        "VolumeMount" => {
            it.at("subPath").format(formats::relative_path);
            it.at("subPathExpr").format(formats::relative_path);
            it.at_most_one(&["subPath", "subPathExpr"]);
            it.at("mountPropagation").not_blank();
        }
        "Probe" => probe(it),
        "Handler" | "LifecycleHandler" => it.exactly_one(&["exec", "httpGet", "tcpSocket", "sleep"]),
        "ExecAction" => _ = it.at("command").require(),
        "HTTPGetAction" | "TCPSocketAction" | "GRPCAction" => _ = it.at("port").range(PORTS),
        "HTTPHeader" => _ = it.at("name").format(formats::header_name),
        "SleepAction" => _ = it.at("seconds").range(COUNTS),
        "ContainerResizePolicy" => {
            it.at("resourceName").words(&["cpu", "memory"]);
            it.at("restartPolicy").words(&["NotRequired", "RestartContainer"]);
        }
        "ResourceRequirements" if it.node.owner() == "Container" => resources(it),
        "SecurityContext" => security(it),
        "PodSecurityContext" => {
            ["runAsUser", "runAsGroup", "fsGroup"].iter().for_each(|key| _ = it.at(key).range(IDS));
            it.at("supplementalGroups").items().for_each(|group| _ = group.range(IDS));
            it.at("fsGroupChangePolicy").not_blank();
        }
        "SeccompProfile" | "AppArmorProfile" => {
            let (kind, profile) = (it.at("type"), it.at("localhostProfile"));
            match kind.text() {
                "Localhost" => _ = profile.against(&kind).require_for("for type Localhost"),
                _ => profile.against(&kind).forbid("unless the type is Localhost"),
            }
        }
        "Sysctl" => _ = it.at("name").format(|name| formats::dns_name(&name.replace('_', "-").replace('/', "."))),
        _ => {}
    }
}

fn container(it: &Part) {
    let (is_init, policy) = (it.node.parent.is_some_and(|list| list.key == "initContainers"), it.at("restartPolicy"));
    if !is_init {
        policy.since(29).forbid("outside init containers");
    } else if policy.text() != "Always" {
        policy.since(29).not_blank().words(&["Always"]);
        for key in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
            it.at(key).forbid("in an init container without `restartPolicy: Always`");
        }
    }
    if it.value()["securityContext"]["privileged"] != true {
        for mount in it.at("volumeMounts").items().filter(|mount| mount.value()["mountPropagation"] == "Bidirectional")
        {
            mount
                .at("mountPropagation")
                .refuse("is Bidirectional, but the container is not privileged", "use HostToContainer");
        }
    }
}

fn env_name(name: &Part) {
    name.until(31).format(formats::strict_env_name);
    name.since(32).format(formats::env_name);
}

/// The server checks these names as if more were to follow.
fn name_prefix(text: &str) -> Option<String> {
    formats::dns_name(&text.strip_suffix('-').map_or_else(|| text.to_owned(), |start| format!("{start}a")))
}

fn metadata_field(path: &str) -> bool {
    let key = ["metadata.labels['", "metadata.annotations['"].iter().find_map(|start| path.strip_prefix(start));
    key.and_then(|key| key.strip_suffix("']")).is_some_and(|key| formats::qualified_name(&key.to_lowercase()).is_none())
        || matches!(path, "metadata.name" | "metadata.namespace" | "metadata.uid")
}

fn env_field(path: &str) -> Option<String> {
    let is_of_status = matches!(path, "status.hostIP" | "status.hostIPs" | "status.podIP" | "status.podIPs");
    let is_of_spec = matches!(path, "spec.nodeName" | "spec.host" | "spec.serviceAccountName");
    unless(metadata_field(path) || is_of_status || is_of_spec, "is no field that an env var can have")
}

fn file_field(path: &str) -> Option<String> {
    let is_whole_map = matches!(path, "metadata.labels" | "metadata.annotations");
    unless(metadata_field(path) || is_whole_map, "is no field that a volume can have")
}

fn is_standard_resource(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-")
}

fn container_resource(text: &str) -> Option<String> {
    let name = text.strip_prefix("limits.").or(text.strip_prefix("requests."));
    unless(name.is_some_and(is_standard_resource), "is no resource like limits.cpu")
}

fn probe(it: &Part) {
    for key in ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "failureThreshold"] {
        it.at(key).range(COUNTS);
    }
    let grace = it.at("terminationGracePeriodSeconds").since(25);
    if it.node.key == "readinessProbe" {
        it.at("successThreshold").range(COUNTS);
        grace.forbid("in a readiness probe");
    } else {
        it.at("successThreshold").range_or_zero(1..=1);
        grace.range(POSITIVE);
    }
}

/// Null is decoded as 0.
fn amount(value: &Value) -> Option<f64> {
    if value.is_null() { Some(0.0) } else { formats::quantity(value) }
}

pub fn not_negative(quantity: &Part) {
    if amount(quantity.value()).is_some_and(|amount| amount < 0.0) {
        quantity.refuse("is negative", "use an amount of at least 0");
    }
}

fn resources(it: &Part) {
    let (limits, requests) = (it.at("limits"), it.at("requests"));
    let is_extended = |name: &str| name.contains('/') && !name.contains("kubernetes.io/");
    for entry in limits.entries().chain(requests.entries()) {
        let name = entry.node.key;
        not_negative(&entry);
        if !is_standard_resource(name) && (!name.contains('/') || formats::qualified_name(name).is_some()) {
            let fix = "use cpu, memory, ephemeral-storage, or a name with a domain such as example.com/gpu";
            entry.refuse("is no resource of a container", fix);
        } else if is_extended(name) && amount(entry.value()).is_some_and(|amount| amount.fract() != 0.0) {
            entry.refuse("has to be a whole number", "ask for whole devices");
        }
    }
    for request in requests.entries() {
        let name = request.node.key;
        let (limit, is_exact) = (limits.at(name), is_extended(name) || name.starts_with("hugepages-"));
        let allowed = limits.value().get(name).map(amount);
        match (amount(request.value()), allowed) {
            // The same amount in two units differs in its last bits.
            (Some(asked), Some(Some(allowed))) if asked - allowed > asked.abs() * 1e-12 => {
                request.against(&limit).refuse("is above its limit", "raise the limit, or lower the request")
            }
            (Some(asked), Some(Some(allowed))) if is_exact && allowed - asked > allowed.abs() * 1e-12 => {
                request.against(&limit).refuse("has to equal its limit", "set only the limit")
            }
            (_, None) if is_exact => request.refuse("needs an equal limit", "set the limit in its place"),
            _ => {}
        }
    }
}

fn security(it: &Part) {
    it.at("runAsUser").range(IDS);
    it.at("runAsGroup").range(IDS);
    let (escalation, privileged, capabilities) =
        (it.at("allowPrivilegeEscalation"), it.at("privileged"), it.at("capabilities"));
    let is_admin = capabilities.value()["add"].items().iter().any(|added| added == "CAP_SYS_ADMIN");
    let fix = "leave allowPrivilegeEscalation out for this container";
    if *escalation.value() == false && *privileged.value() == true {
        escalation.against(&privileged).refuse("is false, but the container is privileged", fix);
    } else if *escalation.value() == false && is_admin {
        escalation.against(&capabilities).refuse("is false, but the container has CAP_SYS_ADMIN", fix);
    }
}

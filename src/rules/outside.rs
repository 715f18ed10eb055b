//! Tells what is missing from what is only not in the render: the user's own objects, and those made in the cluster.

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{Account, Request};
use crate::kube::release::Release;

/// The values hold this name, so the object is the user's to bring.
pub fn is_named_by_user(release: &Release, kind: &str, name: &str) -> bool {
    release.is_external(kind, name)
        || is_in_values(release.supplied, name, true)
        || is_in_values(release.defaults, name, false)
}

fn is_in_values(values: &Value, name: &str, is_supplied: bool) -> bool {
    let mut found = false;
    values.for_each_scalar(&mut |keys, value| {
        let text = value.text();
        if found || text.is_empty() {
            return;
        }
        let is_match = match text.rsplit_once("}}") {
            // The chart passes it through `tpl`.
            Some((_, tail)) if !text.contains('\n') => tail.len() > 1 && name.ends_with(tail),
            // A block of YAML that the chart pastes in.
            _ if text.contains('\n') => text.split_whitespace().any(|word| word.trim_matches(['"', '\'']) == name),
            _ => text == name || is_supplied && text.len() > 3 && name.contains(text) && is_for_a_name(keys),
        };
        // These rename the chart's own objects.
        found = is_match && !keys.last().is_some_and(|key| key.ends_with("Override"));
    });
    found
}

fn is_for_a_name(keys: &[&str]) -> bool {
    let key = keys.last().map_or(String::new(), |key| key.to_lowercase());
    ["name", "secret", "configmap", "claim", "existing", "prefix", "service"].iter().any(|word| key.contains(word))
}

fn is_custom_resource(object: &Manifest) -> bool {
    object.group().contains('.') && !object.group().ends_with(".k8s.io") || object.group().ends_with(".x-k8s.io")
}

pub fn may_have_unseen_pods(release: &Release) -> bool {
    release.objects.iter().any(|object| may_start_pods(object))
}

/// Operators name what they create after their resource.
pub fn may_be_an_operators(release: &Release, name: &str) -> bool {
    let is_named_after = |object: &Manifest| name.strip_prefix(&object.name).is_some_and(|rest| rest.starts_with('-'));
    release.objects.iter().any(|object| is_named_after(object) && may_start_pods(object))
}

/// The operator of a custom resource may, unless the kind only configures or watches what is there.
fn may_start_pods(object: &Manifest) -> bool {
    const PASSIVE_KINDS: [&str; 14] = [
        "BackendConfig",
        "Certificate",
        "ClusterIssuer",
        "ExternalSecret",
        "FrontendConfig",
        "IngressRoute",
        "Issuer",
        "ManagedCertificate",
        "PodMonitor",
        "PrometheusRule",
        "Route",
        "ScaledObject",
        "SecurityContextConstraints",
        "ServiceMonitor",
    ];
    is_custom_resource(object) && !PASSIVE_KINDS.contains(&object.kind.as_str())
}

/// A custom resource, an annotation or a program's settings name it, so something may create it.
pub fn is_announced(release: &Release, name: &str) -> bool {
    let names_it = |value: &Value| {
        let mut found = false;
        value.for_each_scalar(&mut |_, scalar| found = found || has_word(scalar.text(), name));
        found
    };
    let in_object = |object: &Manifest| {
        is_custom_resource(object)
            && !object.kind.ends_with("Monitor")
            && (object.name == name && !object.kind.ends_with("Rule") || names_it(&object.body["spec"]))
            || object.kind == "Service" && names_it(&object.body["metadata"]["annotations"])
    };
    let mut containers = release.workloads.iter().flat_map(|workload| workload.containers());
    release.objects.iter().any(|object| in_object(object))
        || containers.any(|container| {
            names_it(&container.body["command"])
                || names_it(&container.body["args"])
                || container.body["env"].items().iter().any(|variable| variable["value"] == name)
        })
}

/// `name` stands in `text` as a name of its own, not as part of a longer name, host or path.
fn has_word(text: &str, name: &str) -> bool {
    let is_inner = |c: char| c.is_alphanumeric() || "-_./:".contains(c);
    text.match_indices(name)
        .any(|(start, _)| !text[..start].ends_with(is_inner) && !text[start + name.len()..].starts_with(is_inner))
}

/// Whether some pod of the release is allowed this request on a core resource, or may be by a role that we cannot see.
pub fn some_pod_may(release: &Release, verb: &str, resource: &str, namespace: &str) -> bool {
    let request = Request { verb, resource, namespace, ..Request::default() };
    release.workloads.iter().any(|workload| {
        let account = Account { namespace: release.namespace_of(workload.object), name: workload.account() };
        !release.rbac().decide(account, &request).is_denied()
    })
}

//! What may come into being in the cluster although the render does not have it.

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{Account, Request};
use crate::kube::release::Release;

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

/// The operator of a custom resource may, unless the resource only points at what is there, or has no spec.
fn may_start_pods(object: &Manifest) -> bool {
    let spec = &object.body["spec"];
    let points_at_others = || {
        object.references().next().is_some()
            || ["selector", "to", "routes", "target", "groups"].iter().any(|key| spec.get(key).is_some())
    };
    let has_pod_settings = || ["replicas", "image", "resources", "version"].iter().any(|key| spec.get(key).is_some());
    is_custom_resource(object) && spec.is_object() && (has_pod_settings() || !points_at_others())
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

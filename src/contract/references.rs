//! The other objects that an object names.

use super::versions::Versions;
use super::{Fact, Topic};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Workload};

/// The kind that is referred to, and the keys that lead to its name.
const IN_POD: [(&str, &str); 7] = [
    ("Secret", "imagePullSecrets.name"),
    ("Secret", "volumes.secret.secretName"),
    ("Secret", "volumes.projected.sources.secret.name"),
    ("ConfigMap", "volumes.configMap.name"),
    ("ConfigMap", "volumes.projected.sources.configMap.name"),
    ("PersistentVolumeClaim", "volumes.persistentVolumeClaim.claimName"),
    ("PriorityClass", "priorityClassName"),
];

/// The same, after the kind that refers. Without the second kind, a `kind` beside the name tells it.
const IN_OBJECT: [(&str, &str, &str); 15] = [
    ("StatefulSet", "Service", "spec.serviceName"),
    ("Ingress", "Service", "spec.rules.http.paths.backend.service.name"),
    ("Ingress", "Service", "spec.rules.http.paths.backend.serviceName"),
    ("Ingress", "Service", "spec.defaultBackend.service.name"),
    ("Ingress", "Secret", "spec.tls.secretName"),
    ("HTTPRoute", "Service", "spec.rules.backendRefs.name"),
    ("GRPCRoute", "Service", "spec.rules.backendRefs.name"),
    ("APIService", "Service", "spec.service.name"),
    ("MutatingWebhookConfiguration", "Service", "webhooks.clientConfig.service.name"),
    ("ValidatingWebhookConfiguration", "Service", "webhooks.clientConfig.service.name"),
    ("CustomResourceDefinition", "Service", "spec.conversion.webhook.clientConfig.service.name"),
    ("Certificate", "Secret", "spec.secretName"),
    ("ServiceAccount", "Secret", "imagePullSecrets.name"),
    ("HorizontalPodAutoscaler", "", "spec.scaleTargetRef.name"),
    ("VerticalPodAutoscaler", "", "spec.targetRef.name"),
];

/// Each reference, with the field that holds the name.
pub fn references<'a>(object: &'a Manifest, workloads: &[Workload<'a>], versions: &Versions) -> Vec<(Fact, &'a Value)> {
    let in_pods = workloads.iter().flat_map(|workload| IN_POD.map(|(kind, path)| (workload.spec(), kind, path)));
    let own = IN_OBJECT.iter().filter(|(owner, ..)| *owner == object.kind);
    let mut found = Vec::new();
    for (root, kind, path) in in_pods.chain(own.map(|(_, kind, path)| (&object.body, *kind, *path))) {
        follow(root, path, &mut |parent, name| {
            let kind = parent["kind"].as_str().unwrap_or(kind);
            let namespace =
                parent["namespace"].as_str().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
            found.push((Fact::of(Topic::Uses, format!("{kind}/{}{namespace}", versions.in_name(name.text()))), name));
        });
    }
    found
}

/// Calls `visit` with each name at `path` and the map that holds it, looking through lists.
fn follow<'a>(value: &'a Value, path: &str, visit: &mut impl FnMut(&'a Value, &'a Value)) {
    match (value, path.split_once('.')) {
        (Value::Array(items), _) => items.iter().for_each(|item| follow(item, path, visit)),
        (Value::Object(_), Some((key, rest))) => follow(&value[key], rest, visit),
        (Value::Object(_), None) if !value[path].text().is_empty() => visit(value, &value[path]),
        _ => {}
    }
}

/// The field of the object that states a `Topic::Uses` fact.
pub fn field_of_reference<'a>(object: &'a Manifest, fact: &Fact) -> Option<&'a Value> {
    let found = references(object, &object.workloads(), &Versions::default());
    found.into_iter().find(|(own, _)| own == fact).map(|(_, field)| field)
}

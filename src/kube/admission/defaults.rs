//! An object as admission sees it: without nulls, and with the defaults that the server has filled in.

use crate::base::value::{Step, Value, ValueExt};
use crate::kube::defaulting::pull_policy;
use crate::kube::manifest::Manifest;
use crate::kube::schema::walk;

/// A type, and the JSON of its fields' defaults.
const DEFAULTS: [(&str, &str); 11] = [
    (
        "Container",
        r#"{"resources": {}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"}"#,
    ),
    ("ContainerPort", r#"{"protocol": "TCP"}"#),
    (
        "CronJobSpec",
        r#"{"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1}"#,
    ),
    (
        "DeploymentSpec",
        r#"{"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600, "strategy": {"type": "RollingUpdate"}}"#,
    ),
    ("JobSpec", r#"{"backoffLimit": 6, "parallelism": 1, "suspend": false}"#),
    (
        "PodSpec",
        r#"{"securityContext": {}, "dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler", "terminationGracePeriodSeconds": 30}"#,
    ),
    ("Probe", r#"{"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}"#),
    ("Secret", r#"{"type": "Opaque"}"#),
    ("ServicePort", r#"{"protocol": "TCP"}"#),
    ("ServiceSpec", r#"{"type": "ClusterIP", "sessionAffinity": "None"}"#),
    (
        "StatefulSetSpec",
        r#"{"replicas": 1, "revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady", "updateStrategy": {"type": "RollingUpdate"}}"#,
    ),
];

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|_, own| !own.is_null());
            map.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// `namespace` is the one where it lands.
pub fn with_defaults(object: &Manifest, namespace: &str) -> Value {
    let mut body = object.body.clone();
    drop_nulls(&mut body);
    walk(object, &mut |node| {
        let Some((_, json)) = DEFAULTS.iter().find(|(name, _)| *name == node.type_name()) else { return };
        let mut defaults: Value = serde_json::from_str(json).unwrap_or_default();
        if node.type_name() == "Container" {
            defaults["imagePullPolicy"] = pull_policy(node.value["image"].text()).into();
        }
        let own = node.path().into_iter().try_fold(&mut body, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        });
        for own in own.and_then(Value::as_object_mut).into_iter() {
            defaults.entries().for_each(|(key, value)| _ = own.entry(key).or_insert_with(|| value.clone()));
        }
    });
    if !namespace.is_empty() {
        crate::base::value::set_at(&mut body, &["metadata", "namespace"], namespace.into());
    }
    body
}

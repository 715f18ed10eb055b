//! An admission policy refuses on the server exactly what we say that it does.

use itertools::iproduct;
use serde_json::{Value, json};

use super::server::{Server, collection, eventually};
use super::{assert_none, fixture, manifest};
use crate::base::value::ValueExt;
use crate::kube::admission::{self, Request, with_defaults};

fn objects() -> Vec<Value> {
    let containers = [
        json!({"name": "a", "image": "a:1"}),
        json!({"name": "a", "image": "a:latest"}),
        json!({"name": "a", "image": "a:1", "imagePullPolicy": "Never", "resources": {"limits": {"memory": "1Gi"}}}),
        json!({"name": "a", "image": "a:1", "resources": {"limits": {"memory": "4Gi"}}}),
    ];
    let metadata = iproduct!(["web", "web-canary"], ["default", "kube-system"], [json!({}), json!({"exempt": "yes"})]);
    let mut all = Vec::new();
    for ((name, namespace, labels), container) in iproduct!(metadata, containers) {
        let (metadata, pod) =
            (json!({"name": name, "namespace": namespace, "labels": labels}), json!({"containers": [container]}));
        all.push(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod}));
        for (kind, replicas) in [
            ("Deployment", json!(null)),
            ("Deployment", json!(6)),
            ("StatefulSet", json!(5)),
            ("DaemonSet", json!(null)),
        ] {
            let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": pod});
            let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"a": "b"}}, "template": template});
            all.push(json!({"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}));
        }
    }
    all
}

#[test]
fn the_cluster_refuses_what_its_policies_refuse_here() {
    let (server, files) = (Server::start(), fixture("policies/policies.yaml"));
    let account = |namespace| json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": namespace}});
    for object in files.iter().chain(&["default", "kube-system"].map(account)) {
        server.create(&collection(object), object);
    }
    let policies = admission::policies(&files.into_iter().map(|own| (String::new(), own)).collect::<Vec<_>>()).unwrap();
    let we_refuse = |object: &Value| {
        let (own, metadata) = (manifest(object).unwrap(), &object["metadata"]);
        let (namespace, labels) = (metadata["namespace"].text(), &metadata["labels"]);
        let request = Request { api_version: &own.api_version, kind: &own.kind, name: &own.name, namespace, labels };
        let mut concerned = policies.iter().filter(|policy| policy.concerns(&request));
        concerned.any(|policy| !policy.objections(&request, &with_defaults(&own, namespace)).is_empty())
    };
    let it_refuses = |object: &Value| {
        let (_, answer) = server.send("POST", &format!("{}?dryRun=All", collection(object)), &[], object);
        answer["message"].text().contains("denied request")
    };
    let objects = objects();
    // The server takes a moment to load each policy and its parameters.
    for kind in ["Pod", "Deployment"] {
        let refused = objects.iter().find(|object| object["kind"] == kind && we_refuse(object)).unwrap();
        assert!(eventually(|| it_refuses(refused)), "{refused}");
    }
    let disagreements = objects.iter().filter(|object| we_refuse(object) != it_refuses(object)).map(Value::to_string);
    assert_none("disagreements", &disagreements.collect::<Vec<_>>());
}

//! Compares the RBAC model with the server's authoriser.

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::server::{Server, collection, eventually};
use super::world::{NAMESPACES, World, object};
use crate::kube::manifest::{Objects, parse_stream};
use crate::kube::rbac::{Account, Rbac, Request};

const ROUNDS: u64 = 30;
const REVIEWS_PER_ROUND: usize = 350;

fn parsed(objects: &[Value]) -> Objects {
    parse_stream(&objects.iter().join("\n---\n")).unwrap()
}

fn review(server: &Server, account: Account, request: &Request) -> bool {
    let Request { verb, group, name, namespace, .. } = *request;
    let (resource, subresource) = request.resource.split_once('/').unwrap_or((request.resource, ""));
    let own_group = format!("system:serviceaccounts:{}", account.namespace);
    let mut spec =
        json!({"user": user(account), "groups": ["system:authenticated", "system:serviceaccounts", own_group]});
    if request.is_url() {
        spec["nonResourceAttributes"] = json!({"verb": verb, "path": request.resource});
    } else {
        spec["resourceAttributes"] = json!({
            "verb": verb, "group": group, "resource": resource, "subresource": subresource,
            "name": name, "namespace": namespace,
        });
    }
    let answer = server.create("/apis/authorization.k8s.io/v1/subjectaccessreviews", &json!({"spec": spec}));
    answer["status"]["allowed"] == true
}

fn user(account: Account) -> String {
    format!("system:serviceaccount:{}:{}", account.namespace, account.name)
}

fn role_and_binding(namespace: Option<&str>, account: Account, rules: Value) -> [Value; 2] {
    let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
    let [mut role, mut binding] = [kind, &format!("{kind}Binding")].map(|kind| object(kind, namespace, account.name));
    role["rules"] = rules;
    binding["roleRef"] = json!({"kind": kind, "name": account.name});
    binding["subjects"] = json!([{"kind": "User", "name": user(account)}]);
    [role, binding]
}

/// Creates the objects, and returns once the authoriser sees them. It learns of each kind in order, so markers tell.
fn install(server: &Server, objects: &[Value], marker: &str) {
    objects.iter().for_each(|object| drop(server.create(&collection(object), object)));
    let versions = || server.send("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles?limit=1", &[], &Value::Null);
    let mut seen = Vec::new();
    let has_settled = eventually(|| {
        seen.push(versions().1["metadata"]["resourceVersion"].clone());
        seen.len() >= 4 && seen.iter().rev().take(4).all_equal()
    });
    assert!(has_settled, "aggregation does not come to rest");
    let account = Account { namespace: "markers", name: marker };
    for (namespace, verb) in [(None, "first"), (Some("one"), "second")] {
        let rules = json!([{"apiGroups": ["markers"], "resources": [marker], "verbs": [verb]}]);
        for object in role_and_binding(namespace, account, rules) {
            server.create(&collection(&object), &object);
        }
        let request = Request { verb, group: "markers", resource: marker, name: "", namespace: "one" };
        assert!(eventually(|| review(server, account, &request)));
    }
}

fn start() -> Server {
    let server = Server::start();
    NAMESPACES.iter().filter(|name| **name != "kube-system").for_each(|name| server.create_namespace(name));
    server
}

#[test]
fn random_roles_get_the_same_verdicts_as_in_a_cluster() {
    let mut server = start();
    server.spawn(
        "kube-controller-manager --kubeconfig kubeconfig --controllers clusterrole-aggregation --leader-elect=false \
         --secure-port 0 --kube-api-qps 1000 --kube-api-burst 1000",
    );
    let view = || server.send("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles/admin", &[], &Value::Null);
    assert!(eventually(|| view().1["rules"].is_array()), "nothing aggregates the built-in roles");

    let mut allowed = 0;
    for seed in 0..ROUNDS {
        let mut world = World::new(seed);
        let objects = world.objects();
        install(&server, &objects, &format!("marker-{seed}"));
        let manifests = parsed(&objects);
        let rbac = Rbac::new(&manifests, "unused");
        // Most random requests are denied, so a quarter are drawn from those that the model allows.
        let mut draw = || (world.account(), world.request());
        let is_allowed = |(account, request): &(Account, Request)| rbac.decide(*account, request).is_allowed();
        let mut questions = (0..2000).map(|_| draw()).filter(is_allowed).take(REVIEWS_PER_ROUND / 4).collect_vec();
        questions.resize_with(REVIEWS_PER_ROUND, draw);
        allowed += (questions.par_iter())
            .filter(|(account, request)| {
                let expected = rbac.decide(*account, request).is_allowed();
                // On a busy machine the aggregating controller may still be at work.
                let agrees = eventually(|| review(&server, *account, request) == expected);
                assert!(agrees, "seed {seed}: the model says {expected} to {account}: {request:?}");
                expected
            })
            .count();
        for object in &objects {
            let path = format!("{}/{}", collection(object), object["metadata"]["name"].as_str().unwrap());
            assert_eq!(server.send("DELETE", &path, &[], &Value::Null).0, 200);
        }
    }
    let total = ROUNDS as usize * REVIEWS_PER_ROUND;
    println!("{total} reviews, of which {allowed} allowed");
    assert!((total / 5..total * 4 / 5).contains(&allowed), "too one-sided to prove anything: {allowed} of {total}");
}

#[test]
fn real_requests_to_a_cluster_have_the_attributes_that_the_model_gives_them() {
    let server = start();
    let account = Account { namespace: "one", name: "app" };
    let rules = json!([
        {"apiGroups": [""], "resources": ["nodes", "namespaces"], "verbs": ["*"]},
        {"apiGroups": [""], "resources": ["configmaps", "serviceaccounts/token"], "resourceNames": ["x"], "verbs": ["*"]},
    ]);
    let objects = role_and_binding(Some("one"), account, rules);
    install(&server, &objects, "marker");
    let manifests = parsed(&objects);
    let rbac = Rbac::new(&manifests, "unused");
    for (method, path, verb, resource, name, expected) in [
        ("GET", "nodes", "list", "nodes", "", false),
        ("GET", "namespaces", "list", "namespaces", "", false),
        ("GET", "namespaces/one", "get", "namespaces", "one", true),
        ("GET", "namespaces/two", "get", "namespaces", "two", false),
        ("GET", "namespaces/one/configmaps", "list", "configmaps", "", false),
        ("GET", "namespaces/one/configmaps?fieldSelector=metadata.name%3Dx", "list", "configmaps", "x", true),
        ("POST", "namespaces/one/configmaps", "create", "configmaps", "x", false),
        ("POST", "namespaces/one/serviceaccounts/x/token", "create", "serviceaccounts/token", "x", true),
    ] {
        let body = if method == "POST" { json!({"metadata": {"name": name}}) } else { Value::Null };
        let (status, _) =
            server.send(method, &format!("/api/v1/{path}"), &[("Impersonate-User", &user(account))], &body);
        let request = Request { verb, group: "", resource, name, namespace: "one" }.as_sent();
        assert_eq!((status != 403, rbac.decide(account, &request).is_allowed()), (expected, expected), "{path}");
    }
}

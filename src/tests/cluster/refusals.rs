//! Whatever a rule says that the server refuses, the server refuses.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::server::{Server, collection};
use super::{assert_none, damage, fixture, manifest};
use crate::base::value::ValueExt;
use crate::rules::{self, Check, Fault};

const RULES_THAT_CLAIM_REFUSAL: [&str; 11] = [
    "duplicate-entry",
    "invalid-field-value",
    "invalid-name",
    "invalid-secret-data",
    "missing-field",
    "mount-without-volume",
    "non-string-value",
    "refused-rbac",
    "selector-misses-own-pods",
    "unknown-field",
    "wrong-field-type",
];

fn is_about_apply(fault: &Fault) -> bool {
    fault.consequence.contains("server-side apply")
}

fn claims(object: &Value) -> Vec<(&'static str, Fault)> {
    let (object, mut all) = (manifest(object).unwrap(), Vec::new());
    for rule in rules::all() {
        let mut faults = Vec::new();
        match rule.check {
            Check::Object(check) => check(&object, &mut faults),
            Check::Versioned(check) => check(&object, crate::kube::schema::KubeMinor::NEWEST, &mut faults),
            _ => continue,
        }
        faults.retain(|fault| fault.consequence.contains("API server refuses") || is_about_apply(fault));
        all.extend(faults.into_iter().map(|fault| (rule.id, fault)));
    }
    all
}

/// The server's reason, if it is the object's fault.
fn refusal((status, answer): (u16, Value)) -> Option<String> {
    // An apply that does not fit the schema is answered with 500.
    assert!(matches!(status, 200 | 201 | 400 | 403 | 422 | 500), "{status}: {answer}");
    (status >= 400).then(|| answer["message"].text().to_owned())
}

impl Server {
    /// As Helm 3 creates it.
    fn refuses_to_create(&self, object: &Value) -> Option<String> {
        refusal(self.send("POST", &format!("{}?dryRun=All", collection(object)), &[], object))
    }

    fn refuses_to_apply(&self, object: &Value) -> Option<String> {
        refusal(self.apply(object, "dryRun=All"))
    }

    fn confirms(&self, object: &Value, claim: &Fault) -> bool {
        let is_refused = || match is_about_apply(claim) {
            true => self.refuses_to_apply(object).is_some(),
            false => self.refuses_to_create(object).is_some(),
        };
        is_refused() || (claim.consequence.contains("its pods") && self.refuses_to_create(&pod_of(object)).is_some())
    }
}

/// As the StatefulSet controller makes it.
fn pod_of(set: &Value) -> Value {
    let mut spec = set["spec"]["template"]["spec"].clone();
    let claims = set["spec"]["volumeClaimTemplates"].items().iter();
    let volumes = claims.map(|claim| json!({"name": claim["metadata"]["name"], "emptyDir": {}}));
    spec["volumes"] = spec["volumes"].items().iter().cloned().chain(volumes).collect();
    let name = set["metadata"]["name"].text();
    let metadata =
        json!({"name": format!("{name}-0"), "labels": {"controller-revision-hash": format!("{name}-5d4f7c9b86")}});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

fn account(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}})
}

#[test]
fn the_cluster_refuses_whatever_a_rule_says_it_does() {
    let server = Server::start();
    server.create(&collection(&account("default")), &account("default"));
    let (valid, refused) = (fixture("valid.yaml"), fixture("refused.yaml"));
    for object in &valid {
        assert_eq!((server.refuses_to_create(object), server.refuses_to_apply(object)), (None, None), "{object}");
        assert!(claims(object).is_empty(), "{:?}", claims(object));
    }
    refused.iter().for_each(|object| assert!(!claims(object).is_empty(), "no rule objects to {object}"));

    let written = refused.into_iter().map(|object| (object.to_string(), object));
    let variants = valid.iter().flat_map(damage::variants).chain(written);
    let variants = variants.filter(|(_, object)| manifest(object).is_some()).collect_vec();
    let judged: Vec<_> = variants.par_iter().map(|(shown, object)| (shown, object, claims(object))).collect();
    let disagreements = judged.par_iter().filter_map(|(shown, object, claims)| {
        let mut distinct = claims.iter().unique_by(|(_, fault)| &fault.consequence);
        if let Some((rule, fault)) = distinct.find(|(_, fault)| !server.confirms(object, fault)) {
            return Some(format!("{shown}: accepted, but {rule} says: {}", fault.message));
        }
        // Of roles and bindings, the rules know all that the server refuses.
        let is_silent = claims.is_empty() && object["apiVersion"].text().starts_with(crate::kube::rbac::GROUP);
        Some(format!("{shown}: no rule says: {}", is_silent.then(|| server.refuses_to_create(object))??))
    });
    assert_none("disagreements", &disagreements.collect::<Vec<_>>());

    let claimed = judged.iter().filter(|(.., claims)| !claims.is_empty()).count();
    println!("{} variants of {} objects, {claimed} refused as claimed", variants.len(), valid.len());
    let seen: BTreeSet<&str> = judged.iter().flat_map(|(.., claims)| claims).map(|(rule, _)| *rule).collect();
    assert!(seen.is_superset(&RULES_THAT_CLAIM_REFUSAL.into()), "only these rules were put to the test: {seen:?}");
    only_a_bare_pod_needs_its_account_to_exist(&server, &valid);
}

/// What `bare-pod-account` and `missing-service-account` rest on.
fn only_a_bare_pod_needs_its_account_to_exist(server: &Server, valid: &[Value]) {
    let of_kind = |kind: &str| valid.iter().find(|object| object["kind"] == kind).unwrap().clone();
    let (mut pod, mut deployment) = (of_kind("Pod"), of_kind("Deployment"));
    pod["spec"]["serviceAccountName"] = json!("new");
    deployment["spec"]["template"]["spec"]["serviceAccountName"] = json!("new");
    assert_eq!((server.refuses_to_apply(&account("new")), server.refuses_to_apply(&deployment)), (None, None));
    assert!(server.refuses_to_apply(&pod).unwrap().contains("serviceaccount \"new\" not found"));
}

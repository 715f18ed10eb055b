//! An upgrade fails on the server exactly where `diff` says that it will.

use serde_json::{Value, json};

use super::server::{Server, collection, eventually};
use super::{assert_none, fixture, manifest};
use crate::base::value::ValueExt;
use crate::rules::upgrade::{Impact, crds, immutable};

/// A JSON merge patch.
fn patched(object: &Value, patch: &Value) -> Value {
    let Some(changes) = patch.as_object() else { return patch.clone() };
    let mut fields = object.as_object().cloned().unwrap_or_default();
    for (key, change) in changes {
        match change {
            Value::Null => fields.remove(key),
            _ => fields.insert(key.clone(), patched(&object[key], change)),
        };
    }
    fields.into()
}

/// Installs the object, and does what the cluster's controllers would do next.
fn install(server: &Server, object: &Value, is_bound: bool) {
    let (status, mut stored) = server.apply(object, "");
    assert_eq!(status, 201, "{object}: {stored}");
    let path = format!("{}/{}", collection(object), object["metadata"]["name"].text());
    if object["kind"] == "CustomResourceDefinition" {
        let conditions = || server.send("GET", &path, &[], &Value::Null).1["status"]["conditions"].clone();
        assert!(eventually(|| conditions()
            .items()
            .iter()
            .any(|c| c["type"] == "Established" && c["status"] == "True")));
    }
    if is_bound {
        let capacity = &object["spec"]["resources"]["requests"];
        stored["status"] = json!({"phase": "Bound", "capacity": capacity});
        assert_eq!(server.send("PUT", &format!("{path}/status"), &[], &stored).0, 200);
    }
}

#[test]
fn the_cluster_refuses_the_upgrades_that_diff_says_it_does() {
    let server = Server::start();
    let growing = json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "grows"},
        "provisioner": "example.com/disk", "allowVolumeExpansion": true,
    });
    install(&server, &growing, false);
    install(&server, &json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}), false);

    let (mut disagreements, mut confirmed, mut count) = (Vec::new(), Vec::new(), 0);
    for subject in fixture("upgrades.yaml") {
        for change in subject["changes"].items() {
            count += 1;
            let kind = subject["object"]["kind"].text();
            // A CRD's name is made of its plural and its group.
            let names = match kind {
                "CustomResourceDefinition" => {
                    let group = format!("n{count}.example.com");
                    json!({"metadata": {"name": format!("widgets.{group}")}, "spec": {"group": group}})
                }
                _ => json!({"metadata": {"name": format!("n{count}")}}),
            };
            let base = patched(&subject["object"], &names);
            let old = patched(&base, change.get("from").unwrap_or(&json!({})));
            let new = patched(&base, change.get("to").unwrap_or(&json!({})));
            install(&server, &old, change["bound"] == true);
            let (status, answer) = server.apply(&new, "");

            let (old, new, mut found) = (manifest(&old).unwrap(), manifest(&new).unwrap(), Vec::new());
            immutable::compare(&old, &new, &mut found);
            crds::compare(&old, &new, &mut found);
            let worst = found.iter().map(|observation| observation.impact).min();
            let agrees = match worst {
                Some(Impact::Risky) => change["passesHere"] == (status == 200),
                Some(Impact::Fails) => matches!(status, 403 | 422),
                _ => status == 200,
            };
            if !agrees {
                disagreements
                    .push(format!("{kind} {change}: we say {worst:?}, it says {status} {}", answer["message"]));
            }
            // With two changes at once, the refusal would prove neither.
            if let ([only], Some(Impact::Fails)) = (&found[..], worst) {
                confirmed.push((new.kind.clone(), only.fault.cause.clone()));
            }
        }
    }
    assert_none("disagreements", &disagreements);
    println!("{count} upgrades, {} refused for one field", confirmed.len());
    let listed =
        crate::kube::immutable::REFINED.iter().map(|(kind, field, _)| ((*kind).to_owned(), (*field).to_owned()));
    let untried = listed.filter(|field| !confirmed.contains(field)).map(|(kind, field)| format!("{kind} {field}"));
    assert_none("immutable fields without a change in upgrades.yaml", &untried.collect::<Vec<_>>());
}

//! Changes after which a program starts without its data, or is locked out of it.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::folded::PINNED_RANDOM;
use super::{Impact, Observation, images};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Container, Manifest, Workload};
use crate::rules::{Check, Rule, Severity};

pub static DATA_AT_RISK: Rule = Rule {
    id: "data-at-risk",
    severity: Severity::Error,
    since: 2,
    summary: "A mount no longer leads to the same data, a password turns random, or a program with data gets a new major version",
    breaks: "A program whose folder is now an emptyDir, another claim or another subPath starts empty. A password that \
        is drawn anew no longer fits the database. A new major version may not read the old files, and is a warning.",
    example: "volumes:\n  - name: data\n    emptyDir: {}   # was a persistentVolumeClaim",
    fix: "Back the data up, and set the values that keep the claim, the path or the password as they were.",
    check: Check::Raised,
};

/// The claim that a mount leads to, and the folder in it.
fn stored_at<'a>(workload: &Workload<'a>, mount: &'a Value) -> Option<(&'a str, &'a str)> {
    let volume = workload.spec()["volumes"].items().iter().find(|volume| volume["name"] == mount["name"]);
    let templates = workload.object.body["spec"]["volumeClaimTemplates"].items().iter();
    let template = templates.map(|template| &template["metadata"]["name"]).find(|name| **name == mount["name"]);
    let claim = template.or(volume.map(|volume| &volume["persistentVolumeClaim"]["claimName"]))?.as_str()?;
    Some((claim, mount["subPath"].text()))
}

fn mounts<'a>(container: &Container<'a>) -> &'a [Value] {
    container.body["volumeMounts"].items()
}

pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    for (before, after) in old.workloads().iter().zip(&new.workloads()) {
        for container in after.running_containers() {
            let Some(was) = before.containers().find(|other| other.name() == container.name()) else { continue };
            compare_mounts((before, &was), (after, &container), found);
            if let Some((claim, _)) = mounts(&container).iter().find_map(|mount| stored_at(after, mount)) {
                let change = (container.name(), was.body["image"].text(), &container.body["image"]);
                found.extend(major_step(new, change, claim));
            }
        }
    }
    // An operator makes the claims of a custom resource from a template in it.
    if !new.is_built_in_workload() && has_claim_template(&new.body["spec"]) {
        found.extend(images::changed(old, new).into_iter().filter_map(|change| major_step(new, change, "its claims")));
    }
    if new.kind == "Secret" {
        compare_secrets(old, new, found);
    }
}

fn has_claim_template(spec: &Value) -> bool {
    spec.entries()
        .any(|(key, part)| key.starts_with("volumeClaimTemplate") && part.is_truthy() || has_claim_template(part))
}

fn major_step(object: &Manifest, (name, was, image): (&str, &str, &Value), claim: &str) -> Option<Observation> {
    let (from, to) = images::major_step(was, image.text())?;
    let message = format!("container \"{name}\" goes from major version {from} to {to}, and has its data in {claim}");
    let observation = Observation::at(&DATA_AT_RISK, Impact::Risky, object, image, name, message);
    Some(observation.because("the new version may not read the old files, or may change them for good"))
}

fn compare_mounts<'a>(
    (before, was): (&Workload<'a>, &Container<'a>),
    (after, container): (&Workload<'a>, &Container<'a>),
    found: &mut Vec<Observation>,
) {
    for old_mount in mounts(was) {
        let (Some((claim, folder)), path) = (stored_at(before, old_mount), old_mount["mountPath"].text()) else {
            continue;
        };
        if mounts(container).iter().any(|mount| stored_at(after, mount) == Some((claim, folder))) {
            continue;
        }
        let mount = mounts(container).iter().find(|mount| mount["mountPath"] == path);
        let now = match mount.map(|mount| stored_at(after, mount)) {
            None => "is no longer mounted".to_owned(),
            Some(None) => "is now a volume that keeps no data".to_owned(),
            Some(Some((same, other))) if same == claim => {
                format!("is now the subPath \"{other}\" of it, not \"{folder}\"")
            }
            Some(Some((other, _))) => format!("is now the claim {other}"),
        };
        let message = format!("{path} of container \"{}\" was in the claim {claim}, and {now}", container.name());
        let field = mount.unwrap_or(&container.body["name"]);
        let observation = Observation::at(&DATA_AT_RISK, Impact::Breaking, after.object, field, path, message);
        found.push(observation.because("the program starts without its data"));
    }
}

fn compare_secrets(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    let text = |secret: &Manifest, key: &str| match secret.body["stringData"][key].as_str() {
        Some(text) => text.as_bytes().to_vec(),
        None => BASE64_STANDARD.decode(secret.body["data"][key].text()).unwrap_or_default(),
    };
    let is_random = |text: &[u8]| String::from_utf8_lossy(text).to_lowercase().contains(PINNED_RANDOM);
    for (key, field) in new.body["data"].entries().chain(new.body["stringData"].entries()) {
        let before = text(old, key);
        if !before.is_empty() && !is_random(&before) && is_random(&text(new, key)) {
            let message = format!("key {key} was fixed, and is now drawn at random");
            let observation = Observation::at(&DATA_AT_RISK, Impact::Risky, new, field, key, message);
            found.push(observation.because("unless the chart looks the old value up, the upgrade replaces it"));
        }
    }
}

//! What Helm does with an object on an upgrade.

use super::{Impact, Observation};
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::rules::changes::OBJECT_CHANGED;
use crate::rules::{Check, Rule, Severity};

pub static OBJECT_NOT_OWNED: Rule = Rule {
    id: "object-not-owned",
    severity: Severity::Error,
    since: 1,
    summary: "A hook or a file of crds/ became an ordinary template",
    breaks: "The object is in the cluster without Helm's ownership annotations, so `helm upgrade` stops with \
        \"invalid ownership metadata\". A hook that is deleted when it succeeds is left alone.",
    example: "# moved from crds/widgets.yaml to templates/widgets.yaml\nkind: CustomResourceDefinition",
    fix: "Tell users to upgrade with `--take-ownership` and acknowledge the change, or give the object a new name.",
    check: Check::Raised,
};

pub static NEEDED_OBJECT_REMOVED: Rule = Rule {
    id: "needed-object-removed",
    severity: Severity::Error,
    since: 2,
    summary: "A change to a GitOps repository removes a plain object that a release needs",
    breaks: "Running pods go on, and no new one starts. `plan` reports it for a Secret, a ConfigMap, a ServiceAccount \
        or a claim, and for what makes one, such as an ExternalSecret.",
    example: "resources:\n  - release.yaml   # secret.yaml is gone",
    fix: "Keep the object, or change the release's values so that it no longer names it.",
    check: Check::Raised,
};

fn annotation<'a>(object: &'a Manifest, key: &str) -> &'a str {
    object.body["metadata"]["annotations"][key].text()
}

/// Helm patches it, and deletes it once the chart no longer has it.
pub fn is_managed(object: &Manifest) -> bool {
    object.hook.is_none() && !object.is_in_crds_folder()
}

/// Argo CD deletes it and makes it anew, so no field of it is immutable.
pub fn is_recreated(object: &Manifest) -> bool {
    !matches!(annotation(object, "argocd.argoproj.io/hook"), "" | "Skip")
        || annotation(object, "argocd.argoproj.io/sync-options").contains("Force=true")
}

/// Only `helm uninstall` takes another spelling.
pub fn is_kept(object: &Manifest) -> bool {
    annotation(object, "helm.sh/resource-policy") == "keep"
}

/// What is lost when an object of this kind is deleted, if it is more than the upgrade makes anew.
pub fn loss(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "PersistentVolumeClaim" | "PersistentVolume" => "the volume and its data are deleted",
        "StatefulSet" => "its pods stop, and the data in their volume claims is left behind",
        "Service" => "clients of its DNS name, cluster IP or load balancer are cut off",
        "CustomResourceDefinition" => "every object of that kind in the cluster is deleted with it",
        "Namespace" => "everything in the namespace is deleted with it",
        "Secret" => "its values are deleted, and whatever reads it cannot start",
        _ => return None,
    })
}

/// `old` and `new` are the same object of the cluster.
pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    let place = |object: &Manifest| if object.hook.is_some() { "a hook" } else { "a file of crds/" };
    let at = |rule, impact, cause, message| {
        Observation::at(rule, impact, new, &new.body["metadata"]["name"], cause, message)
    };
    match (is_managed(old), is_managed(new)) {
        (false, true) if is_left_unowned(old) => {
            let message = format!("{} was {}, and is now an ordinary template", new.id(), place(old));
            let observation = at(&OBJECT_NOT_OWNED, Impact::Fails, "owner", message);
            let observation = observation.mended_by("upgrade with `--take-ownership`".to_owned());
            found.push(observation.because("`helm upgrade` stops with \"invalid ownership metadata\""));
        }
        (true, false) if !is_kept(old) => {
            let loss = loss(&old.kind);
            let message = format!("{} is now {}, so the upgrade deletes it", new.id(), place(new));
            let observation = at(&OBJECT_CHANGED, loss.map_or(Impact::Risky, |_| Impact::Breaking), "owner", message);
            found.push(observation.because(loss.unwrap_or("it is no longer part of the release")));
        }
        (true, true) if is_kept(old) && !is_kept(new) => {
            let message = format!("{} no longer has `helm.sh/resource-policy: keep`", new.id());
            found.push(at(&OBJECT_CHANGED, Impact::Risky, "keep", message).because("`helm uninstall` deletes it"));
        }
        _ => {}
    }
}

fn is_left_unowned(old: &Manifest) -> bool {
    let is_installed = old.hook.as_ref().is_none_or(|hook| {
        let runs = hook.events.iter().any(|event| event.ends_with("-install") || event.ends_with("-upgrade"));
        // No delete policy makes helm delete a CRD.
        let is_deleted = annotation(old, "helm.sh/hook-delete-policy").contains("hook-succeeded");
        runs && (!is_deleted || old.kind == "CustomResourceDefinition")
    });
    is_installed && annotation(old, "meta.helm.sh/release-name").is_empty()
}

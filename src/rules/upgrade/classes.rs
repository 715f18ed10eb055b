//! How much a change of the contract matters in an upgrade.

use std::sync::Arc;

use super::{Impact, images, lifecycle, secret_keys};
use crate::contract::change::{Change, Kind, latest};
use crate::contract::{Contract, Entry, Topic};

pub struct Circumstances<'a> {
    pub old: &'a Contract,
    pub new: &'a Contract,
    pub has_new_app_version: bool,
}

/// The impact, and a consequence where there is a more exact one than the change's own.
pub type Judgement = (Impact, Option<&'static str>);

pub fn judge(change: &Change, circumstances: &Circumstances) -> Judgement {
    let entry = latest(&change.entry);
    if entry.manifest.as_ref().is_some_and(|object| object.is_test()) {
        return (Impact::Safe, None);
    }
    let impact = match (&change.kind, change.fact().map(|fact| fact.key.topic)) {
        (Kind::Removed | Kind::Renamed | Kind::Moved, _) if change.container.is_none() => return of_object(change),
        (Kind::PermissionLost(_), _) | (Kind::FactRemoved(_), Some(Topic::Role)) => circumstances.of_loss(change),
        (Kind::PermissionGained(access), _) if access.concern.is_some() => Impact::Risky,
        (Kind::FactAdded(_), Some(Topic::Role | Topic::Hook | Topic::MountsToken | Topic::Aggregates)) => Impact::Risky,
        (Kind::FactRenamed { .. }, Some(Topic::Env)) if !circumstances.runs_new_program(entry) => Impact::Breaking,
        (Kind::FactRemoved(_), Some(Topic::Uses | Topic::MountsToken)) => Impact::Safe,
        (Kind::Removed | Kind::FactRemoved(_) | Kind::FactChanged { .. } | Kind::FactRenamed { .. }, _) => {
            Impact::Risky
        }
        _ => Impact::Safe,
    };
    (impact, None)
}

impl Circumstances<'_> {
    /// A new program may well need other permissions and settings. The same program needs what it needed before.
    fn runs_new_program(&self, workload: &Entry) -> bool {
        let before =
            self.old.objects.iter().find(|other| other.id == workload.id).and_then(|old| old.manifest.as_ref());
        let has_new_image = |(old, new): (&Arc<_>, &Arc<_>)| !images::changed(old, new).is_empty();
        self.has_new_app_version || before.zip(workload.manifest.as_ref()).is_some_and(has_new_image)
    }

    fn of_loss(&self, change: &Change) -> Impact {
        let users = |contract: &'_ Contract, holder: Option<&Arc<Entry>>| -> Vec<Arc<Entry>> {
            let runs_as_holder = |object: &&Arc<Entry>| object.accounts().any(|id| holder.is_some_and(|h| h.id == id));
            contract.objects.iter().filter(runs_as_holder).cloned().collect()
        };
        let (old_holder, new_holder) = change.entry.as_ref().left_and_right();
        let (before, now) = (users(self.old, old_holder), users(self.new, new_holder));
        if now.is_empty() && !before.is_empty() {
            // Its pods are gone, which is a change of its own.
            Impact::Safe
        } else if self.has_new_app_version || now.iter().any(|workload| self.runs_new_program(workload)) {
            Impact::Risky
        } else {
            Impact::Breaking
        }
    }
}

/// An object that is removed, renamed or moved: in each case the upgrade deletes the old one.
fn of_object(change: &Change) -> Judgement {
    let Some(old) = change.entry.as_ref().left() else { return (Impact::Safe, None) };
    let (kind, manifest) = (old.id.kind.as_str(), old.manifest.as_deref());
    let is_removed = change.kind == Kind::Removed;
    let loss = lifecycle::loss(kind).filter(|_| kind != "Secret" || manifest.is_none_or(secret_keys::holds_data));
    if old.facts.iter().any(|fact| fact.key.topic == Topic::Hook) {
        let is_step = is_removed && !old.containers.is_empty();
        (if is_step { Impact::Risky } else { Impact::Safe }, Some("the hook no longer runs"))
    } else if old.template.split('/').any(|folder| folder == "crds") && !old.template.contains("templates/") {
        (Impact::Risky, Some("existing clusters keep it, and new installs lack it"))
    } else if manifest.is_some_and(lifecycle::is_kept) {
        let is_data_left = !is_removed && kind == "PersistentVolumeClaim";
        let impact = if is_data_left { Impact::Breaking } else { Impact::Risky };
        (impact, Some("`helm.sh/resource-policy: keep` leaves the old object in the cluster, outside the release"))
    } else if loss.is_some() || (change.kind == Kind::Moved && !is_rbac(kind)) {
        (Impact::Breaking, loss)
    } else if is_rbac(kind) && !old.facts.iter().any(|fact| fact.key.topic == Topic::Aggregates) {
        // What roles and bindings mean shows as permissions.
        (Impact::Safe, None)
    } else if is_removed || !old.containers.is_empty() || kind == "ServiceAccount" {
        (Impact::Risky, None)
    } else {
        (Impact::Safe, None)
    }
}

fn is_rbac(kind: &str) -> bool {
    matches!(kind, "Role" | "ClusterRole" | "RoleBinding" | "ClusterRoleBinding")
}

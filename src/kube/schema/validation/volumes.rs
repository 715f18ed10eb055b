//! Volumes, claims and storage classes.

use itertools::Itertools;

use super::container::not_negative;
use super::part::Part;
use crate::base::value::ValueExt;
use crate::kube::schema::formats;

const MODES: std::ops::RangeInclusive<i64> = 0..=0o777;

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "ConfigMapVolumeSource" | "SecretVolumeSource" | "DownwardAPIVolumeSource" | "ProjectedVolumeSource" => {
            mode(&it.at("defaultMode"))
        }
        "KeyToPath" | "DownwardAPIVolumeFile" => {
            it.at("path").format(formats::relative_path);
            mode(&it.at("mode"));
            if type_name == "DownwardAPIVolumeFile" {
                it.exactly_one(&["fieldRef", "resourceFieldRef"]);
            }
        }
        "VolumeProjection" => it.at_most_one(&["configMap", "secret", "downwardAPI", "serviceAccountToken"]),
        "ConfigMapProjection" | "SecretProjection" => _ = it.at("name").require(),
        "ServiceAccountTokenProjection" => {
            it.at("path").format(formats::relative_path);
            it.at("expirationSeconds").range(600..=1 << 32);
        }
        "HostPathVolumeSource" | "LocalVolumeSource" => _ = it.at("path").format(formats::without_parent_steps),
        "NFSVolumeSource" => _ = it.at("path").format(formats::absolute_path),
        "EmptyDirVolumeSource" => not_negative(&it.at("sizeLimit")),
        "EphemeralVolumeSource" => _ = it.at("volumeClaimTemplate").require(),
        "CSIVolumeSource" | "CSIPersistentVolumeSource" => _ = it.at("driver").format(driver_name),
        "PersistentVolumeClaim" | "PersistentVolume" => _ = it.at("spec").require(),
        "PersistentVolumeClaimSpec" => {
            storage(it);
            size(&it.at("resources").at("requests").at("storage"));
        }
        "PersistentVolumeSpec" => {
            storage(it);
            size(&it.at("capacity").at("storage"));
            let fields = it.node.shape.and_then(|shape| shape.object_type()).map(|known| &known.fields);
            let sources = fields
                .into_iter()
                .flatten()
                .filter(|(_, field)| field.shape.type_name().is_some_and(|name| name.ends_with("VolumeSource")));
            let sources = sources.map(|(key, _)| *key).sorted().collect_vec();
            it.at_most_one(&sources);
            if !sources.iter().any(|key| it.at(key).is_set()) {
                it.refuse("has no source", "add one, such as csi, nfs or hostPath");
            }
            if it.at("local").is_set() {
                it.at("nodeAffinity").require_for("for a local volume");
            }
        }
        "StorageClass" => {
            it.at("provisioner").format(|name| formats::qualified_name(&name.to_lowercase()));
            it.at("volumeBindingMode").not_blank();
            if it.value()["reclaimPolicy"] == "Recycle" {
                it.at("reclaimPolicy").words(&["Delete", "Retain"]);
            }
        }
        "CSIDriverSpec" => {
            it.at("fsGroupPolicy").not_blank().words(&["File", "None", "ReadWriteOnceWithFSType"]);
            it.at("volumeLifecycleModes").words(&["Ephemeral", "Persistent"]);
        }
        _ => {}
    }
}

fn mode(mode: &Part) {
    if let Some(number) = mode.value().as_i64().filter(|number| !MODES.contains(number)) {
        mode.refuse(
            format!("is {number}, but has to be from 0 to 0777 (511)"),
            "write an octal mode with its leading 0",
        );
    }
}

fn driver_name(name: &str) -> Option<String> {
    formats::dns_name(&name.to_lowercase()).or_else(|| formats::at_most(63, name))
}

/// What a claim and a volume share.
fn storage(it: &Part) {
    let modes = it.at("accessModes");
    modes.require();
    if modes.value().items().iter().any(|mode| mode == "ReadWriteOncePod") && !modes.value().items().iter().all_equal()
    {
        modes.refuse("has ReadWriteOncePod beside another mode", "keep one of them");
    }
    it.at("storageClassName").format(formats::dns_name);
    it.at("volumeMode").not_blank();
}

fn size(size: &Part) {
    if formats::quantity(size.require().value()).is_some_and(|bytes| bytes <= 0.0) {
        size.refuse("has to be more than 0", "give a size such as 1Gi");
    }
}

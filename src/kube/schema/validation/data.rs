//! ConfigMaps, Secrets and quotas.

use super::container::not_negative;
use super::part::Part;
use crate::base::value::{Value, ValueExt};
use crate::kube::schema::formats;

const MOST_BYTES: usize = 1 << 20;

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "ConfigMap" => {
            size(it, "data", "binaryData");
            for twice in it.at("binaryData").entries().filter(|entry| it.value()["data"].get(entry.node.key).is_some())
            {
                twice.refuse("is also a key of data", "keep one of them");
            }
        }
        "Secret" => {
            size(it, "stringData", "data");
            secret(it);
        }
        "ResourceQuotaSpec" => {
            for entry in it.at("hard").entries() {
                not_negative(&entry);
                if !is_counted(entry.node.key) {
                    entry.refuse("is nothing that a quota can limit", "use a name such as requests.cpu or count/pods");
                }
            }
        }
        "LimitRangeItem" if !it.at("type").text().contains('/') => {
            it.at("type").words(&["Container", "PersistentVolumeClaim", "Pod"]);
        }
        _ => {}
    }
}

fn is_counted(name: &str) -> bool {
    const OBJECTS: &str = "pods services services.nodeports services.loadbalancers replicationcontrollers \
                           resourcequotas secrets configmaps persistentvolumeclaims requests.storage";
    let resource = name.strip_prefix("requests.").or(name.strip_prefix("limits.")).unwrap_or(name);
    name.contains('/')
        || OBJECTS.split_whitespace().any(|object| object == name)
        || matches!(resource, "cpu" | "memory" | "ephemeral-storage")
        || resource.starts_with("hugepages-")
}

fn size(it: &Part, plain: &str, encoded: &str) {
    let length = |key: &str, of: fn(&str) -> usize| -> usize {
        it.value()[key].entries().map(|(_, value)| of(value.text())).sum()
    };
    let bytes = length(plain, str::len) + length(encoded, |text| text.trim_end_matches('=').len() * 3 / 4);
    if bytes > MOST_BYTES {
        let part = it.at(if it.at(plain).is_set() { plain } else { encoded });
        part.refuse(format!("has {bytes} bytes, and at most {MOST_BYTES} are allowed"), "split it, or compress it");
    }
}

/// No message quotes the data.
fn secret(it: &Part) {
    let kind = it.at("type");
    let (plain, encoded) = (it.at("stringData"), it.at("data"));
    let holder = |key: &str| [&plain, &encoded].into_iter().find(|map| map.value().get(key).is_some());
    let require = |key: &str| {
        if holder(key).is_none() {
            let problem = format!("is {}, which needs the key {key}", kind.text());
            kind.against(if plain.is_set() { &plain } else { &encoded })
                .refuse(problem, "add the key, or use type Opaque");
        }
    };
    let require_json = |key: &str| {
        require(key);
        let Some(map) = holder(key) else { return };
        let entry = map.at(key);
        let bytes =
            if map.node.key == "data" { formats::decode_base64(entry.text()) } else { Some(entry.text().into()) };
        let is_map =
            |bytes: Vec<u8>| serde_json::from_slice(&bytes).is_ok_and(|json: Value| json.is_object() || json.is_null());
        if !bytes.is_none_or(is_map) {
            entry.refuse("is not a JSON object", "build it with `toJson`");
        }
    };
    match kind.text() {
        "kubernetes.io/tls" => ["tls.crt", "tls.key"].into_iter().for_each(require),
        "kubernetes.io/ssh-auth" => require("ssh-privatekey"),
        "kubernetes.io/basic-auth" if holder("username").is_none() => require("password"),
        "kubernetes.io/dockerconfigjson" => require_json(".dockerconfigjson"),
        "kubernetes.io/dockercfg" => require_json(".dockercfg"),
        "kubernetes.io/service-account-token" => {
            it.at("metadata").at("annotations").at("kubernetes.io/service-account.name").require_for("for a token");
        }
        _ => {}
    }
}

//! What the name of a key says about its scalar.

use crate::base::value::{Value, digest};
use crate::chart::analysis::ITEM;

/// How the names start that exploration makes up. No verdict depends on it.
pub const STEM: &str = "sample";

/// By the end of the key, in lower case. The first that fits counts.
const TEXTS: [(&[&str], &str); 31] = [
    (&["pullpolicy"], "Always"),
    (&["dnspolicy"], "ClusterFirst"),
    (&["trafficpolicy"], "Local"),
    (&["ipfamilypolicy"], "SingleStack"),
    (&["restartpolicy"], "OnFailure"),
    (&["failurepolicy"], "Ignore"),
    (&["concurrencypolicy"], "Forbid"),
    (&["podmanagementpolicy"], "Parallel"),
    (&["evictionpolicy"], "AlwaysAllow"),
    (&["sessionaffinity"], "ClientIP"),
    (&["trafficdistribution"], "PreferClose"),
    (&["mountpropagation"], "None"),
    (&["accessmode", "accessmodes"], "ReadWriteOnce"),
    (&["pathtype"], "Prefix"),
    (&["appprotocol", "scheme"], "https"),
    (&["protocol"], "TCP"),
    (&["loglevel"], "debug"),
    (&["schedule"], "0 1 * * *"),
    (&["timezone"], "Etc/UTC"),
    (&["interval", "timeout", "duration", "period", "delay", "deadline", "ttl", "retention"], "30s"),
    (&["size", "sizelimit", "memory", "storage"], "1Gi"),
    (&["cpu"], "100m"),
    (&["tag", "version", "versionoverride"], "1.99.0"),
    (&["clusterip"], "None"),
    (&["ip", "ips"], "192.0.2.1"),
    (&["cidr", "cidrs", "ranges"], "192.0.2.0/24"),
    (&["url", "urls", "uri", "endpoint"], "https://NAME.example"),
    (&["host", "hosts", "hostname", "hostnames", "domain", "registry"], "NAME.example"),
    (&["subpath"], "NAME"),
    (&["path", "paths", "dir", "directory", "file"], "/NAME"),
    (&["args", "arguments", "flags"], "--NAME=1"),
];
const NUMBERS: [&str; 17] = [
    "seconds",
    "limit",
    "replicas",
    "count",
    "threshold",
    "percentage",
    "minavailable",
    "maxunavailable",
    "maxsurge",
    "runasuser",
    "runasgroup",
    "fsgroup",
    "weight",
    "retries",
    "workers",
    "qps",
    "burst",
];
const SWITCH_STARTS: [&str; 10] =
    ["enable", "disable", "create", "use", "allow", "automount", "skip", "honor", "insecure", "readonly"];
const SWITCHES: [&str; 7] =
    ["hostnetwork", "hostpid", "hostipc", "hostusers", "shareprocessnamespace", "optional", "suspend"];

pub fn last_key(path: &[String]) -> &str {
    path.iter().rfind(|key| *key != ITEM).map_or("", String::as_str)
}

/// Short enough for the name of a port, and different for each path.
pub fn name(path: &[String]) -> String {
    format!("{STEM}-{}", &digest(path)[..4])
}

pub fn port(path: &[String]) -> u64 {
    30_000 + u64::from_str_radix(&digest(path)[..4], 16).unwrap_or(0) % 2700
}

/// None for a key that suggests no form.
pub fn formatted_text(path: &[String]) -> Option<String> {
    let key = last_key(path).to_lowercase();
    if key.ends_with("port") {
        return Some(port(path).to_string());
    }
    if key == "apiversion" {
        return Some(format!("{STEM}.example/v1"));
    }
    let (_, text) = TEXTS.iter().find(|(ends, _)| ends.iter().any(|end| key.ends_with(end)))?;
    Some(text.replace("NAME", &name(path)))
}

pub fn number(path: &[String]) -> Value {
    if last_key(path).to_lowercase().ends_with("port") { port(path).into() } else { 2.into() }
}

pub fn is_number(path: &[String]) -> bool {
    let key = last_key(path).to_lowercase();
    (last_key(path).ends_with("Port") || key == "port" || NUMBERS.iter().any(|end| key.ends_with(end)))
        && !key.ends_with("sizelimit")
        && !key.ends_with("account")
}

pub fn is_switch(path: &[String]) -> bool {
    let key = last_key(path);
    let starts = |start: &&str| {
        key.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
            && !key[start.len()..].starts_with(|c: char| c.is_ascii_lowercase() && c != 'd')
    };
    key.to_lowercase().ends_with("enabled")
        || SWITCH_STARTS.iter().any(starts)
        || SWITCHES.contains(&key.to_lowercase().as_str())
}

/// It names an object of the chart, or one that the user brings.
pub fn is_name(path: &[String]) -> bool {
    let key = last_key(path).to_lowercase();
    let is_foreign = path.iter().any(|key| key.to_lowercase().ends_with("image"))
        || ["username", "filename", "hostname"].iter().any(|end| key.ends_with(end));
    !is_foreign
        && [
            "name",
            "nameoverride",
            "namespace",
            "namespaceoverride",
            "serviceaccount",
            "secret",
            "configmap",
            "claim",
            "role",
        ]
        .iter()
        .any(|end| key.ends_with(end))
}

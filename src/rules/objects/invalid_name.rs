use super::support::schema::{NodeExt, inspect};
use super::support::words::REFUSED;
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::kube::schema::Node;
use crate::rules::{Check, Claim, Fault, Rule, Severity};

pub const RULE: Rule = Rule {
    id: "invalid-name",
    severity: Severity::Error,
    since: 1,
    summary: "A name, label or key is too long or has characters that Kubernetes does not allow",
    breaks: "The API server refuses the object. Checked are the names of objects, namespaces, containers, volumes and \
             ports, the keys of ConfigMaps, Secrets and annotations, and labels wherever they stand.",
    example: "labels:\n  helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}  # app-1.0.0+build.5",
    fix: "Pass it through `replace`, `lower`, `trunc 63` and `trimSuffix \"-\"` as needed.",
    check: Check::Object(check),
};

const FIX: &str = "pass it through `replace`, `lower`, `trunc 63` and `trimSuffix \"-\"` as needed";

struct Format {
    longest: usize,
    has_capitals: bool,
    /// Allowed between the letters and digits.
    inner: &'static str,
}

const DNS_LABEL: Format = Format { longest: 63, has_capitals: false, inner: "-" };
const DNS_NAME: Format = Format { longest: 253, has_capitals: false, inner: "-." };
/// Its pods get a label of the name and a hash of up to ten characters.
const STATEFUL_SET_NAME: Format = Format { longest: 52, ..DNS_LABEL };
const CRON_JOB_NAME: Format = Format { longest: 52, ..DNS_NAME };
const JOB_NAME: Format = Format { longest: 63, ..DNS_NAME };
const PORT_NAME: Format = Format { longest: 15, ..DNS_LABEL };
const LABEL: Format = Format { longest: 63, has_capitals: true, inner: "-_." };

impl Format {
    fn problem(&self, text: &str) -> Option<String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() && (self.has_capitals || !c.is_ascii_uppercase());
        if let Some(bad) = text.chars().find(|c| !is_plain(*c) && !self.inner.contains(*c)) {
            Some(format!("may not contain {bad:?}"))
        } else if text.len() > self.longest {
            Some(format!("has {} characters, and at most {} are allowed", text.len(), self.longest))
        } else if !text.starts_with(is_plain) || !text.ends_with(is_plain) {
            Some("has to start and end with a letter or digit".to_owned())
        } else {
            None
        }
    }
}

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    inspect(object, faults, |node, faults| {
        let mut report = |what: &str, text: &str, problem: String| {
            let fault = node.fault(object, Severity::Error, format!("{what} is \"{text}\", which {problem}"));
            let is_set_name = object.kind == "StatefulSet" && object.name == text;
            let consequence = if is_set_name { "the API server refuses the StatefulSet or its pods" } else { REFUSED };
            faults.push(fault.consequence(consequence).fix(FIX).claim(Claim::Form));
        };
        let text = node.value.text();
        if let Some(problem) = value_problem(object, node).filter(|_| !text.is_empty()) {
            report(&node.shown(), text, problem);
        }
        if let Some((map, problem)) = node.parent.zip(key_problem(object, node)) {
            report(&format!("a key of {}", map.shown()), node.key, problem);
        }
    });
}

fn is_label(node: &Node) -> bool {
    node.parent.is_some_and(|map| {
        matches!(
            (map.owner(), map.key),
            ("ObjectMeta", "labels")
                | ("LabelSelector", "matchLabels")
                | ("ServiceSpec", "selector")
                | ("PodSpec", "nodeSelector")
        )
    })
}

fn value_problem(object: &Manifest, node: &Node) -> Option<String> {
    let text = node.value.as_str()?;
    let is_top = node.ancestors().count() == 2;
    match (node.owner(), node.key) {
        ("ObjectMeta", "name") if is_top => object_name_format(object)?.problem(text),
        ("ObjectMeta", "namespace") if is_top => DNS_LABEL.problem(text),
        ("Container" | "Volume" | "ServicePort", "name") => DNS_LABEL.problem(text),
        ("ContainerPort", "name") | ("ServicePort", "targetPort") | ("HTTPGetAction" | "TCPSocketAction", "port") => {
            let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
            PORT_NAME.problem(text).or(is_number.then(|| "is a number in quotes, and so no valid port name".to_owned()))
        }
        _ if is_label(node) => LABEL.problem(text),
        _ => None,
    }
}

fn object_name_format(object: &Manifest) -> Option<&'static Format> {
    match (object.group(), object.kind.as_str()) {
        // These take any path segment.
        ("rbac.authorization.k8s.io" | "apiregistration.k8s.io" | "certificates.k8s.io", _)
        | (_, "PodDisruptionBudget" | "CSIDriver") => None,
        (group, _) if group.ends_with(".openshift.io") => None,
        ("", "Service" | "Namespace") => Some(&DNS_LABEL),
        ("apps", "StatefulSet") => Some(&STATEFUL_SET_NAME),
        ("batch", "CronJob") => Some(&CRON_JOB_NAME),
        ("batch", "Job") => Some(&JOB_NAME),
        _ => Some(&DNS_NAME),
    }
}

fn key_problem(object: &Manifest, node: &Node) -> Option<String> {
    let map = node.parent?;
    if is_label(node) || (map.key, map.owner()) == ("annotations", "ObjectMeta") {
        return match node.key.split_once('/') {
            Some((prefix, name)) if map.key == "annotations" => {
                DNS_NAME.problem(&prefix.to_lowercase()).or_else(|| LABEL.problem(name))
            }
            Some((prefix, name)) => DNS_NAME.problem(prefix).or_else(|| LABEL.problem(name)),
            None => LABEL.problem(node.key),
        };
    }
    let is_data = matches!(object.kind.as_str(), "ConfigMap" | "Secret")
        && matches!(map.key, "data" | "stringData" | "binaryData");
    let bad = node.key.chars().find(|c| is_data && !c.is_ascii_alphanumeric() && !"-_.".contains(*c))?;
    Some(format!("may not contain {bad:?}"))
}

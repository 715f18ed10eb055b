use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::support::schema::inspect;
use super::support::words::REFUSED;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::scalar_text;
use crate::kube::manifest::Manifest;
use crate::kube::schema::{Node, Shape};
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "duplicate-entry",
    severity: Severity::Error,
    since: 1,
    summary: "A list has the same env var, port, mount, volume or container twice",
    breaks: "Server-side apply, which Helm 4 and GitOps tools use, refuses a list with two entries of the same key. \
             Helm 3 accepts a repeated env var or container port with a warning, and a later upgrade that removes one \
             of the two can remove both.",
    example: "env:\n  - name: LOG_LEVEL\n    value: info\n  - name: LOG_LEVEL\n    value: debug",
    fix: "Render each entry once. To let users override a variable, leave the chart's own out when they set it.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    inspect(object, faults, |node, faults| {
        let Some(Shape::List(_, keys)) = node.shape.filter(|_| node.value.items().len() > 1) else { return };
        if !keys.is_empty() {
            report_repeats(object, node, keys, faults);
        }
        if node.key == "ports" && matches!(node.owner(), "ServiceSpec" | "Container") {
            report_repeats(object, node, &["name"], faults);
        }
    });
}

fn report_repeats(object: &Manifest, list: &Node, keys: &[&str], faults: &mut Vec<Fault>) {
    let mut seen: FxHashMap<_, &Value> = FxHashMap::default();
    for item in list.value.items().iter().filter(|item| item[keys[0]].is_truthy()) {
        let part = |key: &&str| {
            if *key == "protocol" && !item[key].is_truthy() { "TCP".into() } else { scalar_text(&item[key]) }
        };
        let identity = keys.iter().map(part).join("/");
        let Some(earlier) = seen.insert(identity.clone(), item) else { continue };
        let consequence = match (list.key, keys[0]) {
            ("env" | "imagePullSecrets" | "hostAliases" | "secrets", _) | (_, "containerPort") => {
                "Helm 4 and every other server-side apply refuse the object; Helm 3 installs it, and the last entry wins"
            }
            _ => REFUSED,
        };
        let message = format!("{} has {} {identity} twice", list.shown(), keys[0]);
        let fault = Fault::new(
            Severity::Error,
            Site::field(object, &item[keys[0]]),
            format!("{} {identity}", list.keys()),
            message,
        )
        .consequence(consequence)
        .fix(if earlier == item {
            "remove one of the two"
        } else {
            "keep the entry that is meant, or give them different keys"
        });
        let fault = fault.claim(Claim::Clash);
        faults.push(fault.against(object, earlier).related("the first is here", Site::field(object, earlier)));
    }
}

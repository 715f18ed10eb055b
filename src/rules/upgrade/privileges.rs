//! What a pod may newly do on its node.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Impact, Observation};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Workload};
use crate::rules::{Check, Rule, Severity};

pub static PRIVILEGE_GAINED: Rule = Rule {
    id: "privilege-gained",
    severity: Severity::Warning,
    since: 2,
    summary: "A pod becomes privileged, runs as root, or gets a capability, a host namespace or a host path",
    breaks: "Pod Security admission may refuse the new pods while the old ones are being stopped, and whoever takes \
        over the pod has more of the node.",
    example: "hostNetwork: true   # new in this version",
    fix: "Check the namespace's `pod-security.kubernetes.io` labels, or turn the setting off in the values.",
    check: Check::Raised,
};

fn privileges<'a>(workload: &Workload<'a>) -> BTreeMap<String, &'a Value> {
    let (spec, mut found) = (workload.spec(), BTreeMap::new());
    found.extend(["hostNetwork", "hostPID", "hostIPC"].map(|key| (key.to_owned(), &spec[key])));
    found.retain(|_, field| **field == true);
    let paths = spec["volumes"].items().iter().filter_map(|volume| volume["hostPath"].get("path"));
    found.extend(paths.map(|path| (format!("the host's {}", path.text()), path)));
    for context in workload.containers().map(|container| &container.body["securityContext"]) {
        let user = context.get("runAsUser").unwrap_or(&spec["securityContext"]["runAsUser"]);
        found.extend((context["privileged"] == true).then(|| ("privileged".to_owned(), &context["privileged"])));
        found.extend((*user == 0).then(|| ("the user root".to_owned(), user)));
        found.extend(
            context["capabilities"]["add"].items().iter().map(|own| (format!("the capability {}", own.text()), own)),
        );
    }
    found
}

pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    for (before, after) in old.workloads().iter().zip(&new.workloads()) {
        let (had, mut gained) = (privileges(before), privileges(after));
        gained.retain(|name, _| !had.contains_key(name));
        if let Some(field) = gained.values().next() {
            let message = format!("its pods gain {}", gained.keys().join(", "));
            let observation = Observation::at(&PRIVILEGE_GAINED, Impact::Risky, new, field, "", message);
            found.push(observation.because("admission may refuse the new pods"));
        }
    }
}

use super::support::words::{REFUSED, near_name, only};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "mount-without-volume",
    severity: Severity::Error,
    since: 1,
    summary: "A container mounts a volume that the pod does not have",
    breaks: "The API server refuses the workload, or for a StatefulSet each of its pods. It often happens when the \
             mount and the volume stand under different conditions. A StatefulSet's claim templates count as volumes.",
    example: "volumeMounts:\n  - name: config\n    mountPath: /etc/app\n# and in the pod\nvolumes:\n  - name: configuration",
    fix: "Use the same name and the same condition for the mount and the volume.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    for workload in object.workloads().iter().filter(|workload| workload.is_built_in()) {
        let claims = object.body["spec"]["volumeClaimTemplates"].items().iter().map(|claim| &claim["metadata"]);
        let volumes: Vec<&Value> = workload.spec()["volumes"].items().iter().chain(claims).collect();
        let names: std::collections::BTreeSet<&str> = volumes.iter().map(|volume| volume["name"].text()).collect();
        for container in workload.containers() {
            for mount in container.body["volumeMounts"].items().iter().chain(container.body["volumeDevices"].items()) {
                let name = mount["name"].text();
                if name.is_empty() || names.contains(name) {
                    continue;
                }
                let message = format!(
                    "container \"{}\" mounts the volume {name}, but the pod has {}",
                    container.name(),
                    only(&names)
                );
                let fix = near_name(name, names.iter().copied()).map_or_else(
                    || format!("add the volume {name}, under the same condition as the mount"),
                    |near| format!("mount {near}, or rename that volume"),
                );
                let consequence = if object.kind == "StatefulSet" {
                    "the API server refuses the StatefulSet or its pods"
                } else {
                    REFUSED
                };
                let fault = Fault::new(
                    Severity::Error,
                    Site::field(object, &mount["name"]),
                    mount["mountPath"].text(),
                    message,
                );
                // A made-up volume may have taken the place of the default one.
                let fault = volumes.iter().fold(fault, |fault, volume| fault.against(object, &volume["name"]));
                faults.push(fault.consequence(consequence).fix(fix).lacks(Lack::of_name(name, Weight::Essential)));
            }
        }
    }
}

//! Where pods may run: tolerations, affinity and spreading.

use super::part::{POSITIVE, Part};
use crate::base::value::ValueExt;
use crate::kube::schema::formats;

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "Toleration" => toleration(it),
        "NodeSelector" => _ = it.at("nodeSelectorTerms").not_empty(),
        "NodeSelectorRequirement" => {
            if it.node.parent.is_some_and(|list| list.key == "matchFields") {
                it.at("key").words(&["metadata.name"]);
            } else {
                it.at("key").format(formats::qualified_name);
            }
            if it.node.ancestors().any(|outer| outer.type_name() == "NodeSelector") {
                it.at("values").since(33).format(formats::label_value);
            }
            values_suit_operator(it);
        }
        "PreferredSchedulingTerm" | "WeightedPodAffinityTerm" => _ = it.at("weight").range(1..=100),
        "PodAffinityTerm" => {
            it.at("topologyKey").format(formats::qualified_name);
            it.at("namespaces").format(formats::dns_label);
        }
        "TopologySpreadConstraint" => {
            it.at("maxSkew").range(POSITIVE);
            let (domains, action) = (it.at("minDomains").since(27), it.at("whenUnsatisfiable"));
            domains.range(POSITIVE);
            if action.text() == "ScheduleAnyway" {
                domains.against(&action).forbid("with ScheduleAnyway");
            }
        }
        "PriorityClass" => {
            let metadata = it.at("metadata");
            if it.object.name.starts_with("system-") {
                metadata.at("name").refuse("starts with system-, which Kubernetes keeps for itself", "rename it");
            }
            it.at("value").range(i32::MIN.into()..=1_000_000_000);
            it.at("preemptionPolicy").not_blank();
        }
        "RuntimeClass" => _ = it.at("handler").format(formats::dns_label),
        _ => {}
    }
}

pub fn values_suit_operator(requirement: &Part) {
    let (operator, values) = (requirement.at("operator"), requirement.at("values"));
    let (values, reason) = (values.against(&operator), format!("for the operator {}", operator.text()));
    match operator.text() {
        "In" | "NotIn" => _ = values.require_for(&reason),
        "Exists" | "DoesNotExist" => values.forbid(&reason),
        "Gt" | "Lt" if values.value().items().len() != 1 => {
            values.refuse(format!("needs exactly one item {reason}"), "give one number, in quotes")
        }
        _ => {}
    }
}

fn toleration(it: &Part) {
    let (operator, effect) = (it.at("operator"), it.at("effect"));
    it.at("key").format(formats::qualified_name);
    if operator.text() == "Exists" {
        it.at("value").against(&operator).forbid("for the operator Exists");
    } else {
        it.at("key").against(&operator).require_for("unless the operator is Exists");
        it.at("value").format(formats::label_value);
    }
    if effect.text() != "NoExecute" {
        it.at("tolerationSeconds").against(&effect).forbid("unless the effect is NoExecute");
    }
}

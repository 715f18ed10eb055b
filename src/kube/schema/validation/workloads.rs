//! Controllers of pods, and what scales and protects them.

use super::part::{COUNTS, POSITIVE, Part};
use crate::base::value::Value;
use crate::kube::schema::formats;

const METRIC_SOURCES: [(&str, &str); 5] = [
    ("ContainerResource", "containerResource"),
    ("External", "external"),
    ("Object", "object"),
    ("Pods", "pods"),
    ("Resource", "resource"),
];

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "DeploymentSpec" | "StatefulSetSpec" | "DaemonSetSpec" | "ReplicaSetSpec" => controller(it, type_name),
        "RollingUpdateDeployment" => rolling_update(it, false),
        "RollingUpdateDaemonSet" if it.node.parent.is_some_and(|strategy| strategy.value["type"] != "OnDelete") => {
            rolling_update(it, true)
        }
        "RollingUpdateStatefulSetStrategy" => _ = it.at("partition").range(COUNTS),
        "StatefulSetPersistentVolumeClaimRetentionPolicy" => {
            it.at("whenDeleted").since(27).words(&["Delete", "Retain"]);
            it.at("whenScaled").since(27).words(&["Delete", "Retain"]);
        }
        "JobSpec" => job(it),
        "JobTemplateSpec" => _ = it.at("spec").require(),
        "CronJobSpec" => {
            let schedule = it.at("schedule");
            if schedule.format(formats::cron_schedule).text().contains("TZ=") {
                schedule.since(29).refuse("names a time zone", "move it to timeZone");
            }
            it.at("timeZone").since(25).not_blank();
            counts(it, &["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"]);
        }
        "PodDisruptionBudgetSpec" => {
            it.at("minAvailable").count_or_percent(100);
            it.at("maxUnavailable").count_or_percent(100);
            it.at("unhealthyPodEvictionPolicy").since(27).not_blank();
        }
        "HorizontalPodAutoscaler" => _ = it.at("spec").require(),
        "HorizontalPodAutoscalerSpec" => {
            for key in ["minReplicas", "maxReplicas", "targetCPUUtilizationPercentage"] {
                it.at(key).range(POSITIVE);
            }
        }
        "CrossVersionObjectReference" => {
            it.at("kind").format(formats::path_segment);
            it.at("name").format(formats::path_segment);
            if it.node.key == "scaleTargetRef" && it.value()["kind"] != "ReplicationController" {
                let needs_group = |version: &str| formats::unless(version.contains('/'), "has no API group");
                it.at("apiVersion").since(34).require().format(needs_group);
            }
        }
        "MetricSpec" => {
            let kind = it.at("type");
            kind.words(&METRIC_SOURCES.map(|(name, _)| name));
            if let Some((name, key)) = METRIC_SOURCES.iter().find(|(name, _)| *name == kind.text()) {
                it.at(key).against(&kind).require_for(&format!("for type {name}"));
                it.at_most_one(&METRIC_SOURCES.map(|(_, key)| key));
            }
        }
        "MetricTarget" => metric_target(it),
        "ResourceMetricSource" if it.object.api_version == "autoscaling/v2beta1" => {
            it.exactly_one(&["targetAverageUtilization", "targetAverageValue"]);
            it.at("targetAverageUtilization").range(POSITIVE);
        }
        "HPAScalingRules" => {
            it.at("stabilizationWindowSeconds").range(0..=3600);
            it.at("selectPolicy").not_blank().words(&["Disabled", "Max", "Min"]);
            it.at("policies").not_empty();
        }
        "HPAScalingPolicy" => {
            it.at("type").words(&["Percent", "Pods"]);
            it.at("value").range(POSITIVE);
            it.at("periodSeconds").range(1..=1800);
        }
        _ => {}
    }
}

fn counts(it: &Part, keys: &[&str]) {
    keys.iter().for_each(|key| _ = it.at(key).range(COUNTS));
}

fn controller(it: &Part, type_name: &str) {
    counts(it, &["replicas", "minReadySeconds"]);
    let selector = it.at("selector");
    let selects_all = ["matchLabels", "matchExpressions"].iter().all(|key| {
        let part = &selector.value()[key];
        part.is_null()
            || part.as_object().is_some_and(|map| map.is_empty())
            || part.as_array().is_some_and(Vec::is_empty)
    });
    if selector.value().is_object() && selects_all {
        selector.refuse("is empty", "select the labels of the pod template");
    }
    if type_name == "StatefulSetSpec" {
        it.at("serviceName").format(formats::dns_label);
    } else {
        counts(it, &["revisionHistoryLimit"]);
    }
    let (deadline, ready) = (it.at("progressDeadlineSeconds"), it.at("minReadySeconds"));
    let is_too_short = deadline.value().as_i64().unwrap_or(600) <= ready.value().as_i64().unwrap_or(0);
    if type_name == "DeploymentSpec" && is_too_short {
        let fix = "raise progressDeadlineSeconds, whose default is 600";
        deadline.against(&ready).refuse("has to be above minReadySeconds", fix);
    }
}

fn rolling_update(it: &Part, is_daemon_set: bool) {
    let (surge, unavailable) = (it.at("maxSurge"), it.at("maxUnavailable"));
    surge.count_or_percent(if is_daemon_set { 100 } else { u64::MAX });
    unavailable.count_or_percent(100);
    let is_zero = |value: &Value| *value == 0 || value == "0%";
    let has_surge = !is_zero(surge.value()) && (surge.is_set() || !is_daemon_set);
    match (has_surge, is_zero(unavailable.value())) {
        (false, true) => unavailable.against(&surge).refuse("is 0, and so is maxSurge", "raise one of them"),
        (true, false) if is_daemon_set => surge
            .since(22)
            .against(&unavailable)
            .refuse("is above 0, and so is maxUnavailable", "set maxUnavailable to 0"),
        _ => {}
    }
}

fn job(it: &Part) {
    counts(it, &["parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"]);
    let (mode, selector) = (it.at("completionMode"), it.at("selector"));
    if mode.since(22).not_blank().text() == "Indexed" && it.at("parallelism").is_set() {
        it.at("completions").since(22).against(&mode).require_for("for an indexed Job");
    }
    if it.object.kind == "CronJob" {
        selector.forbid("in a CronJob");
    } else if it.value()["manualSelector"] == true {
        selector.require_for("with manualSelector");
    } else if selector.value()["matchLabels"]
        .as_object()
        .is_some_and(|labels| labels.keys().any(|key| !key.ends_with("job-name")))
    {
        selector.forbid("without `manualSelector: true`");
    }
}

fn metric_target(it: &Part) {
    it.at("type").words(&["AverageValue", "Utilization", "Value"]);
    it.at("averageUtilization").range(POSITIVE);
    for amount in ["value", "averageValue"].map(|key| it.at(key)) {
        if formats::quantity(amount.value()).is_some_and(|amount| amount <= 0.0) {
            amount.refuse("has to be more than 0", "give the value at which to scale");
        }
    }
    match it.node.owner() {
        "ResourceMetricSource" | "ContainerResourceMetricSource" => {
            it.exactly_one(&["averageUtilization", "averageValue"])
        }
        "ExternalMetricSource" => it.exactly_one(&["value", "averageValue"]),
        "ObjectMetricSource" if it.at("value").is_set() => {}
        _ => _ = it.at("averageValue").require(),
    }
}

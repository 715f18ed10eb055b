//! Which pods an upgrade restarts, which it leaves with a stale config, and which hooks it runs.

use itertools::Itertools;

use super::{Impact, Observation, fields};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Workload};
use crate::kube::release::Release;
use crate::rules::{Check, Rule, Severity};

pub static PODS_RESTART: Rule = Rule {
    id: "pods-restart",
    severity: Severity::Info,
    since: 2,
    summary: "The upgrade replaces a workload's pods, or runs a hook",
    breaks: "Nothing by itself. Any change to a pod template, even to a label or a checksum, replaces the pods.",
    example: "annotations:\n  checksum/config: {{ include \"app.config\" . | sha256sum }}",
    fix: "Choose a time at which a restart does no harm.",
    check: Check::Raised,
};

pub static STALE_CONFIG: Rule = Rule {
    id: "stale-config",
    severity: Severity::Warning,
    since: 2,
    summary: "A ConfigMap or Secret changes, and the pods that read it do not restart",
    breaks: "Variables and subPath mounts never follow, and most programs read a file only at start. The change takes \
        effect at the next eviction, pod by pod. Pods with a reloader are left alone.",
    example: "data:\n  level: debug   # was info, and the pod template has no checksum of it",
    fix: "Run `kubectl rollout restart` after the upgrade. In the chart, put a checksum in the pod's annotations.",
    check: Check::Raised,
};

pub static UPGRADE_BLOCKED: Rule = Rule {
    id: "upgrade-blocked",
    severity: Severity::Error,
    since: 2,
    summary: "A step that a first install passes stops an upgrade",
    breaks: "A pre-upgrade hook that needs an object new in this version times out, as Helm creates it only afterwards. \
        A default update strategy that becomes Recreate or OnDelete is refused, as the server keeps its rollingUpdate. \
        A template that reads below a new key stops `helm upgrade --reuse-values`, which keeps the old defaults.",
    example: "updateStrategy:\n  type: OnDelete   # was left out",
    fix: "Take the step that the finding names before the upgrade.",
    check: Check::Raised,
};

fn counterpart<'a>(release: &Release<'a>, other: &Release, object: &Manifest) -> Option<&'a Manifest> {
    let namespace = object.namespace.as_deref().unwrap_or(other.namespace());
    let is_same = |own: &&Manifest| {
        own.name == object.name && own.namespace.as_deref().unwrap_or(release.namespace()) == namespace
    };
    release.of_kind(&object.kind).iter().copied().find(is_same)
}

/// Restarts are told for `is_declared` cases alone.
pub fn compare(old: &Release, new: &Release, is_declared: bool) -> Vec<Observation> {
    let mut found = Vec::new();
    for workload in new.workloads.iter().filter(|workload| workload.is_built_in()) {
        let object = workload.object;
        let events =
            object.hook.iter().flat_map(|hook| &hook.events).filter(|event| event.ends_with("-upgrade")).join(" and ");
        if events.contains("pre-") {
            found.extend(blocked_hook(old, new, object));
        }
        let before = counterpart(old, new, object).filter(|_| object.hook.is_none());
        found.extend(before.and_then(|before| refused_strategy(before, object)));
        let is_running = matches!(object.kind.as_str(), "Deployment" | "StatefulSet" | "DaemonSet");
        match before.and_then(|before| before.workloads().pop()).filter(|_| is_running) {
            _ if !is_declared => {}
            Some(before) if before.template == workload.template => found.extend(stale_config(old, new, workload)),
            Some(before) => found.push(restart(&before, workload)),
            None if events.is_empty() || !new.is_upgrade => {}
            None => found.push(Observation::at(
                &PODS_RESTART,
                Impact::Safe,
                object,
                &object.body["kind"],
                "hook",
                format!("it runs as a {events} hook"),
            )),
        }
    }
    found
}

fn restart(before: &Workload, after: &Workload) -> Observation {
    let changes = fields::changes(before.template, after.template);
    let part = |change: &fields::FieldChange| match change.path_text() {
        path if path.starts_with("metadata.labels") => "labels".to_owned(),
        path if path.starts_with("metadata.") => change.name_above(0).to_owned(),
        path => path
            .split_once("].")
            .map_or(&path["spec.".len().min(path.len())..], |(_, field)| field)
            .split(['.', '['])
            .next()
            .unwrap_or("")
            .to_owned(),
    };
    let parts = changes.iter().map(part).unique().take(6).join(", ");
    let waits = after.object.body["spec"]["updateStrategy"]["type"] == "OnDelete";
    let message = format!(
        "its pods {}, for changes in: {parts}",
        if waits { "restart only once you delete them" } else { "restart" }
    );
    Observation::at(&PODS_RESTART, Impact::Safe, after.object, after.template, "", message)
}

fn stale_config(old: &Release, new: &Release, workload: &Workload) -> Option<Observation> {
    let object = workload.object;
    let annotations = object.body["metadata"]["annotations"].entries().map(|(key, _)| key.as_str());
    let images = workload.containers().map(|container| container.body["image"].text());
    if annotations.chain(images).any(|text| text.contains("reload")) {
        return None;
    }
    let content = |config: &Manifest| ["data", "stringData", "binaryData"].map(|key| config.body[key].clone());
    let changed = object.references().filter(|read| matches!(read.kind, "ConfigMap" | "Secret")).find_map(|read| {
        let config = *new.of_kind(read.kind).iter().find(|config| config.name == read.name)?;
        let (before, now) = (content(counterpart(old, new, config)?), content(config));
        let keys: Vec<&Value> = read.keys().collect();
        let differs = |(before, now): (&Value, &Value)| {
            if keys.is_empty() { before != now } else { keys.iter().any(|key| before[key.text()] != now[key.text()]) }
        };
        before.iter().zip(&now).any(differs).then_some((config, read.field))
    })?;
    let message = format!("{} changes, but the pods that read it do not restart", changed.0.id());
    let observation = Observation::at(&STALE_CONFIG, Impact::Risky, object, changed.1, &changed.0.kind, message);
    Some(observation.because("they keep the old settings, unless the program watches the file"))
}

fn blocked_hook(old: &Release, new: &Release, hook: &Manifest) -> Option<Observation> {
    hook.references().filter(|needed| needed.is_required()).find_map(|needed| {
        let providers = new.of_kind(needed.kind).iter().filter(|own| own.name == needed.name).collect_vec();
        let comes_late = |own: &&&Manifest| own.hook.is_none() && counterpart(old, new, own).is_none();
        let late = providers.first().filter(|_| providers.iter().all(comes_late))?;
        let message =
            format!("this pre-upgrade hook needs {}, which is new, and which Helm creates only afterwards", late.id());
        let observation = Observation::at(&UPGRADE_BLOCKED, Impact::Fails, hook, needed.field, needed.kind, message);
        let fix = format!("make {} a hook too, or upgrade once with --no-hooks", late.id());
        Some(observation.because("the hook gets no pod, and `helm upgrade` times out").mended_by(fix))
    })
}

fn refused_strategy(old: &Manifest, new: &Manifest) -> Option<Observation> {
    let (key, refused, impact, when) = match new.kind.as_str() {
        "StatefulSet" => ("updateStrategy", "OnDelete", Impact::Fails, "`helm upgrade` fails"),
        "Deployment" => {
            ("strategy", "Recreate", Impact::Risky, "`helm upgrade` fails with the server-side apply of Helm 4")
        }
        _ => return None,
    };
    let (before, now) = (&old.body["spec"][key], &new.body["spec"][key]);
    let was_filled_in = before["rollingUpdate"].is_null()
        && (before["type"].is_null() || (key == "strategy" && before["type"] == "RollingUpdate"));
    (was_filled_in && now["type"] == refused && now.get("rollingUpdate").is_none()).then(|| {
        let message = format!("spec.{key} becomes {refused}, and the server keeps the rollingUpdate that it filled in");
        let patch = format!(r#"{{"spec":{{"{key}":{{"type":"{refused}","rollingUpdate":null}}}}}}"#);
        let fix = format!(
            "first run: kubectl patch {} --type merge -p '{patch}'",
            crate::base::shell::quote(&new.id().to_lowercase())
        );
        Observation::at(&UPGRADE_BLOCKED, impact, new, &now["type"], key, message).because(when).mended_by(fix)
    })
}

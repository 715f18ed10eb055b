use super::support::selector::{Labelled, Selector, monitors, reaches};
use super::support::words::listed;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::scalar_text;
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::rules::outside::{may_have_unseen_pods, some_pod_may};
use crate::rules::{Check, Claim, Fault, Lack, Remedy, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "selector-matches-nothing",
    severity: Severity::Error,
    since: 1,
    summary: "A Service, monitor, disruption budget or network policy selects nothing",
    breaks: "The Service has no endpoints, the monitor scrapes nothing, the budget or policy protects no pod. It is an \
             error when the object that was meant is plain to see, and a warning when one only comes close. Selectors \
             for pods that an operator creates, that live in another namespace or that the user names are left alone.",
    example: "kind: Service\nspec:\n  selector:\n    app: web\n    release: {{ .Release.Name }}  # the pods have no such label",
    fix: "Print the selector from the same helper as the labels that it has to match.",
    check: Check::Release(check),
};

const FIX: &str = "print the selector from the same helper as the labels that it has to match";

fn check<'a>(release: &Release<'a>, faults: &mut Vec<Fault>) {
    let pods: Vec<Labelled> = release.workloads.iter().map(Labelled::pod).collect();
    let services: Vec<Labelled> = release.of_kind("Service").iter().map(|service| Labelled::object(service)).collect();
    let mut inspect = |object, selector: Selector, targets: &[Labelled<'a>], consequence: &str| {
        if !selector.is_empty()
            && !targets.iter().any(|target| selector.selects(target) && reaches(release, object, target.object))
        {
            faults.extend(judge(release, object, &selector, targets).map(|fault| fault.consequence(consequence)));
        }
    };
    for service in release.of_kind("Service").iter().filter(|service| service.group().is_empty()) {
        if service.body["spec"]["type"] != "ExternalName" {
            let selector = Selector::of_labels(&service.body["spec"]["selector"]);
            inspect(service, selector, &pods, "the Service has no endpoints, so every connection to it fails");
        }
    }
    for budget in release.of_kind("PodDisruptionBudget") {
        inspect(
            budget,
            Selector::of(&budget.body["spec"]["selector"]),
            &pods,
            "the budget protects no pod from eviction",
        );
    }
    for policy in release.of_kind("NetworkPolicy") {
        inspect(policy, Selector::of(&policy.body["spec"]["podSelector"]), &pods, "the policy applies to no pod");
    }
    for (kind, targets) in [("PodMonitor", &pods), ("ServiceMonitor", &services)] {
        for monitor in monitors(release, kind) {
            inspect(
                monitor,
                Selector::of(&monitor.body["spec"]["selector"]),
                targets,
                "Prometheus scrapes nothing, and reports no error",
            );
        }
    }
}

fn judge<'a>(
    release: &Release<'a>,
    object: &'a Manifest,
    selector: &Selector,
    targets: &[Labelled<'a>],
) -> Option<Fault> {
    let targets = || targets.iter().filter(|target| !target.object.is_test());
    if let Some(elsewhere) = targets().find(|target| selector.selects(target)) {
        return in_other_namespace(release, object, selector, elsewhere.object);
    }
    let wanted = selector.labels.entries().count();
    let in_reach = || targets().filter(|target| reaches(release, object, target.object));
    let nearest =
        in_reach().min_by_key(|target| (selector.unmet(target).count(), target.object.name != object.name))?;
    let unmet: Vec<_> = selector.unmet(nearest).collect();
    let (key, field) = *unmet.first()?;
    let is_namesake = nearest.object.name == object.name;
    let is_unrelated = unmet.len() == wanted && !is_namesake;
    if is_unrelated {
        return None;
    }
    let selects_pods = object.kind != "ServiceMonitor";
    let lacks_keys = unmet.iter().all(|(key, _)| nearest.labels.get(key).is_none());
    // An operator finds its pods by labels of its own, unless the resource has a selector for them.
    let has_operator = !nearest.object.is_built_in_workload() && nearest.object.body["spec"]["selector"].is_null();
    let labels_itself =
        || !key.contains("kubernetes.io/") && some_pod_may(release, "patch", "pods", release.namespace_of(object));
    let is_labelled_later = || lacks_keys && (has_operator || labels_itself());
    if !is_namesake && may_have_unseen_pods(release) || selects_pods && is_labelled_later() {
        return None;
    }
    let selected = listed(unmet.iter().map(|(key, value)| format!("{key}={}", scalar_text(value))));
    let instead = listed(unmet.iter().map(|(key, _)| nearest.instead_of(key)));
    let holder = if selects_pods {
        format!("the pods of {} have", nearest.object.id())
    } else {
        format!("{} has", nearest.object.id())
    };
    let message = format!("the selector wants {selected} and matches nothing: {holder} {instead}");
    let severity = if is_namesake { Severity::Error } else { Severity::Warning };
    let mut lack = if selects_pods { Lack::of_pods() } else { Lack::of_kinds(&["Service"], Weight::Leftover) };
    // The role that lets a pod label itself may be left to the user.
    lack.marks.extend((selects_pods && lacks_keys).then(|| "kind: Role".to_owned()));
    lack.content = (!lacks_keys).then(|| scalar_text(field).into_owned());
    let fault =
        Fault::new(severity, Site::field(object, field), key, message).against(nearest.object, &nearest.labels[key]);
    let model = nearest.object.body["spec"].get("selector").filter(|_| is_namesake);
    let remedy = model.map(|model| Remedy::SelectLike(Site::field(nearest.object, model)));
    Some(fault.fix(FIX).claim(Claim::Name).lacks(lack).remedy(remedy))
}

fn in_other_namespace<'a>(
    release: &Release<'a>,
    object: &'a Manifest,
    selector: &Selector,
    target: &'a Manifest,
) -> Option<Fault> {
    let names = &object.body["spec"]["namespaceSelector"]["matchNames"];
    let searched = names.items().first().map_or(release.namespace_of(object), Value::text);
    // A pod of the cluster's own may have the same labels.
    if searched == "kube-system" && release.namespace() != searched {
        return None;
    }
    let message = format!(
        "the selector looks in the namespace {searched}, but {} is in {}",
        target.id(),
        release.namespace_of(target)
    );
    let field = if names.is_array() { names } else { selector.field };
    let fix = "take the namespace from the same value in both templates, or name it in a monitor's namespaceSelector";
    let fault = Fault::new(Severity::Error, Site::field(object, field), "namespace", message);
    let fault = fault.against(target, &target.body["metadata"]["namespace"]).fix(fix);
    // A monitor that the user moves and can aim is theirs to aim.
    let lack = Lack::of_name("namespaceSelector", Weight::Leftover);
    Some(if names.is_array() { fault.claim(Claim::Name) } else { fault.claim(Claim::Layout).lacks(lack) })
}
